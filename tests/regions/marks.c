/*
 * A program for the shell tests to run, with anypapi's regions or, given -DWITH_PAPI, with
 * PAPI_hl_*. Each argument is a step, such as "begin=outer", "touch=100" or "end=outer".
 * A call that fails prints its step and its code.
 */
#include "marking.h"
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef _OPENMP
#include <omp.h>
#endif

static long number(const char *text)
{
    return strtol(text ? text : "0", NULL, 10);
}

static int touch(const char *count)
{
    return touch_pages(number(count));
}

static int touch_by_rank(const char *step)
{
    return count_pages(number(step) * (number(getenv("OMPI_COMM_WORLD_RANK")) + 1));
}

#ifdef _OPENMP
static int touch_by_thread(const char *step)
{
    int result = 0;

#pragma omp parallel reduction(| : result)
    result |= count_pages(number(step) * (omp_get_thread_num() + 1));
    return result;
}
#endif

static int spin(const char *rounds)
{
    for (volatile long left = number(rounds); left > 0; left--)
        continue;
    return 0;
}

static int pairs(const char *count)
{
    return mark_pairs(number(count));
}

/* Calls that are each shorter than a multiplexing turn: of the program's own work, or the kernel's.
 */
static int short_calls(const char *count)
{
    int result = 0;

    for (long i = 0; i < number(count); i++) {
        result |= BEGIN("short");
        for (int left = i / 4 % 3 ? 1200 : 0; left > 0; left--)
            (void)getppid();
        result |= spin(i / 4 % 3 ? "0" : "80000") | END("short");
    }
    return result;
}

static atomic_int busy_threads;

static void *stay_busy(void *unused)
{
    pairs("1");
    busy_threads++;
    while (pairs("100") == 0)
        continue;
    return unused;
}

static int start_busy_threads(const char *count)
{
    pthread_t thread;

    for (long left = number(count); left > 0; left--)
        if (pthread_create(&thread, NULL, stay_busy, NULL) != 0 || pthread_detach(thread) != 0)
            return -1;
    while (busy_threads < number(count))
        usleep(1000);
    return 0;
}

static void *nap(void *milliseconds)
{
    (void)BEGIN("nap");
    usleep((useconds_t)number(milliseconds) * 1000);
    (void)END("nap");
    return NULL;
}

static int nap_in_thread(const char *milliseconds)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, nap, (void *)milliseconds) || pthread_join(thread, NULL);
}

static int die(const char *signal)
{
    return raise((int)number(signal));
}

static int leave(const char *status)
{
    exit((int)number(status));
}

static int use_locale(const char *name)
{
    return setlocale(LC_ALL, name) && *localeconv()->decimal_point == ',' ? 0 : -1;
}

#ifdef WITH_PAPI
static int stop(const char *unused)
{
    (void)unused;
    return PAPI_hl_stop();
}
#else
static int items(const char *count)
{
    return anypapi_region_items(number(count));
}
#endif

static const struct {
    const char *prefix;
    int (*run)(const char *argument);
} steps[] = {
    {"begin=", BEGIN},
    {"end=", END},
    {"touch=", touch},
    {"rank=", touch_by_rank},
    {"spin=", spin},
    {"pairs=", pairs},
    {"short=", short_calls},
    {"busy=", start_busy_threads},
    {"nap=", nap_in_thread},
    {"kill=", die},
    {"exit=", leave},
    {"chdir=", chdir},
    {"locale=", use_locale},
#ifdef _OPENMP
    {"openmp=", touch_by_thread},
#endif
#ifdef WITH_PAPI
    {"read=", PAPI_hl_read},
    {"stop", stop},
#else
    {"items=", items},
#endif
};

static int run_step(const char *step)
{
    for (size_t i = 0; i < sizeof steps / sizeof *steps; i++)
        if (strncmp(step, steps[i].prefix, strlen(steps[i].prefix)) == 0)
            return steps[i].run(step + strlen(steps[i].prefix));
    abort();
}

/* After "fork" the child goes on, and the parent waits and then skips to after the next "exit=". */
int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "fork") != 0) {
            const int result = run_step(argv[i]);

            if (result != 0)
                printf("%s: %d\n", argv[i], result);
        } else if (fflush(stdout) == 0 && fork() > 0 && wait(NULL) > 0) {
            while (i < argc && strncmp(argv[i], "exit=", strlen("exit=")) != 0)
                i++;
        }
    }
    return 0;
}
