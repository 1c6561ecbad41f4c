/* A program that links the real PAPI, and calls it too, keeps working. */
#include "tests/support/support.h"
#include <papi.h>

static int count_with_papi(size_t pages, long long *count)
{
    int set = PAPI_NULL;

    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_add_named_event(set, "perf::MINOR-FAULTS"));
    CHECK_OK(PAPI_add_named_event(set, "perf::MAJOR-FAULTS"));
    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, count));
    return set;
}

static void both_count_in_turn_and_across_a_shutdown(void)
{
    anypapi_set *ours =
        anypapi_open("page-faults,task-clock", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    long long theirs[2];
    int64_t counts[2] = {0};

    REQUIRE(ours);
    (void)count_with_papi(300, theirs);
    CHECK_RANGE(theirs[0], 300, 310);
    PAPI_shutdown();

    /* This takes the handle that ours had, and has as many events. */
    const int their_set = count_with_papi(400, theirs);
    CHECK_OK(anypapi_start(ours));
    CHECK_EQUAL(PAPI_stop(their_set, theirs), PAPI_ENOTRUN);
    touch_pages(200);
    CHECK_OK(anypapi_stop(ours, counts));
    CHECK_RANGE(counts[0], 200, 210);
    CHECK_EQUAL(PAPI_num_events(their_set), 2);

    CHECK_OK(anypapi_start(ours));
    PAPI_shutdown();
    CHECK_EQUAL(anypapi_stop(ours, counts), ANYPAPI_ELOST);
    CHECK_EQUAL(counts[0], ANYPAPI_NO_COUNT);
    anypapi_close(ours);
}

/* PAPI's shutdown terminates libpfm4. */
static void names_resolve_after_a_shutdown(void)
{
    for (int round = 0; round < 2; round++) {
        anypapi_set *set =
            anypapi_open("perf::PAGE-FAULTS:u=1", OPTIONS(.backend = ANYPAPI_BACKEND_PERF));

        CHECK(set);
        anypapi_close(set);
        CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
        PAPI_shutdown();
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(both_count_in_turn_and_across_a_shutdown),
                                        TEST(names_resolve_after_a_shutdown)};

    return run_tests(argc, argv, tests, LENGTH(tests));
}
