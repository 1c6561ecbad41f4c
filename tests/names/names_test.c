/* Names and lists as people type them. Nothing here needs a counter. */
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
        {"cycles:pp", "no modifier"},
        {"ref-cycle", "Did you mean \"ref-cycles\""},
        {"pagefaults:u", "Did you mean \"page-faults\""},
        {"L3_TMC", "Did you mean \"PAPI_L3_TCM\""},
        {"mem:zz", "mem:ADDRESS"},
        {"mem:0x10/9", "mem:ADDRESS"},
        {"mem:0x10:wx", "mem:ADDRESS"},
        {"r12345678901234567", "no event has this name"},
    };

    check_spellings(cases, LENGTH(cases));
    check_refusals(refusals, LENGTH(refusals));
}

static void native_names_and_presets_encode(void)
{
    static const char *const cases[][2] = {
        {"LONGEST_LAT_CACHE:MISS", "r412e:u"},
        {"longest_lat_cache.miss:uk", "r412e:uk"},
        {"longest-lat-cache.miss", "r412e:u"},
        {"skx::L2_RQSTS:PF_MISS:c=1", "r1003824:u"},
        {"LONGEST_LAT_CACHE:MISS:u=0:k=1", "r412e:k"},
        {"PAPI_L3_TCM", "r412e:u"},
        {"l3_tcm:k", "r412e:k"},
        {"papi-prf-dm", "r3824:u"},
    };
    static const char *const refusals[][2] = {
        {"CYCLE_ACTIVITY", "needs a unit mask"},
        {"L2_RQSTS:PF_MIS", "PF_MISS"},
        {"L2_RQSTS:MISS:c=999", "libpfm4 refuses"},
        {"LONGEST_LAT_CACH:MISS", "Did you mean \"LONGEST_LAT_CACHE\""},
        {"DEMAND_DATA_CACHE_FILLS_FROM_SYSTEM:LCL_L2", "amd64_fam19h_zen3"},
        {"PAPI_TLB_SD", "Skylake"},
    };

    SKIP_UNLESS(ON_X86, "x86_64");
    check_spellings(cases, LENGTH(cases));
    check_refusals(refusals, LENGTH(refusals));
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
        TEST(sixteen_threads_resolve_at_once),
        TEST(lists_come_apart),
        TEST(generic_names_take_any_case_and_modifiers),
        TEST(native_names_and_presets_encode),
        TEST(a_breakpoint_has_its_fields),
        TEST(listings_give_names_that_resolve),
    };

    setenv("ANYPAPI_BACKEND", "perf", 1);
    if (ON_X86)
        setenv("LIBPFM_FORCE_PMU", "skx", 1);
    return run_tests(argc, argv, tests, LENGTH(tests));
}
