/*
 * The rows of bench/peers for PAPI's interface, on whichever library offers it.
 * With an argument N, it instead keeps N threads asleep until its standard input ends.
 */
#include "bench/rows.h"
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OK(call) ((call) >= 0)

/* Fortran's forms, as gfortran calls them. A PAPI may have been built without. */
#define FORTRAN __attribute__((weak)) void
FORTRAN papif_start_(int *set, int *result);
FORTRAN papif_stop_(int *set, long long *values, int *result);
FORTRAN papif_read_(int *set, long long *values, int *result);
FORTRAN papif_accum_(int *set, long long *values, int *result);
FORTRAN papif_query_event_(int *code, int *result);
FORTRAN papif_get_real_usec_(long long *time);
FORTRAN papif_event_name_to_code_(const char *name, int *code, int *result, size_t length);
FORTRAN papif_event_code_to_name_(int *code, char *name, int *result, size_t length);
FORTRAN papif_get_event_info_(int *code, char *symbol, char *description, char *label, int *count,
                              char *note, int *flags, int *result, size_t symbol_length,
                              size_t description_length, size_t label_length, size_t note_length);
FORTRAN papif_add_named_event_(int *set, const char *name, int *result, size_t length);
FORTRAN papif_remove_named_event_(int *set, const char *name, int *result, size_t length);
FORTRAN papif_query_named_event_(const char *name, int *result, size_t length);
FORTRAN papif_hl_region_begin_(const char *name, int *result, size_t length);
FORTRAN papif_hl_region_end_(const char *name, int *result, size_t length);
FORTRAN papif_get_clockrate_(int *mhz);
FORTRAN papif_get_preload_(char *variable, int *result, size_t length);
FORTRAN papif_get_domain_(int *set, int *domain, int *mode, int *result);
FORTRAN papif_get_hardware_info_(int *cpus_in_node, int *nodes, int *cpus, int *vendor,
                                 char *vendor_name, int *model, char *model_name, float *revision,
                                 float *mhz, size_t vendor_length, size_t model_length);
FORTRAN papif_get_exe_info_(char *path, char *name, long long *text_start, long long *text_end,
                            long long *data_start, long long *data_end, long long *bss_start,
                            long long *bss_end, int *result, size_t path_length,
                            size_t name_length);

static int codes[LARGE_SET];
static long long values[LARGE_SET];
static PAPI_event_info_t info;
static PAPI_option_t option;
static char text[PAPI_MAX_STR_LEN];
static int number;

static bool build(int *set, int events)
{
    bool built = OK(PAPI_create_eventset(set));

    for (int i = 0; built && i < events; i++)
        built = OK(PAPI_add_named_event(*set, event_names[i]));
    return built;
}

static bool drop(int *set)
{
    return OK(PAPI_cleanup_eventset(*set)) && OK(PAPI_destroy_eventset(set));
}

static bool start_and_stop(int set)
{
    return OK(PAPI_start(set)) && OK(PAPI_stop(set, values));
}

static bool live(int events)
{
    int set = PAPI_NULL;
    const bool counted = build(&set, events) && start_and_stop(set);

    return drop(&set) && counted;
}

static bool enumerate(int code, int modifier, bool describes)
{
    bool works = OK(PAPI_enum_event(&code, PAPI_ENUM_FIRST));

    while (works && PAPI_enum_event(&code, modifier) == PAPI_OK)
        works = !describes || OK(PAPI_get_event_info(code, &info));
    return works;
}

static void time_names(void)
{
    ROW("PAPI_event_name_to_code, native", OK(PAPI_event_name_to_code(event_names[0], &number)));
    ROW("PAPI_event_name_to_code, preset", OK(PAPI_event_name_to_code("PAPI_TOT_CYC", &number)));
    ROW("PAPI_event_name_to_code, unknown", !OK(PAPI_event_name_to_code("NO_SUCH_EVENT", &number)));
    ROW("PAPI_event_name_to_code, new unknown",
        !OK(PAPI_event_name_to_code(new_unknown_name(), &number)));
    ROW("PAPI_event_code_to_name", OK(PAPI_event_code_to_name(codes[0], text)));
    ROW("PAPI_query_event, native", OK(PAPI_query_event(codes[0])));
    ROW("PAPI_query_event, preset", PAPI_query_event(PAPI_TOT_CYC) <= 0);
    ROW("PAPI_query_named_event", OK(PAPI_query_named_event(event_names[0])));
    ROW("PAPI_get_event_component", OK(PAPI_get_event_component(codes[0])));
}

