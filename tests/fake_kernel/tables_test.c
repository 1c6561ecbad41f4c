/* The tables of presets on fake machines: hybrid ones, and ones that lack some events. */
#include "tests/fake_kernel/kernel.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int libpfm_starts;

int __real_pfm_initialize(void);
int __wrap_pfm_initialize(void);

int __wrap_pfm_initialize(void)
{
    libpfm_starts++;
    return __real_pfm_initialize();
}

/* Every raw event counts 3 a nanosecond. So after 1,000,000 ns on the big core and 1,000 on the
 * little one, the count shows how many terms each kind has. */
static void check_sum(const char *name, int64_t big_terms, int64_t little_terms)
{
    anypapi_set *set = anypapi_open(name, NULL);
    anypapi_count_info info = {.size = sizeof info};
    int64_t count = 0;

    CHECK_TEXT(set ? "" : anypapi_last_error(), "");
    REQUIRE(set);
    CHECK_OK(anypapi_start(set));
    run_on(BIG_TYPE, 999993);
    run_on(LITTLE_TYPE, 1000);
    run_on(BIG_TYPE, 7);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_EQUAL(count, 3 * (big_terms * 1000000 + little_terms * 1000));
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK_EQUAL(info.status, ANYPAPI_COUNTED);
    anypapi_close(set);
}

static void check_term(const char *name, size_t index, uint32_t type, uint64_t config)
{
    anypapi_event *event = anypapi_resolve(name, NULL);
    anypapi_term_info term = {.size = sizeof term};

    REQUIRE(event && anypapi_event_term(event, index, &term) == 0);
    CHECK_EQUAL(term.attr->type, type);
    CHECK_EQUAL(term.attr->config, config);
    anypapi_event_free(event);
}

static void check_refused(const char *name, const char *reason)
{
    CHECK(!anypapi_open(name, NULL));
    CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS(reason);
}

static void presets_start_without_libpfm4(void)
{
    anypapi_set *set = anypapi_open("PAPI_TOT_CYC,PAPI_L1_DCM,PAPI_L3_TCM", NULL);

    CHECK(set);
    CHECK_EQUAL(libpfm_starts, 0);
    anypapi_close(set);
    CHECK(!anypapi_open("NO_SUCH:EVENT", NULL));
    CHECK_EQUAL(libpfm_starts, 1);
}

static void a_moving_thread_gets_the_exact_sum_of_each_kinds_events(void)
{
    check_term("PAPI_L1_DCM", 0, LITTLE_TYPE, 0x8d1);
    check_term("PAPI_L1_DCM", 1, BIG_TYPE, 0x151);
    check_sum("PAPI_L1_DCM", 1, 1);
    check_sum("PAPI_L2_TCA", 1, 2);
    check_sum("PAPI_L2_DCM", 0, 1);
    check_sum("PAPI_L3_TCM", 1, 1);
    check_sum("PAPI_BR_CN", 1, 1);
    check_sum("cpu_atom/PAPI_L2_TCA/", 0, 2);
}

static void a_preset_that_one_kind_lacks_is_refused(void)
{
    check_refused("PAPI_DP_OPS", "E-core");
    CHECK_ERROR_SAYS("cpu_core/PAPI_DP_OPS/");
    check_sum("cpu_core/PAPI_DP_OPS/", 1 + 2 + 4, 0);
}

static void check_counts_on_big_core(const anypapi_options *options)
{
    anypapi_set *set = anypapi_open("PAPI_TOT_INS", options);
    anypapi_event *event = anypapi_resolve("PAPI_DP_OPS", options);
    int64_t counts[2] = {0};

    CHECK(event);
    CHECK_OK(anypapi_add(set, "PAPI_DP_OPS"));
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(script.core, BIG_TYPE);
    run_for(1000);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[1], 3 * (1 + 2 + 4) * 1000);
    anypapi_event_free(event);
    anypapi_close(set);
}

