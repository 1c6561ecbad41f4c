/* Begin and end, with page faults for exact counts. */
#include "tests/regions/profiles.h"
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <time.h>

#if defined(__has_feature)
#if __has_feature(thread_sanitizer) && !defined(__SANITIZE_THREAD__)
#define __SANITIZE_THREAD__ 1
#endif
#endif

/* For the first use of code, stack and heap, and for the shadow of each mapping. */
#ifdef __SANITIZE_THREAD__
enum { SLACK = 190 };
#else
enum { SLACK = 25 };
#endif

static void touch_in(const char *name, size_t pages)
{
    begin(name);
    touch_pages(pages);
    end(name);
}

static size_t count_regions(void)
{
    anypapi_results *results = anypapi_results_of_regions(profile);
    const size_t count = anypapi_results_region_count(results);

    anypapi_results_free(results);
    return count;
}

/* First, because it is about the default profile before its first use. */
static void the_default_profile_is_configured_once(void)
{
    anypapi_region_options options = {sizeof options, ANYPAPI_REGIONS_NO_FILE,
                                      .events = "nonsense"};
    char name[] = "first";

    CHECK_EQUAL(anypapi_regions_configure(&options), ANYPAPI_ENAME);
    options.events = "task-clock";
    CHECK_OK(anypapi_regions_configure(&options));
    options.events = "page-faults";
    CHECK_OK(anypapi_regions_configure(&options));
    for (size_t i = 1; i <= 4; i++) {
        /* One buffer with changing text must make two regions. */
        name[0] = i % 2 ? 'f' : 'F';
        anypapi_region_begin(name);
        touch_pages(100 * i);
        anypapi_region_end(name);
    }
    CHECK_EQUAL(anypapi_regions_configure(&options), ANYPAPI_ERUNNING);
    CHECK_RANGE(totals_of("first", 0).inclusive, 400, 400 + SLACK);
    CHECK_RANGE(totals_of("First", 0).minimum, 200, 200 + SLACK);
    CHECK_RANGE(totals_of("First", 0).maximum, 400, 400 + SLACK);
    CHECK_EQUAL(anypapi_region_end("first"), ANYPAPI_EINVAL);
    CHECK_EQUAL(anypapi_region_begin(NULL), ANYPAPI_EINVAL);
    CHECK_EQUAL(anypapi_region_end(NULL), ANYPAPI_EINVAL);
}

static size_t heap_in_use(void)
{
#ifndef __GLIBC__
    note_skip("glibc");
    return 0;
#elif __GLIBC_PREREQ(2, 33)
    return mallinfo2().uordblks;
#else
    return (size_t)mallinfo().uordblks;
#endif
}

static void known_paths_allocate_nothing(void)
{
    size_t before = 0;

    for (int i = 0; i < 20000; i++) {
        anypapi_region_begin("outer");
        anypapi_region_begin(i % 2 ? "odd" : "even");
        anypapi_region_end(i % 2 ? "odd" : "even");
        anypapi_region_end("outer");
        if (i == 1)
            before = heap_in_use();
    }
    CHECK_EQUAL(heap_in_use(), before);
    profile = NULL;
    CHECK_EQUAL(region_of("odd").calls, 10000);
    CHECK_OK(anypapi_profile_release(NULL));
}

static void a_prepared_region_begins_without_allocating(void)
{
    use_profile("page-faults", NULL, 0);
    CHECK_OK(anypapi_profile_prepare(profile, NULL));
    CHECK_OK(anypapi_profile_prepare(profile, "inner"));
    CHECK_OK(anypapi_profile_prepare(profile, "never"));
    CHECK_OK(anypapi_profile_prepare(profile, "outer"));
    CHECK_EQUAL(anypapi_profile_prepare(profile, ""), ANYPAPI_EINVAL);

    const int descriptors = count_perf_descriptors();
    const int mappings = count_perf_mappings();
    const size_t before = heap_in_use();
    begin("outer");
    for (int i = 0; i < 100; i++)
        touch_in("inner", 1);
    end("outer");
    CHECK_EQUAL(heap_in_use(), before);
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
    CHECK_EQUAL(count_perf_mappings(), mappings);
    CHECK_EQUAL(region_of("inner").parent, 0);
    CHECK_RANGE(totals_of("inner", 0).inclusive, 100, SANITIZED ? 1000 : 100 + SLACK);
    CHECK_EQUAL(count_regions(), 2);
}

