/* Threads, forks and signals at the worst moments. A deadlock ends in SIGALRM. */
#include "tests/support/support.h"
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { STRAY_FAULTS = SANITIZED ? 300 : 40 };

static const char *some_events(void)
{
    /* On a hybrid CPU the PAPI backend takes no hardware event. */
    return have_pmu() && !is_hybrid() ? "page-faults,instructions" : "page-faults,minor-faults";
}

/* A machine with a PMU may be an emulated one, which is slow, and so is a sanitizer. */
static int rounds(int wanted)
{
    return have_pmu() || SANITIZED ? wanted / 20 + 2 : wanted;
}

struct job {
    const char *events;
    uint32_t backend;
    void *(*spawned)(void *);
    _Atomic(anypapi_set *) set;
    atomic_bool done;
    atomic_int wrong, rounds;
};

static void *start_and_leave(void *data)
{
    struct job *job = data;
    anypapi_set *set = anypapi_open(job->events, OPTIONS(.backend = job->backend));

    job->wrong += anypapi_start(set) < 0;
    touch_pages(20);
    job->set = set;
    return NULL;
}

static void short_threads_leave_nothing_behind(void)
{
    static anypapi_set *left[10000];
    struct job job = {.events = some_events()};

    for (job.backend = first_backend(); job.backend <= ANYPAPI_BACKEND_PERF; job.backend++) {
        const size_t threads =
            (size_t)rounds(job.backend == ANYPAPI_BACKEND_PAPI ? 300 : LENGTH(left));

        for (size_t i = 0; i < threads; i++) {
            in_thread(start_and_leave, &job);
            left[i] = job.set;
        }
        CHECK_EQUAL(job.wrong, 0);
        CHECK_EQUAL(count_perf_descriptors(), 0);
        CHECK_EQUAL(count_perf_mappings(), 0);
        for (size_t i = 0; i < threads; i++)
            anypapi_close(left[i]);
    }
}

struct watch {
    struct job job;
    int64_t lowest, last;
};

static void *read_until_it_stops(void *data)
{
    struct watch *watch = data;

    while (!watch->job.set)
        sched_yield();
    for (bool runs = true; runs; sched_yield()) {
        runs = anypapi_is_running(watch->job.set);
        watch->job.wrong += anypapi_read(watch->job.set, &watch->last) < 0;
        watch->lowest = watch->last < watch->lowest ? watch->last : watch->lowest;
    }
    return NULL;
}

/* The reader is new each time, as a thread's first use of PAPI takes the library's lock. */
static void a_set_can_be_read_while_its_thread_exits(void)
{
    for (int round = rounds(400); round > 0; round--) {
        struct watch watch = {.job.events = "page-faults", .lowest = INT64_MAX};
        pthread_t reader;

        watch.job.backend = round % 2 ? first_backend() : ANYPAPI_BACKEND_PERF;
        REQUIRE(pthread_create(&reader, NULL, read_until_it_stops, &watch) == 0);
        in_thread(start_and_leave, &watch.job);
        pthread_join(reader, NULL);
        CHECK_EQUAL(watch.job.wrong, 0);
        CHECK_RANGE(watch.lowest, 20, watch.last);
        CHECK_RANGE(watch.last, 20, 20 + STRAY_FAULTS);
        anypapi_close(watch.job.set);
    }
}

static bool counts_right(const struct job *job, int64_t slack)
{
    anypapi_set *set = anypapi_open(job->events, OPTIONS(.backend = job->backend));
    int64_t counts[2] = {0};
    int result = anypapi_start(set);

    touch_pages(500);
    result |= anypapi_stop(set, counts);
    anypapi_close(set);
    return result == 0 && counts[0] >= 500 && counts[0] <= 500 + slack;
}

/* Each fork makes every thread copy the pages that it next writes, and so fault on them again. */
static void *keep_counting(void *data)
{
    struct job *job = data;

    for (; !job->done; job->rounds++)
        job->wrong += !counts_right(job, 400);
    return NULL;
}

static int count_in_child(void *job)
{
    alarm(60);
    return !counts_right(job, STRAY_FAULTS);
}

static void forks_do_not_disturb_counting_threads(void)
{
    /* A sanitizer's own locks do not survive a fork among threads. */
    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++) {
        struct job job = {.events = some_events(), .backend = backend};
        pthread_t threads[3];

        for (size_t i = 0; i < LENGTH(threads); i++)
            REQUIRE(pthread_create(&threads[i], NULL, keep_counting, &job) == 0);
        for (int forks = rounds(30); forks > 0 || job.rounds < 10; forks--)
            CHECK_OK(in_child(count_in_child, &job));
        job.done = true;
        for (size_t i = 0; i < LENGTH(threads); i++)
            pthread_join(threads[i], NULL);
        CHECK_EQUAL(job.wrong, 0);
    }
}

