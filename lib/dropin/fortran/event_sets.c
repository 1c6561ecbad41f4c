/* Fortran's forms of the calls that count. The last argument gets the C call's result. */
#include "fortran.h"
#include "lib/dropin/defaults.h"

ANPD_FORWARD(create_eventset, CREATE_EVENTSET, (set), int *set, int *result)
ANPD_FORWARD(destroy_eventset, DESTROY_EVENTSET, (set), int *set, int *result)
ANPD_FORWARD(cleanup_eventset, CLEANUP_EVENTSET, (*set), const int *set, int *result)
ANPD_FORWARD(get_multiplex, GET_MULTIPLEX, (*set), const int *set, int *result)
ANPD_FORWARD(num_events, NUM_EVENTS, (*set), const int *set, int *result)
ANPD_FORWARD(reset, RESET, (*set), const int *set, int *result)
ANPD_FORWARD(set_multiplex, SET_MULTIPLEX, (*set), const int *set, int *result)
ANPD_FORWARD(start, START, (*set), const int *set, int *result)
ANPD_FORWARD(add_event, ADD_EVENT, (*set, *code), const int *set, const int *code, int *result)
ANPD_FORWARD(remove_event, REMOVE_EVENT, (*set, *code), const int *set, const int *code,
             int *result)
ANPD_FORWARD(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT, (*set, *component),
             const int *set, const int *component, int *result)
ANPD_FORWARD(add_events, ADD_EVENTS, (*set, codes, *count), const int *set, int *codes,
             const int *count, int *result)
ANPD_FORWARD(remove_events, REMOVE_EVENTS, (*set, codes, *count), const int *set, int *codes,
             const int *count, int *result)
ANPD_FORWARD_NAME(add_named_event, ADD_NAMED_EVENT, (*set, text), const int *set, const char *name)
ANPD_FORWARD_NAME(remove_named_event, REMOVE_NAMED_EVENT, (*set, text), const int *set,
                  const char *name)
ANPD_FORWARD(list_events, LIST_EVENTS, (*set, codes, count), const int *set, int *codes, int *count,
             int *result)
ANPD_FORWARD(state, STATE, (*set, state), const int *set, int *state, int *result)
ANPD_FORWARD(accum, ACCUM, (*set, values), const int *set, long long *values, int *result)
ANPD_FORWARD(read, READ, (*set, values), const int *set, long long *values, int *result)
ANPD_FORWARD(stop, STOP, (*set, values), const int *set, long long *values, int *result)
ANPD_FORWARD(write, WRITE, (*set, values), const int *set, long long *values, int *result)
ANPD_FORWARD(read_ts, READ_TS, (*set, values, cycles), const int *set, long long *values,
             long long *cycles, int *result)

ANPD_FORWARD(start_counters, START_COUNTERS, (codes, *count), int *codes, const int *count,
             int *result)
ANPD_FORWARD(accum_counters, ACCUM_COUNTERS, (values, *count), long long *values, const int *count,
             int *result)
ANPD_FORWARD(read_counters, READ_COUNTERS, (values, *count), long long *values, const int *count,
             int *result)
ANPD_FORWARD(stop_counters, STOP_COUNTERS, (values, *count), long long *values, const int *count,
             int *result)

#define RATE float *real_time, float *cpu_time, long long *count, float *rate
ANPD_FORWARD(flips, FLIPS, (real_time, cpu_time, count, rate), RATE, int *result)
ANPD_FORWARD(flops, FLOPS, (real_time, cpu_time, count, rate), RATE, int *result)
ANPD_FORWARD(ipc, IPC, (real_time, cpu_time, count, rate), RATE, int *result)
ANPD_FORWARD(flips_rate, FLIPS_RATE, (*code, real_time, cpu_time, count, rate), const int *code,
             RATE, int *result)
ANPD_FORWARD(flops_rate, FLOPS_RATE, (*code, real_time, cpu_time, count, rate), const int *code,
             RATE, int *result)
ANPD_FORWARD(epc, EPC, (*code, real_time, cpu_time, reference_cycles, cycles, count, epc),
             const int *code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *cycles, long long *count, float *epc, int *result)

ANPD_FORWARD_NAME(hl_region_begin, HL_REGION_BEGIN, (text), const char *name)
ANPD_FORWARD_NAME(hl_read, HL_READ, (text), const char *name)
ANPD_FORWARD_NAME(hl_region_end, HL_REGION_END, (text), const char *name)
ANPD_FORWARD(hl_stop, HL_STOP, (), int *result)

ANPD_FORTRAN(set_event_domain, SET_EVENT_DOMAIN, const int *set, const int *domain, int *result)
{
    *result = PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, *set, *domain}});
}

/* It names no set, so it is for those that get their first event from now on. */
ANPD_FORTRAN(set_inherit, SET_INHERIT, const int *inherit, int *result)
{
    *result = anpd_set_default_inherit(*inherit != PAPI_INHERIT_NONE);
}

/* `mode` asks for either the default or the set's own. The two options have one layout. */
static int get_setting(int set, int *setting, int mode, int default_option, int own_option)
{
    PAPI_option_t value = {.domain = {0, set, 0}};

    if (mode != default_option && mode != own_option)
        return anpd_fail(PAPI_EINVAL, "the mode is %d, and must be option %d or %d.", mode,
                         default_option, own_option);

    const int result = PAPI_get_opt(mode, &value);
    if (result < 0)
        return result;
    *setting = mode == default_option ? result : value.domain.domain;
    return PAPI_OK;
}

ANPD_FORTRAN(get_domain, GET_DOMAIN, const int *set, int *domain, const int *mode, int *result)
{
    *result = get_setting(*set, domain, *mode, PAPI_DEFDOM, PAPI_DOMAIN);
}

ANPD_FORTRAN(get_granularity, GET_GRANULARITY, const int *set, int *granularity, const int *mode,
             int *result)
{
    *result = get_setting(*set, granularity, *mode, PAPI_DEFGRN, PAPI_GRANUL);
}
