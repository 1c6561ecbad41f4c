/* Names and lists as people type them. Nothing here needs a counter. */
#include "lib/names/libpfm.h"
#include "lib/names/tables.h"
#include "tests/support/support.h"
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#define ON_X86 true
#else
#define ON_X86 false
#endif

static int append(const anypapi_entry *entry, void *data)
{
    char *text = data;
    const size_t used = strlen(text);

    (void)snprintf(text + used, 4096 - used, "%s|", entry->name);
    return 0;
}

static void lists_come_apart(void)
{
    static const char *const cases[][2] = {
        {"a,b", "a|b|"},
        {"\xEF\xBB\xBF a , b\r\nc\td,,\r\n", "a|b|c|d|"},
        {"cpu/event=1, umask=2/u,x", "cpu/event=1, umask=2/u|x|"},
        {"mem:0x10/8:w,mem:0x20/4", "mem:0x10/8:w|mem:0x20/4|"},
        {"{a, b}:u,c {m/t/}:k", "a:u|b:u|c|m/t/:k|"},
        {"mem:0x10/8:w/name=x,period=1/,a/name='b,c'/",
         "mem:0x10/8:w/name=x,period=1/|a/name='b,c'/|"},
        {"io:::/dev/sda,b", "io:::/dev/sda|b|"},
    };
    static const char *const refusals[][2] = {
        {"", "empty"},
        {"a + b", "formula"},
        {"{a,b", "without its \"}\""},
        {"a}", "without its \"{\""},
        {"{a,{b}}", "nest"},
        {"{ }", "empty braces"},
        {"cpu/a,b", "closing slash"},
    };
    char text[4096];

    for (size_t i = 0; i < LENGTH(cases); i++) {
        text[0] = '\0';
        CHECK_OK(anypapi_split(cases[i][0], append, text));
        CHECK_TEXT(text, cases[i][1]);
    }
    for (size_t i = 0; i < LENGTH(refusals); i++) {
        CHECK_EQUAL(anypapi_split(refusals[i][0], append, text), ANYPAPI_EINVAL);
        CHECK_ERROR_SAYS(refusals[i][1]);
    }
}

/* What "perf stat -e" would take for the first term. */
static bool spell(const char *name, char *text, size_t size)
{
    anypapi_event *event = anypapi_resolve(name, NULL);
    anypapi_term_info term = {.size = sizeof term};
    const bool found = event && anypapi_event_term(event, 0, &term) == 0;

    (void)snprintf(text, size, "%s", found ? term.perf : anypapi_last_error());
    anypapi_event_free(event);
    return found;
}

static void check_spellings(const char *const cases[][2], size_t count)
{
    char text[2048];

    for (size_t i = 0; i < count; i++) {
        (void)spell(cases[i][0], text, sizeof text);
        CHECK_TEXT(text, cases[i][1]);
    }
}

static void check_refusals(const char *const cases[][2], size_t count)
{
    char text[2048];

    for (size_t i = 0; i < count; i++) {
        CHECK(!spell(cases[i][0], text, sizeof text));
        CHECK_CONTAINS(text, cases[i][0]);
        CHECK_CONTAINS(text, cases[i][1]);
    }
}

static void generic_names_take_any_case_and_modifiers(void)
{
    static const char *const cases[][2] = {
        {"cycles", "cycles:u"},
        {" CPU-Cycles:k ", "cycles:k"},
        {"cycles:uk", "cycles:uk"},
        {"cycles:k:u", "cycles:uk"},
        {"cycles:G", "cycles:uG"},
        {"llc-LOAD-misses", "LLC-load-misses:u"},
        {"L1_dcache_prefetches", "L1-dcache-prefetches:u"},
        {"page_faults", "page-faults:u"},
        {"cs", "context-switches:uk"},
        {"cs:u", "context-switches:u"},
        {"perf::PERF_COUNT_HW_BUS_CYCLES", "bus-cycles:u"},
        {"perf_event:::perf::cycles:k", "cycles:k"},
        {"r412E:k", "r412e:k"},
        {"mem:0x601040/8:w:k", "mem:0x601040/8:w:k"},
    };
    static const char *const refusals[][2] = {
        {"cycles:U", "letter case"},
        {"cycles:z", "no modifier"},
        {"ref-cycle", "Did you mean \"ref-cycles\""},
        {"pagefaults:u", "Did you mean \"page-faults:u\""},
        {"L3_TMC", "Did you mean \"PAPI_L3_TCM\""},
        {"mem:zz", "mem:ADDRESS"},
        {"mem:0x10/9", "mem:ADDRESS"},
        {"mem:0x10:wx", "mem:ADDRESS"},
        {"r12345678901234567", "no event has this name"},
    };

    check_spellings(cases, LENGTH(cases));
    check_refusals(refusals, LENGTH(refusals));
}

