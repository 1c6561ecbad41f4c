/*
 * Random work and random calls on a set that is read from its pages, against the same events opened
 * with no library and read with read(2) just before and just after each call.
 */
#include "tests/support/support.h"
#include <linux/perf_event.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { MOST_EVENTS = 6, STEPS = 1200, MILLION = 1000000, CLOCK_MARGIN_NS = 50000 };

static const struct event {
    const char *name;
    uint64_t config;
    bool in_kernel;
} events[] = {
    {"page-faults", PERF_COUNT_SW_PAGE_FAULTS, false},
    {"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN, false},
    {"task-clock", PERF_COUNT_SW_TASK_CLOCK, false},
    {"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES, true},
    {"cpu-migrations", PERF_COUNT_SW_CPU_MIGRATIONS, true},
};

enum { CLOCK = 2 };

struct totals {
    uint64_t count;
    int64_t of[MOST_EVENTS];
};

static struct model {
    anypapi_set *set;
    size_t size; /* so many of `events`; hardware events may follow */
    int bare[MOST_EVENTS];
    struct totals zero_before, zero_after; /* around the call that made the counts zero */
    int64_t latest_clock;
    long compared, exact;
} model;

static uint64_t state;
static cpu_set_t all_cpus;
static volatile sig_atomic_t may_read, handler_reads, handler_faults;

static size_t pick(size_t bound)
{
    state = state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)((state >> 33) % bound);
}

static struct totals read_bare(void)
{
    struct totals totals;

    REQUIRE(read(model.bare[0], &totals, sizeof totals) > 0);
    return totals;
}

static void compare(const int64_t *counts, const struct totals *before, const struct totals *after)
{
    bool is_exact = true;

    for (size_t i = 0; i < model.size; i++) {
        const int64_t least = before->of[i] - model.zero_after.of[i];
        const int64_t most = after->of[i] - model.zero_before.of[i];
        const int64_t margin = i != CLOCK                      ? 0
                               : most / 1000 > CLOCK_MARGIN_NS ? most / 1000
                                                               : CLOCK_MARGIN_NS;

        CHECK_RANGE(counts[i], least - margin, most + margin);
        is_exact &= i == CLOCK || least == most;
    }
    if (model.size > CLOCK) {
        CHECK(counts[CLOCK] >= model.latest_clock);
        model.latest_clock = counts[CLOCK];
    }
    model.compared++;
    model.exact += is_exact;
}

enum call { READ, ACCUMULATE, RESET, STOP, START };

static void call(enum call what)
{
    static int (*const with_counts[])(anypapi_set *, int64_t *) = {
        [READ] = anypapi_read, [ACCUMULATE] = anypapi_accumulate, [STOP] = anypapi_stop};
    int64_t counts[MOST_EVENTS] = {0};

    may_read = what == READ;

    const struct totals before = read_bare();
    const int result = what == RESET   ? anypapi_reset(model.set)
                       : what == START ? anypapi_start(model.set)
                                       : with_counts[what](model.set, counts);
    const struct totals after = read_bare();
    CHECK_OK(result);
    if (what != RESET && what != START)
        compare(counts, &before, &after);
    if (what != READ) {
        model.zero_before = before;
        model.zero_after = after;
        model.latest_clock = 0;
    }
    may_read = what != STOP;
}

/* It lands in the middle of reads, and of the mapping. */
static void read_twice(int signal)
{
    int64_t first[MOST_EVENTS] = {0};
    int64_t second[MOST_EVENTS] = {0};

    (void)signal;
    if (!may_read)
        return;
    handler_reads++;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): reading is async-signal-safe. */
    handler_faults += anypapi_read(model.set, first) < 0 || anypapi_read(model.set, second) < 0;
    for (size_t i = 0; i < model.size; i++)
        handler_faults += first[i] < 0 || second[i] < first[i];
}

static void interrupt_every(long microseconds)
{
    const struct timeval period = {.tv_usec = microseconds};

    CHECK_OK(setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL));
}

static void move_to_a_cpu(void)
{
    cpu_set_t one;
    size_t skipped = pick((size_t)CPU_COUNT(&all_cpus));

    CPU_ZERO(&one);
    for (size_t cpu = 0; CPU_COUNT(&one) == 0; cpu++)
        if (CPU_ISSET(cpu, &all_cpus) && skipped-- == 0)
            CPU_SET(cpu, &one);
    CHECK_OK(sched_setaffinity(0, sizeof one, &one));
    CHECK_OK(sched_setaffinity(0, sizeof all_cpus, &all_cpus));
}

/* The child has none of the parent's pages, and maps its own. */
static int count_in_child(void *unused)
{
    int64_t before[MOST_EVENTS] = {0};
    int64_t after[MOST_EVENTS] = {0};
    int failed = anypapi_read(model.set, before) != ANYPAPI_ELOST || anypapi_start(model.set) < 0;

    (void)unused;
    for (int i = 0; i < 100; i++)
        failed |= anypapi_read(model.set, before) < 0;
    touch_pages(100);
    return failed || anypapi_read(model.set, after) < 0 || after[0] - before[0] < 100;
}

