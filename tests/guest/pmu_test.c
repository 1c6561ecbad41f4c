/* Hardware counting, for the emulated PMU only: six counters, and exact instruction counts. */
#include "tests/support/support.h"
#include <fcntl.h>
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#define SIX "instructions,instructions,instructions,instructions,instructions,instructions"
#define DIRECT .backend = ANYPAPI_BACKEND_PERF

enum { LOOP = 2000000, COUNTERS = 6 };

static anypapi_set *must_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_open(events, options);

    REQUIRE(set);
    return set;
}

static int count_loop(anypapi_set *set, uint64_t instructions, int64_t *counts)
{
    const int started = anypapi_start(set);

    run_instructions(instructions);
    return started < 0 ? started : anypapi_stop(set, counts);
}

static void check_loop(const char *events, uint32_t backend, int expected_backend)
{
    anypapi_set *set = must_open(events, OPTIONS(.backend = backend));
    int64_t counts[2] = {0};

    CHECK_EQUAL(anypapi_backend_of(set), expected_backend);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(count_loop(set, LOOP, counts));
        /* A second PMU is a second group to switch. PAPI reads before it stops, so there the check
         * of its descriptor is counted. */
        CHECK_RANGE(counts[0], LOOP,
                    LOOP + (expected_backend == ANYPAPI_BACKEND_PAPI ? 300U : 200U) +
                        100 * anypapi_size(set));
        printf("%s on %s: %" PRId64 "\n", events, anypapi_backend_name(expected_backend),
               counts[0]);
    }
    anypapi_close(set);
}

static void a_loop_counts_directly(void)
{
    check_loop("PAPI_TOT_INS", ANYPAPI_BACKEND_PERF, ANYPAPI_BACKEND_PERF);
    check_loop("instructions", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PERF);
    check_loop("instructions,page-faults", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PERF);
    check_loop("r8", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PERF);
    check_loop("cpu/inst_retired/", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PERF);
}

static void a_loop_counts_through_papi(void)
{
    anypapi_count_info info = {.size = sizeof info};

    check_loop("PAPI_TOT_INS", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PAPI);
    check_loop("instructions", ANYPAPI_BACKEND_PAPI, ANYPAPI_BACKEND_PAPI);
    check_loop("INST_RETIRED", ANYPAPI_BACKEND_PAPI, ANYPAPI_BACKEND_PAPI);
    check_loop("r8", ANYPAPI_BACKEND_PAPI, ANYPAPI_BACKEND_PAPI);

    anypapi_set *set = must_open("PAPI_L1_DCA", NULL);
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK_CONTAINS(info.formula, "L1D_");
    anypapi_close(set);
}

/* For a machine where PAPI is absent, or has no presets. */
static void a_preset_falls_back(void)
{
    check_loop("PAPI_TOT_INS", ANYPAPI_BACKEND_AUTO, ANYPAPI_BACKEND_PERF);
    CHECK(!anypapi_open("PAPI_TOT_INS", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI)));
}

static void the_event_that_does_not_fit_is_named(void)
{
    anypapi_set *set = must_open(SIX ",cycles", OPTIONS(DIRECT));
    int64_t counts[COUNTERS + 1] = {0};

    CHECK_EQUAL(anypapi_add(set, "page-faults,INST_RETIRED"), ANYPAPI_ECONFLICT);
    CHECK_ERROR_SAYS("cannot count \"INST_RETIRED\": it does not fit");
    CHECK_ERROR_SAYS("multiplexing");
    CHECK_EQUAL(anypapi_size(set), COUNTERS + 1);
    CHECK_OK(count_loop(set, LOOP, counts));
    CHECK_NEAR(counts[COUNTERS - 1], LOOP, 400);
    anypapi_close(set);
}

static void a_papi_set_that_would_never_run_is_refused(void)
{
    const anypapi_options *const variants[] = {
        OPTIONS(.backend = ANYPAPI_BACKEND_PAPI),
        OPTIONS(.backend = ANYPAPI_BACKEND_PAPI, .flags = ANYPAPI_INHERIT),
        OPTIONS(.backend = ANYPAPI_BACKEND_PAPI, .target = ANYPAPI_TARGET_THREAD, .target_id = 1)};

    for (size_t i = 0; i < LENGTH(variants); i++) {
        anypapi_set *set = must_open("r8,r41,r42,r43,r46,r47", variants[i]);

        CHECK_EQUAL(anypapi_add(set, "r48"), ANYPAPI_ECONFLICT);
        CHECK_ERROR_SAYS("\"r48\"");
        anypapi_close(set);
    }
}

