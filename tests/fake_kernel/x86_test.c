/* The perf backend on a fake x86 server: user-space reads, refusals, and sysfs events. */
#include "backends/perf/page.h"
#include "tests/fake_kernel/kernel.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *const server[] = {
    "cpu/type=4",
    "cpu/format/event=config:0-7,32-35",
    "cpu/format/umask=config:8-15",
    "cpu/format/edge=config:18",
    "cpu/format/ldlat=config1:0-15",
    "cpu/format/odd=config7:0-3",
    "cpu/events/mem-loads=event=0xcd,umask=0x1,ldlat=3",
    "cpu/events/tunable=event=0x10,umask=?",
    "power/type=20",
    "power/cpumask=0,8",
    "power/format/event=config:0-7",
    "power/events/energy-pkg=event=0x02",
    "power/events/energy-pkg.scale=2.3283064365386962890625e-10",
    "power/events/energy-pkg.unit=Joules",
    "uncore_imc_0/type=21",
    "uncore_imc_0/cpumask=0",
    "uncore_imc_0/format/event=config:0-7",
    "uncore_imc_0/events/cas_count_read=event=4",
    "uncore_imc_1/type=22",
    "uncore_imc_1/cpumask=0",
    "uncore_imc_1/format/event=config:0-7",
    "uncore_imc_1/events/cas_count_read=event=4",
    "sysctl/perf_event_paranoid=2",
    "sysctl/nmi_watchdog=1",
    NULL,
};

static anypapi_set *started(const char *events, uint32_t flags)
{
    anypapi_set *set = anypapi_open(events, OPTIONS(.flags = flags));

    REQUIRE(set && anypapi_start(set) == 0);
    script.reads = script.ioctls = script.rdpmcs = 0;
    return set;
}

static void finish(anypapi_set *set)
{
    anypapi_close(set);
    CHECK_EQUAL(open_events(), 0);
}

static int count_with_slow_rdpmc(void *unused)
{
    int64_t count = 0;

    (void)unused;
    script.rdpmc_cost = 5000;

    anypapi_set *set = anypapi_open("instructions", NULL);
    if (anypapi_start(set) < 0)
        return 1;
    script.rdpmcs = 0;
    run_for(123);
    return anypapi_read(set, &count) < 0 || count != 123 || script.rdpmcs != 0;
}

/* First, and in a child, as a process times the two ways once. */
static void a_slow_rdpmc_gives_way_to_the_system_call(void)
{
    SKIP_UNLESS(can_script_rdpmc(), "faulting-rdpmc");
    CHECK_OK(in_child(count_with_slow_rdpmc, NULL));
}

static void rdpmc_is_right_across_the_wrap(void)
{
    SKIP_UNLESS(can_script_rdpmc(), "faulting-rdpmc");

    anypapi_set *set = started("instructions,cycles", 0);
    const int64_t steps[] = {499, 1, 499, 1, 1, INT64_C(1) << 40};
    int64_t counts[2];
    int64_t total = 0;
    for (size_t i = 0; i < LENGTH(steps); i++) {
        run_for((uint64_t)steps[i]);
        total += steps[i];
        CHECK_OK(anypapi_read(set, counts));
        CHECK_EQUAL(counts[0], total);
        CHECK_EQUAL(counts[1], 2 * total);
    }
    CHECK_EQUAL(script.rdpmcs, 2 * LENGTH(steps));
    CHECK_OK(anypapi_reset(set));
    run_for(70);
    CHECK_OK(anypapi_accumulate(set, counts));
    CHECK_EQUAL(counts[0], total + 70);
    CHECK_EQUAL(script.ioctls, 0);
    run_for(5);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[1], 10);
    CHECK_EQUAL(script.reads, 0);
    finish(set);
}

static void a_switch_during_rdpmc_is_retried(void)
{
    SKIP_UNLESS(can_script_rdpmc(), "faulting-rdpmc");

    anypapi_set *set = started("instructions,cycles", 0);
    int64_t counts[2];
    run_for(12345);
    script.switches_during_rdpmc = true;
    CHECK_OK(anypapi_read(set, counts));
    CHECK_EQUAL(counts[0], 12345);
    CHECK_EQUAL(counts[1], 24690);
    CHECK_EQUAL(script.rdpmcs, 3);
    CHECK_EQUAL(script.reads, 0);
    finish(set);
}

