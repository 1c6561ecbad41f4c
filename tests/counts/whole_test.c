/* "Counted" means the whole target for the whole window. Anything less is an error or a status. */
#include "lib/base/watch.h"
#include "tests/support/support.h"
#include <limits.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define DIRECT .backend = ANYPAPI_BACKEND_PERF
#define OF_PROCESS(id) .target = ANYPAPI_TARGET_PROCESS, .target_id = (id)

enum { NOBODY = 65534, CHAINS = 4, PAGES = 500, STRAY_FAULTS = SANITIZED ? 200 : 20 };

static uint32_t status_of(anypapi_set *set, size_t index)
{
    anypapi_count_info info = {.size = sizeof info};

    CHECK_OK(anypapi_describe(set, index, &info));
    return info.status;
}

/* The program's prctl() also disables the watch on the target. */
static void start_on_the_dead(uint32_t target, bool after_prctl)
{
    const pid_t child = fork();
    siginfo_t death;

    if (child == 0)
        pause();

    anypapi_set *set =
        anypapi_open("task-clock", OPTIONS(DIRECT, .target = target, .target_id = child));
    if (after_prctl)
        CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE));
    kill(child, SIGKILL);
    CHECK_OK(waitid(P_PID, (id_t)child, &death, WEXITED | WNOWAIT));
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_ETARGET);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK_EQUAL(anypapi_resume(set), ANYPAPI_ETARGET);
    CHECK_ERROR_SAYS("has not exited");
    CHECK_EQUAL(status_of(set, 0), ANYPAPI_NOT_STARTED);
    anypapi_close(set);
}

static void a_dead_process_cannot_be_started(void)
{
    for (int after_prctl = 0; after_prctl < 2; after_prctl++) {
        start_on_the_dead(ANYPAPI_TARGET_PROCESS, after_prctl);
        start_on_the_dead(ANYPAPI_TARGET_THREAD, after_prctl);
    }
}

/* A start does not wait for the children of a thread whose watch shows no run. */
static void a_watch_shows_each_run_and_the_exit(void)
{
    const pid_t child = fork();

    if (child == 0)
        for (;;)
            (void)raise(SIGSTOP);
    REQUIRE(child > 0 && waitpid(child, NULL, WUNTRACED) == child);

    struct anp_watch *watch = anp_watch_open(child);
    CHECK(kill(child, SIGCONT) == 0 && waitpid(child, NULL, WUNTRACED) == child);
    CHECK(!anp_watch_shows_no_run(watch));
    /* There is none once the user's locked memory is used up. */
    CHECK_EQUAL(anp_watch_shows_life(watch), watch != NULL);
    CHECK(kill(child, SIGKILL) == 0 && waitpid(child, NULL, 0) == child);
    CHECK(!anp_watch_shows_life(watch));
    anp_watch_close(watch);
}

static void *publish_id_and_wait(void *data)
{
    atomic_int *id = data;

    *id = (int)syscall(SYS_gettid);
    while (*id)
        usleep(100);
    return NULL;
}

static void a_joined_thread_cannot_be_started(void)
{
    for (int round = 0; round < 20; round++) {
        atomic_int id = 0;
        pthread_t thread;

        REQUIRE(pthread_create(&thread, NULL, publish_id_and_wait, &id) == 0);
        while (!id)
            usleep(100);

        anypapi_set *set = anypapi_open(
            "task-clock", OPTIONS(DIRECT, .target = ANYPAPI_TARGET_THREAD, .target_id = id));
        id = 0;
        pthread_join(thread, NULL);
        CHECK_EQUAL(anypapi_start(set), ANYPAPI_ETARGET);
        anypapi_close(set);
    }
}

struct relay {
    atomic_bool go;
    atomic_int left;
    unsigned life_us;
};

