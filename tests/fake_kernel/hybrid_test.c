/* The perf backend on a fake CPU with two kinds of core. */
#include "tests/fake_kernel/kernel.h"
#include <signal.h>
#include <stdlib.h>

static const char *const laptop[] = {
    "cpu_atom/type=10",
    "cpu_atom/cpus=1-7",
    "cpu_atom/format/event=config:0-7",
    "cpu_atom/events/slots-lost=event=0x71",
    "cpu_core/type=4",
    "cpu_core/cpus=0",
    "cpu_core/format/event=config:0-7",
    "cpu_core/events/slots-lost=event=0x9c",
    NULL,
};

static void a_moving_thread_gets_the_exact_sum(void)
{
    for (uint32_t multiplex = 0; multiplex <= 1; multiplex++) {
        anypapi_set *set = anypapi_open("PAPI_TOT_INS,cpu_core/event=0x3c/,cycles,slots-lost",
                                        OPTIONS(.flags = multiplex * ANYPAPI_MULTIPLEX));
        anypapi_count_info info = {.size = sizeof info};
        int64_t counts[4];

        REQUIRE(set);
        CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PERF);
        CHECK_OK(anypapi_start(set));
        run_on(BIG_TYPE, 1000000);
        run_on(LITTLE_TYPE, 250000);
        CHECK_OK(anypapi_read(set, counts));
        CHECK_EQUAL(counts[0], 1250000);
        run_on(BIG_TYPE, 7);
        run_on(LITTLE_TYPE, 4000000);
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_EQUAL(counts[0], 5250007);
        CHECK_EQUAL(counts[1], 3 * 1000007);
        CHECK_EQUAL(counts[2], 2 * 5250007);
        CHECK_EQUAL(counts[3], 3 * 5250007);
        CHECK_OK(anypapi_describe(set, 1, &info));
        CHECK_EQUAL(info.status, ANYPAPI_COUNTED);
        anypapi_close(set);
    }
}

static void time_on_the_other_kind_is_no_loss_but_eviction_is(void)
{
    const char *const lists[] = {"cpu_atom/event=0x3c/", "r3c"};

    for (size_t i = 0; i < LENGTH(lists); i++) {
        anypapi_set *set = anypapi_open(lists[i], NULL);
        int64_t count = 0;

        CHECK_OK(anypapi_start(set));
        run_on(BIG_TYPE, 1000000);
        run_on(LITTLE_TYPE, 1000);
        CHECK_OK(anypapi_read(set, &count));
        CHECK_EQUAL(count, i ? 3003000 : 3000);
        pmu.evicted = true;
        run_on(LITTLE_TYPE, 5000);
        pmu.evicted = false;
        run_on(BIG_TYPE, 1000);
        CHECK_EQUAL(anypapi_stop(set, &count), ANYPAPI_ELOST);
        anypapi_close(set);
        CHECK_EQUAL(open_events(), 0);
    }
}

static void a_moving_thread_reads_without_a_system_call(void)
{
    SKIP_UNLESS(can_script_rdpmc(), "faulting-rdpmc");

    anypapi_set *set = anypapi_open("instructions,cpu_atom/event=0x3c/", NULL);
    int64_t counts[2] = {0};
    int64_t totals[2] = {0};

    CHECK_OK(anypapi_start(set));

    const int reads = script.reads;
    for (int64_t round = 1; round <= 3; round++) {
        run_on(BIG_TYPE, 1000000);
        CHECK_OK(anypapi_accumulate(set, totals));
        run_on(LITTLE_TYPE, 5000);
        CHECK_OK(anypapi_read(set, counts));
        CHECK_EQUAL(totals[0] + counts[0], round * 1005000);
        CHECK_EQUAL(totals[1] + counts[1], round * 3 * 5000);
    }
    CHECK_EQUAL(script.reads, reads);
    /* The page of the kind that was evicted looks like that of any other that waits. */
    pmu.evicted = true;
    run_on(LITTLE_TYPE, 5000);
    pmu.evicted = false;
    run_on(BIG_TYPE, 1000);
    CHECK_EQUAL(anypapi_read(set, counts), ANYPAPI_ELOST);
    anypapi_close(set);
}

/* After a move to a small core, the instruction would fault. */
static void a_counter_that_small_cores_lack_is_read_by_system_call(void)
{
    SKIP_UNLESS(can_script_rdpmc(), "faulting-rdpmc");
    pmu.counters = 7;
    run_on(BIG_TYPE, 0);

    anypapi_set *set = anypapi_open("cpu_core/event=1/,cpu_core/event=2/,cpu_core/event=3/,"
                                    "cpu_core/event=4/,cpu_core/event=5/,cpu_core/event=6/,"
                                    "cpu_core/event=7/",
                                    NULL);
    int64_t counts[7] = {0};
    CHECK_OK(anypapi_start(set));
    run_for(1000);

    const int reads = script.reads;
    CHECK_OK(anypapi_read(set, counts));
    CHECK_EQUAL(counts[6], 3000);
    CHECK(script.reads > reads);
    anypapi_close(set);
    pmu.counters = 4;
}

