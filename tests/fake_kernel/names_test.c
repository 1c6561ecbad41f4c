/* Names inside a PMU's slashes, and definitions for each kind of core, on a fake hybrid CPU
 * whose kernel tells no clock rate. */
#include "tests/fake_kernel/kernel.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Only the big cores have a format. */
static const char *const laptop[] = {
    "cpu_atom/type=10",
    "cpu_atom/cpus=1-7",
    "cpu_core/type=4",
    "cpu_core/cpus=0",
    "cpu_core/format/cmask=config:24-31",
    "cpu_core/format/edge=config:18",
    "cpu_core/format/event=config:0-7",
    "cpu_core/format/inv=config:23",
    "cpu_core/format/offcore_rsp=config1:0-63",
    "cpu_core/format/umask=config:8-15",
    "cpu_core/events/ref-cycles=event=0x00,umask=0x03",
    "power/type=11",
    "power/cpumask=0",
    "power/events/energy-psys=config=5",
    NULL,
};

static const char definitions[] = "CPU,GenuineIntel-6-97/cpu_atom\n"
                                  "EVENT,DEMO.BOTH,NOT_DERIVED,r1b7/config1=0x10001/\n"
                                  "EVENT,DEMO.SMALL,NOT_DERIVED,r71\n"
                                  "EVENT,DEMO.SOFTWARE,NOT_DERIVED,page-faults\n"
                                  "CPU,GenuineIntel-6-97/cpu_core\n"
                                  "EVENT,DEMO.BOTH,NOT_DERIVED,r12a/config1=0x10002/\n"
                                  "EVENT,DEMO.BIG,NOT_DERIVED,r1ae\n"
                                  "EVENT,DEMO.TOO_NEW,NOT_DERIVED,r10000000142\n"
                                  "CPU,GenuineIntel-6-97\n"
                                  "EVENT,TWICE,DERIVED_INFIX,2*N0,DEMO.BOTH\n"
                                  "EVENT,RATE,DERIVED_PS,cycles,instructions\n"
                                  "EVENT,HERTZ,DERIVED_INFIX,#*N0/N0,instructions\n";

uint64_t __wrap_anp_cpu_hertz(void);
uint64_t __wrap_anp_cpu_hertz(void)
{
    return 0;
}

/* The thread runs 1,000 ns on a big core and 10 on a small one. */
static anypapi_count_info count(const char *name, int64_t *value)
{
    anypapi_set *set = anypapi_open(name, NULL);
    anypapi_count_info info = {.size = sizeof info};

    CHECK_TEXT(set ? "" : anypapi_last_error(), "");
    CHECK_OK(anypapi_start(set));
    script.core = BIG_TYPE;
    reschedule();
    run_for(1000);
    script.core = LITTLE_TYPE;
    reschedule();
    run_for(10);
    CHECK_OK(anypapi_stop(set, value));
    CHECK_OK(anypapi_describe(set, 0, &info));
    anypapi_close(set);
    return info;
}

static void each_name_counts_on_its_own_cores(void)
{
    static const struct {
        const char *name;
        int count;
        bool approximate;
    } cases[] = {
        {"cpu_core/cycles/", 2 * 1000, false},
        {"cpu_atom/cycles/k", 2 * 10, false},
        {"cpu_atom/name=small,instructions/", 10, false},
        {"cpu_atom/L1-dcache-misses/", 3 * 10, false},
        {"cpu/instructions/", 1010, false},
        {"cpu_*/instructions/", 1010, false},
        {"DEMO.BOTH", 3 * 1010, false},
        {"demo:both:k", 3 * 1010, false},
        {"cpu_atom/demo.both/", 3 * 10, false},
        {"TWICE", 2 * 3 * 1010, false},
        {"cpu_core/TWICE/", 2 * 3 * 1000, false},
        {"DEMO.SMALL", 3 * 10, true},
        {"cpu_atom/DEMO.SMALL/", 3 * 10, false},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        int64_t value = 0;
        const anypapi_count_info info = count(cases[i].name, &value);

        CHECK_EQUAL(value, cases[i].count);
        CHECK_EQUAL(info.status, ANYPAPI_COUNTED);
        CHECK_EQUAL(info.approximate, cases[i].approximate);
    }
}