static void an_older_and_shorter_call_is_filled_in(void)
{
    anypapi_call call = {.size = offsetof(anypapi_call, statuses), .running_ns = 77};

    use_profile("page-faults", NULL, 0);
    for (int i = 0; i < 3; i++) {
        CHECK_OK(anypapi_profile_begin(profile, "old", &call));
        touch_pages(100);
        CHECK_OK(anypapi_profile_end(profile, "old", &call));
        CHECK_RANGE(call.counts[0], 100, 100 + SLACK);
        CHECK(!call.statuses && call.running_ns == 77);
    }
}

static pthread_barrier_t meeting;

static void meet(void)
{
    (void)pthread_barrier_wait(&meeting);
}

static void *mark_around_two_meetings(void *unused)
{
    touch_in("worker", 500);
    meet();
    meet();
    touch_in("worker", 100);
    return unused;
}

static void *mark_once(void *unused)
{
    touch_in("gone", 1);
    return unused;
}

static void a_reset_forgets_the_ended_calls_of_every_thread(void)
{
    pthread_t worker;

    use_profile("page-faults", NULL, 0);
    in_thread(mark_once, NULL);
    REQUIRE(pthread_barrier_init(&meeting, NULL, 2) == 0);
    REQUIRE(pthread_create(&worker, NULL, mark_around_two_meetings, NULL) == 0);
    meet();
    touch_in("idle", 1);
    touch_in("open", 700);
    begin("open");
    touch_in("inner", 300);
    CHECK_OK(anypapi_profile_reset(profile));
    CHECK_EQUAL(count_regions(), 0);
    touch_in("inner", 200);
    CHECK_OK(end("open"));
    meet();
    pthread_join(worker, NULL);
    CHECK_EQUAL(count_regions(), 3);
    CHECK_EQUAL(region_of("open").calls, 1);
    CHECK_RANGE(totals_of("open", 0).maximum, 500, SANITIZED ? 699 : 500 + SLACK);
    CHECK_RANGE(totals_of("open", 0).self, 0, SANITIZED ? 199 : SLACK);
    CHECK_RANGE(totals_of("inner", 0).inclusive, 200, 200 + SLACK);
    CHECK_RANGE(totals_of("worker", 0).maximum, 100, 100 + SLACK);
}

static void a_reset_frees_the_paths_but_not_a_name_that_was_handed_out(void)
{
    anypapi_call call = {.size = sizeof call};
    char name[32] = "handed out";

    use_profile("", NULL, 0);
    CHECK_OK(begin(name) | anypapi_profile_end(profile, name, &call));
    begin("server");
    for (int job = 0, result = 0; job < 3 * ANYPAPI_MAX_REGIONS / 2; job++) {
        (void)snprintf(name, sizeof name, "request %d", job);
        result |= begin(name) | end(name);
        if (job % (ANYPAPI_MAX_REGIONS / 2) == 0)
            CHECK_OK(result | anypapi_profile_reset(profile));
    }
    CHECK_OK(end("server"));
    CHECK_EQUAL(count_regions(), ANYPAPI_MAX_REGIONS / 2);
    anypapi_profile_free(profile);
    profile = NULL;
    CHECK(strcmp(call.name, "handed out") == 0);
}

static void *touch_300_pages(void *unused)
{
    touch_pages(300);
    return unused;
}

static void a_profile_can_count_the_whole_process(void)
{
    use_profile("page-faults", NULL, ANYPAPI_REGIONS_PROCESS_SCOPE);
    begin("team");
    in_thread(touch_300_pages, NULL);
    CHECK_OK(end("team"));
    CHECK_RANGE(totals_of("team", 0).inclusive, 300, SANITIZED ? INT64_MAX : 400);
}

/* The second profile is likely to get the address of the first. */
static void freeing_closes_the_counters_of_every_thread(void)
{
    pthread_t worker;

    use_profile("page-faults", NULL, 0);

    const int descriptors = count_perf_descriptors();
    REQUIRE(pthread_barrier_init(&meeting, NULL, 2) == 0);
    REQUIRE(pthread_create(&worker, NULL, mark_around_two_meetings, NULL) == 0);
    meet();
    begin("open");
    CHECK_EQUAL(count_perf_descriptors(), descriptors + 2);
    anypapi_profile_free(profile);
    anypapi_profile_free(NULL);
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
    profile = NULL;
    use_profile("task-clock,page-faults", NULL, 0);
    CHECK_EQUAL(end("open"), ANYPAPI_EINVAL);
    meet();
    pthread_join(worker, NULL);
    CHECK_RANGE(totals_of("worker", 1).inclusive, 100, 100 + SLACK);
}

