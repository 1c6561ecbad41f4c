/* Names, codes, enumeration, and what the drop-in says of the machine. */
#include "dropin.h"
#include <errno.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

static PAPI_event_info_t info;

static void each_spelling_has_its_own_code(void)
{
    char name[PAPI_MAX_STR_LEN];
    int code = 0;

    begin();
    CHECK(code_of("page-faults") != code_of(FAULTS));
    CHECK_OK(PAPI_event_code_to_name(code_of("page-faults"), name));
    CHECK_TEXT(name, "page-faults");
    CHECK_EQUAL(code_of("papi_ref_cyc"), PAPI_REF_CYC);
    CHECK_EQUAL(PAPI_event_name_to_code("NO_SUCH_EVENT", &code), PAPI_ENOEVNT);

    const int set = set_of(FAULTS, "page-faults");
    CHECK_EQUAL(PAPI_add_named_event(set, FAULTS), PAPI_ECNFLCT);
    CHECK(PAPI_add_named_event(set, "minor-faults,major-faults") < 0);
    CHECK_EQUAL(PAPI_add_events(set, (int[]){code_of("minor-faults"), PAPI_END, code_of("cs")}, 3),
                1);
    CHECK_EQUAL(PAPI_num_events(set), 3);
}

static void a_preset_is_available_if_it_can_be_added(void)
{
    int code = PAPI_PRESET_MASK;
    int total = 0;
    int available = 0;

    begin();
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        int set = PAPI_NULL;

        CHECK_EQUAL(code, PAPI_PRESET_MASK | total++);
        CHECK_OK(PAPI_get_event_info(code, &info));
        CHECK_EQUAL(code_of(info.symbol), code);
        CHECK_OK(PAPI_create_eventset(&set));

        const bool added = PAPI_add_event(set, code) == PAPI_OK;
        CHECK_OK(PAPI_cleanup_eventset(set));
        CHECK_EQUAL(info.count > 0, added);
        CHECK_EQUAL(PAPI_query_event(code) == PAPI_OK, added);
        available += added;
    }
    CHECK_EQUAL(total, 108);
    CHECK_EQUAL(available > 0, have_pmu());
    CHECK_EQUAL(PAPI_get_component_info(0)->num_preset_events, available);
}

/* Twice, so that the second answer may be a remembered one. */
static bool is_available(const char *name)
{
    const int first = PAPI_query_named_event(name);

    CHECK_EQUAL(PAPI_query_named_event(name), first);
    return first == PAPI_OK;
}

static bool query_agrees_with_add(const char *name)
{
    const bool available = is_available(name);
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));

    const bool added = PAPI_add_named_event(set, name) == PAPI_OK;
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_OK(PAPI_destroy_eventset(&set));
    return added == available;
}

static void define_as(char *path, const char *name, const char *term)
{
    FILE *file = fopen(path, "we");

    REQUIRE(file);
    CHECK(fprintf(file, "EVENT,%s,NOT_DERIVED,%s\n", name, term) > 0);
    CHECK_OK(fclose(file));
    CHECK_OK(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = path}));
}

static void answers_follow_the_definitions(void)
{
    char path[] = "/tmp/anypapi-answers-XXXXXX";

    begin();
    CHECK_OK(close(mkstemp(path)));
    CHECK(!is_available("CHANGING"));
    CHECK_ERROR_SAYS("no event has this name");
    for (int round = 0; round < 2; round++) {
        define_as(path, "CHANGING", round ? "minor-faults" : "major-faults");
        CHECK(is_available("CHANGING"));
        CHECK_OK(PAPI_get_event_info(code_of("CHANGING"), &info));
        CHECK(strcasestr(info.name[0], round ? "min" : "maj"));
    }
    CHECK_OK(anypapi_load_definitions(NULL));
    CHECK(!is_available("CHANGING"));
    CHECK_OK(unlink(path));
}

static int ask_with_another_backend(void *unused)
{
    (void)unused;
    return !is_available(FAULTS) || setenv("ANYPAPI_BACKEND", "none", 1) || is_available(FAULTS);
}

/* A user who is not root has no rights to lose. */
static int ask_with_fewer_rights(void *unused)
{
    (void)unused;
    return !query_agrees_with_add("page-faults:k") || !query_agrees_with_add(FAULTS) ||
           (setuid(65534) < 0 && errno != EPERM && errno != EINVAL) ||
           !query_agrees_with_add("page-faults:k") || !query_agrees_with_add(FAULTS);
}

static int ask_without_descriptors(void *unused)
{
    struct rlimit limit;

    (void)unused;
    return !is_available(FAULTS) || getrlimit(RLIMIT_NOFILE, &limit) ||
           setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, limit.rlim_max}) ||
           is_available("major-faults:u") || is_available(FAULTS) ||
           setrlimit(RLIMIT_NOFILE, &limit) || !is_available("major-faults:u");
}

static int ask_on_the_first_and_last_cpu(void *unused)
{
    cpu_set_t allowed;
    int ends[2] = {-1, -1};
    int wrong = sched_getaffinity(0, sizeof allowed, &allowed);

    (void)unused;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET((size_t)cpu, &allowed))
            ends[ends[0] >= 0] = cpu;
    for (int index = 0; index < 2 * PAPI_END_idx && ends[1] >= 0; index++) {
        char name[PAPI_MAX_STR_LEN];

        CPU_ZERO(&allowed);
        CPU_SET((size_t)ends[index % 2], &allowed);
        wrong |= sched_setaffinity(0, sizeof allowed, &allowed) ||
                 PAPI_event_code_to_name(PAPI_PRESET_MASK | index / 2, name) ||
                 !query_agrees_with_add(name);
    }
    return wrong;
}