static void time_listings(void)
{
    ROW("PAPI_get_event_info, native", OK(PAPI_get_event_info(codes[0], &info)));
    ROW("PAPI_get_event_info, all presets", enumerate(PAPI_PRESET_MASK, PAPI_ENUM_EVENTS, true));
    ROW("PAPI_get_event_info, all native", enumerate(PAPI_NATIVE_MASK, PAPI_ENUM_EVENTS, true));
    ROW("PAPI_enum_event, all presets", enumerate(PAPI_PRESET_MASK, PAPI_ENUM_EVENTS, false));
    ROW("PAPI_enum_event, available presets",
        enumerate(PAPI_PRESET_MASK, PAPI_PRESET_ENUM_AVAIL, false));
    ROW("PAPI_enum_event, all native", enumerate(PAPI_NATIVE_MASK, PAPI_ENUM_EVENTS, false));
    ROW("PAPI_enum_cmp_event",
        (number = PAPI_NATIVE_MASK, OK(PAPI_enum_cmp_event(&number, PAPI_ENUM_FIRST, 0))));
}

static void time_clocks(void)
{
    ROW("PAPI_get_real_cyc", OK(PAPI_get_real_cyc()));
    ROW("PAPI_get_real_nsec", OK(PAPI_get_real_nsec()));
    ROW("PAPI_get_real_usec", OK(PAPI_get_real_usec()));
    ROW("PAPI_get_virt_cyc", OK(PAPI_get_virt_cyc()));
    ROW("PAPI_get_virt_nsec", OK(PAPI_get_virt_nsec()));
    ROW("PAPI_get_virt_usec", OK(PAPI_get_virt_usec()));
}

static void time_machine(void)
{
    PAPI_dmem_info_t memory;

    ROW("PAPI_get_dmem_info", OK(PAPI_get_dmem_info(&memory)));
    ROW("PAPI_get_hardware_info", PAPI_get_hardware_info() != NULL);
    ROW("PAPI_get_executable_info", PAPI_get_executable_info() != NULL);
    ROW("PAPI_get_shared_lib_info", PAPI_get_shared_lib_info() != NULL);
    ROW("PAPI_get_component_info", PAPI_get_component_info(0) != NULL);
    ROW("PAPI_get_component_index", OK(PAPI_get_component_index("perf_event")));
    ROW("PAPI_num_components", OK(PAPI_num_components()));
    ROW("PAPI_num_cmp_hwctrs", OK(PAPI_num_cmp_hwctrs(0)));
}

static void time_devices(void)
{
    void *kind = NULL;
    void *next = NULL;
    const bool has_cpus = OK(PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__CPU, &kind));

    /* The enumeration starts again after its end. */
    ROW("PAPI_enum_dev_type", (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &next), has_cpus));
    ROW("PAPI_get_dev_type_attr",
        has_cpus && OK(PAPI_get_dev_type_attr(kind, PAPI_DEV_TYPE_ATTR__INT_COUNT, &number)));
    ROW("PAPI_get_dev_attr",
        has_cpus && OK(PAPI_get_dev_attr(kind, 0, PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT, &number)));
}

static void time_settings(void)
{
    ROW("PAPI_library_init, again", OK(PAPI_library_init(PAPI_VER_CURRENT)));
    ROW("PAPI_is_initialized", PAPI_is_initialized() != 0);
    ROW("PAPI_strerror", PAPI_strerror(PAPI_ENOEVNT) != NULL);
    ROW("PAPI_set_debug", OK(PAPI_set_debug(PAPI_QUIET)));
    ROW("PAPI_get_opt", OK(PAPI_get_opt(PAPI_MAX_MPX_CTRS, NULL)));
    ROW("PAPI_get_cmp_opt", OK(PAPI_get_cmp_opt(PAPI_DEFDOM, &option, 0)));
    ROW("PAPI_set_domain", OK(PAPI_set_domain(PAPI_DOM_USER)));
    ROW("PAPI_set_granularity", OK(PAPI_set_granularity(PAPI_GRN_THR)));
    ROW("PAPI_set_cmp_domain", OK(PAPI_set_cmp_domain(PAPI_DOM_USER, 0)));
    ROW("PAPI_set_cmp_granularity", OK(PAPI_set_cmp_granularity(PAPI_GRN_THR, 0)));
    ROW("PAPI_multiplex_init", OK(PAPI_multiplex_init()));
}