static void *read_set(void *set)
{
    int64_t count = 0;

    script.last_cpu = anypapi_read(set, &count) == 0 ? (int)count : -1;
    return NULL;
}

static void only_the_counted_thread_uses_rdpmc(void)
{
    anypapi_set *set = started("instructions", 0);

    run_for(77);
    in_thread(read_set, set);
    CHECK_EQUAL(script.last_cpu, 77);
    CHECK_EQUAL(script.rdpmcs, 0);
    CHECK_EQUAL(script.reads, 1);
    finish(set);
}

static void a_refused_mapping_means_system_calls(void)
{
    int64_t count = 0;

    script.refuses_maps = true;

    anypapi_set *set = started("instructions", 0);
    script.refuses_maps = false;
    run_for(88);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_EQUAL(count, 88);
    CHECK_EQUAL(script.rdpmcs, 0);
    finish(set);
}

static void evict_for(uint64_t nanoseconds, bool come_back)
{
    pmu.evicted = true;
    reschedule();
    run_for(nanoseconds);
    pmu.evicted = !come_back;
    reschedule();
}

static void every_way_of_reading_notices_an_eviction(void)
{
    for (int variant = 0; variant < 8; variant++) {
        int64_t count = 0;
        int64_t total = 5;

        script.refuses_maps = variant & 1;

        anypapi_set *set = started("instructions", variant & 2 ? ANYPAPI_PARK : 0);
        run_for(100);
        evict_for(1, variant & 4);
        CHECK_EQUAL(anypapi_accumulate(set, &total), ANYPAPI_ELOST);
        CHECK_EQUAL(total, 5);
        CHECK_EQUAL(anypapi_stop(set, &count), ANYPAPI_ELOST);
        CHECK_EQUAL(count, ANYPAPI_NO_COUNT);
        evict_for(0, true);
        CHECK_OK(anypapi_resume(set));
        CHECK_EQUAL(anypapi_read(set, &count), ANYPAPI_ELOST);
        CHECK_OK(anypapi_reset(set));
        run_for(30);
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_EQUAL(count, 30);
        finish(set);
    }
    script.refuses_maps = false;
}

static void a_group_that_would_never_run_is_refused(void)
{
    pmu.has_watchdog = true;
    CHECK(!anypapi_open("r1,r2,r3,r4", NULL));
    CHECK_ERROR_SAYS("cannot count \"r4\": it does not fit");
    CHECK_ERROR_SAYS("nmi_watchdog=0");
    CHECK(!anypapi_open("r1,r2,r3,r4", OPTIONS(.flags = ANYPAPI_INHERIT)));

    /* Multiplexed, it is split into groups that do run. */
    anypapi_set *set = started("r1,r2,r3,r4", ANYPAPI_MULTIPLEX);
    int64_t counts[4];
    run_for(1000);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_EQUAL(counts[2], 3000);
    CHECK_EQUAL(counts[3], ANYPAPI_NO_COUNT);
    finish(set);
    pmu.has_watchdog = false;
    CHECK(!anypapi_open("r1,r2,r3,r4,r5", NULL));
    CHECK_ERROR_SAYS("cannot count \"r5\": it does not fit the counters beside the 4");
    CHECK(!anypapi_open("r9,{r1,r2,r3,r4,r5}", OPTIONS(.flags = ANYPAPI_MULTIPLEX)));
    CHECK_ERROR_SAYS("cannot count \"r5\"");
    CHECK_EQUAL(open_events(), 0);
}

static void estimates_are_scaled_and_never_fall(void)
{
    anypapi_set *set = started("instructions", ANYPAPI_MULTIPLEX);
    anypapi_count_info info = {.size = sizeof info};
    int64_t count = 0;
    int64_t later = 0;

    run_for(999999);
    evict_for(3000000, true);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_NEAR(count, 4000000, 10);
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK_EQUAL(info.status, ANYPAPI_SCALED);
    CHECK(info.coverage == 0.25);
    /* Each resume adds running time in which nothing is counted. */
    for (int i = 0; i < 3; i++)
        CHECK_OK(anypapi_resume(set) | anypapi_stop(set, &later));
    CHECK_EQUAL(later, count);
    CHECK_OK(anypapi_add(set, "cycles"));
    CHECK_OK(anypapi_set_options(set, NULL));
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK_EQUAL(info.status, ANYPAPI_SCALED);
    finish(set);
}