static void *read_from_afar(void *result)
{
    int64_t counts[MOST_EVENTS];

    *(int *)result = anypapi_read(model.set, counts);
    return NULL;
}

static void read_in_a_burst(void)
{
    int64_t counts[2][MOST_EVENTS] = {{0}};
    bool holds = true;

    for (int i = 0; i < 300; i++) {
        holds &= anypapi_read(model.set, counts[i % 2]) == 0;
        for (size_t k = 0; k < model.size; k++)
            holds &= counts[i % 2][k] >= counts[1 - i % 2][k];
    }
    CHECK(holds);
}

static void work(void)
{
    const size_t kind = pick(100);
    int result = 0;

    if (kind < 30) {
        touch_pages(pick(12));
    } else if (kind < 45) {
        (void)usleep((useconds_t)pick(200));
    } else if (kind < 48) {
        move_to_a_cpu();
    } else if (kind < 60) {
        run_instructions(2 + 2 * pick(100000));
    } else if (kind < 75) {
        read_in_a_burst();
    } else if (kind == 75) {
        may_read = false;
        CHECK_OK(in_child(count_in_child, NULL));
    } else if (kind == 76) {
        may_read = false;
        in_thread(read_from_afar, &result);
        CHECK_OK(result);
    }
}

static void open_both(size_t size, const char *hardware, uint32_t flags)
{
    model = (struct model){
        .set = anypapi_create(OPTIONS(.backend = ANYPAPI_BACKEND_PERF, .flags = flags)),
        .size = size};
    for (size_t i = 0; i < size; i++) {
        struct perf_event_attr attr = {.size = sizeof attr,
                                       .type = PERF_TYPE_SOFTWARE,
                                       .config = events[i].config,
                                       .exclude_kernel = !events[i].in_kernel,
                                       .read_format = PERF_FORMAT_GROUP};

        model.bare[i] = (int)syscall(SYS_perf_event_open, &attr, 0, -1, i ? model.bare[0] : -1, 0);
        REQUIRE(model.bare[i] >= 0 && anypapi_add(model.set, events[i].name) == 0);
    }
    REQUIRE(!hardware || anypapi_add(model.set, hardware) == 0);
    /* A member that joins an enabled leader counts only from the next switch. */
    (void)usleep(1000);
    call(START);
}

static void close_both(void)
{
    may_read = false;
    CHECK_EQUAL(handler_faults, 0);
    /* The two reads of the bare events differ only if something came between them. */
    CHECK(SANITIZED || model.exact > model.compared / 2);
    anypapi_close(model.set);
    for (size_t i = 0; i < model.size; i++)
        close(model.bare[i]);
    CHECK_EQUAL(count_perf_mappings(), 0);
}

static void play(size_t size, const char *hardware, uint32_t flags, uint64_t seed)
{
    const int signals = handler_reads;

    state = seed;
    open_both(size, hardware, flags);
    interrupt_every(200);
    for (int step = 0; step < STEPS && CU_get_number_of_failures() == 0; step++) {
        const size_t choice = pick(12);

        work();
        call(choice <= STOP ? (enum call)choice : READ);
        if (choice == STOP) {
            touch_pages(pick(12));
            call(START);
        }
        if (CU_get_number_of_failures() > 0)
            printf("seed %d, step %d\n", (int)seed, step);
    }
    interrupt_every(0);
    CHECK(handler_reads > signals);
    CHECK(count_perf_mappings() >= (hardware ? 3 : 2));
    printf("seed %d: %ld of %ld comparisons left no room\n", (int)seed, model.exact,
           model.compared);
    close_both();
}

static void faults_and_the_clock(void)
{
    play(2, NULL, 0, 1);
    play(3, NULL, 0, 2);
    play(3, NULL, ANYPAPI_NO_PARK, 3);
    play(3, NULL, ANYPAPI_MULTIPLEX, 4);
}

static void switches_and_migrations(void)
{
    SKIP_UNLESS(may_count_kernel(), "kernel-mode");
    play(4, NULL, 0, 5);
    play(5, NULL, 0, 6);
    play(5, NULL, ANYPAPI_NO_PARK, 7);
}

static void beside_hardware_events(void)
{
    SKIP_UNLESS(have_pmu() && may_count_kernel(), "pmu");
    play(4, "instructions", 0, 8);
    play(4, "instructions", ANYPAPI_PARK, 9);
    play(4, "instructions", ANYPAPI_MULTIPLEX, 10);
}

/* The ring wraps two thousand times, and the clock outlives many clock baselines. */
static void through_a_million_faults(void)
{
    open_both(3, NULL, 0);
    read_in_a_burst();
    REQUIRE(count_perf_mappings() == 2);
    for (int batch = 0; batch < 1000; batch++) {
        touch_pages(MILLION / 1000);
        call(READ);
    }
    CHECK(read_bare().of[0] >= MILLION);
    close_both();
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(faults_and_the_clock), TEST(switches_and_migrations),
                                        TEST(beside_hardware_events),
                                        TEST(through_a_million_faults)};

    sched_getaffinity(0, sizeof all_cpus, &all_cpus);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = read_twice, .sa_flags = SA_RESTART}, NULL);
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
