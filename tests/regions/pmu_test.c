/* Regions on the emulated PMU, which has six counters and counts instructions exactly. */
#include "tests/regions/profiles.h"
#include <inttypes.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Each spelling is an event of its own. */
#define TWELVE_EVENTS                                                                              \
    "instructions,instructions:u,r8,r08,r008,r0008,r8:u,r08:u,r008:u,r0008:u,r00008,r00008:u"

enum { MARKS = 1000, COUNTERS = 6 };

static int run_in(const char *name, uint64_t instructions)
{
    begin(name);
    run_instructions(instructions);
    return end(name);
}

static void instructions_are_exact(void)
{
    double ipc = 0;

    use_profile("instructions", "ipc", 0);
    run_in("short", 100000);
    run_in("short", 100000);
    run_in("long", 300000);
    run_in("long", 300000);
    CHECK_NEAR(totals_of("long", 0).minimum - totals_of("short", 0).minimum, 200000, 10);
    /* A nanosecond is an instruction here, and the timer ticks every 16. */
    CHECK_RANGE(totals_of("long", ANYPAPI_TIME).minimum, 300000, 300000 + MARKS);
    CHECK_NEAR(totals_of("long", ANYPAPI_TIME).minimum, totals_of("long", 0).minimum, 32);
    CHECK_RANGE(totals_of("short", 0).minimum, 100000, 100000 + MARKS);

    anypapi_results *results = anypapi_results_of_regions(profile);
    CHECK_OK(anypapi_results_metric(results, 1, "ipc", &ipc));
    CHECK_NEAR(ipc * 100, 100, 2);
    anypapi_results_free(results);
}

static void events_that_do_not_fit_are_unavailable(void)
{
    use_profile(TWELVE_EVENTS, NULL, 0);
    CHECK_OK(run_in("work", 100000));
    CHECK_RANGE(totals_of("work", 5).inclusive, 100000, 100000 + MARKS);
    CHECK_EQUAL(totals_of("work", 6).inclusive, ANYPAPI_NO_COUNT);
    CHECK_EQUAL(totals_of("work", 6).status, ANYPAPI_UNAVAILABLE);
}

static void events_that_take_turns_are_estimated_or_missing(void)
{
    int missing = 0;

    use_profile(TWELVE_EVENTS, NULL, ANYPAPI_REGIONS_MULTIPLEX);
    begin("all");
    run_in("brief", 10000);
    run_in("long", 200000000);
    for (int i = 0; i < 200; i++)
        run_in("often", 1000000);
    end("all");
    for (size_t event = 0; event < 12; event++) {
        CHECK_EQUAL(totals_of("long", event).status, ANYPAPI_SCALED);
        CHECK_NEAR(totals_of("long", event).inclusive, 200000000, 4000000);
        CHECK_NEAR(totals_of("often", event).inclusive, 200000000, 20000000);
        CHECK_NEAR(totals_of("all", event).inclusive, 400000000, 40000000);
        CHECK(totals_of("brief", event).inclusive != 0);
        missing += totals_of("brief", event).status == ANYPAPI_NEVER_SCHEDULED;
    }
    CHECK_EQUAL(missing, 6);
}

static void sleep_adds_nothing_to_an_estimate(void)
{
    enum { STEPS = 10, WORK = 8000000 };

    use_profile("r8,r08,r008,r0008,r00008,r000008,r0000008,r00000008", NULL,
                ANYPAPI_REGIONS_MULTIPLEX);
    for (int i = 0; i < STEPS; i++) {
        begin("step");
        run_instructions(WORK);
        begin("wait");
        usleep(100000);
        end("wait");
        end("step");
    }
    printf("80,000,000 instructions between sleeps:");
    for (size_t event = 0; event < 8; event++) {
        printf(" %" PRId64, totals_of("step", event).inclusive);
        CHECK_NEAR(totals_of("step", event).inclusive, STEPS * WORK, STEPS * WORK / 10);
    }
    printf("\n");
}

/* A mapped clock is mostly read from its page, and now and then by a call. */
static void a_mapped_clock_adds_nothing_to_an_estimate(void)
{
    enum { STEPS = 400, WORK = 1000000 };
    anypapi_call call = {.size = sizeof call};
    int64_t longest = 0;

    use_profile(TWELVE_EVENTS ",task-clock", NULL, ANYPAPI_REGIONS_MULTIPLEX);
    CHECK_OK(anypapi_profile_prepare(profile, "step"));
    for (int i = 0; i < STEPS; i++) {
        begin("step");
        run_instructions(WORK);
        CHECK_OK(anypapi_profile_end(profile, "step", &call));
        longest = call.running_ns > longest ? call.running_ns : longest;
    }
    CHECK_RANGE(longest, WORK, 2 * WORK);
    for (size_t event = 0; event < 13; event++)
        CHECK_NEAR(totals_of("step", event).inclusive, STEPS * WORK, STEPS * WORK / 20);
}

/* A pinned group that counts the whole CPU comes before a thread's. */
static void take_every_counter(int fds[COUNTERS])
{
    for (size_t i = 0; i < COUNTERS; i++) {
        struct perf_event_attr attr = {
            .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = i == 0};

        fds[i] = (int)syscall(SYS_perf_event_open, &attr, -1, 0, i ? fds[0] : -1, 0);
        CHECK(fds[i] >= 0);
    }
}

static void give_counters_back(const int fds[COUNTERS])
{
    for (size_t i = 0; i < COUNTERS; i++)
        close(fds[i]);
}

static void counters_are_asked_for_until_they_are_back(void)
{
    int rival[COUNTERS];
    int tries = 0;

    use_profile("instructions,r8,r08,r008", NULL, 0);
    run_in("before", 100000);
    take_every_counter(rival);
    CHECK_EQUAL(run_in("without", 100000), ANYPAPI_ECONFLICT);
    give_counters_back(rival);
    while (run_in("waiting", 2) < 0 && tries++ < 1000)
        usleep(10000);
    CHECK_OK(run_in("after", 100000));
    CHECK_EQUAL(totals_of("without", 0).status, ANYPAPI_UNAVAILABLE);
    CHECK_RANGE(totals_of("after", 0).inclusive, 100000, 100000 + MARKS);
}

static void lost_counters_leave_no_count(void)
{
    int rival[COUNTERS];

    use_profile("instructions,r8,r08,r008", NULL, 0);
    run_in("before", 100000);
    begin("evicted");
    take_every_counter(rival);
    run_instructions(2000000);
    give_counters_back(rival);
    run_instructions(2000000);
    CHECK_EQUAL(end("evicted"), ANYPAPI_ELOST);
    CHECK_OK(run_in("after", 100000));
    CHECK_EQUAL(totals_of("evicted", 0).inclusive, ANYPAPI_NO_COUNT);
    CHECK_EQUAL(totals_of("evicted", 0).status, ANYPAPI_LOST);
    CHECK_RANGE(totals_of("before", 0).inclusive, 100000, 100000 + MARKS);
    CHECK_RANGE(totals_of("after", 0).inclusive, 100000, 100000 + MARKS);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(instructions_are_exact),
        TEST(events_that_do_not_fit_are_unavailable),
        TEST(events_that_take_turns_are_estimated_or_missing),
        TEST(sleep_adds_nothing_to_an_estimate),
        TEST(a_mapped_clock_adds_nothing_to_an_estimate),
        TEST(counters_are_asked_for_until_they_are_back),
        TEST(lost_counters_leave_no_count),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
