/* Fortran's forms of the calls that count. The last argument gets the C call's result. */
#include "fortran.h"
#include "lib/dropin/defaults.h"

/* Most differ from their C call only in taking each int by reference. */
#define OF_SET(lower, UPPER)                                                                       \
    ANPD_FORTRAN(lower, UPPER, const int *set, int *result)                                        \
    {                                                                                              \
        *result = PAPI_##lower(*set);                                                              \
    }
#define OF_SET_AND_INT(lower, UPPER)                                                               \
    ANPD_FORTRAN(lower, UPPER, const int *set, const int *value, int *result)                      \
    {                                                                                              \
        *result = PAPI_##lower(*set, *value);                                                      \
    }
#define OF_SET_AND_COUNTS(lower, UPPER)                                                            \
    ANPD_FORTRAN(lower, UPPER, const int *set, long long *values, int *result)                     \
    {                                                                                              \
        *result = PAPI_##lower(*set, values);                                                      \
    }
#define OF_SET_AND_CODES(lower, UPPER)                                                             \
    ANPD_FORTRAN(lower, UPPER, const int *set, int *codes, const int *count, int *result)          \
    {                                                                                              \
        *result = PAPI_##lower(*set, codes, *count);                                               \
    }
#define OF_SET_AND_NAME(lower, UPPER)                                                              \
    ANPD_FORTRAN(lower, UPPER, const int *set, const char *name, int *result,                      \
                 anpd_fortran_length length)                                                       \
    {                                                                                              \
        anpd_fortran_text text;                                                                    \
        *result = PAPI_##lower(*set, anpd_from_fortran(text, name, length));                       \
    }
#define OF_HANDLE(lower, UPPER)                                                                    \
    ANPD_FORTRAN(lower, UPPER, int *set, int *result)                                              \
    {                                                                                              \
        *result = PAPI_##lower(set);                                                               \
    }
#define OF_COUNTS(lower, UPPER)                                                                    \
    ANPD_FORTRAN(lower, UPPER, long long *values, const int *count, int *result)                   \
    {                                                                                              \
        *result = PAPI_##lower(values, *count);                                                    \
    }
#define RATE(lower, UPPER)                                                                         \
    ANPD_FORTRAN(lower, UPPER, float *real_time, float *cpu_time, long long *count, float *rate,   \
                 int *result)                                                                      \
    {                                                                                              \
        *result = PAPI_##lower(real_time, cpu_time, count, rate);                                  \
    }
#define RATE_OF_EVENT(lower, UPPER)                                                                \
    ANPD_FORTRAN(lower, UPPER, const int *code, float *real_time, float *cpu_time,                 \
                 long long *count, float *rate, int *result)                                       \
    {                                                                                              \
        *result = PAPI_##lower(*code, real_time, cpu_time, count, rate);                           \
    }

OF_HANDLE(create_eventset, CREATE_EVENTSET)
OF_HANDLE(destroy_eventset, DESTROY_EVENTSET)
OF_SET(cleanup_eventset, CLEANUP_EVENTSET)
OF_SET(get_multiplex, GET_MULTIPLEX)
OF_SET(num_events, NUM_EVENTS)
OF_SET(reset, RESET)
OF_SET(set_multiplex, SET_MULTIPLEX)
OF_SET(start, START)
OF_SET_AND_INT(add_event, ADD_EVENT)
OF_SET_AND_INT(assign_eventset_component, ASSIGN_EVENTSET_COMPONENT)
OF_SET_AND_INT(remove_event, REMOVE_EVENT)
OF_SET_AND_CODES(add_events, ADD_EVENTS)
OF_SET_AND_CODES(remove_events, REMOVE_EVENTS)
OF_SET_AND_NAME(add_named_event, ADD_NAMED_EVENT)
OF_SET_AND_NAME(remove_named_event, REMOVE_NAMED_EVENT)
OF_SET_AND_COUNTS(accum, ACCUM)
OF_SET_AND_COUNTS(read, READ)
OF_SET_AND_COUNTS(stop, STOP)
OF_SET_AND_COUNTS(write, WRITE)
OF_COUNTS(accum_counters, ACCUM_COUNTERS)
OF_COUNTS(read_counters, READ_COUNTERS)
OF_COUNTS(stop_counters, STOP_COUNTERS)
RATE(flips, FLIPS)
RATE(flops, FLOPS)
RATE(ipc, IPC)
RATE_OF_EVENT(flips_rate, FLIPS_RATE)
RATE_OF_EVENT(flops_rate, FLOPS_RATE)

ANPD_FORTRAN(epc, EPC, const int *code, float *real_time, float *cpu_time,
             long long *reference_cycles, long long *cycles, long long *count, float *epc,
             int *result)
{
    *result = PAPI_epc(*code, real_time, cpu_time, reference_cycles, cycles, count, epc);
}

ANPD_FORTRAN(start_counters, START_COUNTERS, int *codes, const int *count, int *result)
{
    *result = PAPI_start_counters(codes, *count);
}

ANPD_FORTRAN(read_ts, READ_TS, const int *set, long long *values, long long *cycles, int *result)
{
    *result = PAPI_read_ts(*set, values, cycles);
}

ANPD_FORTRAN(state, STATE, const int *set, int *state, int *result)
{
    *result = PAPI_state(*set, state);
}

ANPD_FORTRAN(list_events, LIST_EVENTS, const int *set, int *codes, int *count, int *result)
{
    *result = PAPI_list_events(*set, codes, count);
}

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