static void perfs_spellings_mean_what_they_do_there(void)
{
    static const char *const cases[][2] = {
        {"L1-dcache-misses", "L1-dcache-load-misses:u"},
        {"l1-d-write-miss", "L1-dcache-store-misses:u"},
        {"L1-instruction-misses-speculative-read", "L1-icache-prefetch-misses:u"},
        {"Data-TLB-refs:k", "dTLB-loads:k"},
        {"i-tlb-miss", "iTLB-load-misses:u"},
        {"btb-misses", "branch-load-misses:u"},
        {"branch-misses", "branch-misses:u"},
        {"LLC", "LLC-loads:u"},
        {"L2-stores", "LLC-stores:u"},
        {"cycles:pp", "cycles:u"},
        {"cycles:kPSWbX", "cycles:k"},
        {"cycles:DI", "cycles:u"},
        {"cycles:", "cycles:u"},
        {"faults:De", "page-faults:u"},
        {"cycles/name=c/k", "cycles:k"},
        {"cycles:k/period=1000,call-graph=no/", "cycles:k"},
        {"faults/name='a,b=c',percore=0/", "page-faults:u"},
        {"faults//", "page-faults:u"},
        {"cycles/config1=1/", "cycles/config1=0x1/u"},
        {"r1b7/config1=0x10001/k", "r1b7/config1=0x10001/k"},
        {"mem:0x601040/8:w/name=x,period=1/k", "mem:0x601040/8:w:k"},
    };
    static const char *const refusals[][2] = {
        {"iTLB-stores", "no event has this name"},
        {"l1d-load-store", "no event has this name"},
        {"cycles:e", "modifier e (exclusive)"},
        {"faults/name=f/R", "modifier R"},
        {"faults/no-inherit/", "term \"no-inherit\""},
        {"faults/percore/", "term \"percore\""},
        {"faults/cpu=0/", "term \"cpu\""},
        {"faults/config3=1/", "term \"config3\""},
        {"faults/config=5/", "config= would make it another event"},
        {"faults/cmask=1/", "takes no term \"cmask\""},
        {"faults/name=/", "needs a label"},
        {"faults:u/name=f/k", "both sides"},
        {"duration_time", "only \"anypapi stat\""},
        {"page-fualts/name=f/", "Did you mean \"page-faults/name=f/\""},
        {"PAP_TOT_CYC", "Did you mean \"PAPI_TOT_CYC\""},
        {"perf_evnt:::cycles", "Did you mean \"perf_event:::cycles\""},
    };

    check_spellings(cases, LENGTH(cases));
    check_refusals(refusals, LENGTH(refusals));
}

static void a_modifier_is_refused_where_it_could_change_the_count(void)
{
    const anypapi_options *with_idle =
        OPTIONS(.target = ANYPAPI_TARGET_CPU, .domain = ANYPAPI_KERNEL | ANYPAPI_IDLE);
    anypapi_event *level_2 = anypapi_resolve("L2-misses", NULL);
    anypapi_event_info info = {.size = sizeof info};

    CHECK(!anypapi_resolve("cycles:D", OPTIONS(.flags = ANYPAPI_MULTIPLEX)));
    CHECK_ERROR_SAYS("modifier D (pinned)");
    CHECK(!anypapi_resolve("cycles:I", with_idle));
    CHECK_ERROR_SAYS("modifier I (not idle)");
    CHECK_OK(anypapi_event_describe(level_2, &info));
    CHECK(info.approximate);
    anypapi_event_free(level_2);
}