static void answers_follow_the_state_of_the_process(void)
{
    begin();
    CHECK_EQUAL(in_child(ask_with_another_backend, NULL), 0);
    CHECK_EQUAL(in_child(ask_with_fewer_rights, NULL), 0);
    CHECK_EQUAL(in_child(ask_without_descriptors, NULL), 0);
    CHECK_EQUAL(in_child(ask_on_the_first_and_last_cpu, NULL), 0);
}

static void natives_and_their_masks_are_enumerated(void)
{
    int code = PAPI_NATIVE_MASK;
    int mask = 0;
    int total = 0;

    begin();
    for (int step = PAPI_ENUM_FIRST; PAPI_enum_event(&code, step) == PAPI_OK;
         step = PAPI_ENUM_EVENTS)
        total++;
    CHECK(total > 20);
    CHECK_EQUAL(PAPI_get_component_info(0)->num_native_events, total);
    mask = code_of("perf::PERF_COUNT_HW_CACHE_L1D");
    for (total = 0; PAPI_enum_event(&mask, PAPI_NTV_ENUM_UMASKS) == PAPI_OK; total++) {
        CHECK_OK(PAPI_get_event_info(mask, &info));
        CHECK_CONTAINS(info.symbol, "PERF_COUNT_HW_CACHE_L1D:");
        CHECK_CONTAINS(info.long_descr, "masks:");
    }
    CHECK_EQUAL(total, 5); /* read, write, prefetch, access, miss */
}

static void user_events_are_listed_described_and_counted(void)
{
    char path[] = "/tmp/dropin-events-XXXXXX";
    const int file = mkstemp(path);
    int code = PAPI_UE_MASK;
    long long value = 0;

    REQUIRE(file >= 0);
    dprintf(file, "EVENT,MIXED,DERIVED_INFIX,(N0+N1)*2-N1," FAULTS "," MINOR_FAULTS "\n"
                  "EVENT,BOTH,DERIVED_ADD," FAULTS "," MINOR_FAULTS "\n");
    close(file);
    begin();
    CHECK_OK(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = path}));
    unlink(path);
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_TEXT(info.symbol, "MIXED");
    CHECK_TEXT(info.derived, "DERIVED_POSTFIX");
    CHECK_TEXT(info.postfix, "N0|N1|+|2|*|N1|-|");
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_TEXT(info.derived, "DERIVED_ADD");
    CHECK_EQUAL(info.count, 2);
    CHECK(IS_USER_DEFINED(code_of("BOTH")));

    const int set = set_of("BOTH", NULL);
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_FAULTS(value, 200);
    CHECK_OK(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = NULL}));
}

static void the_machine_and_the_process_are_described(void)
{
    PAPI_dmem_info_t memory;
    void *handle = NULL;
    int cores = 0;

    begin();

    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    const PAPI_address_map_t *program = &PAPI_get_executable_info()->address_info;
    CHECK_EQUAL(hardware->totalcpus, count_online_cpus());
    CHECK_RANGE((uintptr_t)begin, (uintptr_t)program->text_start, (uintptr_t)program->text_end);
    CHECK_RANGE((uintptr_t)&info, (uintptr_t)program->bss_start, (uintptr_t)program->bss_end);

    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    CHECK(libraries->count > 0);
    for (int i = 0; i < libraries->count; i++)
        CHECK(libraries->map[i].text_start != program->text_start);
    CHECK_OK(PAPI_get_dmem_info(&memory));
    CHECK_RANGE(memory.resident, 1, memory.size);
    CHECK_OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &handle));
    CHECK_OK(PAPI_get_dev_attr(handle, 0, PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT, &cores));
    CHECK_EQUAL(cores, hardware->cores);
    CHECK_EQUAL(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &handle), PAPI_EINVAL);
}

static bool is_kept_from_papi(void)
{
    const char *backend = getenv("ANYPAPI_BACKEND");
    const char *library = getenv("ANYPAPI_PAPI_LIBRARY");

    return (backend && strcmp(backend, "perf") == 0) || (library && access(library, F_OK) < 0);
}

static void other_components_are_the_installed_papis(void)
{
    SKIP_UNLESS(is_kept_from_papi() || have_papi(), "papi");
    begin();

    const int count = PAPI_num_components();
    CHECK_EQUAL(count > 1, !is_kept_from_papi());
    CHECK_TEXT(PAPI_get_component_info(0)->name, "perf_event");
    for (int i = 0; i < count; i++) {
        CHECK_EQUAL(PAPI_get_component_info(i)->CmpIdx, i);
        CHECK_EQUAL(PAPI_get_component_index(PAPI_get_component_info(i)->name), i);
    }
    CHECK(!PAPI_get_component_info(count));
}

static void uncore_events_are_the_installed_papis(void)
{
    int code = PAPI_NATIVE_MASK;

    begin();

    const int uncore = PAPI_get_component_index("perf_event_uncore");
    if (is_kept_from_papi()) {
        CHECK(uncore < 0);
        return;
    }
    SKIP_UNLESS(papi_has_component("perf_event_uncore"), "papi-uncore");
    CHECK_OK(PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, uncore));
    CHECK_EQUAL(PAPI_get_event_component(code), uncore);
}

static const struct test all[] = {
    TEST(each_spelling_has_its_own_code),
    TEST(a_preset_is_available_if_it_can_be_added),
    TEST(answers_follow_the_definitions),
    TEST(answers_follow_the_state_of_the_process),
    TEST(natives_and_their_masks_are_enumerated),
    TEST(user_events_are_listed_described_and_counted),
    TEST(the_machine_and_the_process_are_described),
    TEST(other_components_are_the_installed_papis),
    TEST(uncore_events_are_the_installed_papis),
};
const struct tests event_tests = {all, LENGTH(all)};