static void twelve_multiplexed_are_estimated(void)
{
    const int64_t instructions = 600000000;
    anypapi_set *set = must_open(SIX "," SIX, OPTIONS(DIRECT, .flags = ANYPAPI_MULTIPLEX));
    anypapi_count_info info = {.size = sizeof info};
    int64_t counts[2 * COUNTERS] = {0};
    int64_t worst = 0;

    CHECK_OK(count_loop(set, (uint64_t)instructions, counts));
    for (size_t i = 0; i < LENGTH(counts); i++) {
        CHECK_NEAR(counts[i], instructions, instructions / 50);
        worst = llabs(counts[i] - instructions) > worst ? llabs(counts[i] - instructions) : worst;
        CHECK_OK(anypapi_describe(set, i, &info));
        CHECK_EQUAL(info.status, ANYPAPI_SCALED);
        CHECK_NEAR(info.coverage * 100, 50, 5);
    }
    printf("twelve multiplexed: at worst %.3f%% off\n",
           100.0 * (double)worst / (double)instructions);
    /* Too short for the second group to get a turn, but for the one run in which a tick may fall.
     */
    int never = 0;
    for (int run = 0; run < 3; run++) {
        CHECK_OK(count_loop(set, 1000, counts));
        for (size_t i = 0; i < LENGTH(counts); i++) {
            CHECK_OK(anypapi_describe(set, i, &info));
            CHECK_EQUAL(counts[i] == ANYPAPI_NO_COUNT, info.status == ANYPAPI_NEVER_SCHEDULED);
            never += counts[i] == ANYPAPI_NO_COUNT;
        }
    }
    CHECK(never >= 2 * COUNTERS);
    anypapi_close(set);
}

static void a_count_past_32_bits_is_right(void)
{
    const int64_t step = 450000000;
    anypapi_set *set = must_open("instructions,cycles", OPTIONS(DIRECT));
    int64_t counts[2] = {0};

    CHECK_OK(anypapi_start(set));
    for (int64_t steps = 1; steps <= 10; steps++) {
        run_instructions((uint64_t)step);
        CHECK_OK(anypapi_read(set, counts));
        CHECK_NEAR(counts[0], step * steps, 20000);
        CHECK_NEAR(counts[1], step * steps, 20000);
    }
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_NEAR(counts[0], 10 * step, 20000);
    printf("4,500,000,000 instructions: %" PRId64 "\n", counts[0]);
    anypapi_close(set);
}

/* A group that counts the whole CPU, as "perf stat -a" or a node monitor would open. */
static void take_every_counter(int fds[COUNTERS], bool pinned)
{
    for (size_t i = 0; i < COUNTERS; i++) {
        struct perf_event_attr attr = {
            .size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS, .pinned = pinned && i == 0};

        fds[i] = (int)syscall(SYS_perf_event_open, &attr, -1, 0, i ? fds[0] : -1, 0);
        CHECK(fds[i] >= 0);
    }
}

static void give_counters_back(const int fds[COUNTERS])
{
    for (size_t i = 0; i < COUNTERS; i++)
        close(fds[i]);
}

static void a_system_wide_group_does_not_push_a_set_off(void)
{
    int64_t counts[COUNTERS] = {0};
    int rival[COUNTERS];

    take_every_counter(rival, false);

    anypapi_set *set = must_open(SIX, OPTIONS(DIRECT));
    for (int round = 0; round < 3; round++) {
        /* Long enough for the kernel to rotate the unpinned groups many times. */
        CHECK_OK(count_loop(set, UINT64_C(50) * LOOP, counts));
        CHECK_RANGE(counts[0], 50 * LOOP, 50 * LOOP + 500);
    }
    printf("100,000,000 instructions beside a system-wide group: %" PRId64 "\n", counts[0]);
    anypapi_close(set);
    give_counters_back(rival);
}