static void read_in_callback(const anypapi_overflow *overflow, void *data)
{
    struct job *job = data;
    int64_t count = 0;

    job->wrong += anypapi_read(overflow->set, &count) < 0;
    job->rounds++;
}

/* The clock's callbacks come in the middle of every kind of call. */
static void overflow_signals_may_interrupt_any_call(void)
{
    struct job job = {.events = some_events(), .backend = ANYPAPI_BACKEND_PERF};
    anypapi_set *clock = anypapi_open("task-clock", OPTIONS(.backend = ANYPAPI_BACKEND_PERF));
    int64_t nanoseconds = 0;

    CHECK_OK(anypapi_on_overflow(clock, 0, 50000, 0, read_in_callback, &job));
    CHECK_OK(anypapi_start(clock));
    for (int round = rounds(300); round > 0; round--) {
        job.backend = round % 2 ? first_backend() : ANYPAPI_BACKEND_PERF;
        CHECK(counts_right(&job, STRAY_FAULTS));
        for (int i = 0; i < 50; i++)
            job.wrong += anypapi_accumulate(clock, &nanoseconds) < 0;
        job.wrong += anypapi_stop(clock, NULL) < 0 || anypapi_resume(clock) < 0;
    }
    CHECK_OK(anypapi_stop(clock, NULL));
    CHECK_OK(anypapi_accumulate(clock, &nanoseconds));
    CHECK_EQUAL(job.wrong, 0);
    /* Only those that fell due after the last signal are outstanding. */
    CHECK_RANGE(job.rounds, nanoseconds / 50000 * 9 / 10, nanoseconds / 50000 + 1);
    anypapi_close(clock);
}

static void *fault_and_exit(void *unused)
{
    (void)unused;
    touch_pages(10);
    return NULL;
}

static void *keep_spawning(void *data)
{
    struct job *job = data;

    for (; !job->done; job->rounds++)
        in_thread(job->spawned, NULL);
    return NULL;
}

static void a_process_that_keeps_making_threads_can_be_counted(void)
{
    struct job job = {.spawned = fault_and_exit};
    pthread_t spawner;
    int64_t counts[2];

    REQUIRE(pthread_create(&spawner, NULL, keep_spawning, &job) == 0);
    for (int round = rounds(20); round > 0; round--) {
        anypapi_set *set = anypapi_open(some_events(), OPTIONS(.backend = ANYPAPI_BACKEND_PERF,
                                                               .target = ANYPAPI_TARGET_PROCESS,
                                                               .target_id = getpid()));

        CHECK(set);
        CHECK_OK(anypapi_start(set));
        /* The thread that was under way at the start is left out of the reckoning. */
        for (const int first = job.rounds; job.rounds < first + 11; sched_yield())
            job.wrong += anypapi_read(set, counts) < 0;
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_RANGE(counts[0], 100, INT64_MAX);
        anypapi_close(set);
    }
    job.done = true;
    pthread_join(spawner, NULL);
    CHECK_EQUAL(job.wrong, 0);
}

static void *exit_at_once(void *unused)
{
    return unused;
}

/* With the guest's kernel and its one CPU, each thread is still exiting when the next begins. */
static void threads_that_are_exiting_do_not_keep_a_process_from_being_counted(void)
{
    struct job job = {.spawned = exit_at_once};
    pthread_t spawner;

    REQUIRE(pthread_create(&spawner, NULL, keep_spawning, &job) == 0);
    for (int round = 0; round < 20; round++, sched_yield()) {
        anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PERF,
                                                               .target = ANYPAPI_TARGET_PROCESS,
                                                               .target_id = getpid()));

        CHECK(set);
        anypapi_close(set);
    }
    job.done = true;
    pthread_join(spawner, NULL);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(short_threads_leave_nothing_behind),
        TEST(a_set_can_be_read_while_its_thread_exits),
        TEST(forks_do_not_disturb_counting_threads),
        TEST(overflow_signals_may_interrupt_any_call),
        TEST(a_process_that_keeps_making_threads_can_be_counted),
        TEST(threads_that_are_exiting_do_not_keep_a_process_from_being_counted),
    };

    alarm(300);
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