static void totals_are_kept_for_each_path(void)
{
    use_profile("page-faults", "rate = page-faults / elapsed", 0);
    begin("outer");
    touch_pages(1000);
    touch_in("inner", 100);
    touch_in("inner", 300);
    CHECK_OK(end("outer"));
    touch_in("inner", 50);

    const anypapi_totals outer = totals_of("outer", 0);
    const anypapi_totals inner = totals_of("inner", 0);
    CHECK_RANGE(outer.inclusive, 1400, 1400 + SLACK);
    CHECK_EQUAL(outer.self, outer.inclusive - inner.inclusive);
    CHECK_RANGE(inner.minimum, 100, 100 + SLACK);
    CHECK_EQUAL(inner.minimum + inner.maximum, inner.inclusive);
    CHECK_EQUAL(region_of("inner").calls, 2);
    CHECK_EQUAL(region_of("inner").parent, 0);
    CHECK(totals_of("outer", ANYPAPI_TIME).inclusive > totals_of("inner", ANYPAPI_TIME).inclusive);

    anypapi_results *results = anypapi_results_of_regions(profile);
    double rate = 0;
    CHECK_EQUAL(anypapi_results_find(results, "inner", 2), 2);
    CHECK_OK(anypapi_results_metric(results, 0, "rate", &rate));
    CHECK_NEAR(rate * (double)totals_of("outer", ANYPAPI_TIME).inclusive / 1e9, outer.inclusive, 1);
    CHECK_EQUAL(anypapi_results_metric(results, 0, "ipc", &rate), ANYPAPI_METRIC_NOT_AVAILABLE);
    CHECK_EQUAL(anypapi_results_metric(results, 0, "nonsense", &rate), ANYPAPI_ENAME);
    CHECK_EQUAL(anypapi_results_metric(results, 3, "rate", &rate), ANYPAPI_EINVAL);
    anypapi_results_free(results);
}

enum { INTERRUPTIONS = 400, INTERRUPTION_NS = 100000 };

static volatile sig_atomic_t interruptions;

static int64_t nanoseconds_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

static void keep_the_thread_busy(int signal)
{
    (void)signal;
    for (const int64_t start = nanoseconds_now(); nanoseconds_now() - start < INTERRUPTION_NS;)
        continue;
    interruptions++;
}

static void start_interruptions(void)
{
    const struct timeval period = {.tv_usec = 5 * INTERRUPTION_NS / 1000};

    interruptions = 0;
    CHECK(signal(SIGALRM, keep_the_thread_busy) != SIG_ERR);
    CHECK_OK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL));
}

static int times_preempted(void)
{
    struct rusage usage;

    getrusage(RUSAGE_THREAD, &usage);
    return (int)usage.ru_nivcsw;
}

/* Of empty calls, those in which the thread seems to have run for longer than they took. A call in
 * which it has waited for the CPU proves nothing, as the wait can hide an interruption. */
static int calls_that_outran_their_time(size_t clock)
{
    anypapi_call call = {.size = sizeof call};
    int preempted = times_preempted();
    int outran = 0;
    int failed = 0;

    start_interruptions();
    while (interruptions < INTERRUPTIONS && !failed) {
        const int preempted_before = preempted;

        failed = begin("empty") | anypapi_profile_end(profile, "empty", &call);
        preempted = times_preempted();
        if (!failed && preempted == preempted_before)
            outran += call.counts[clock] > call.elapsed_ns + INTERRUPTION_NS / 2;
    }
    CHECK_OK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) | failed);
    return outran;
}

/* About one in five falls between a mark's two readings. */
static void an_interruption_inside_a_mark_is_in_the_time_too(void)
{
    use_profile("task-clock", NULL, 0);
    CHECK_RANGE(calls_that_outran_their_time(0), 0, INTERRUPTIONS / 50);
    use_profile("absent/event=1/,page-faults,cpu-clock", NULL, 0);
    CHECK_RANGE(calls_that_outran_their_time(2), 0, INTERRUPTIONS / 50);
}