static void a_thread_that_is_kept_to_one_kind_gets_its_presets(void)
{
    run_on(LITTLE_TYPE, 0);
    check_counts_on_big_core(OPTIONS(.flags = ANYPAPI_PIN));
    run_on(LITTLE_TYPE, 0);
    check_counts_on_big_core(OPTIONS(.flags = ANYPAPI_PIN_TO_CPU, .pin_cpu = BIG_CPU));
    CHECK_EQUAL(script.allowed_cpus, EVERY_CPU);
    CHECK(
        !anypapi_open("PAPI_DP_OPS", OPTIONS(.flags = ANYPAPI_PIN_TO_CPU, .pin_cpu = LITTLE_CPU)));
    CHECK_ERROR_SAYS("E-core");

    script.allowed_cpus = 1U << BIG_CPU;
    check_counts_on_big_core(NULL);
    check_counts_on_big_core(OPTIONS(.flags = ANYPAPI_SKIP_UNAVAILABLE | ANYPAPI_MULTIPLEX));
    script.allowed_cpus = EVERY_CPU;
}

static void check_region_counts(anypapi_profile *profile, int64_t operations)
{
    anypapi_call call = {.size = sizeof call};

    CHECK_OK(anypapi_profile_begin(profile, "work", NULL));
    run_for(1000);
    (void)anypapi_profile_end(profile, "work", &call);
    REQUIRE(call.counts);
    CHECK_EQUAL(call.counts[0], operations);
    CHECK_EQUAL(call.counts[1], 1000);
}

static void regions_on_another_kind_keep_the_events_that_it_has(void)
{
    const anypapi_region_options options = {sizeof options, .events = "PAPI_DP_OPS,instructions"};

    script.allowed_cpus = 1U << BIG_CPU;
    run_on(BIG_TYPE, 0);

    anypapi_profile *profile = anypapi_profile_create(&options);
    REQUIRE(profile);
    check_region_counts(profile, 21000);
    script.allowed_cpus = 1U << LITTLE_CPU;
    run_on(LITTLE_TYPE, 1000);
    check_region_counts(profile, ANYPAPI_NO_COUNT);
    anypapi_profile_free(profile);
    script.allowed_cpus = EVERY_CPU;
}

static void check_opens(const char *name)
{
    anypapi_set *set = anypapi_open(name, NULL);

    CHECK_TEXT(set ? "" : anypapi_last_error(), "");
    anypapi_close(set);
}

static void a_kernel_that_does_not_know_the_cpu_gets_architectural_events_only(void)
{
    check_opens("PAPI_TOT_INS,PAPI_BR_INS,PAPI_L3_TCM,branch-misses");
    check_opens("r151");
    check_refused("PAPI_L1_DCM", "newer kernel");
    check_refused("L1D.REPLACEMENT", "does not know the CPU");
}

static void an_arm_event_that_is_not_advertised_is_refused(void)
{
    check_opens("PAPI_L1_DCM,r3,r4006,PAPI_LD_INS");
    check_refused("PAPI_L3_TCM", "does not advertise Arm's event 0x37");
    check_refused("r10", "event 0x10");
    check_refused("armv8_pmuv3_0/event=0x4005/", "event 0x4005");
    CHECK_EQUAL(open_events(), 0);
}

static void filtered_events_are_refused_if_any_code_causes_them(void)
{
    static const char *const certain[] = {"instructions", "cycles:k", "PAPI_BR_INS", "rc0"};

    script.time_in_calls = 10000;
    pmu.filtered = true;
    for (size_t i = 0; i < LENGTH(certain); i++)
        check_refused(certain[i], "hypervisor filters it");

    /* Beside a running set there is no other trial. */
    anypapi_set *running = anypapi_open("branch-misses", NULL);
    CHECK_OK(anypapi_start(running));
    check_refused("PAPI_TOT_CYC", "hypervisor filters it");
    anypapi_close(running);

    pmu.filtered = false;
    for (size_t i = 0; i < LENGTH(certain); i++)
        check_opens(certain[i]);
    script.time_in_calls = 0;
}

