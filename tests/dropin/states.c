/*
 * Prints what each call gives before PAPI_library_init and after PAPI_shutdown, for comparing one
 * library with another. Each runs in a process of its own, as PAPI crashes in some.
 */
#include <papi.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static PAPI_event_info_t info;
static char name[PAPI_MAX_STR_LEN];

static unsigned long no_id(void)
{
    return 0;
}

static int begins_a_trial(int after_shutdown, const char *call)
{
    int status = 0;

    printf("%s, %s: ", after_shutdown ? "after shutdown" : "before init", call);
    (void)fflush(stdout);
    if (fork() == 0) {
        if (after_shutdown && PAPI_library_init(PAPI_VER_CURRENT) == PAPI_VER_CURRENT)
            PAPI_shutdown();
        return 1;
    }
    if (wait(&status) < 0 || status != 0)
        puts("crash");
    return 0;
}

static void end_trial(int result, int code)
{
    printf("%d %#x %s%s\n", result, (unsigned)code, name, info.symbol);
    _exit(fflush(stdout));
}

#define TRY(call)                                                                                  \
    if (begins_a_trial(after_shutdown, #call))                                                     \
    result = (int)(call), end_trial(result, code)

static void try_presets(int after_shutdown)
{
    int code = PAPI_TOT_INS;
    int result;

    TRY(PAPI_event_code_to_name(code, name));
    TRY(PAPI_get_event_info(code, &info));
    TRY(PAPI_get_event_component(code));
    TRY(PAPI_enum_event(&code, PAPI_ENUM_FIRST));
    TRY(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    /* After a shutdown, PAPI still takes the presets that it had for available. */
    if (!after_shutdown) {
        TRY(PAPI_enum_event(&code, PAPI_PRESET_ENUM_AVAIL));
        TRY(PAPI_query_event(code));
    }
}

static void try_events(int after_shutdown)
{
    int code = PAPI_TOT_INS;
    int result;

    /* 7.2 refuses these before init, where 7.0 and the drop-in answer. */
    if (after_shutdown || PAPI_VERSION_MINOR(PAPI_VER_CURRENT) < 2)
        try_presets(after_shutdown);
    TRY(PAPI_event_code_to_name(PAPI_NATIVE_MASK, name));
    TRY(PAPI_event_name_to_code("PAPI_TOT_CYC", &code));
    TRY(PAPI_event_name_to_code("perf::PAGE-FAULTS", &code));
    TRY(PAPI_get_event_info(PAPI_NATIVE_MASK, &info));
    TRY(PAPI_get_event_component(PAPI_NATIVE_MASK));
    /* After a shutdown, 7.0 remembers whether the component was disabled. */
    if (!after_shutdown) {
        TRY(PAPI_enum_cmp_event(&code, PAPI_ENUM_EVENTS, 0));
    }
    TRY(PAPI_query_named_event("PAPI_TOT_INS"));
}

static void try_sets(int after_shutdown)
{
    long long values[1];
    int code = PAPI_NULL;
    int result;

    TRY(PAPI_create_eventset(&code));
    TRY(PAPI_destroy_eventset(&(int){0}));
    TRY(PAPI_cleanup_eventset(0));
    TRY(PAPI_add_event(0, PAPI_TOT_INS));
    TRY(PAPI_add_named_event(0, "PAPI_TOT_INS"));
    TRY(PAPI_remove_event(0, PAPI_TOT_INS));
    TRY(PAPI_remove_named_event(0, "PAPI_TOT_INS"));
    TRY(PAPI_num_events(0));
    TRY(PAPI_state(0, &code));
    TRY(PAPI_start(0));
    TRY(PAPI_read(0, values));
    TRY(PAPI_accum(0, values));
    TRY(PAPI_write(0, values));
    TRY(PAPI_reset(0));
    TRY(PAPI_stop(0, values));
    TRY(PAPI_attach(0, 1));
    TRY(PAPI_detach(0));
    TRY(PAPI_set_multiplex(0));
    TRY(PAPI_get_multiplex(0));
    TRY(PAPI_assign_eventset_component(0, 0));
    TRY(PAPI_get_eventset_component(0));
}

static void try_the_rest(int after_shutdown)
{
    PAPI_option_t option = {0};
    void *pointer = NULL;
    int code = 0;
    int result;

    TRY(PAPI_is_initialized());
    TRY(PAPI_multiplex_init());
    TRY(PAPI_thread_init(no_id));
    TRY(PAPI_thread_id());
    TRY(PAPI_register_thread());
    TRY(PAPI_unregister_thread());
    TRY(PAPI_list_threads(NULL, &code));
    TRY(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer));
    TRY(PAPI_set_thr_specific(PAPI_USR1_TLS, NULL));
    TRY(PAPI_lock(PAPI_USR1_LOCK));
    TRY(PAPI_unlock(PAPI_USR1_LOCK));
    TRY(PAPI_set_debug(PAPI_QUIET));
    TRY(PAPI_set_domain(PAPI_DOM_USER));
    TRY(PAPI_set_granularity(PAPI_GRN_THR));
    TRY(PAPI_set_opt(PAPI_DEFDOM, NULL));
    TRY(PAPI_get_opt(PAPI_DEBUG, &option));
    TRY(PAPI_get_opt(PAPI_CLOCKRATE, NULL));
    TRY(PAPI_get_opt(PAPI_MAX_HWCTRS, NULL));
    TRY(PAPI_get_opt(PAPI_DEFDOM, NULL));
    TRY(PAPI_get_cmp_opt(PAPI_DEFDOM, NULL, 0));
    TRY(PAPI_get_component_index("perf_event"));
    TRY(PAPI_get_component_info(0) != NULL);
    TRY(PAPI_disable_component(0));
    TRY(PAPI_get_hardware_info() != NULL);
    TRY(PAPI_get_executable_info() != NULL);
    TRY(PAPI_get_shared_lib_info() != NULL);
    TRY(PAPI_get_real_usec() > 0);
    TRY(PAPI_get_virt_usec() > 0);
    TRY(PAPI_rate_stop());
}

int main(void)
{
    for (int after_shutdown = 0; after_shutdown <= 1; after_shutdown++) {
        try_events(after_shutdown);
        try_sets(after_shutdown);
        try_the_rest(after_shutdown);
    }
    return 0;
}