static void each_kind_gets_its_own_encoding(void)
{
    static const struct {
        const char *name;
        size_t term;
        uint32_t type;
        uint64_t config, config1;
    } cases[] = {
        {"DEMO.BOTH", 0, LITTLE_TYPE, 0x1b7, 0x10001},
        {"DEMO.BOTH", 1, BIG_TYPE, 0x12a, 0x10002},
        {"cpu_atom/instructions/", 0, PERF_TYPE_HARDWARE, (uint64_t)LITTLE_TYPE << 32 | 1, 0},
        {"cpu_core/ref-cycles/", 0, BIG_TYPE, 0x300, 0},
        {"cpu_core/demo.big,cmask=2,inv/", 0, BIG_TYPE, 0x28001ae, 0},
        {"demo.big/cmask=2/", 0, BIG_TYPE, 0x20001ae, 0},
        {"DEMO:BIG:c=1:e:i=1:u=0:k=1", 0, BIG_TYPE, 0x18401ae, 0},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        anypapi_event *event = anypapi_resolve(cases[i].name, NULL);
        anypapi_term_info term = {.size = sizeof term};

        REQUIRE(anypapi_event_term(event, cases[i].term, &term) == 0);
        CHECK_EQUAL(term.attr->type, cases[i].type);
        CHECK_EQUAL(term.attr->config, cases[i].config);
        CHECK_EQUAL(term.attr->config1, cases[i].config1);
        CHECK_EQUAL(term.domain, i + 1 == LENGTH(cases) ? ANYPAPI_KERNEL : ANYPAPI_USER);
        anypapi_event_free(event);
    }
}

static void one_cpu_is_counted_by_its_own_definition(void)
{
    for (int32_t cpu = 0; cpu <= 1; cpu++) {
        anypapi_set *set =
            anypapi_open("TWICE", OPTIONS(.target = ANYPAPI_TARGET_CPU, .target_id = cpu));

        REQUIRE(set);
        CHECK_EQUAL(open_events(), 1);
        CHECK_EQUAL(script.last_attr.config, cpu ? 0x1b7 : 0x12a);
        CHECK_EQUAL(anypapi_add(set, "DEMO.BIG"), cpu ? ANYPAPI_EUNAVAILABLE : 0);
        anypapi_close(set);
    }
}

static void what_cannot_be_counted_is_told_from_a_mistake(void)
{
    static const struct {
        const char *name, *reason;
        int code;
    } cases[] = {
        {"power/energy-pkg/", "not on this one", ANYPAPI_EUNAVAILABLE},
        {"cpu_atom/topdown-retiring/", "not on this one", ANYPAPI_EUNAVAILABLE},
        {"cpu_core/DEMO.SMALL/", "other cores", ANYPAPI_EUNAVAILABLE},
        {"DEMO.TOO_NEW", "bits 0x10000000000 of config,", ANYPAPI_EUNAVAILABLE},
        {"cpu_cor/cycles/", "Did you mean \"cpu_core/cycles/\"", ANYPAPI_EUNAVAILABLE},
        {"power/energy-psy/", "Did you mean \"power/energy-psys/\"", ANYPAPI_ENAME},
        {"power/energy-psy,name=e/", "mean \"power/energy-psys,name=e/\"", ANYPAPI_ENAME},
        {"cpu_core/instrctions/", "this name. \"anypapi list\"", ANYPAPI_ENAME},
        {"cpu_core/instrctions,name=i/u", "mean \"cpu_core/instructions,name=i/u\"", ANYPAPI_ENAME},
        {"cpu/cache-mises/", "Did you mean \"cpu/cache-misses/\"", ANYPAPI_ENAME},
        {"cpu_core/cycles,cmask=1/", "/\": it takes no term \"cmask\"", ANYPAPI_ENAME},
        {"cpu_core/name=x/", "names no event", ANYPAPI_ENAME},
        {"DEMO.BIG:e", "modifier e", ANYPAPI_ENOTSUP},
        {"cpu_core/TWICE,cmask=1/", "single counter", ANYPAPI_ENOTSUP},
        {"cpu_core/page-faults/", "no event of the cores", ANYPAPI_EINVAL},
        {"DEMO.SOFTWARE", "no event of the cores", ANYPAPI_EINVAL},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        CHECK(!anypapi_resolve(cases[i].name, NULL));
        CHECK_ERROR_SAYS(cases[i].reason);
        CHECK_EQUAL(anypapi_last_code(), cases[i].code);
    }
}

/* Instructions count 1 a nanosecond, cycles 2, and task-clock, like any other event, 3. */
static void a_rate_needs_no_clock_rate(void)
{
    int64_t value = 0;

    CHECK(count("RATE", &value).approximate);
    CHECK_NEAR(value, 1000000000 / 3, 1);
    CHECK(count("HERTZ", &value).approximate);
    CHECK_NEAR(value, 2000000000 / 3, 1);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_name_counts_on_its_own_cores),
        TEST(each_kind_gets_its_own_encoding),
        TEST(one_cpu_is_counted_by_its_own_definition),
        TEST(what_cannot_be_counted_is_told_from_a_mistake),
        TEST(a_rate_needs_no_clock_rate),
    };
    FILE *file = tmpfile();
    char path[32];

    if (!file || fputs(definitions, file) < 0 || fflush(file) != 0)
        return EXIT_FAILURE;
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
    setenv("ANYPAPI_BACKEND", "perf", 1);
    use_sysfs(laptop);
    use_cpu_ids((const char *[]){"GenuineIntel-6-97-2", NULL});
    return run_tests(argc, argv, tests, LENGTH(tests));
}
