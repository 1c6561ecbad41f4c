/*
 * A threaded PAPI program, as users have them. Each thread counts the commonest presets around a
 * loop of 2,000,000 instructions, and reads them as it goes. It prints those that it could add.
 */
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 4, PRESETS = 4, INSTRUCTIONS = 2000000, READS = 200 };

static const char *const names[PRESETS] = {"PAPI_L3_TCM", "PAPI_PRF_DM", "PAPI_TOT_INS",
                                           "PAPI_TOT_CYC"};

static void check(int result)
{
    if (result != PAPI_OK) {
        (void)fprintf(stderr, "%s\n", PAPI_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static void run_loop(void)
{
    unsigned long rounds = INSTRUCTIONS / 2;

#ifdef __aarch64__
    __asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(rounds) : : "cc");
#else
    __asm__ volatile("1: dec %0\njnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void *count(void *unused)
{
    const char *added[PRESETS];
    long long counts[PRESETS];
    long long later[PRESETS];
    int set = PAPI_NULL;
    int size = 0;

    check(PAPI_register_thread());
    check(PAPI_create_eventset(&set));
    for (int i = 0; i < PRESETS; i++)
        if (PAPI_add_named_event(set, names[i]) == PAPI_OK)
            added[size++] = names[i];
    check(PAPI_start(set));
    for (int i = 0; i < READS; i++)
        check(PAPI_read(set, later));
    check(PAPI_stop(set, later));

    check(PAPI_start(set));
    run_loop();
    check(PAPI_stop(set, counts));
    for (int i = 0; i < size; i++)
        printf("%s %lld\n", added[i], counts[i]);
    check(PAPI_unregister_thread());
    return unused;
}

int main(void)
{
    pthread_t threads[THREADS];

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    check(PAPI_thread_init((unsigned long (*)(void))pthread_self));
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], NULL, count, NULL) != 0)
            return EXIT_FAILURE;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}