static const uint32_t kinds[] = {LITTLE_TYPE, BIG_TYPE};

/* The kinds are read one after the other, while the counted threads run on. Whether that adds
 * running time or takes some away depends on the kind that they move from. */
static int stop_after_slow_calls(const anypapi_options *options, size_t from, uint64_t evicted_ns)
{
    anypapi_set *set = anypapi_open("cycles", options);
    int64_t count = 0;

    script.time_in_calls = 10000;
    run_on(kinds[from], 0);
    CHECK_OK(anypapi_start(set));
    run_on(kinds[!from], 1000000);
    pmu.evicted = evicted_ns > 0;
    run_on(kinds[!from], evicted_ns);
    pmu.evicted = false;
    run_on(kinds[!from], 1000000);

    const int result = anypapi_stop(set, &count);
    script.time_in_calls = 0;
    anypapi_close(set);
    return result;
}

static void the_allowance_for_slow_reads_follows_the_running_threads(void)
{
    const anypapi_options *inheriting = OPTIONS(.flags = ANYPAPI_INHERIT);
    const anypapi_options *parked = OPTIONS(.flags = ANYPAPI_PARK);

    for (size_t from = 0; from < LENGTH(kinds); from++) {
        script.threads = 8;
        CHECK_OK(stop_after_slow_calls(inheriting, from, 0));
        CHECK_EQUAL(stop_after_slow_calls(inheriting, from, 100000), ANYPAPI_ELOST);
        script.threads = 1;
        CHECK_OK(stop_after_slow_calls(parked, from, 0));
        CHECK_EQUAL(stop_after_slow_calls(parked, from, 60000), ANYPAPI_ELOST);
    }
}

static void make_calls_quick(const anypapi_overflow *overflow, void *data)
{
    (void)overflow;
    (void)data;
    script.time_in_calls = 0;
}

/* Around each callback the kinds are switched off and on, one after the other. If the one takes
 * longer than the other, their times drift apart. */
static void pauses_for_callbacks_are_no_loss(void)
{
    for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
        anypapi_set *set = anypapi_open("cycles", NULL);

        CHECK_OK(anypapi_on_overflow(set, 0, 1000, 0, make_calls_quick, NULL));
        run_on(kinds[kind], 0);
        CHECK_OK(anypapi_start(set));
        for (int i = 0; i < 100; i++) {
            script.time_in_calls = 10000;
            run_on(kinds[kind], 1000);
            CHECK_OK(raise(SIGURG));
        }
        CHECK_OK(anypapi_stop(set, NULL));
        script.time_in_calls = 0;
        anypapi_close(set);
    }
}

static void a_cpu_is_counted_on_its_own_pmu(void)
{
    const anypapi_options *on_cpu_0 =
        OPTIONS(.target = ANYPAPI_TARGET_CPU, .backend = ANYPAPI_BACKEND_PERF);
    anypapi_set *set = anypapi_open("cycles", on_cpu_0);

    CHECK_EQUAL(open_events(), 1);
    CHECK_EQUAL(script.last_attr.config >> 32, BIG_TYPE);
    CHECK_EQUAL(anypapi_add(set, "cpu_atom/event=1/"), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS("another kind of core");
    anypapi_close(set);
}

#define FOUR_EVENTS "r1,r2,r3,r4"

/* The kernel accepts four on either kind, but the watchdog leaves the small cores three. */
static void a_set_is_tried_on_every_kind(void)
{
    pmu.counters = 6;
    pmu.has_watchdog = true;
    for (size_t kind = 0; kind < LENGTH(kinds); kind++) {
        for (uint32_t flags = 0; flags <= ANYPAPI_INHERIT; flags += ANYPAPI_INHERIT) {
            run_on(kinds[kind], 0);
            CHECK(!anypapi_open(FOUR_EVENTS, OPTIONS(.flags = flags)));
            CHECK_EQUAL(anypapi_last_code(), ANYPAPI_ECONFLICT);
            CHECK_ERROR_SAYS("\"r4\": it does not fit the counters beside the 3");
            CHECK_ERROR_SAYS("multiplexing");
            CHECK_EQUAL(script.core, kinds[kind]);
            CHECK_EQUAL(script.allowed_cpus, EVERY_CPU);
        }
    }
    pmu.counters = 4;
    pmu.has_watchdog = false;
}

static void keep_to_cpu(int cpu)
{
    script.allowed_cpus = 1U << cpu;
    run_on(cpu == BIG_CPU ? BIG_TYPE : LITTLE_TYPE, 0);
}

static void a_thread_on_one_kind_gets_its_counters_until_it_leaves(void)
{
    int64_t counts[5] = {0};
    uint32_t statuses[5] = {0};

    pmu.counters = 6;
    keep_to_cpu(BIG_CPU);

    anypapi_set *set = anypapi_open(FOUR_EVENTS, NULL);
    CHECK_OK(anypapi_add(set, "instructions"));
    CHECK_OK(anypapi_start(set));
    run_for(1000);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_EQUAL(counts[4], 1000);
    run_on(LITTLE_TYPE, 1);
    run_on(BIG_TYPE, 1000);
    CHECK_EQUAL(anypapi_read_values(set, counts, statuses, NULL), ANYPAPI_ELOST);
    CHECK_ERROR_SAYS("one kind of core");
    CHECK_EQUAL(statuses[4], ANYPAPI_LOST);
    CHECK_EQUAL(anypapi_stop(set, NULL), ANYPAPI_ELOST);

    /* A start on other cores opens the set for those. */
    keep_to_cpu(LITTLE_CPU);
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_ECONFLICT);
    CHECK_ERROR_SAYS("does not fit");
    keep_to_cpu(BIG_CPU);
    CHECK_OK(anypapi_start(set));
    run_for(7);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[4], 7);
    anypapi_close(set);
    script.allowed_cpus = EVERY_CPU;
    pmu.counters = 4;
}

