/* How the drop-in's time grows with ten times the sets, or ten times the threads. */
#include "bench/measure.h"
#include <linux/perf_event.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { FEW_SETS = 1900, FEW_THREADS = 10000, GROWTH = 10, BATCHES = 3 };

static int amount;

static void check(int result)
{
    if (result < 0) {
        (void)fprintf(stderr, "%s; ANYPAPI_LOG=1 tells more\n", PAPI_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static int new_set(void)
{
    int set = PAPI_NULL;

    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, "perf::MAJOR-FAULTS"));
    return set;
}

static void keep_many_sets(void)
{
    check(PAPI_library_init(PAPI_VER_CURRENT));
    for (int i = 0; i < amount; i++)
        (void)new_set();
    PAPI_shutdown();
}

static void keep_many_bare_counters(void)
{
    static int counters[GROWTH * FEW_SETS];
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS_MAJ,
                                   .disabled = 1,
                                   .exclude_kernel = 1};

    for (int i = 0; i < amount; i++)
        check((counters[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)) < 0 ? PAPI_ESYS
                                                                                         : PAPI_OK);
    for (int i = 0; i < amount; i++)
        close(counters[i]);
}

static void *count_and_stay_registered(void *unused)
{
    const int set = new_set();

    check(PAPI_set_thr_specific(PAPI_USR1_TLS, &amount));
    check(PAPI_start(set));
    check(PAPI_stop(set, NULL));
    return unused;
}

static void run_many_threads(void)
{
    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_thread_init(pthread_self));
    /* The kernel patches its code whenever the first counter of an event opens. */
    (void)new_set();
    for (int i = 0; i < amount; i++) {
        pthread_t thread;

        check(-pthread_create(&thread, NULL, count_and_stay_registered, NULL));
        pthread_join(thread, NULL);
    }
    PAPI_shutdown();
}

static void compare(const char *what, void (*run)(void), int few)
{
    double times[2] = {0, 0};

    for (int batch = 0; batch < 2 * BATCHES; batch++) {
        amount = batch % 2 ? GROWTH * few : few;
        time_batch(run, 1, &times[batch % 2]);
    }
    printf("%d %s take %.1f times as long as %d\n", GROWTH * few, what, times[1] / times[0], few);
    (void)fflush(stdout);
}

int main(void)
{
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max});
    compare("sets", keep_many_sets, FEW_SETS);
    compare("of the kernel's counters, with no library,", keep_many_bare_counters, FEW_SETS);
    compare("threads that never unregister", run_many_threads, FEW_THREADS);
    return 0;
}