static void an_evicted_set_gives_an_error(void)
{
    static const uint32_t flags[] = {0, ANYPAPI_PARK, ANYPAPI_INHERIT};
    anypapi_count_info info = {.size = sizeof info};
    int64_t counts[COUNTERS] = {0};
    int rival[COUNTERS];

    for (size_t round = 0; round < 2 * LENGTH(flags); round++) {
        anypapi_set *set = must_open(SIX, OPTIONS(DIRECT, .flags = flags[round / 2]));
        const bool rival_leaves_first = round % 2;

        CHECK_OK(anypapi_start(set));
        take_every_counter(rival, true);
        run_instructions(LOOP);
        if (rival_leaves_first)
            give_counters_back(rival);
        CHECK_EQUAL(anypapi_read(set, counts), ANYPAPI_ELOST);
        CHECK_EQUAL(counts[0], ANYPAPI_NO_COUNT);
        CHECK_ERROR_SAYS("\"instructions\": its set lost the counters");
        CHECK_EQUAL(anypapi_stop(set, counts), ANYPAPI_ELOST);
        CHECK_EQUAL(anypapi_read(set, counts), ANYPAPI_ELOST);
        CHECK_OK(anypapi_describe(set, 0, &info));
        CHECK_EQUAL(info.status, ANYPAPI_LOST);
        if (!rival_leaves_first) {
            CHECK_EQUAL(anypapi_start(set), ANYPAPI_ECONFLICT);
            give_counters_back(rival);
        }
        usleep(10000);
        CHECK_OK(count_loop(set, LOOP, counts));
        CHECK_NEAR(counts[0], LOOP, 1000);
        anypapi_close(set);
    }
}

static void a_reset_gets_the_counters_back(void)
{
    anypapi_set *set = must_open(SIX, OPTIONS(DIRECT));
    int64_t counts[COUNTERS] = {0};
    int rival[COUNTERS];

    CHECK_OK(anypapi_start(set));
    take_every_counter(rival, true);
    CHECK_EQUAL(anypapi_reset(set), ANYPAPI_ELOST);
    give_counters_back(rival);
    CHECK_OK(anypapi_reset(set));
    run_instructions(LOOP);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_NEAR(counts[0], LOOP, 1000);
    anypapi_close(set);
}

static void sets_that_fit_together_run_together(void)
{
    anypapi_set *outer = must_open("instructions,cycles", OPTIONS(DIRECT));
    anypapi_set *inner = must_open("instructions", OPTIONS(DIRECT));
    int64_t counts[2] = {0};

    CHECK_OK(anypapi_start(outer));
    for (int i = 0; i < 20; i++) {
        CHECK_OK(count_loop(inner, LOOP, counts));
        CHECK_NEAR(counts[0], LOOP, 300);
        usleep(100);
    }
    CHECK_OK(anypapi_stop(outer, counts));
    CHECK_NEAR(counts[0], 20 * LOOP, 50000);
    anypapi_close(inner);
    anypapi_close(outer);
}

/* Without the library, whose own read of this counter is a system call too. */
static int open_raw(uint32_t type, uint64_t config, int leader)
{
    struct perf_event_attr attr = {.size = sizeof attr, .type = type, .config = config};

    return (int)syscall(SYS_perf_event_open, &attr, 0, -1, leader, 0);
}

static int64_t read_raw(int fd)
{
    int64_t count = -1;

    return read(fd, &count, sizeof count) == sizeof count ? count : -1;
}

static int open_syscall_counter(void)
{
    anypapi_event *event = anypapi_resolve("raw_syscalls:sys_enter", NULL);
    anypapi_term_info term = {.size = sizeof term};

    REQUIRE(anypapi_event_term(event, 0, &term) == 0);

    const int fd = open_raw(term.attr->type, term.attr->config, -1);
    anypapi_event_free(event);
    return fd;
}

