/* The names of PAPI's rapl component, with no PAPI, on a fake machine of two packages. */
#include "include/dropin/papi.h"
#include "tests/fake_kernel/kernel.h"
#include <stdlib.h>

/* Package 0 has two dies, and package 1 one. Each counter gains 3 units a nanosecond. */
static const char *const machine[] = {
    "package/0=1",
    "package/4=0",
    "package/8=0",
    "power/type=20",
    "power/cpumask=0,4,8",
    "power/format/event=config:0-7",
    "power/events/energy-pkg=event=0x02",
    "power/events/energy-pkg.scale=2.3283064365386962890625e-10",
    "power/events/energy-pkg.unit=Joules",
    "power/events/energy-ram=event=0x03",
    "power/events/energy-ram.scale=2.3283064365386962890625e-10",
    "power/events/energy-ram.unit=Joules",
    "power_core/type=21",
    "power_core/cpumask=0,4,8",
    "power_core/format/event=config:0-7",
    "power_core/events/energy-core=event=0x01",
    "power_core/events/energy-core.scale=2.3283064365386962890625e-10",
    "power_core/events/energy-core.unit=Joules",
    NULL,
};

/* The time in which one counter gains 3 joules. */
#define THREE_JOULES (UINT64_C(1) << 32)

static int set_of(const char *const *names, size_t count)
{
    int set = PAPI_NULL;

    REQUIRE(PAPI_library_init(PAPI_VER_CURRENT) > 0 && PAPI_create_eventset(&set) == PAPI_OK);
    for (size_t i = 0; i < count; i++)
        REQUIRE(PAPI_add_named_event(set, names[i]) == PAPI_OK);
    return set;
}

static void each_package_counts_its_own_nanojoules(void)
{
    static const char *const names[] = {
        "rapl:::PACKAGE_ENERGY:PACKAGE0", "rapl:::PP0_ENERGY:PACKAGE0",
        "rapl:::PACKAGE_ENERGY:PACKAGE1", "rapl:::DRAM_ENERGY:PACKAGE1"};
    const int set = set_of(names, LENGTH(names));
    long long counts[LENGTH(names)];

    CHECK_EQUAL(script.last_cpu, 0);
    CHECK_EQUAL(script.last_attr.config, 3);
    CHECK_OK(PAPI_start(set));
    run_for(THREE_JOULES);
    CHECK_OK(PAPI_read(set, counts));
    CHECK_EQUAL(counts[0], 6000000000);
    CHECK_EQUAL(counts[1], 6000000000);
    CHECK_EQUAL(counts[2], 3000000000);
    CHECK_EQUAL(counts[3], 3000000000);
    CHECK_OK(PAPI_reset(set));
    run_for(THREE_JOULES / 2);
    CHECK_OK(PAPI_stop(set, counts));
    CHECK_EQUAL(counts[2], 1500000000);

    /* A day at 350 W. */
    CHECK_OK(PAPI_start(set));
    run_for(THREE_JOULES * 10000000);
    CHECK_OK(PAPI_stop(set, counts));
    CHECK_EQUAL(counts[2] / 1000000000, 30000000);
    PAPI_shutdown();
    CHECK_EQUAL(open_events(), 0);
}

static void the_unit_is_papis(void)
{
    static PAPI_event_info_t info;
    int code = 0;

    (void)set_of(NULL, 0);
    CHECK_OK(PAPI_event_name_to_code("rapl:::DRAM_ENERGY:PACKAGE0", &code));
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_TEXT(info.units, "nJ");
    CHECK_EQUAL(info.data_type, PAPI_DATATYPE_UINT64);
    PAPI_shutdown();
}

static void what_the_machine_lacks_is_refused(void)
{
    static const char *const refusals[][2] = {
        {"rapl:::PACKAGE_ENERGY:PACKAGE2", "no package 2"},
        {"rapl:::PP1_ENERGY:PACKAGE0", "power/energy-gpu/"},
        {"rapl:::PACKAGE_ENERGY:PACKAGE", "only PAPI has"},
        {"rapl:::THERMAL_SPEC:PACKAGE0", "only PAPI has"},
    };

    for (size_t i = 0; i < LENGTH(refusals); i++) {
        CHECK(!anypapi_open(refusals[i][0], NULL));
        CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EUNAVAILABLE);
        CHECK_ERROR_SAYS(refusals[i][1]);
    }
    CHECK(!anypapi_open("rapl:::PACKAGE_ENERGY:PACKAGE0", OPTIONS(.target = ANYPAPI_TARGET_CPU)));
    CHECK_ERROR_SAYS("CPU 0 does not count all of package 0");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_package_counts_its_own_nanojoules),
        TEST(the_unit_is_papis),
        TEST(what_the_machine_lacks_is_refused),
    };

    setenv("ANYPAPI_BACKEND", "auto", 1);
    setenv("ANYPAPI_PAPI_LIBRARY", "/nonexistent", 1);
    use_sysfs(machine);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