static void one_cpu_is_counted_by_its_own_table(void)
{
    for (int32_t cpu = 0; cpu <= 1; cpu++) {
        anypapi_set *set =
            anypapi_open("PAPI_L1_DCM", OPTIONS(.target = ANYPAPI_TARGET_CPU, .target_id = cpu));
        int64_t count = 0;

        REQUIRE(set);
        CHECK_EQUAL(open_events(), 1);
        CHECK_EQUAL(script.last_attr.type, cpu ? LITTLE_TYPE : BIG_TYPE);
        CHECK_EQUAL(script.last_attr.config, cpu ? 0x8d1 : 0x151);
        CHECK_OK(anypapi_start(set));
        run_for(1000);
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_EQUAL(count, 3000);
        CHECK_EQUAL(anypapi_add(set, "PAPI_DP_OPS"), cpu ? ANYPAPI_EUNAVAILABLE : 0);
        anypapi_close(set);
    }
}

static void a_vendors_name_counts_on_each_kind_that_has_it(void)
{
    anypapi_event *event = anypapi_resolve("L1D.REPLACEMENT", NULL);
    anypapi_event_info info = {.size = sizeof info};

    REQUIRE(event && anypapi_event_describe(event, &info) == 0);
    CHECK(info.approximate);
    CHECK_CONTAINS(info.note, "cpu_atom");
    anypapi_event_free(event);
    check_sum("L1D.REPLACEMENT", 1, 0);
    check_sum("inst_retired.any:u", 1, 1);
    check_term("uops_issued.any", 0, LITTLE_TYPE, 0xe);
    check_term("uops_issued.any", 1, BIG_TYPE, 0x1ae);
}

static void a_name_that_both_kinds_have_counts_on_both(void)
{
    check_sum("UNHALTED_CORE_CYCLES", 1, 1);
    check_sum("l2_request.miss", 1, 1);
    check_term("l2_request.miss", 1, BIG_TYPE, 0x3f24);
    check_sum("uops_issued.any:c=6", 1, 1);
    check_term("uops_issued.any:c=6", 0, LITTLE_TYPE, 0x600000e);
    check_term("uops_issued.any:c=5:k", 1, BIG_TYPE, 0x50001ae);
    check_sum("uops_retired.slots:c=1:i=1", 1, 0);
}

/* PAPI programs look up the terms that PAPI_get_event_info() gives them. */
static int check_terms_resolve(const anypapi_entry *entry, void *data)
{
    anypapi_event *event = anypapi_resolve(entry->name, NULL);
    anypapi_term_info term = {.size = sizeof term};

    for (size_t i = 0; event && anypapi_event_term(event, i, &term) == 0; i++) {
        check_term(term.name, 0, term.attr->type, term.attr->config);
        ++*(int *)data;
    }
    anypapi_event_free(event);
    return 0;
}

static void every_terms_name_resolves_to_that_term(void)
{
    int terms = 0;

    CHECK_OK(anypapi_list(ANYPAPI_KIND_PRESET, check_terms_resolve, &terms));
    CHECK(terms > 60);
    check_term("cpu_core/FP_ARITH_INST_RETIRED.128B_PACKED_SINGLE:256B_PACKED_SINGLE/", 0, BIG_TYPE,
               0x28c7);
}

static void bits_that_the_kernel_would_drop_are_refused(void)
{
    check_sum("cpu_core/PAPI_L3_STM/", 1, 0);
    check_refused("PAPI_L3_STM", "of config1");
}

static void check_shares(const anypapi_metrics *topdown, const char *const *names,
                         const int64_t *counts, uint32_t count, const int *percentages)
{
    const anypapi_metric_inputs inputs = {sizeof inputs, count, names, counts, NULL, NULL, 0};

    CHECK_EQUAL(anypapi_metrics_size(topdown), 4);
    for (size_t i = 0; i < 4; i++) {
        double value = 0;

        CHECK_EQUAL(anypapi_metrics_evaluate(topdown, i, &inputs, &value), ANYPAPI_METRIC_MEASURED);
        CHECK_EQUAL((int)(value * 100), percentages[i] * 100);
    }
}

