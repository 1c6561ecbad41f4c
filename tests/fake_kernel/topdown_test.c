/* The top-down metric from its name to its four shares, counted on each vendor's fake CPU. */
#include "tests/fake_kernel/kernel.h"
#include <stdlib.h>

#define BIG_CORE(pmu)                                                                              \
    pmu "/type=4", pmu "/format/event=config:0-7", pmu "/format/umask=config:8-15",                \
        pmu "/events/slots=event=0x00,umask=0x4",                                                  \
        pmu "/events/topdown-bad-spec=event=0x00,umask=0x81",                                      \
        pmu "/events/topdown-be-bound=event=0x00,umask=0x83",                                      \
        pmu "/events/topdown-fe-bound=event=0x00,umask=0x82",                                      \
        pmu "/events/topdown-retiring=event=0x00,umask=0x80"

static const char *const server[] = {BIG_CORE("cpu"), NULL};
static const char *const laptop[] = {"cpu_atom/type=10", "cpu_atom/cpus=1-7", "cpu_core/cpus=0",
                                     BIG_CORE("cpu_core"), NULL};
static const char *const plain[] = {"cpu/type=4", NULL};

/* The slots of one nanosecond on each kind of core. An event counts 3 in that time, but with a
 * `slots` leader those of the big core count their unit mask. */
static const struct machine {
    const char *cpu;
    const char *const *sysfs;
    int slots, shares[4];
} machines[] = {
    {"GenuineIntel-6-CF", server, 518, {0x82 - 0x10, 0x81 + 0x10, 0x83, 0x80}},
    {"GenuineIntel-6-97", laptop, 518 + 15, {0x82 - 0x10 + 3, 0x81 + 0x10 + 6, 0x83 + 3, 0x80 + 3}},
    {"GenuineIntel-6-55", plain, 4 * 3, {3, 4 * 3, -6, 3}},
    {"AuthenticAMD-26-2", plain, 8 * 3, {3, 0, 3, 3}},
    {"0x410fd840", plain, 10 * 3, {3 - 10 * 3, 10 * 3, 3, 10 * 3 - 3}},
};

static const struct machine *machine;

static void check_shares(uint32_t flags)
{
    anypapi_metrics *topdown = anypapi_metrics_parse("topdown");
    anypapi_set *set = anypapi_create(OPTIONS(.flags = flags));
    int64_t counts[ANYPAPI_MAX_EVENTS];

    REQUIRE(topdown && set && anypapi_metrics_add_events(topdown, set) == 0);
    script.core = BIG_TYPE;
    CHECK_OK(anypapi_start(set));
    run_for(1000);
    if (machine->sysfs == laptop) {
        script.core = LITTLE_TYPE;
        reschedule();
        run_for(1000);
    }
    CHECK_OK(anypapi_stop(set, counts));
    for (size_t i = 0; i < LENGTH(machine->shares); i++) {
        double value = 0;

        CHECK_EQUAL(anypapi_metrics_evaluate_set(topdown, i, set, counts, 0, &value),
                    ANYPAPI_METRIC_MEASURED);
        CHECK_NEAR(1000 * value, 100000 * machine->shares[i] / machine->slots, 1);
    }
    anypapi_close(set);
    anypapi_metrics_free(topdown);
}

static void a_plain_set_gives_the_shares(void)
{
    check_shares(0);
}

static void a_set_like_that_of_stat_gives_the_shares(void)
{
    check_shares(ANYPAPI_MULTIPLEX | ANYPAPI_INHERIT | ANYPAPI_SKIP_UNAVAILABLE);
}

static int run_on_machine(void *argv)
{
    static const struct test tests[] = {TEST(a_plain_set_gives_the_shares),
                                        TEST(a_set_like_that_of_stat_gives_the_shares)};

    pmu.has_slots = machine->sysfs != plain;
    pmu.counters = pmu.little_counters = 8;
    use_sysfs(machine->sysfs);
    use_cpu_ids((const char *[]){machine->cpu, NULL});
    return run_tests(1, argv, tests, LENGTH(tests));
}

/* A process looks at its CPU once. */
int main(int argc, char **argv)
{
    bool passed = true;

    (void)argc;
    setenv("ANYPAPI_BACKEND", "perf", 1);
    for (machine = machines; machine < machines + LENGTH(machines); machine++)
        passed &= in_child(run_on_machine, argv) == 0;
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