/* Each thread hands over to a new one, until it is told to do the work. */
static void *run_relay(void *data)
{
    struct relay *relay = data;
    pthread_t next;

    usleep(relay->life_us);
    if (!relay->go) {
        if (pthread_create(&next, NULL, run_relay, relay) != 0)
            _exit(1);
        pthread_detach(next);
        return NULL;
    }
    touch_pages(PAGES);
    if (--relay->left == 0)
        _exit(0);
    return NULL;
}

/* False if the attach was refused. */
static bool count_relays(struct relay *relay, uint32_t flags)
{
    const pid_t child = fork();
    int64_t count = 0;
    int status = -1;

    for (int i = 0; child == 0 && i < CHAINS; i++)
        pthread_create(&(pthread_t){0}, NULL, run_relay, relay);
    if (child == 0)
        for (;;)
            pause();
    usleep(5000);

    anypapi_set *set =
        anypapi_open("page-faults", OPTIONS(DIRECT, OF_PROCESS(child), .flags = flags));
    const int result = set ? anypapi_start(set) : anypapi_last_code();
    relay->go = true;
    CHECK_EQUAL(waitpid(child, &status, 0), child);
    CHECK_OK(status);
    if (result == 0) {
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_RANGE(count, CHAINS * PAGES, INT64_MAX);
    } else {
        CHECK_EQUAL(result, ANYPAPI_ETARGET);
        CHECK_ERROR_SAYS("SIGSTOP");
    }
    anypapi_close(set);
    return result == 0;
}