static void a_start_suits_the_cores_that_the_thread_may_use_then(void)
{
    const anypapi_options *multiplexed = OPTIONS(.flags = ANYPAPI_MULTIPLEX);
    int64_t counts[4] = {0};
    uint32_t statuses[4] = {0};

    pmu.counters = 6;
    pmu.has_watchdog = true;
    keep_to_cpu(BIG_CPU);

    /* They are not tried on the small cores, where they would never run. */
    anypapi_set *plain = anypapi_open("r5,r6,r7,r8", NULL);
    anypapi_set *set = anypapi_open("r5,r6,r7,r8", multiplexed);
    CHECK(plain && set);
    keep_to_cpu(LITTLE_CPU);
    CHECK_EQUAL(anypapi_start(plain), ANYPAPI_ECONFLICT);
    CHECK_ERROR_SAYS("does not fit the counters beside the 3");
    CHECK_OK(anypapi_start(set));
    run_for(1000000);
    CHECK_OK(anypapi_read_values(set, counts, statuses, NULL));
    CHECK_EQUAL(counts[0], 3000000);
    anypapi_close(plain);
    anypapi_close(set);
    script.allowed_cpus = EVERY_CPU;
    pmu.has_watchdog = false;
    pmu.counters = 4;
}

static void a_set_that_suits_every_kind_may_follow_its_thread(void)
{
    int64_t count = 0;

    keep_to_cpu(BIG_CPU);

    anypapi_set *set = anypapi_open("instructions", NULL);
    CHECK_OK(anypapi_start(set));
    run_for(1000);
    keep_to_cpu(LITTLE_CPU);
    run_for(50);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_EQUAL(count, 1050);
    anypapi_close(set);
    script.allowed_cpus = EVERY_CPU;
}

static void the_machine_is_described_as_hybrid(void)
{
    anypapi_machine_info info = {.size = sizeof info};

    CHECK_OK(anypapi_describe_machine(&info));
    CHECK_EQUAL(info.core_pmus, 2);
    CHECK_EQUAL(info.counters, pmu.counters);
    CHECK_TEXT(info.kernel_pmus, "cpu_atom,cpu_core");
    CHECK_CONTAINS(info.preset_table, "generic");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_moving_thread_gets_the_exact_sum),
        TEST(time_on_the_other_kind_is_no_loss_but_eviction_is),
        TEST(a_moving_thread_reads_without_a_system_call),
        TEST(a_counter_that_small_cores_lack_is_read_by_system_call),
        TEST(the_allowance_for_slow_reads_follows_the_running_threads),
        TEST(pauses_for_callbacks_are_no_loss),
        TEST(a_cpu_is_counted_on_its_own_pmu),
        TEST(a_set_is_tried_on_every_kind),
        TEST(a_thread_on_one_kind_gets_its_counters_until_it_leaves),
        TEST(a_start_suits_the_cores_that_the_thread_may_use_then),
        TEST(a_set_that_suits_every_kind_may_follow_its_thread),
        TEST(the_machine_is_described_as_hybrid),
    };

    unsetenv("ANYPAPI_BACKEND");
    use_sysfs(laptop);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
