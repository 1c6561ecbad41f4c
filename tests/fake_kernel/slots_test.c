/* Intel's top-down events, which the kernel opens only under a `slots` leader. */
#include "tests/fake_kernel/kernel.h"
#include <stdio.h>
#include <stdlib.h>

#define BIG_CORE(pmu)                                                                              \
    pmu "/type=4", pmu "/format/event=config:0-7", pmu "/format/umask=config:8-15",                \
        pmu "/events/slots=event=0x00,umask=0x4",                                                  \
        pmu "/events/topdown-be-bound=event=0x00,umask=0x83",                                      \
        pmu "/events/topdown-retiring=event=0x00,umask=0x80"

static const char *const server[] = {BIG_CORE("cpu"), NULL};
static const char *const laptop[] = {"cpu_atom/type=10", "cpu_atom/cpus=1-7", "cpu_core/cpus=0",
                                     BIG_CORE("cpu_core"), NULL};

static const struct {
    const char *name;
    int64_t rate;
} events[] = {
    {"topdown-retiring", 0x80}, {"slots", 4}, {"instructions", 1}, {"topdown-be-bound", 0x83}};

static void check_counts(anypapi_set *set)
{
    int64_t counts[LENGTH(events)] = {0};
    size_t found = 0;

    CHECK_OK(anypapi_start(set));
    run_for(1000);
    CHECK_OK(anypapi_stop(set, counts));
    for (size_t i = 0; i < LENGTH(events); i++) {
        const int index = anypapi_find(set, events[i].name);

        if (index >= 0)
            CHECK_EQUAL(counts[index], 1000 * events[i].rate);
        found += index >= 0;
    }
    CHECK_EQUAL(found, anypapi_size(set));
}

static void they_open_in_any_order(void)
{
    for (unsigned order = 0; order < 4 * 4 * 4 * 4; order++) {
        anypapi_set *set = anypapi_create(OPTIONS(.flags = order % 3 ? 0 : ANYPAPI_MULTIPLEX));

        for (unsigned shift = 0; shift < 8; shift += 2) {
            const char *name = events[order >> shift & 3].name;

            if (anypapi_find(set, name) < 0)
                CHECK_OK(anypapi_add(set, name));
        }
        check_counts(set);
        anypapi_close(set);
        CHECK_EQUAL(open_events(), 0);
    }
}

static void a_failed_add_gives_the_leader_back(void)
{
    anypapi_set *set = anypapi_open("topdown-retiring", NULL);

    CHECK_EQUAL(anypapi_add(set, "slots,topdown-be-bound:k"), ANYPAPI_ECONFLICT);
    CHECK_ERROR_SAYS("same modifiers");
    CHECK_OK(anypapi_add(set, "instructions"));
    check_counts(set);
    CHECK_OK(anypapi_add(set, "slots"));
    check_counts(set);
    anypapi_close(set);
}

static int test_on(const char *const *machine, int argc, char **argv)
{
    static const struct test tests[] = {TEST(they_open_in_any_order),
                                        TEST(a_failed_add_gives_the_leader_back)};

    use_sysfs(machine);
    return run_tests(argc, argv, tests, LENGTH(tests));
}

static int run_on_laptop(void *argv)
{
    return test_on(laptop, 1, argv);
}

/* A process looks at its PMUs once. */
int main(int argc, char **argv)
{
    setenv("ANYPAPI_BACKEND", "perf", 1);
    pmu.has_slots = true;
    return in_child(run_on_laptop, argv) == 0 ? test_on(server, argc, argv) : EXIT_FAILURE;
}