static void an_attach_among_short_lived_threads_misses_none(void)
{
    SKIP_UNLESS(!SANITIZED, "no-sanitizer");

    struct relay *relay =
        mmap(NULL, sizeof *relay, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    int attached = 0;

    REQUIRE(relay != MAP_FAILED);
    for (unsigned round = 0; round < 8; round++) {
        *relay = (struct relay){.left = CHAINS, .life_us = round < 4 ? 400 : 20000};
        attached += count_relays(relay, round % 2 ? ANYPAPI_INHERIT : 0);
    }
    CHECK_RANGE(attached, 4, 8);
    munmap(relay, sizeof *relay);
}

static long times_slept(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return usage.ru_nvcsw;
}

static void starting_on_the_own_process_does_not_sleep(void)
{
    for (uint32_t flags = 0; flags <= ANYPAPI_INHERIT; flags++) {
        anypapi_set *set =
            anypapi_open("page-faults", OPTIONS(DIRECT, OF_PROCESS(getpid()), .flags = flags));
        long fewest = LONG_MAX;

        /* Now and then the kernel makes a call wait, but a sleep of ours would come every time. */
        for (int round = 0; round < 10; round++) {
            const long before = times_slept();

            CHECK_OK(anypapi_start(set));
            fewest = times_slept() - before < fewest ? times_slept() - before : fewest;
            CHECK_OK(anypapi_stop(set, NULL));
        }
        CHECK_EQUAL(fewest, 0);
        anypapi_close(set);
    }
}

static bool leave_root(void)
{
    /* A process that changes its user can no longer be observed, until it says so. */
    return geteuid() != 0 || (setuid(NOBODY) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0);
}

static int may_count_as_nobody(void *unused)
{
    (void)unused;
    return leave_root() && may_count();
}

/* The kernel treats a program that its user may not read as it does a setuid one. */
static int count_an_exec(void *program)
{
    int line[2];
    int64_t count = 0;

    if (!leave_root() || pipe(line) < 0)
        return 100;

    const pid_t child = fork();
    if (child == 0 && read(line[0], &count, 1) == 1)
        execl(program, program, NULL);
    if (child == 0)
        _exit(1);

    anypapi_set *set = anypapi_open(
        "page-faults", OPTIONS(DIRECT, OF_PROCESS(child), .flags = ANYPAPI_START_ON_EXEC));
    /* This also disables the watch on the child. */
    (void)prctl(PR_TASK_PERF_EVENTS_DISABLE);

    const int started = anypapi_start(set);
    if (write(line[1], "", 1) != 1 || waitpid(child, NULL, 0) != child || started < 0)
        return 101;

    const int result = anypapi_stop(set, &count);
    uint32_t status = 0;
    (void)anypapi_read_values(set, NULL, &status, NULL);
    anypapi_close(set);
    return result < 0 ? -result : count > 0 && status == ANYPAPI_COUNTED ? 0 : 102;
}

static void an_exec_that_ends_counting_is_a_loss(void)
{
    char program[] = "/tmp/anypapi-exec-XXXXXX";
    char command[128];

    SKIP_UNLESS(in_child(may_count_as_nobody, NULL), "counting-by-anyone");
    close(mkstemp(program));
    (void)snprintf(command, sizeof command, "cp /bin/true %s && chmod 555 %s", program, program);
    REQUIRE(system(command) == 0); /* NOLINT(cert-env33-c) */
    CHECK_EQUAL(in_child(count_an_exec, program), 0);
    REQUIRE(chmod(program, 0111) == 0);
    CHECK_EQUAL(in_child(count_an_exec, program), -ANYPAPI_ELOST);
    unlink(program);
}

static void a_target_that_dies_before_its_exec_was_not_counted(void)
{
    for (uint32_t flags = 0; flags <= ANYPAPI_MULTIPLEX; flags += ANYPAPI_MULTIPLEX) {
        const pid_t child = fork();

        if (child == 0)
            pause();

        anypapi_set *set =
            anypapi_open("page-faults", OPTIONS(DIRECT, OF_PROCESS(child),
                                                .flags = flags | ANYPAPI_START_ON_EXEC));
        CHECK_OK(anypapi_start(set));
        CHECK_EQUAL(status_of(set, 0), ANYPAPI_NOT_STARTED);
        kill(child, SIGKILL);
        CHECK_EQUAL(waitpid(child, NULL, 0), child);
        CHECK_OK(anypapi_stop(set, NULL));
        CHECK_EQUAL(status_of(set, 0), ANYPAPI_NOT_STARTED);
        anypapi_close(set);
    }
}

static void an_event_added_before_a_resume_is_partial(void)
{
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++) {
        anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = backend));
        int64_t counts[3];

        CHECK_OK(anypapi_start(set));
        touch_pages(PAGES);
        CHECK_OK(anypapi_stop(set, NULL));
        CHECK_OK(anypapi_add(set, "minor-faults"));
        CHECK_OK(anypapi_resume(set));
        touch_pages(100);
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_RANGE(counts[1], 100, 100 + STRAY_FAULTS);
        CHECK_EQUAL(status_of(set, 0), ANYPAPI_COUNTED);
        CHECK_EQUAL(status_of(set, 1), ANYPAPI_PARTIAL);

        /* A rebuild keeps the mark. */
        CHECK_OK(anypapi_set_options(set, OPTIONS(.backend = backend, .flags = ANYPAPI_NO_PARK)));
        CHECK_OK(anypapi_resume(set));
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_EQUAL(status_of(set, 1), ANYPAPI_PARTIAL);

        /* After a reset or a start, all the events share one window. */
        CHECK_OK(anypapi_reset(set));
        CHECK_OK(anypapi_add(set, "major-faults"));
        CHECK_OK(anypapi_resume(set));
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_EQUAL(status_of(set, 1), ANYPAPI_COUNTED);
        CHECK_EQUAL(status_of(set, 2), ANYPAPI_COUNTED);
        anypapi_close(set);
    }
}

static sigjmp_buf way_out;
static volatile sig_atomic_t callbacks;

static void jump_the_first_time(const anypapi_overflow *overflow, void *data)
{
    (void)overflow;
    (void)data;
    if (callbacks++ == 0)
        siglongjmp(way_out, 1);
}

static int count_across_a_jump(uint32_t backend, int64_t *count)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = backend));

    callbacks = 0;
    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, jump_the_first_time, NULL));
    CHECK_OK(anypapi_start(set));
    if (sigsetjmp(way_out, 1) == 0)
        touch_pages(PAGES);
    touch_pages(1000);

    const int result = anypapi_stop(set, count);
    anypapi_close(set);
    return result;
}