static void *count_briefly(void *counted)
{
    *(bool *)counted = OK(PAPI_register_thread()) && live(1) && OK(PAPI_unregister_thread());
    return NULL;
}

static bool live_in_thread(void)
{
    pthread_t thread;
    bool counted = false;

    return pthread_create(&thread, NULL, count_briefly, &counted) == 0 &&
           pthread_join(thread, NULL) == 0 && counted;
}

static void time_threads(void)
{
    unsigned long ids[4];
    void *pointer = NULL;

    ROW("PAPI_thread_id", PAPI_thread_id() != 0);
    ROW("PAPI_register_thread", OK(PAPI_register_thread()));
    ROW("PAPI_list_threads", (number = 4, OK(PAPI_list_threads(ids, &number))));
    ROW("PAPI_set_thr_specific", OK(PAPI_set_thr_specific(PAPI_USR1_TLS, ids)));
    ROW("PAPI_get_thr_specific", OK(PAPI_get_thr_specific(PAPI_USR1_TLS, &pointer)));
    ROW("PAPI_lock, PAPI_unlock", OK(PAPI_lock(PAPI_USR1_LOCK)) && OK(PAPI_unlock(PAPI_USR1_LOCK)));
    ROW("a thread that registers and counts", live_in_thread());
}

static void time_running_set(int set, int events)
{
    long long cycles = 0;

    (void)PAPI_start(set);
    ROW(sized("PAPI_read", events), OK(PAPI_read(set, values)));
    ROW(sized("PAPI_read_ts", events), OK(PAPI_read_ts(set, values, &cycles)));
    ROW(sized("PAPI_accum", events), OK(PAPI_accum(set, values)));
    ROW(sized("PAPI_reset", events), OK(PAPI_reset(set)));
    ROW(sized("PAPI_write", events), OK(PAPI_write(set, values)));
    (void)PAPI_stop(set, values);
}

static void time_set(int events)
{
    const char *extra = "perf::CONTEXT-SWITCHES:u=1:k=0";
    int listed[LARGE_SET];
    int set = PAPI_NULL;

    ROW(sized("create to destroy", events), live(events));
    (void)build(&set, events);
    ROW(sized("PAPI_start, PAPI_stop", events), start_and_stop(set));
    time_running_set(set, events);
    ROW(sized("PAPI_list_events", events),
        (number = events, OK(PAPI_list_events(set, listed, &number))));
    ROW(sized("PAPI_add_named_event, PAPI_remove_named_event", events),
        OK(PAPI_add_named_event(set, extra)) && OK(PAPI_remove_named_event(set, extra)));
    (void)PAPI_cleanup_eventset(set);
    ROW(sized("PAPI_add_events, PAPI_remove_events", events),
        PAPI_add_events(set, codes, events) == 0 && PAPI_remove_events(set, codes, events) == 0);
    (void)drop(&set);
}

static bool live_with(int (*change)(int set))
{
    int set = PAPI_NULL;
    const bool counted = OK(PAPI_create_eventset(&set)) &&
                         OK(PAPI_assign_eventset_component(set, 0)) && OK(change(set)) &&
                         OK(PAPI_add_event(set, codes[0])) && start_and_stop(set);

    return drop(&set) && counted;
}

static int attach_to_caller(int set)
{
    return PAPI_attach(set, (unsigned long)getpid());
}

static int inherit(int set)
{
    option.inherit = (PAPI_inherit_option_t){set, PAPI_INHERIT_ALL};
    return PAPI_set_opt(PAPI_INHERIT, &option);
}

static void time_options(void)
{
    int set = PAPI_NULL;

    ROW("PAPI_create_eventset, PAPI_destroy_eventset", build(&set, 0) && drop(&set));
    ROW("create to destroy with PAPI_set_multiplex", live_with(PAPI_set_multiplex));
    ROW("create to destroy with PAPI_attach", live_with(attach_to_caller));
    ROW("create to destroy with PAPI_set_opt to inherit", live_with(inherit));
    (void)build(&set, 1);
    ROW("PAPI_state", OK(PAPI_state(set, &number)));
    ROW("PAPI_num_events", OK(PAPI_num_events(set)));
    ROW("PAPI_get_multiplex", OK(PAPI_get_multiplex(set)));
    ROW("PAPI_get_eventset_component", OK(PAPI_get_eventset_component(set)));
    ROW("PAPI_add_event, PAPI_remove_event",
        OK(PAPI_add_event(set, codes[1])) && OK(PAPI_remove_event(set, codes[1])));
    ROW("PAPI_attach, PAPI_detach", OK(attach_to_caller(set)) && OK(PAPI_detach(set)));
    (void)drop(&set);
}