/* 500 slots pass on each kind of core. */
static void topdown_shares_are_of_both_kinds_slots(void)
{
    static const char *const names[] = {
        "cpu_atom/CPU_CLK_UNHALTED.CORE_P/", "cpu_atom/TOPDOWN_FE_BOUND.ALL/",
        "cpu_atom/TOPDOWN_BE_BOUND.ALL/",    "cpu_atom/TOPDOWN_RETIRING.ALL/",
        "cpu_core/topdown-fe-bound/",        "cpu_core/topdown-bad-spec/",
        "cpu_core/topdown-be-bound/",        "cpu_core/topdown-retiring/",
        "cpu_core/INT_MISC.UOP_DROPPING/"};
    static const int64_t counts[] = {100, 50, 200, 150, 60, 90, 100, 250, 10};
    anypapi_metrics *topdown = anypapi_metrics_parse("topdown");
    anypapi_set *set = anypapi_create(OPTIONS(.flags = ANYPAPI_MULTIPLEX));

    REQUIRE(topdown && set);
    check_shares(topdown, names, counts, LENGTH(names), (const int[]){10, 20, 30, 40});
    CHECK_OK(anypapi_metrics_add_events(topdown, set));
    CHECK_EQUAL(anypapi_size(set), LENGTH(names));
    anypapi_close(set);
    anypapi_metrics_free(topdown);
}

static void each_arm_core_is_known_by_its_midr(void)
{
    anypapi_machine_info info = {.size = sizeof info};

    CHECK_OK(anypapi_describe_machine(&info));
    CHECK_TEXT(info.preset_table, "Arm Cortex-A55; Arm Cortex-A76");
    check_term("PAPI_LD_INS", 0, LITTLE_TYPE, 0x6);
    check_term("PAPI_LD_INS", 1, BIG_TYPE, 0x70);
    check_sum("PAPI_LD_INS", 1, 1);
    check_sum("PAPI_L1_TCM", 2, 2);
    check_refused("PAPI_PRF_DM", "Cortex-A76");
}

static void a_core_without_a_table_makes_all_use_generic_events(void)
{
    check_term("PAPI_L1_DCM", 0, PERF_TYPE_HW_CACHE, 0x10000);
    check_sum("PAPI_L1_DCM", 1, 1);
    check_refused("PAPI_L3_TCM", "without a table");
}

static void a_vendors_name_counts_wherever_the_kernel_lists_it(void)
{
    check_sum("l1d_cache_refill", 1, 1);
    check_sum("L1D_CACHE_REFILL:k", 1, 1);
    check_sum("LD_RETIRED", 0, 1);
}

static const char *const alder_lake[] = {
    "cpu_atom/type=10",
    "cpu_atom/cpus=1-7",
    "cpu_atom/format/event=config:0-7",
    "cpu_atom/format/umask=config:8-15",
    "cpu_atom/format/cmask=config:24-31",
    "cpu_atom/format/inv=config:23",
    "cpu_core/type=4",
    "cpu_core/cpus=0",
    "cpu_core/format/event=config:0-7",
    "cpu_core/format/umask=config:8-15",
    "cpu_core/format/cmask=config:24-31",
    "cpu_core/format/inv=config:23",
    "cpu_core/format/offcore_rsp=config1:0-63",
    "cpu_core/events/slots=event=0x00,umask=0x4",
    "cpu_core/events/topdown-retiring=event=0x00,umask=0x80",
    "cpu_core/events/topdown-bad-spec=event=0x00,umask=0x81",
    "cpu_core/events/topdown-fe-bound=event=0x00,umask=0x82",
    "cpu_core/events/topdown-be-bound=event=0x00,umask=0x83",
    NULL,
};