static void a_callback_may_leave_by_a_jump(void)
{
    int64_t count = 0;

    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    if (!GLIBC) {
        for (int round = 0; round < 2; round++) {
            CHECK_EQUAL(count_across_a_jump(ANYPAPI_BACKEND_PERF, &count), ANYPAPI_ELOST);
            CHECK_EQUAL(callbacks, 1);
        }
        return;
    }
    /* PAPI's own handler, which the jump cuts short, has disabled the counter. */
    if (first_backend() == ANYPAPI_BACKEND_PAPI)
        CHECK_EQUAL(count_across_a_jump(ANYPAPI_BACKEND_PAPI, &count), ANYPAPI_ELOST);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(count_across_a_jump(ANYPAPI_BACKEND_PERF, &count));
        CHECK_RANGE(count, 1100, 1100 + STRAY_FAULTS);
        CHECK_EQUAL(callbacks, 11);
    }
}

static void spin(long milliseconds)
{
    const clock_t end = clock() + milliseconds * CLOCKS_PER_SEC / 1000;

    while (clock() < end)
        continue;
}

/* With so many reads, the set is mapped. */
static anypapi_set *open_and_use(const char *events, uint32_t flags, int reads)
{
    anypapi_set *set = anypapi_open(events, OPTIONS(DIRECT, .flags = flags));
    int64_t counts[2];

    for (int i = 0; i < reads; i++)
        CHECK_OK(anypapi_start(set) | anypapi_read(set, counts) | anypapi_stop(set, counts));
    return set;
}

static void a_start_counts_whatever_prctl_did_before(void)
{
    static const char *const lists[] = {"major-faults,page-faults", "task-clock,page-faults"};
    static const uint32_t flags[] = {0, ANYPAPI_NO_PARK, ANYPAPI_MULTIPLEX};
    static const int reads[] = {0, 1, 100};

    for (size_t i = 0; i < LENGTH(lists) * LENGTH(flags) * LENGTH(reads) * 2; i++) {
        anypapi_set *set = open_and_use(lists[i % 2], flags[i / 2 % 3], reads[i / 6 % 3]);
        int64_t counts[2];

        CHECK_OK(prctl(i / 18 ? PR_TASK_PERF_EVENTS_ENABLE : PR_TASK_PERF_EVENTS_DISABLE));
        touch_pages(PAGES);
        CHECK_OK(anypapi_start(set));
        touch_pages(100);
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_RANGE(counts[1], 100, 100 + STRAY_FAULTS);
        anypapi_close(set);
    }
}

static void a_mapped_clock_stops_with_the_kernels(void)
{
    anypapi_set *set = open_and_use("task-clock", 0, 100);
    int64_t before = 0;
    int64_t after = 0;

    CHECK_OK(anypapi_start(set) | anypapi_read(set, &before));
    CHECK_OK(prctl(PR_TASK_PERF_EVENTS_DISABLE) | anypapi_read(set, &before));
    for (int i = 0; i < 20; i++) {
        spin(1);
        CHECK_OK(anypapi_read(set, &after));
        CHECK_RANGE(after - before, 0, 600000);
    }
    anypapi_close(set);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_dead_process_cannot_be_started),
        TEST(a_watch_shows_each_run_and_the_exit),
        TEST(a_joined_thread_cannot_be_started),
        TEST(an_attach_among_short_lived_threads_misses_none),
        TEST(starting_on_the_own_process_does_not_sleep),
        TEST(an_exec_that_ends_counting_is_a_loss),
        TEST(a_target_that_dies_before_its_exec_was_not_counted),
        TEST(an_event_added_before_a_resume_is_partial),
        TEST(a_callback_may_leave_by_a_jump),
        TEST(a_start_counts_whatever_prctl_did_before),
        TEST(a_mapped_clock_stops_with_the_kernels),
    };

    alarm(300);
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