static void ignore_overflow(int set, void *address, long long vector, void *context)
{
    (void)set;
    (void)address;
    (void)vector;
    (void)context;
}

static unsigned short buckets[1024];

static bool profile_ranges(int set, int threshold)
{
    static PAPI_sprofil_t range = {buckets, sizeof buckets, (void *)buckets, 65536};

    return OK(PAPI_sprofil(&range, 1, set, codes[0], threshold, PAPI_PROFIL_POSIX));
}

static bool profile(int set, int threshold)
{
    return OK(PAPI_profil(buckets, sizeof buckets, (void *)buckets, 65536, set, codes[0], threshold,
                          PAPI_PROFIL_POSIX));
}

static void time_overflow(void)
{
    int set = PAPI_NULL;
    int position = 0;

    (void)build(&set, 1);
    /* PAPI may give an event another code each time that it is named. */
    (void)PAPI_list_events(set, codes, &(int){1});
    ROW("PAPI_profil, on and off", profile(set, 1000) && profile(set, 0));
    ROW("PAPI_sprofil, on and off", profile_ranges(set, 1000) && profile_ranges(set, 0));
    ROW("PAPI_overflow, on and off", OK(PAPI_overflow(set, codes[0], 1000, 0, ignore_overflow)) &&
                                         OK(PAPI_overflow(set, codes[0], 0, 0, ignore_overflow)));

    const bool is_armed = OK(PAPI_overflow(set, codes[0], 1000, 0, ignore_overflow));
    ROW("PAPI_start, PAPI_stop, with overflow", is_armed && start_and_stop(set));
    ROW("PAPI_get_overflow_event_index",
        (number = 1, OK(PAPI_get_overflow_event_index(set, 1, &position, &number))));
    (void)PAPI_overflow(set, codes[0], 0, 0, ignore_overflow);
    (void)drop(&set);
}

static void time_fortran_names(void)
{
    static char texts[4][PAPI_MAX_STR_LEN];
    const char *name = event_names[0];
    int result = 0;

    (void)PAPI_event_name_to_code(name, codes);
    ROW("PAPIF_query_event", (papif_query_event_(codes, &result), OK(result)));
    ROW("PAPIF_query_named_event",
        (papif_query_named_event_(name, &result, strlen(name)), OK(result)));
    ROW("PAPIF_event_name_to_code",
        (papif_event_name_to_code_(name, &number, &result, strlen(name)), OK(result)));
    ROW("PAPIF_event_code_to_name",
        (papif_event_code_to_name_(codes, text, &result, sizeof text), OK(result)));
    ROW("PAPIF_get_event_info",
        (papif_get_event_info_(codes, texts[0], texts[1], texts[2], &number, texts[3], &number,
                               &result, sizeof text, sizeof text, sizeof text, sizeof text),
         OK(result)));
}

static void time_fortran_machine(void)
{
    static char other[PAPI_MAX_STR_LEN];
    float real = 0;
    int result = 0;

    ROW("PAPIF_get_clockrate", (papif_get_clockrate_(&number), OK(number)));
    ROW("PAPIF_get_preload", (papif_get_preload_(text, &result, sizeof text), OK(result)));
    ROW("PAPIF_get_hardware_info",
        (papif_get_hardware_info_(&number, &number, &number, &number, text, &number, other, &real,
                                  &real, sizeof text, sizeof other),
         OK(number)));
    ROW("PAPIF_get_exe_info",
        (papif_get_exe_info_(text, other, values, values, values, values, values, values, &result,
                             sizeof text, sizeof other),
         OK(result)));
}