/* The terms are in two groups, of which one has no turn in the first interval. */
static void accumulating_keeps_a_formulas_terms(void)
{
    char path[] = "/tmp/anypapi-scripted-XXXXXX";
    const int file = mkstemp(path);
    int64_t total = 0;

    CHECK(dprintf(file, "EVENT,FIVE,DERIVED_ADD,r1,r2,r3,r4,r5\n") > 0);
    close(file);
    CHECK_OK(anypapi_load_definitions(path));
    unlink(path);

    anypapi_set *set = started("FIVE", ANYPAPI_MULTIPLEX);
    run_for(1000);
    CHECK_OK(anypapi_accumulate(set, &total));
    CHECK_EQUAL(total, 4 * 3000);
    pmu.has_watchdog = true;
    reschedule();
    run_for(1000);
    CHECK_OK(anypapi_accumulate(set, &total));
    CHECK_EQUAL(total, 4 * 3000 + 6000);
    pmu.has_watchdog = false;
    finish(set);
}

static void each_errno_is_explained(void)
{
    static const struct {
        int error, code;
        const char *event, *words;
    } cases[] = {
        {ENOENT, ANYPAPI_EUNAVAILABLE, "LLC-loads", "maps no event of this CPU"},
        {EINVAL, ANYPAPI_EUNAVAILABLE, "r1234", "config 0x1234"},
        {EOPNOTSUPP, ANYPAPI_EUNAVAILABLE, "r1234", "anypapi list"},
        {EACCES, ANYPAPI_EPERM, "cycles:k", "perf_event_paranoid=1"},
        {EACCES, ANYPAPI_EPERM, "power/energy-pkg/", "perf_event_paranoid=0"},
        {EACCES, ANYPAPI_EPERM, "cycles", "CAP_PERFMON"},
        {EPERM, ANYPAPI_EPERM, "cycles", "seccomp"},
        {EPERM, ANYPAPI_EPERM, "cycles", "-b sim"},
        {ESRCH, ANYPAPI_ETARGET, "cycles", "has exited"},
        {ENOSPC, ANYPAPI_ECONFLICT, "mem:0x1000", "breakpoint registers"},
        {EBUSY, ANYPAPI_ECONFLICT, "cycles", "another program"},
        {EMFILE, ANYPAPI_ESYS, "cycles", "ulimit -n"},
        {ENOMEM, ANYPAPI_ENOMEM, "cycles", "memory"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        script.open_error = cases[i].error;
        CHECK(!anypapi_open(cases[i].event, NULL));
        CHECK_EQUAL(anypapi_last_code(), cases[i].code);
        CHECK_ERROR_SAYS(cases[i].event);
        CHECK_ERROR_SAYS(cases[i].words);
    }
    script.open_error = ENOSYS;
    CHECK(!anypapi_open("cycles", NULL));
    CHECK_ERROR_SAYS("perf_event_open");
    CHECK_ERROR_SAYS("-b sim");
    script.open_error = 0;
}

static void check_remedy(const char *const *settings, const char *event, const char *words)
{
    use_sysfs(settings);
    CHECK(!anypapi_open(event, NULL));
    CHECK_ERROR_SAYS(words);
    use_sysfs(server);
}

static void remedies_suit_the_kernel(void)
{
    static const char *const level_3[] = {"sysctl/perf_event_paranoid=3", NULL};
    static const char *const old[] = {"sysctl/perf_event_paranoid=2", "sysctl/cap_last_cap=37",
                                      NULL};

    script.forbids_kernel_mode = true;
    check_remedy(level_3, "page-faults:k", "is 3, which forbids counting in kernel mode");
    check_remedy(level_3, "page-faults:k", "paranoid=1\", or grant CAP_PERFMON");
    check_remedy(old, "page-faults:k", "paranoid=1\", or grant CAP_SYS_ADMIN");
    script.forbids_kernel_mode = false;
    script.open_error = EACCES;
    check_remedy(level_3, "page-faults", "is 3, which forbids all counting");
    check_remedy(level_3, "page-faults", "paranoid=2\", or grant CAP_SYS_ADMIN");
    script.open_error = 0;
}

static void sysfs_terms_land_in_their_bits(void)
{
    static const struct {
        const char *name;
        uint64_t config, config1;
    } cases[] = {
        {"cpu/event=0x2e,umask=0x41/", 0x412e, 0},
        {"CPU/ Event = 46 , umask=0x41,edge,name=x /", 0x4412e, 0},
        {"cpu/event=0x1c2/", 0x1000000c2, 0},
        {"cpu/mem-loads/", 0x1cd, 3},
        {"cpu/ldlat=30,MEM_LOADS/", 0x1cd, 30},
        {"cpu/tunable,umask=2/", 0x210, 0},
        {"mem-loads", 0x1cd, 3},
        {"cpu/config=0x55,config1=7/", 0x55, 7},
        {"cpu/r412e/", 0x412e, 0},
    };
    static const char *const refusals[][2] = {
        {"cpu/umask=0x100/", "too big"},
        {"cpu/tunable/", "needs a value"},
        {"cpu/evnt=1/", "no event or term"},
        {"cpu/event=x/", "no value"},
        {"cpu/odd=1/", "cannot set"},
        {"cpu//", "names no event"},
        {"cpu/event=1", "closing slash"},
        {"cpu/event=1/z", "no modifier"},
        {"power/energy-pkg.scale/", "no event or term"},
        {"power/energy-pkg/u", "Leave out"},
    };

    for (size_t i = 0; i < LENGTH(cases); i++) {
        anypapi_set *set = anypapi_open(cases[i].name, NULL);

        CHECK(set);
        CHECK_EQUAL(script.last_attr.config, cases[i].config);
        CHECK_EQUAL(script.last_attr.config1, cases[i].config1 | ANP_ARCH_USER_ACCESS_CONFIG1);
        CHECK(script.last_attr.type == BIG_TYPE && script.last_attr.exclude_kernel);
        finish(set);
    }
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        CHECK(!anypapi_open(refusals[i][0], NULL));
        CHECK_ERROR_SAYS(refusals[i][1]);
    }
}