static void hot_calls_make_no_system_call(void)
{
    const int syscalls = open_syscall_counter();

    for (uint32_t park = 0; park <= 1; park++) {
        anypapi_set *set = must_open("PAPI_TOT_INS,PAPI_TOT_CYC,PAPI_FP_INS,PAPI_VEC_INS",
                                     OPTIONS(DIRECT, .flags = park * ANYPAPI_PARK));
        int64_t counts[4] = {0};
        int64_t totals[4] = {0};
        int failed = anypapi_start(set);
        int64_t before = read_raw(syscalls);

        for (int i = 0; i < 100; i++)
            failed |=
                anypapi_read(set, counts) | anypapi_accumulate(set, totals) | anypapi_reset(set);
        CHECK_EQUAL(read_raw(syscalls) - before - 1, 0);
        failed |= anypapi_stop(set, counts);
        before = read_raw(syscalls);
        for (int i = 0; i < 100; i++)
            failed |= count_loop(set, 1000, counts);
        CHECK_EQUAL(read_raw(syscalls) - before - 1, park ? 0 : 200);
        CHECK_OK(failed);
        CHECK_RANGE(counts[0], 1000, 1300);
        anypapi_close(set);
    }
    close(syscalls);
}

/* Steps that straddle many turns, with sleeps between them, which are no time for a counter. */
static void twelve_multiplexed_are_read_without_a_system_call(void)
{
    enum { STEPS = 200, STEP = 1000000 };
    const int syscalls = open_syscall_counter();
    anypapi_set *set = must_open(SIX "," SIX, OPTIONS(DIRECT, .flags = ANYPAPI_MULTIPLEX));
    int64_t counts[2 * COUNTERS] = {0};
    int64_t stopped[2 * COUNTERS] = {0};
    int64_t calls = 0;
    int failed = anypapi_start(set);

    for (int step = 0; step < STEPS; step++) {
        run_instructions(STEP);
        if (step % 10 == 0)
            failed |= usleep(5000);

        const int64_t before = read_raw(syscalls);
        failed |= anypapi_read(set, counts);
        calls += read_raw(syscalls) - before - 1;
    }
    CHECK_OK(failed | anypapi_stop(set, stopped));
    CHECK_EQUAL(calls, 0);
    for (size_t i = 0; i < LENGTH(counts); i++) {
        CHECK_NEAR(counts[i], STEPS * STEP, STEPS * STEP / 50);
        CHECK_NEAR(counts[i], stopped[i], 50000);
    }
    anypapi_close(set);
    close(syscalls);
}

static void software_events_beside_counters_make_no_system_call(void)
{
    const int syscalls = open_syscall_counter();
    anypapi_set *set = must_open("task-clock,instructions,page-faults,cs", OPTIONS(DIRECT));
    int64_t counts[4] = {0};
    int failed = anypapi_start(set);

    touch_pages(1);
    for (int i = 0; i < 100; i++)
        failed |= anypapi_reset(set);
    failed |= usleep(1000);
    touch_pages(10);
    run_instructions(LOOP);

    const int64_t before = read_raw(syscalls);
    failed |= anypapi_read(set, counts);
    CHECK_EQUAL(read_raw(syscalls) - before - 1, 0);
    CHECK_OK(failed);
    CHECK_RANGE(counts[0], LOOP, LOOP + 500000);
    CHECK_RANGE(counts[1], LOOP, LOOP + 5000);
    CHECK_EQUAL(counts[2], 10);
    CHECK_RANGE(counts[3], 1, 3);
    anypapi_close(set);
    close(syscalls);
}

static int64_t count_with_own_group(void)
{
    int fds[COUNTERS];

    for (size_t i = 0; i < LENGTH(fds); i++)
        fds[i] = open_raw(PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, i ? fds[0] : -1);
    run_instructions(100000);

    const int64_t count = read_raw(fds[COUNTERS - 1]);
    for (size_t i = 0; i < LENGTH(fds); i++)
        close(fds[i]);
    return count;
}

static void a_stopped_set_leaves_the_counters(void)
{
    anypapi_set *set = must_open(SIX, OPTIONS(DIRECT));
    int64_t counts[COUNTERS] = {0};

    CHECK_OK(count_loop(set, LOOP, counts));
    CHECK(count_with_own_group() >= 100000);
    anypapi_close(set);
}

static void a_parked_set_makes_way_for_another(void)
{
    anypapi_set *first = must_open(SIX, OPTIONS(DIRECT, .flags = ANYPAPI_PARK));
    int64_t counts[COUNTERS] = {0};

    CHECK_OK(count_loop(first, LOOP, counts));

    anypapi_set *second = must_open(SIX, OPTIONS(DIRECT, .flags = ANYPAPI_PARK));
    for (int i = 0; i < 4; i++) {
        CHECK_OK(count_loop(i % 2 ? first : second, LOOP, counts));
        CHECK_NEAR(counts[0], LOOP, 400);
    }
    anypapi_close(first);
    anypapi_close(second);
}

