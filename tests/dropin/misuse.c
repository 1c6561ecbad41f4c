/* NULL, stale handles and calls at the wrong time give a code, and an explanation on request. */
#include "dropin.h"
#include <sys/mman.h>
#include <unistd.h>

#define CHECK_FAILS(call) CHECK((call) < 0)

static PAPI_event_info_t info;

static void ignore(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
}

static void check_no_such_set(int set)
{
    long long values[1];
    short buckets[4];
    int codes[1] = {PAPI_TOT_INS};
    int number = 1;
    const int results[] = {
        PAPI_start(set),
        PAPI_stop(set, values),
        PAPI_read(set, values),
        PAPI_read_ts(set, values, values),
        PAPI_accum(set, values),
        PAPI_reset(set),
        PAPI_write(set, values),
        PAPI_state(set, &number),
        PAPI_add_event(set, codes[0]),
        PAPI_add_events(set, codes, 1),
        PAPI_remove_event(set, codes[0]),
        PAPI_remove_events(set, codes, 1),
        PAPI_num_events(set),
        PAPI_list_events(set, codes, &number),
        PAPI_cleanup_eventset(set),
        PAPI_destroy_eventset(&(int){set}),
        PAPI_assign_eventset_component(set, 0),
        PAPI_get_eventset_component(set),
        PAPI_set_multiplex(set),
        PAPI_overflow(set, codes[0], 1, 0, ignore),
        PAPI_profil(buckets, sizeof buckets, NULL, 2, set, codes[0], 1, 0),
        PAPI_get_overflow_event_index(set, 1, codes, &number),
    };

    for (size_t i = 0; i < LENGTH(results); i++)
        CHECK_EQUAL(results[i], PAPI_ENOEVST);

    const int code = PAPI_is_initialized() ? PAPI_ENOEVST : PAPI_ENOINIT;
    CHECK_EQUAL(PAPI_add_named_event(set, FAULTS), code);
    CHECK_EQUAL(PAPI_remove_named_event(set, FAULTS), code);
    CHECK_EQUAL(PAPI_attach(set, 1), code);
    CHECK_EQUAL(PAPI_detach(set), code);
    CHECK_EQUAL(PAPI_get_multiplex(set), PAPI_is_initialized() ? PAPI_ENOEVST : 0);
}

static void check_null_pointers(int set)
{
    const int results[] = {
        PAPI_create_eventset(NULL),
        PAPI_destroy_eventset(NULL),
        PAPI_read(set, NULL),
        PAPI_read_ts(set, NULL, NULL),
        PAPI_accum(set, NULL),
        PAPI_write(set, NULL),
        PAPI_state(set, NULL),
        PAPI_add_events(set, NULL, 1),
        PAPI_add_named_event(set, NULL),
        PAPI_remove_events(set, NULL, 1),
        PAPI_remove_named_event(set, NULL),
        PAPI_list_events(set, NULL, NULL),
        PAPI_list_events(set, NULL, &(int){1}),
        PAPI_event_code_to_name(PAPI_TOT_INS, NULL),
        PAPI_event_name_to_code(NULL, &(int){0}),
        PAPI_event_name_to_code(FAULTS, NULL),
        PAPI_query_named_event(NULL),
        PAPI_get_event_info(PAPI_TOT_INS, NULL),
        PAPI_enum_event(NULL, 0),
        PAPI_enum_cmp_event(NULL, 0, 0),
        PAPI_get_cmp_opt(PAPI_COMPONENTINFO, NULL, 0),
        PAPI_overflow(set, PAPI_TOT_INS, 1, 0, NULL),
        PAPI_profil(NULL, 8, NULL, 2, set, PAPI_TOT_INS, 1, 0),
        PAPI_sprofil(NULL, 1, set, PAPI_TOT_INS, 1, 0),
        PAPI_get_overflow_event_index(set, 1, NULL, NULL),
        PAPI_thread_init(NULL),
        PAPI_list_threads(NULL, NULL),
        PAPI_get_thr_specific(0, NULL),
        PAPI_get_component_index(NULL),
        PAPI_disable_component_by_name(NULL),
        PAPI_get_dmem_info(NULL),
        PAPI_enum_dev_type(0, NULL),
        PAPI_get_dev_type_attr(NULL, 0, &(int){0}),
        PAPI_get_dev_attr(NULL, 0, 0, NULL),
        PAPI_ipc(NULL, NULL, NULL, NULL),
        PAPI_flips(NULL, NULL, NULL, NULL),
        PAPI_flops(NULL, NULL, NULL, NULL),
        PAPI_flips_rate(PAPI_FP_INS, NULL, NULL, NULL, NULL),
        PAPI_flops_rate(PAPI_FP_OPS, NULL, NULL, NULL, NULL),
        PAPI_epc(0, NULL, NULL, NULL, NULL, NULL, NULL),
        PAPI_start_counters(NULL, 1),
    };

    for (size_t i = 0; i < LENGTH(results); i++)
        CHECK_RANGE(results[i], PAPI_ENOINIT, PAPI_EINVAL);
    for (int option = -1; option < 40; option++) {
        CHECK_EQUAL(PAPI_set_opt(option, NULL),
                    PAPI_is_initialized() || option == PAPI_DEBUG ? PAPI_EINVAL : PAPI_ENOINIT);
        CHECK(PAPI_get_opt(option, NULL) > -PAPI_NUM_ERRORS);
    }
}