/* Two clocks are read by a system call, which is long enough to be missed. */
static void making_up_for_a_delay_does_not_shorten_a_call(void)
{
    anypapi_call call = {.size = sizeof call};
    int64_t least_time = INT64_MAX;
    int64_t least_count = INT64_MAX;
    int failed = 0;

    use_profile("task-clock,cpu-clock", NULL, 0);
    start_interruptions();
    while (interruptions < 4 * INTERRUPTIONS && !failed) {
        failed = begin("empty") | anypapi_profile_end(profile, "empty", &call);
        least_time = call.elapsed_ns < least_time ? call.elapsed_ns : least_time;
        least_count = call.counts[0] < least_count ? call.counts[0] : least_count;
    }
    CHECK_OK(setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL) | failed);
    CHECK_RANGE(least_time, least_count / 4, INT64_MAX);
}

static void a_bad_end_costs_only_its_own_region(void)
{
    use_profile("page-faults", NULL, 0);
    begin("outer");
    CHECK_EQUAL(end("stray"), ANYPAPI_EINVAL);
    CHECK_ERROR_SAYS("innermost one is \"outer\"");
    begin("forgotten");
    touch_in("leaf", 500);
    CHECK_EQUAL(end("outer"), ANYPAPI_EINVAL);
    CHECK_ERROR_SAYS("\"forgotten\" had no end");
    touch_in("later", 10);
    CHECK_RANGE(totals_of("outer", 0).inclusive, 500, 500 + SLACK);
    CHECK_RANGE(totals_of("outer", 0).self, 0, SLACK);
    CHECK_EQUAL(region_of("forgotten").unfinished, 1);
    CHECK_EQUAL(totals_of("forgotten", 0).inclusive, ANYPAPI_NO_COUNT);
    CHECK_EQUAL(region_of("later").parent, -1);
}

static void recursion_past_the_limit_keeps_the_ends_in_step(void)
{
    enum { EXCESS = 10 };
    int refused = 0;

    use_profile("page-faults", NULL, 0);
    for (int i = 0; i < ANYPAPI_MAX_REGION_DEPTH + EXCESS; i++)
        refused += begin("deep") == ANYPAPI_ELIMIT;
    CHECK_EQUAL(refused, EXCESS);
    for (int i = 1; i < ANYPAPI_MAX_REGION_DEPTH + EXCESS; i++)
        refused -= end("deep") == ANYPAPI_ELIMIT;
    CHECK_EQUAL(refused, 0);
    CHECK_EQUAL(region_of("deep").calls, 0);
    CHECK_OK(end("deep"));
    CHECK_EQUAL(region_of("deep").calls, 1);

    begin("main");
    for (int i = 0; i < 2 * ANYPAPI_MAX_REGION_DEPTH; i++)
        begin("never ended");
    end("main");
    CHECK_EQUAL(region_of("main").calls, 1);
}

static void limits_are_named(void)
{
    char name[ANYPAPI_MAX_NAME + 2] = "";
    int failures = 0;

    use_profile("", NULL, 0);
    CHECK_EQUAL(begin(""), ANYPAPI_EINVAL);
    memset(name, 'x', ANYPAPI_MAX_NAME + 1);
    CHECK_EQUAL(begin(name), ANYPAPI_ELIMIT);
    CHECK_ERROR_SAYS("1023 bytes");
    for (int i = 0; i < ANYPAPI_MAX_REGIONS; i++) {
        (void)snprintf(name, sizeof name, "%d", i);
        failures += begin(name) < 0;
        failures += end(name) < 0;
    }
    CHECK_EQUAL(failures, 0);
    CHECK_EQUAL(begin("one more"), ANYPAPI_ELIMIT);
    CHECK_ERROR_SAYS("65536 distinct");
    CHECK_OK(begin("7"));
    CHECK_OK(end("7"));
    CHECK_EQUAL(region_of("7").calls, 2);
}

