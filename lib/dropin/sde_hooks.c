/*
 * libsde, PAPI's library for software-defined events, looks these up among all that the program
 * exports. It calls them when a counter changes or appears, so that it can overflow.
 */
#include "components.h"

#define EXPORTED __attribute__((visibility("default")))

EXPORTED void papi_sde_check_overflow_status(uint32_t counter, long long value);
EXPORTED int papi_sde_set_timer_for_overflow(void);

/* The installed PAPI's. NULL until an overflow is asked for, so a counter never loads PAPI. */
static _Atomic(void (*)(uint32_t, long long)) check_overflow;
static _Atomic(int (*)(void)) set_timer;

void papi_sde_check_overflow_status(uint32_t counter, long long value)
{
    void (*const theirs)(uint32_t, long long) = atomic_load(&check_overflow);

    if (theirs)
        theirs(counter, value);
}

int papi_sde_set_timer_for_overflow(void)
{
    int (*const theirs)(void) = atomic_load(&set_timer);

    return theirs ? theirs() : PAPI_OK;
}

static int find_hooks(const anypapi_papi_info *papi, void *data)
{
    (void)data;
    atomic_store(&check_overflow, ANPD_REAL(papi, papi_sde_check_overflow_status));
    atomic_store(&set_timer, ANPD_REAL(papi, papi_sde_set_timer_for_overflow));
    return 0;
}

void anpd_connect_sde_hooks(void)
{
    (void)anpd_with_papi(find_hooks, NULL);
}