static void check_uninitialised(void)
{
    char name[PAPI_MAX_STR_LEN];
    void *pointer;
    int code = PAPI_TOT_INS;
    const int results[] = {
        PAPI_create_eventset(&(int){PAPI_NULL}), PAPI_event_name_to_code(FAULTS, &code),
        PAPI_query_named_event(FAULTS),          PAPI_set_domain(PAPI_DOM_USER),
        PAPI_set_granularity(PAPI_GRN_THR),      PAPI_register_thread(),
        PAPI_get_thr_specific(0, &pointer),      PAPI_set_thr_specific(0, NULL),
        PAPI_enum_dev_type(0, &pointer),         PAPI_get_opt(PAPI_CLOCKRATE, NULL),
    };

    for (size_t i = 0; i < LENGTH(results); i++)
        CHECK_EQUAL(results[i], PAPI_ENOINIT);
    CHECK_OK(PAPI_get_event_info(code, &info));
    CHECK_TEXT(info.symbol, "PAPI_TOT_INS");
    CHECK_EQUAL(PAPI_query_event(code), PAPI_ENOEVNT);
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    CHECK_OK(PAPI_event_code_to_name(code, name));
    CHECK_TEXT(name, "PAPI_INT_INS");
    CHECK_EQUAL(PAPI_event_code_to_name(PAPI_NATIVE_MASK, name), PAPI_ENOEVNT);
    CHECK(!PAPI_get_hardware_info() && !PAPI_get_executable_info() && !PAPI_get_shared_lib_info());
    CHECK_FAILS(PAPI_unregister_thread());
    CHECK_FAILS(PAPI_rate_stop());
    CHECK_FAILS((long)PAPI_thread_id());
    CHECK(PAPI_get_real_usec() > 0 && PAPI_get_virt_cyc() >= 0);
    for (int result = 0; result > -PAPI_NUM_ERRORS; result--)
        CHECK(PAPI_strerror(result));
    CHECK(!PAPI_strerror(1) && !PAPI_strerror(INT_MIN));
    check_no_such_set(0);
    check_null_pointers(0);
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
}

/* It is the first test, so nothing has been initialised yet. */
static void calls_before_init_fail(void)
{
    check_uninitialised();
}

static void calls_after_shutdown_fail(void)
{
    begin();
    CHECK_OK(PAPI_start(set_of(FAULTS, NULL)));
    PAPI_shutdown();
    PAPI_shutdown();
    CHECK_EQUAL(count_perf_descriptors(), 0);
    check_uninitialised();
}