static void note_overflow(const anypapi_overflow *overflow, void *calls)
{
    *(int64_t *)calls += (int64_t)overflow->periods;
}

static void cycles_overflow(void)
{
    for (uint32_t backend = ANYPAPI_BACKEND_PAPI; backend <= ANYPAPI_BACKEND_PERF; backend++) {
        anypapi_set *set = must_open("PAPI_TOT_CYC,PAPI_TOT_INS", OPTIONS(.backend = backend));
        int64_t counts[2] = {0};
        int64_t calls = 0;

        CHECK_OK(anypapi_on_overflow(set, 0, 1000000, 0, note_overflow, &calls));
        CHECK_OK(count_loop(set, 50500000, counts));
        CHECK_NEAR(counts[1], 50500000, 200000);
        CHECK_EQUAL(calls, 50);
        anypapi_close(set);
    }
}

static void the_write_tracepoint_counts_writes(void)
{
    anypapi_set *set = must_open("syscalls:sys_enter_write", NULL);
    const int sink = open("/dev/null", O_WRONLY | O_CLOEXEC);
    int64_t count = 0;
    ssize_t written = 0;

    CHECK_OK(anypapi_start(set));
    for (int i = 0; i < 1000; i++)
        written += write(sink, "x", 1);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_EQUAL(written, 1000);
    CHECK_EQUAL(count, 1000);
    close(sink);
    anypapi_close(set);
    CHECK(!anypapi_open("syscalls:sys_enter_wrte", NULL));
    CHECK_ERROR_SAYS("Did you mean \"syscalls:sys_enter_write\"?");
}

/* For an unprivileged user at perf_event_paranoid 3. */
static void paranoia_is_explained(void)
{
    const char *const lists[] = {"page-faults", "PAPI_TOT_INS"};

    for (size_t i = 0; i < LENGTH(lists); i++) {
        CHECK(!anypapi_open(lists[i], NULL));
        CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EPERM);
        CHECK_ERROR_SAYS(lists[i]);
        CHECK_ERROR_SAYS("perf_event_paranoid is 3");
        CHECK_ERROR_SAYS("sysctl kernel.perf_event_paranoid=2");
    }
}

static void events_that_would_read_0_are_refused(void)
{
    static const char *const cases[][2] = {{"PAPI_L1_ICM", "does not advertise Arm's event 0x1,"},
                                           {"r10", "does not advertise Arm's event 0x10,"},
                                           {"PAPI_LD_INS", "counted nothing in work"}};

    for (uint32_t backend = ANYPAPI_BACKEND_AUTO; backend <= ANYPAPI_BACKEND_PERF; backend++) {
        for (size_t i = 0; i < LENGTH(cases); i++) {
            CHECK(!anypapi_open(cases[i][0], OPTIONS(.backend = backend)));
            CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EUNAVAILABLE);
            CHECK_ERROR_SAYS(cases[i][1]);
        }
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_loop_counts_directly),
        TEST(a_loop_counts_through_papi),
        TEST(a_preset_falls_back),
        TEST(events_that_would_read_0_are_refused),
        TEST(the_event_that_does_not_fit_is_named),
        TEST(a_papi_set_that_would_never_run_is_refused),
        TEST(twelve_multiplexed_are_estimated),
        TEST(a_count_past_32_bits_is_right),
        TEST(an_evicted_set_gives_an_error),
        TEST(a_system_wide_group_does_not_push_a_set_off),
        TEST(a_reset_gets_the_counters_back),
        TEST(sets_that_fit_together_run_together),
        TEST(hot_calls_make_no_system_call),
        TEST(twelve_multiplexed_are_read_without_a_system_call),
        TEST(software_events_beside_counters_make_no_system_call),
        TEST(a_stopped_set_leaves_the_counters),
        TEST(a_parked_set_makes_way_for_another),
        TEST(cycles_overflow),
        TEST(the_write_tracepoint_counts_writes),
        TEST(paranoia_is_explained),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
