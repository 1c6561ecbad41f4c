/* Fortran's forms of the calls about the library, threads and clocks. */
#include "fortran.h"

ANPD_FORWARD(is_initialized, IS_INITIALIZED, (), int *result)
ANPD_FORWARD(multiplex_init, MULTIPLEX_INIT, (), int *result)
ANPD_FORWARD(num_counters, NUM_COUNTERS, (), int *result)
ANPD_FORWARD(num_hwctrs, NUM_HWCTRS, (), int *result)
ANPD_FORWARD(rate_stop, RATE_STOP, (), int *result)
ANPD_FORWARD(register_thread, REGISTER_THREAD, (), int *result)
ANPD_FORWARD(unregister_thread, UNREGISTER_THREAD, (), int *result)
ANPD_FORWARD(thread_id, THREAD_ID, (), unsigned long *result)
ANPD_FORWARD(thread_init, THREAD_INIT, (thread_id), unsigned long (*thread_id)(void), int *result)
ANPD_FORWARD(get_real_cyc, GET_REAL_CYC, (), long long *result)
ANPD_FORWARD(get_real_nsec, GET_REAL_NSEC, (), long long *result)
ANPD_FORWARD(get_real_usec, GET_REAL_USEC, (), long long *result)
ANPD_FORWARD(get_virt_cyc, GET_VIRT_CYC, (), long long *result)
ANPD_FORWARD(get_virt_usec, GET_VIRT_USEC, (), long long *result)
ANPD_FORWARD(lock, LOCK, (*value), const int *value, int *result)
ANPD_FORWARD(unlock, UNLOCK, (*value), const int *value, int *result)
ANPD_FORWARD(num_cmp_hwctrs, NUM_CMP_HWCTRS, (*value), const int *value, int *result)
ANPD_FORWARD(query_event, QUERY_EVENT, (*value), const int *value, int *result)
ANPD_FORWARD(set_debug, SET_DEBUG, (*value), const int *value, int *result)
ANPD_FORWARD(set_domain, SET_DOMAIN, (*value), const int *value, int *result)
ANPD_FORWARD(set_granularity, SET_GRANULARITY, (*value), const int *value, int *result)
ANPD_FORWARD(set_cmp_domain, SET_CMP_DOMAIN, (*value, *component), const int *value,
             const int *component, int *result)
ANPD_FORWARD(set_cmp_granularity, SET_CMP_GRANULARITY, (*value, *component), const int *value,
             const int *component, int *result)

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

ANPD_FORTRAN(perror, PERROR, const char *prefix, anpd_fortran_length length)
{
    anpd_fortran_text text;

    PAPI_perror(anpd_from_fortran(text, prefix, length));
}
