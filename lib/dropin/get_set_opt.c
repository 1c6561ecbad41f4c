/* PAPI_get_opt() and PAPI_set_opt(): each option goes to the part that owns it. */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include <sys/time.h>

static bool belongs_to_a_set(int option)
{
    return option == PAPI_DOMAIN || option == PAPI_GRANUL || option == PAPI_ATTACH ||
           option == PAPI_DETACH || option == PAPI_CPU_ATTACH || option == PAPI_INHERIT ||
           option == PAPI_MULTIPLEX;
}

static int fail_unknown(int option, const char *verb)
{
    return anpd_fail(PAPI_EINVAL, "%d is not an option that can be %s.", option, verb);
}

int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component)
{
    const int result = anpd_require_component(component);

    if (result < 0)
        return result;
    switch (option) {
    case PAPI_DEFDOM:
        return anpd_default_domain(component);
    case PAPI_DEFGRN:
        return anpd_default_granularity(component);
    case PAPI_MAX_HWCTRS:
        return anpd_component_facts(component)->num_cntrs;
    case PAPI_MAX_MPX_CTRS:
        return component ? anpd_component_facts(component)->num_mpx_cntrs : ANYPAPI_MAX_EVENTS;
    case PAPI_COMPONENTINFO:
        if (!value)
            return anpd_fail_null("the option's value");
        value->cmp_info = (PAPI_component_info_t *)PAPI_get_component_info(component);
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        return PAPI_get_opt(option, value);
    default:
        return fail_unknown(option, "read from a component");
    }
}

static int get_value(int option, PAPI_option_t *value)
{
    switch (option) {
    case PAPI_DEBUG:
        return anpd_get_debug(&value->debug);
    case PAPI_PRELOAD:
        value->preload = (PAPI_preload_info_t){"LD_PRELOAD", ' ', "LD_LIBRARY_PATH", ':'};
        return PAPI_OK;
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        value->itimer = (PAPI_itimer_option_t){ITIMER_PROF, SIGURG, anpd_timer_ns(), 0};
        return PAPI_OK;
    case PAPI_DEF_MPX_NS:
        value->multiplex.ns = 0;
        return PAPI_OK;
    case PAPI_HWINFO:
        value->hw_info = (PAPI_hw_info_t *)PAPI_get_hardware_info();
        return PAPI_OK;
    case PAPI_EXEINFO:
        value->exe_info = (PAPI_exe_info_t *)PAPI_get_executable_info();
        return PAPI_OK;
    case PAPI_SHLIBINFO:
        value->shlib_info = (PAPI_shlib_info_t *)PAPI_get_shared_lib_info();
        return value->shlib_info ? PAPI_OK : PAPI_ENOMEM;
    default:
        return belongs_to_a_set(option) ? anpd_get_set_option(option, value)
                                        : fail_unknown(option, "read");
    }
}

int PAPI_get_opt(int option, PAPI_option_t *value)
{
    const int version = atomic_load(&anpd_caller_version);

    if (option == PAPI_LIB_VERSION)
        return version ? version : PAPI_VERSION;

    const int result = option == PAPI_DEBUG ? PAPI_OK : anpd_require_init();
    if (result < 0)
        return result;
    switch (option) {
    case PAPI_CLOCKRATE:
        return PAPI_get_hardware_info()->cpu_max_mhz;
    case PAPI_MAX_CPUS:
        return PAPI_get_hardware_info()->ncpu;
    case PAPI_DEFDOM:
    case PAPI_DEFGRN:
    case PAPI_MAX_HWCTRS:
    case PAPI_MAX_MPX_CTRS:
    case PAPI_COMPONENTINFO:
        return PAPI_get_cmp_opt(option, value, 0);
    default:
        return value ? get_value(option, value) : anpd_fail_null("the option's value");
    }
}

static int load_user_events(const char *path)
{
    const int result = anpd_translate(anypapi_load_definitions(path));

    anpd_forget_user_events();
    return result;
}

int PAPI_set_opt(int option, PAPI_option_t *value)
{
    const int result = option == PAPI_DEBUG ? PAPI_OK : anpd_require_init();

    if (result < 0)
        return result;
    if (!value)
        return anpd_fail_null("the option's value");
    switch (option) {
    case PAPI_DEBUG:
        return anpd_set_debug(&value->debug);
    case PAPI_DEFDOM:
        return PAPI_set_cmp_domain(value->defdomain.domain, value->defdomain.def_cidx);
    case PAPI_DEFGRN:
        return PAPI_set_cmp_granularity(value->defgranularity.granularity,
                                        value->defgranularity.def_cidx);
    case PAPI_DEF_ITIMER:
    case PAPI_DEF_ITIMER_NS:
        return anpd_set_timer_ns(value->itimer.ns);
    case PAPI_USER_EVENTS_FILE:
        return load_user_events(value->events_file);
    case PAPI_DEF_MPX_NS:
        return anpd_fail(PAPI_ENOSUPP, "the kernel times multiplexing. Write to the PMU's "
                                       "perf_event_mux_interval_ms in sysfs.");
    case PAPI_DATA_ADDRESS:
    case PAPI_INSTR_ADDRESS:
        return anpd_fail(PAPI_ENOSUPP, "perf_event cannot limit counting to a range of addresses.");
    default:
        return belongs_to_a_set(option) ? anpd_change_set_option(option, value)
                                        : fail_unknown(option, "set");
    }
}

int PAPI_num_cmp_hwctrs(int component)
{
    return PAPI_get_cmp_opt(PAPI_MAX_HWCTRS, NULL, component);
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}