static void bad_arguments_fail_and_leave_the_set_whole(void)
{
    static char long_name[100000];
    long long value = 0;

    begin();

    const int set = set_of(FAULTS, NULL);
    int destroyed = set_of(FAULTS, NULL);
    const int stale = destroyed;
    CHECK_OK(PAPI_cleanup_eventset(destroyed));
    CHECK_OK(PAPI_destroy_eventset(&destroyed));
    check_no_such_set(stale);
    check_no_such_set(PAPI_NULL);
    check_no_such_set(INT_MAX);
    check_null_pointers(set);
    memset(long_name, 'A', sizeof long_name - 1);
    CHECK_EQUAL(PAPI_add_named_event(set, long_name), PAPI_ENOEVNT);
    CHECK_EQUAL(PAPI_add_event(set, INT_MAX), PAPI_ENOEVNT);
    CHECK_EQUAL(PAPI_add_event(set, -1), PAPI_ENOEVNT);
    CHECK_FAILS(PAPI_lock(PAPI_NUM_LOCK));
    CHECK_FAILS(PAPI_set_thr_specific(-1, NULL));
    CHECK_FAILS(PAPI_num_cmp_hwctrs(INT_MAX));
    CHECK_FAILS(PAPI_set_cmp_domain(PAPI_DOM_USER, -1));
    CHECK_FAILS(PAPI_read_counters(NULL, 1));
    CHECK_FAILS(PAPI_accum_counters(NULL, 1));
    CHECK_FAILS(PAPI_stop_counters(NULL, 1));
    CHECK_OK(PAPI_start(set));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_FAULTS(value, 100);
}

static int query_a_misspelling(void)
{
    return PAPI_query_named_event("page-fautls");
}

static int init_as_7_4(void)
{
    return PAPI_library_init(PAPI_VERSION_NUMBER(7, 4, 0, 0));
}

static const char *printed_by(int (*call)(void), int code)
{
    static char text[4096];
    const int saved = dup(STDERR_FILENO);
    const int capture = memfd_create("stderr", 0);

    REQUIRE(saved >= 0 && capture >= 0 && dup2(capture, STDERR_FILENO) >= 0);

    const int result = call();
    REQUIRE(dup2(saved, STDERR_FILENO) >= 0);
    CHECK_EQUAL(result, code);
    memset(text, 0, sizeof text);
    CHECK(pread(capture, text, sizeof text - 1, 0) >= 0);
    close(saved);
    close(capture);
    return text;
}

static void an_unknown_version_is_told_the_known_ones(void)
{
    PAPI_shutdown();
    CHECK_OK(PAPI_set_debug(PAPI_VERB_ECONT));
    CHECK_CONTAINS(printed_by(init_as_7_4, PAPI_EINVAL),
                   "7.4 (0x7040000), and the drop-in serves 5.6, 5.7, 6.0, 7.0, 7.1, 7.2 and 7.3");
    CHECK_OK(PAPI_set_debug(PAPI_QUIET));
}

static void failures_are_explained_only_on_request(void)
{
    begin();
    unsetenv("ANYPAPI_LOG");
    CHECK_TEXT(printed_by(query_a_misspelling, PAPI_ENOEVNT), "");
    CHECK_OK(PAPI_set_debug(PAPI_VERB_ECONT));

    const char *printed = printed_by(query_a_misspelling, PAPI_ENOEVNT);
    CHECK_ERROR_SAYS("page-fautls");
    CHECK_CONTAINS(printed, anypapi_last_error());
    CHECK_OK(PAPI_set_debug(PAPI_QUIET));
    setenv("ANYPAPI_LOG", "1", 1);
    printed = printed_by(query_a_misspelling, PAPI_ENOEVNT);
    unsetenv("ANYPAPI_LOG");
    CHECK_CONTAINS(printed, "PAPI error -7");
    CHECK_CONTAINS(printed, anypapi_last_error());
}

static const struct test all[] = {
    TEST(calls_before_init_fail),
    TEST(calls_after_shutdown_fail),
    TEST(bad_arguments_fail_and_leave_the_set_whole),
    TEST(an_unknown_version_is_told_the_known_ones),
    TEST(failures_are_explained_only_on_request),
};
const struct tests misuse_tests = {all, LENGTH(all)};
