/* Fortran's forms of the calls about the library, threads and clocks. */
#include "fortran.h"

#define GIVING(type, lower, UPPER)                                                                 \
    ANPD_FORTRAN(lower, UPPER, __typeof__(type) *result)                                           \
    {                                                                                              \
        *result = PAPI_##lower();                                                                  \
    }
#define OF_INT(lower, UPPER)                                                                       \
    ANPD_FORTRAN(lower, UPPER, const int *value, int *result)                                      \
    {                                                                                              \
        *result = PAPI_##lower(*value);                                                            \
    }
#define OF_COMPONENT(lower, UPPER)                                                                 \
    ANPD_FORTRAN(lower, UPPER, const int *value, const int *component, int *result)                \
    {                                                                                              \
        *result = PAPI_##lower(*value, *component);                                                \
    }

GIVING(int, is_initialized, IS_INITIALIZED)
GIVING(int, multiplex_init, MULTIPLEX_INIT)
GIVING(int, num_counters, NUM_COUNTERS)
GIVING(int, num_hwctrs, NUM_HWCTRS)
GIVING(int, rate_stop, RATE_STOP)
GIVING(int, register_thread, REGISTER_THREAD)
GIVING(int, unregister_thread, UNREGISTER_THREAD)
GIVING(unsigned long, thread_id, THREAD_ID)
GIVING(long long, get_real_cyc, GET_REAL_CYC)
GIVING(long long, get_real_nsec, GET_REAL_NSEC)
GIVING(long long, get_real_usec, GET_REAL_USEC)
GIVING(long long, get_virt_cyc, GET_VIRT_CYC)
GIVING(long long, get_virt_usec, GET_VIRT_USEC)
OF_INT(lock, LOCK)
OF_INT(num_cmp_hwctrs, NUM_CMP_HWCTRS)
OF_INT(query_event, QUERY_EVENT)
OF_INT(set_debug, SET_DEBUG)
OF_INT(set_domain, SET_DOMAIN)
OF_INT(set_granularity, SET_GRANULARITY)
OF_INT(unlock, UNLOCK)
OF_COMPONENT(set_cmp_domain, SET_CMP_DOMAIN)
OF_COMPONENT(set_cmp_granularity, SET_CMP_GRANULARITY)

/* PAPI exports these misspellings. */
ANPD_FORTRAN_ALIAS(PAPIF_num_cmp_hwctrs, papif_num_cmp_hwctrs);
ANPD_FORTRAN_ALIAS(PAPIF_num_hwctrs, papif_num_hwctrs);
ANPD_FORTRAN_ALIAS(PAPIF_unlock, papif_unlock);
ANPD_FORTRAN(unregster_thread, UNREGSTER_THREAD, int *result)
{
    *result = PAPI_unregister_thread();
}

ANPD_FORTRAN(library_init, LIBRARY_INIT, int *version)
{
    *version = PAPI_library_init(*version);
}

ANPD_FORTRAN(shutdown, SHUTDOWN, void)
{
    PAPI_shutdown();
}

ANPD_FORTRAN(thread_init, THREAD_INIT, unsigned long (*thread_id)(void), int *result)
{
    *result = PAPI_thread_init(thread_id);
}

ANPD_FORTRAN(perror, PERROR, const char *prefix, anpd_fortran_length length)
{
    anpd_fortran_text text;

    PAPI_perror(anpd_from_fortran(text, prefix, length));
}