static void an_unavailable_event_has_no_count(void)
{
    anypapi_call call = {.size = sizeof call};

    use_profile("no-such-event,page-faults", NULL, ANYPAPI_REGIONS_SKIP_UNKNOWN);
    begin("work");
    touch_pages(100);
    CHECK_OK(anypapi_profile_read(profile, "work", &call));
    CHECK_EQUAL(call.counts[0], ANYPAPI_NO_COUNT);
    CHECK_RANGE(call.counts[1], 100, 100 + SLACK);
    CHECK_OK(end("work"));
    CHECK_EQUAL(totals_of("work", 0).inclusive, ANYPAPI_NO_COUNT);
    CHECK_EQUAL(totals_of("work", 0).status, ANYPAPI_UNAVAILABLE);
    CHECK_RANGE(totals_of("work", 1).inclusive, 100, 100 + 2 * SLACK);
}

static void calls_without_counters_have_time_and_no_counts(void)
{
    struct rlimit limit;

    use_profile("page-faults", NULL, 0);
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    CHECK_OK(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}));
    begin("starved");

    const int result = end("starved");
    CHECK_OK(setrlimit(RLIMIT_NOFILE, &limit));
    CHECK_EQUAL(result, ANYPAPI_ESYS);
    CHECK_ERROR_SAYS("ulimit");
    CHECK_EQUAL(totals_of("starved", 0).maximum, ANYPAPI_NO_COUNT);
    CHECK(totals_of("starved", ANYPAPI_TIME).inclusive > 0);

    CHECK_OK(anypapi_profile_release(profile));
    CHECK_EQUAL(anypapi_profile_release(profile), ANYPAPI_ESTOPPED);
    begin("across a release");
    CHECK_OK(anypapi_profile_release(profile));
    touch_in("afterwards", 100);
    CHECK_EQUAL(end("across a release"), ANYPAPI_ELOST);
    CHECK_EQUAL(totals_of("across a release", 0).inclusive, ANYPAPI_NO_COUNT);
    CHECK_RANGE(totals_of("afterwards", 0).inclusive, 100, 100 + SLACK);
}

static void *touch_and_exit(void *unused)
{
    touch_in("worker", 200);
    begin("left open");
    return unused;
}

static void an_exited_thread_leaves_totals_and_no_descriptor(void)
{
    use_profile("page-faults", NULL, 0);

    const int descriptors = count_perf_descriptors();
    in_thread(touch_and_exit, NULL);
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
    CHECK_RANGE(totals_of("worker", 0).inclusive, 200, 200 + SLACK);
    CHECK_EQUAL(region_of("left open").unfinished, 1);
}

static atomic_bool stopping;
static atomic_int rounds;

static void *keep_marking(void *unused)
{
    while (!stopping) {
        begin("busy");
        end("busy");
        rounds++;
    }
    return unused;
}

/* In a region with nothing inside it, a copy that caught half an end would have the two differ. */
static void results_are_whole_while_a_thread_marks(void)
{
    pthread_t thread;
    int torn = 0;

    use_profile("", NULL, 0);
    REQUIRE(pthread_create(&thread, NULL, keep_marking, NULL) == 0);
    while (rounds == 0)
        continue;
    for (int i = 0; i < 20000; i++) {
        const anypapi_totals totals = totals_of("busy", ANYPAPI_TIME);

        torn += totals.self != totals.inclusive || totals.inclusive == ANYPAPI_NO_COUNT;
    }
    stopping = true;
    pthread_join(thread, NULL);
    CHECK_EQUAL(torn, 0);
    CHECK_EQUAL(region_of("busy").calls, rounds);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(the_default_profile_is_configured_once),
        TEST(known_paths_allocate_nothing),
        TEST(a_prepared_region_begins_without_allocating),
        TEST(an_older_and_shorter_call_is_filled_in),
        TEST(a_reset_frees_the_paths_but_not_a_name_that_was_handed_out),
        TEST(a_profile_can_count_the_whole_process),
        TEST(a_reset_forgets_the_ended_calls_of_every_thread),
        TEST(freeing_closes_the_counters_of_every_thread),
        TEST(totals_are_kept_for_each_path),
        TEST(an_interruption_inside_a_mark_is_in_the_time_too),
        TEST(making_up_for_a_delay_does_not_shorten_a_call),
        TEST(a_bad_end_costs_only_its_own_region),
        TEST(recursion_past_the_limit_keeps_the_ends_in_step),
        TEST(limits_are_named),
        TEST(an_unavailable_event_has_no_count),
        TEST(calls_without_counters_have_time_and_no_counts),
        TEST(an_exited_thread_leaves_totals_and_no_descriptor),
        TEST(results_are_whole_while_a_thread_marks),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
