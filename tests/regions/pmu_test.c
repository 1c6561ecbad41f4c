/* Regions on the emulated PMU, which has six counters and counts instructions exactly. */
#include "tests/regions/profiles.h"

/* Each spelling is an event of its own. */
#define TWELVE_EVENTS                                                                              \
    "instructions,instructions:u,r8,r08,r008,r0008,r8:u,r08:u,r008:u,r0008:u,r00008,r00008:u"

enum { MARKS = 1000 };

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
        missing += totals_of("brief", event).inclusive == ANYPAPI_NO_COUNT;
    }
    CHECK_EQUAL(missing, 6);
}

/* PAPI pins its groups, which takes the counters from a set of the direct backend. */
static void lost_counters_leave_no_count(void)
{
    const anypapi_options options = {sizeof options, .backend = ANYPAPI_BACKEND_PAPI};

    SKIP_UNLESS(have_papi(), "papi");
    use_profile("instructions,r8,r08,r008", NULL, 0);

    anypapi_set *rival = anypapi_open("r1,r3,r4,r5,r8", &options);
    REQUIRE(rival);
    run_in("before", 100000);
    begin("evicted");
    CHECK_OK(anypapi_start(rival));
    run_instructions(20000000);
    CHECK_OK(anypapi_stop(rival, NULL));
    anypapi_close(rival);
    run_instructions(20000000);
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
        TEST(lost_counters_leave_no_count),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