static void package_events_are_summed_over_packages_and_boxes(void)
{
    anypapi_set *set = started("power/energy-pkg/,instructions,imc/cas_count_read/", 0);
    anypapi_count_info info = {.size = sizeof info};
    int64_t counts[3];

    CHECK_EQUAL(open_events(), 5);
    run_for(1000);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[0], 6000);
    CHECK_EQUAL(counts[1], 1000);
    CHECK_EQUAL(counts[2], 6000);
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK(info.scale == 0x1p-32);
    CHECK_TEXT(info.unit, "Joules");
    CHECK_OK(anypapi_describe(set, 2, &info));
    CHECK_TEXT(info.formula, "uncore_imc_0/cas_count_read/ + uncore_imc_1/cas_count_read/");
    CHECK_OK(anypapi_add(set, "ENERGY_PKG"));
    CHECK_EQUAL(script.last_cpu, 8);
    finish(set);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_slow_rdpmc_gives_way_to_the_system_call),
        TEST(rdpmc_is_right_across_the_wrap),
        TEST(a_switch_during_rdpmc_is_retried),
        TEST(only_the_counted_thread_uses_rdpmc),
        TEST(a_refused_mapping_means_system_calls),
        TEST(every_way_of_reading_notices_an_eviction),
        TEST(a_group_that_would_never_run_is_refused),
        TEST(estimates_are_scaled_and_never_fall),
        TEST(accumulating_keeps_a_formulas_terms),
        TEST(each_errno_is_explained),
        TEST(remedies_suit_the_kernel),
        TEST(sysfs_terms_land_in_their_bits),
        TEST(package_events_are_summed_over_packages_and_boxes),
    };

    setenv("ANYPAPI_BACKEND", "perf", 1);
    unsetenv("ANYPAPI_PARK");
    use_sysfs(server);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