static int check_on_papi(const anypapi_entry *entry, void *data)
{
    anypapi_event *direct = anypapi_resolve(entry->name, NULL);
    anypapi_event *papi = anypapi_resolve(entry->name, OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));

    CHECK_TEXT(direct && !papi ? anypapi_last_error() : "", "");
    *(int *)data += papi != NULL;
    anypapi_event_free(direct);
    anypapi_event_free(papi);
    return 0;
}

static int check_masks_on_papi(const anypapi_entry *entry, void *data)
{
    (void)check_on_papi(entry, data);
    return anypapi_list_masks(entry->name, check_on_papi, data);
}

static void papi_takes_every_spelling_that_it_is_handed(void)
{
    int count = 0;

    SKIP_UNLESS(ON_X86, "x86_64");
    SKIP_UNLESS(!is_hybrid(), "no-hybrid");
    if (first_backend() != ANYPAPI_BACKEND_PAPI)
        return;
    CHECK_OK(anypapi_list(ANYPAPI_KIND_NATIVE, check_masks_on_papi, &count));
    CHECK_RANGE(count, 400, 4000);
}

static void native_names_and_presets_encode(void)
{
    static const char *const cases[][2] = {
        {"LONGEST_LAT_CACHE:MISS", "r412e:u"},
        {"longest_lat_cache.miss:uk", "r412e:uk"},
        {"longest-lat-cache.miss", "r412e:u"},
        {"skx::L2_RQSTS:PF_MISS:c=1", "r1003824:u"},
        {"LONGEST_LAT_CACHE:MISS:u=0:k=1", "r412e:k"},
        {"LONGEST_LAT_CACHE:MISS:ppk", "r412e:k"},
        {"LONGEST_LAT_CACHE:MISS:c=1:e:uG", "r104412e:uG"},
        {"UOPS_ISSUED.ANY:c2:i1:SUP", "r280010e:k"},
        {"L2_RQSTS:MISS:c1:e1:USER", "r1043f24:u"},
        {"LLC_REFERENCES", "r4f2e:u"},
        {"ix86arch::MISPREDICTED_BRANCH_RETIRED:c=1:k", "r10000c5:k"},
        {"l1d:replacement", "r151:u"},
        {"PAPI_L3_TCM", "r412e:u"},
        {"l3_tcm:k", "r412e:k"},
        {"papi-prf-dm", "r3824:u"},
    };
    static const char *const refusals[][2] = {
        {"CYCLE_ACTIVITY", "needs a unit mask"},
        {"L2_RQSTS:PF_MIS", "PF_MISS"},
        {"L2_RQSTS:MISS:c=999", "libpfm4 refuses"},
        {"LONGEST_LAT_CACH:MISS", "Did you mean \"LONGEST_LAT_CACHE:MISS\""},
        {"LONGEST_LAT_CACH:NO_SUCH_MASK", "Did you mean \"LONGEST_LAT_CACHE:NO_SUCH_MASK\""},
        {"L2_RQSTS_PF_MISS", "Did you mean \"L2_RQSTS:PF_MISS\""},
        {"MEM_LOAD_RETIRED_L2_HIT:ANY", "Did you mean \"MEM_LOAD_RETIRED:L2_HIT:ANY\""},
        {"l2_rqsts.pf_mis", "Did you mean \"L2_RQSTS:PF_MISS\""},
        {"skz::LONGEST_LAT_CACHE:MISS", "Did you mean \"skx::LONGEST_LAT_CACHE:MISS\""},
        {"skx:L2_RQSTS:MISS", "Did you mean \"skx::L2_RQSTS:MISS\""},
        {"skx:::L2_RQSTS:MISS", "Did you mean \"skx::L2_RQSTS:MISS\""},
        {"L2_RQSTS::MISS", "Did you mean \"L2_RQSTS:MISS\""},
        {"L2_RQSTS:MISS::c=2", "Did you mean \"L2_RQSTS:MISS:c=2\""},
        {"perf_event::L2_RQSTS:MISS", "Did you mean \"perf_event:::L2_RQSTS:MISS\""},
        {"L2_RQSTS:PF:MISS", "Did you mean \"L2_RQSTS:PF_MISS\""},
        {"skx::L2_RQST:MIS:c=1:u", "Did you mean \"skx::L2_RQSTS:MISS:c=1:u\""},
        {"L2_RQSTS:PF_MISS:PF_HTI", "Did you mean \"L2_RQSTS:PF_MISS:PF_HIT\""},
        {"UOPS_ISUED.ANY:c2", "Did you mean \"UOPS_ISSUED:ANY:c2\""},
        {"arm_n1::INST_RETIRED", "another CPU"},
        {"no_such.vendor_event", "anypapi import"},
        {"LONGEST_LAT_CACHE:MISS:excl=1", "modifier e (exclusive)"},
        {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2", "amd64_fam19h_zen3"},
        {"PAPI_TLB_SD", "Skylake"},
    };

    SKIP_UNLESS(ON_X86, "x86_64");
    check_spellings(cases, LENGTH(cases));
    check_refusals(refusals, LENGTH(refusals));
}

static void libpfm_takes_the_names_of_the_presets_terms(void)
{
    int terms = 0;

    SKIP_UNLESS(ON_X86, "x86_64");
    for (size_t i = 0; i < ANP_PRESETS; i++) {
        const anypapi_options on_perf = {sizeof on_perf, .backend = ANYPAPI_BACKEND_PERF};
        anypapi_event *event = anypapi_resolve(anp_presets[i].name, &on_perf);
        anypapi_term_info term = {.size = sizeof term};

        for (size_t k = 0; event && anypapi_event_term(event, k, &term) == 0; k++, terms++) {
            struct anp_encoding encoding = {0};
            anp_name_buffer name;

            CHECK_OK(anp_libpfm_name_of_term(term.name, name));
            /* A forced PMU leaves libpfm4 without the kernel's own. */
            if (anp_starts_with(name, "perf_raw::") || term.attr->type != PERF_TYPE_RAW)
                continue;
            CHECK_EQUAL(anp_libpfm_encode(name, ANYPAPI_USER, false, &encoding), 0);
            CHECK_EQUAL(encoding.config, term.attr->config);
            CHECK_EQUAL(encoding.config1, term.attr->config1);
        }
        anypapi_event_free(event);
    }
    CHECK(terms > 50);
}

static int name_a_term_of_zen(void *wanted)
{
    anp_name_buffer name;

    setenv("ANYPAPI_CPU", "AuthenticAMD-26-2", 1);
    setenv("LIBPFM_FORCE_PMU", "perf", 1);
    return anp_libpfm_name_of_term("ex_ret_instr", name) != 0 || strcmp(name, wanted) != 0;
}

/* This comes first, as the library looks at the CPU only once. */
static void a_cpu_that_libpfm_does_not_know_gets_raw_names(void)
{
    CHECK_EQUAL(in_child(name_a_term_of_zen, (char[]){"perf_raw::rc0"}), 0);
}

/* The machine may have that uncore, and then the name resolves. */
static int is_no_mistake(void *name)
{
    setenv("LIBPFM_FORCE_PMU", "perf", 1);
    setenv("LIBPFM_ENCODE_INACTIVE", "1", 1);

    anypapi_event *event = anypapi_resolve(name, NULL);
    anypapi_event_free(event);
    return event || anypapi_last_code() == ANYPAPI_EUNAVAILABLE;
}

/* R and D are also modifiers. This too comes before libpfm4 has started. */
static void a_mask_of_an_absent_uncore_is_no_modifier(void)
{
    SKIP_UNLESS(ON_X86, "x86_64");
    CHECK_EQUAL(in_child(is_no_mistake, (char[]){"skx_unc_imc0::UNC_M_CAS_COUNT:RD"}), 1);
    CHECK_EQUAL(in_child(is_no_mistake, (char[]){"skx_unc_imc0::UNC_M_CAS_COUNT:RD:p"}), 1);
    CHECK_EQUAL(in_child(is_no_mistake, (char[]){"skx_unc_imc0::UNC_M_CAS_COUNT:NO_MASK"}), 0);
}

static void a_breakpoint_has_its_fields(void)
{
    anypapi_event *event = anypapi_resolve("mem:0x601040/8:w", NULL);
    anypapi_term_info term = {.size = sizeof term};

    REQUIRE(anypapi_event_term(event, 0, &term) == 0);
    CHECK_EQUAL(term.attr->type, PERF_TYPE_BREAKPOINT);
    CHECK_EQUAL(term.attr->bp_addr, 0x601040);
    CHECK_EQUAL(term.attr->bp_len, 8);
    CHECK_EQUAL(term.attr->bp_type, HW_BREAKPOINT_W);
    CHECK_EQUAL(anypapi_event_term(event, 1, &term), ANYPAPI_EINVAL);
    anypapi_event_free(event);
}

static int count_resolvable(const anypapi_entry *entry, void *data)
{
    char text[2048];

    *(int *)data += entry->kind == ANYPAPI_KIND_PRESET || spell(entry->name, text, sizeof text);
    return 0;
}

static void listings_give_names_that_resolve(void)
{
    int count = 0;

    CHECK_OK(anypapi_list(ANYPAPI_KIND_PRESET, count_resolvable, &count));
    CHECK_EQUAL(count, 108);
    count = 0;
    CHECK_OK(anypapi_list(ANYPAPI_KIND_GENERIC, count_resolvable, &count));
    CHECK_EQUAL(count, 52);
    SKIP_UNLESS(ON_X86, "x86_64");
    count = 0;
    CHECK_OK(anypapi_list_masks("LONGEST_LAT_CACHE", count_resolvable, &count));
    CHECK_EQUAL(count, 2);
}

static void *resolve_many(void *wrong)
{
    static const char *const cases[][2] = {{"cycles:k", "cycles:k"},
                                           {"PAPI_TOT_CYC:k", ":k"},
                                           {"instrctions", "\"instructions\""},
                                           {ON_X86 ? "L2_RQSTS:PF_MISS" : "r3824", "r3824:u"}};
    char text[2048];

    for (size_t i = 0; i < 40; i++) {
        (void)spell(cases[i % LENGTH(cases)][0], text, sizeof text);
        *(int *)wrong += !strstr(text, cases[i % LENGTH(cases)][1]);
    }
    return NULL;
}

/* First, so that the threads also race to start libpfm4. */
static void sixteen_threads_resolve_at_once(void)
{
    pthread_t threads[16];
    int wrong[LENGTH(threads)] = {0};

    for (size_t i = 0; i < LENGTH(threads); i++)
        REQUIRE(pthread_create(&threads[i], NULL, resolve_many, &wrong[i]) == 0);
    for (size_t i = 0; i < LENGTH(threads); i++) {
        pthread_join(threads[i], NULL);
        CHECK_EQUAL(wrong[i], 0);
    }
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_cpu_that_libpfm_does_not_know_gets_raw_names),
        TEST(a_mask_of_an_absent_uncore_is_no_modifier),
        TEST(sixteen_threads_resolve_at_once),
        TEST(lists_come_apart),
        TEST(generic_names_take_any_case_and_modifiers),
        TEST(perfs_spellings_mean_what_they_do_there),
        TEST(a_modifier_is_refused_where_it_could_change_the_count),
        TEST(native_names_and_presets_encode),
        TEST(papi_takes_every_spelling_that_it_is_handed),
        TEST(libpfm_takes_the_names_of_the_presets_terms),
        TEST(a_breakpoint_has_its_fields),
        TEST(listings_give_names_that_resolve),
    };

    setenv("ANYPAPI_BACKEND", "perf", 1);
    unsetenv("ANYPAPI_CPU");
    if (ON_X86)
        setenv("LIBPFM_FORCE_PMU", "skx", 1);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