static const char *const big_little[] = {
    "armv8_pmuv3_0/type=10",
    "armv8_pmuv3_0/cpus=1-3",
    "armv8_pmuv3_1/type=4",
    "armv8_pmuv3_1/cpus=0",
    "armv8_pmuv3_1/format/event=config:0-15",
    "armv8_pmuv3_1/events/l1d_cache_refill=event=0x0003",
    "armv8_pmuv3_1/events/l1i_cache_refill=event=0x0001",
    NULL,
};

static const char *const arm_guest[] = {
    "armv8_pmuv3_0/type=4",
    "armv8_pmuv3_0/cpus=0-1",
    "armv8_pmuv3_0/format/event=config:0-15",
    "armv8_pmuv3_0/events/l1d_cache_refill=event=0x0003",
    "armv8_pmuv3_0/events/l1i_cache_lmiss=event=0x4006",
    NULL,
};

static const char *const old_kernel[] = {"cpu/type=4", "cpu/caps/pmu_name=generic_arch_v5+", NULL};

/* The library learns its machine once, so each has a process of its own. */
static bool passes_on(const char *const *sysfs, const char *const *cpus, char **argv,
                      const struct test *tests, size_t count)
{
    const pid_t child = fork();
    int status = 1;

    if (child == 0) {
        use_sysfs(sysfs);
        use_cpu_ids(cpus);
        exit(run_tests(1, argv, tests, count));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

int main(int argc, char **argv)
{
    static const struct test on_intel[] = {
        TEST(presets_start_without_libpfm4),
        TEST(a_moving_thread_gets_the_exact_sum_of_each_kinds_events),
        TEST(a_preset_that_one_kind_lacks_is_refused),
        TEST(a_thread_that_is_kept_to_one_kind_gets_its_presets),
        TEST(regions_on_another_kind_keep_the_events_that_it_has),
        TEST(one_cpu_is_counted_by_its_own_table),
        TEST(a_vendors_name_counts_on_each_kind_that_has_it),
        TEST(a_name_that_both_kinds_have_counts_on_both),
        TEST(every_terms_name_resolves_to_that_term),
        TEST(bits_that_the_kernel_would_drop_are_refused),
        TEST(topdown_shares_are_of_both_kinds_slots),
    };
    static const struct test on_arm[] = {TEST(each_arm_core_is_known_by_its_midr)};
    static const struct test on_newer_arm[] = {
        TEST(a_core_without_a_table_makes_all_use_generic_events),
        TEST(a_vendors_name_counts_wherever_the_kernel_lists_it),
    };
    static const struct test on_arm_guest[] = {
        TEST(an_arm_event_that_is_not_advertised_is_refused)};
    static const struct test on_old_kernel[] = {
        TEST(filtered_events_are_refused_if_any_code_causes_them),
        TEST(a_kernel_that_does_not_know_the_cpu_gets_architectural_events_only),
    };
    int passed = 0;

    (void)argc;
    setenv("ANYPAPI_BACKEND", "perf", 1);
    passed += passes_on(alder_lake, (const char *[]){"GenuineIntel-6-97", NULL}, argv, on_intel,
                        LENGTH(on_intel));
    passed += passes_on(big_little, (const char *[]){"0x414fd0b0", "0x412fd050", NULL}, argv,
                        on_arm, LENGTH(on_arm));
    passed += passes_on(big_little, (const char *[]){"0x410fdff0", "0x412fd050", NULL}, argv,
                        on_newer_arm, LENGTH(on_newer_arm));
    passed += passes_on(arm_guest, (const char *[]){"0x414fd0c0", NULL}, argv, on_arm_guest,
                        LENGTH(on_arm_guest));
    passed += passes_on(old_kernel, (const char *[]){"GenuineIntel-6-AD", NULL}, argv,
                        on_old_kernel, LENGTH(on_old_kernel));
    return passed == 5 ? EXIT_SUCCESS : EXIT_FAILURE;
}
