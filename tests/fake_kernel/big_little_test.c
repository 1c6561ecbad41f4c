/* Arm's two kinds of core, on a kernel that refuses a generic event for one kind. */
#include "tests/fake_kernel/kernel.h"
#include <stdlib.h>

static const char *const board[] = {
    "armv8_big/type=4",
    "armv8_big/cpus=0",
    "armv8_big/format/event=config:0-15",
    "armv8_big/events/cpu_cycles=event=0x0011",
    "armv8_big/events/inst_retired=event=0x0008",
    "armv8_big/events/ll_cache_miss_rd=event=0x0037",
    "armv8_little/type=10",
    "armv8_little/cpus=1-5",
    "armv8_little/format/event=config:0-15",
    "armv8_little/events/cpu_cycles=event=0x0011",
    "armv8_little/events/inst_retired=event=0x0008",
    NULL,
};

static void generic_events_count_by_each_kinds_own_code(void)
{
    anypapi_set *set = anypapi_open("cycles,instructions", NULL);
    int64_t counts[2] = {0};

    CHECK_EQUAL(script.last_attr.type, LITTLE_TYPE);
    CHECK_EQUAL(script.last_attr.config, 0x08);
    CHECK_OK(anypapi_start(set));
    run_for(1000);
    script.core = LITTLE_TYPE;
    reschedule();
    run_for(50);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[0], 3 * 1050);
    CHECK_EQUAL(counts[1], 3 * 1050);
    anypapi_close(set);
}

static void an_event_that_one_kind_lacks_is_refused(void)
{
    CHECK(!anypapi_open("LLC-load-misses", NULL));
    CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS("one kind of this CPU's cores");
    CHECK_EQUAL(open_events(), 0);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(generic_events_count_by_each_kinds_own_code),
                                        TEST(an_event_that_one_kind_lacks_is_refused)};

    setenv("ANYPAPI_BACKEND", "perf", 1);
    pmu.refuses_hybrid_form = true;
    use_sysfs(board);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