static void time_fortran_counting(void)
{
    const char *name = event_names[1];
    int set = PAPI_NULL;
    int result = 0;

    (void)build(&set, 1);
    ROW("PAPIF_add_named_event, PAPIF_remove_named_event",
        (papif_add_named_event_(&set, name, &result, strlen(name)),
         papif_remove_named_event_(&set, name, &result, strlen(name)), OK(result)));
    ROW("PAPIF_get_domain",
        (papif_get_domain_(&set, &number, &(int){PAPI_DOMAIN}, &result), OK(result)));
    ROW("PAPIF_start, PAPIF_stop",
        (papif_start_(&set, &result), papif_stop_(&set, values, &result), OK(result)));
    (void)PAPI_start(set);
    ROW("PAPIF_read", (papif_read_(&set, values, &result), OK(result)));
    ROW("PAPIF_accum", (papif_accum_(&set, values, &result), OK(result)));
    ROW("PAPIF_get_real_usec", (papif_get_real_usec_(values), OK(values[0])));
    (void)PAPI_stop(set, values);
    (void)drop(&set);
}

/* The rates need hardware counters. */
static void time_high_level(void)
{
    float real = 0;
    float cpu = 0;
    float rate = 0;

    ROW("PAPI_ipc", OK(PAPI_ipc(&real, &cpu, values, &rate)));
    (void)PAPI_rate_stop();
    ROW("PAPI_epc", OK(PAPI_epc(0, &real, &cpu, values, values + 1, values + 2, &rate)));
    (void)PAPI_rate_stop();
    ROW("PAPI_flops_rate", OK(PAPI_flops_rate(PAPI_FP_OPS, &real, &cpu, values, &rate)));
    (void)PAPI_rate_stop();
    ROW("PAPI_flips_rate", OK(PAPI_flips_rate(PAPI_FP_INS, &real, &cpu, values, &rate)));
    (void)PAPI_rate_stop();
    (void)setenv("PAPI_EVENTS", event_names[0], 1);
    ROW("PAPI_hl_region_begin, PAPI_hl_region_end",
        OK(PAPI_hl_region_begin("pair")) && OK(PAPI_hl_region_end("pair")));
    (void)PAPI_hl_region_begin("reads");
    ROW("PAPI_hl_read", OK(PAPI_hl_read("reads")));
    (void)PAPI_hl_region_end("reads");
    if (papif_start_)
        ROW("PAPIF_hl_region_begin, PAPIF_hl_region_end",
            (papif_hl_region_begin_("pair", &number, strlen("pair")),
             papif_hl_region_end_("pair", &number, strlen("pair")), OK(number)));
    ROW("PAPI_hl_stop and the next region",
        OK(PAPI_hl_stop()) && OK(PAPI_hl_region_begin("pair")) && OK(PAPI_hl_region_end("pair")));
}

static void *sleep_for_good(void *unused)
{
    pause();
    return unused;
}

static int keep_threads(long count)
{
    pthread_attr_t small;
    pthread_t thread;

    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 1 << 18);
    for (long i = 1; i < count; i++)
        if (pthread_create(&thread, &small, sleep_for_good, NULL) != 0)
            return EXIT_FAILURE;
    printf("%d\n", getpid());
    (void)fflush(stdout);
    return getchar() == EOF ? EXIT_SUCCESS : EXIT_FAILURE;
}

static unsigned long thread_id(void)
{
    return (unsigned long)pthread_self();
}

int main(int argc, char **argv)
{
    if (argc > 1)
        return keep_threads(strtol(argv[1], NULL, 10));

    const double begin = now();
    if (!OK(PAPI_library_init(PAPI_VER_CURRENT)) || !live(1))
        return EXIT_FAILURE;
    printf("from nothing to the first count\t%.0f\n", now() - begin);
    if (!OK(PAPI_event_name_to_code(new_unknown_name(), &number)))
        printf("from nothing to a count and an unknown name\t%.0f\n", now() - begin);
    ROW("PAPI_shutdown, PAPI_library_init",
        (PAPI_shutdown(), OK(PAPI_library_init(PAPI_VER_CURRENT))));
    (void)PAPI_thread_init(thread_id);
    for (int i = 0; i < LARGE_SET; i++)
        (void)PAPI_event_name_to_code(event_names[i], &codes[i]);
    time_set(1);
    time_set(LARGE_SET);
    time_names();
    time_listings();
    time_clocks();
    time_machine();
    time_devices();
    time_settings();
    time_options();
    time_overflow();
    time_threads();
    if (papif_start_) {
        time_fortran_names();
        time_fortran_machine();
        time_fortran_counting();
    }
    time_high_level();
    _exit(EXIT_SUCCESS); /* before the regions are written */
}
