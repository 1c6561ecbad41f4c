#include "state.h"

/* The PAPI backend looks for this symbol, to tell the drop-in from a real PAPI. */
__attribute__((visibility("default"))) const char anypapi_dropin[] = ANYPAPI_VERSION;

atomic_int anpd_init_level;
atomic_int anpd_caller_version;

int anpd_require_init(void)
{
    return PAPI_is_initialized() ? PAPI_OK
                                 : anpd_fail(PAPI_ENOINIT, "call PAPI_library_init first.");
}

int PAPI_is_initialized(void)
{
    return atomic_load(&anpd_init_level);
}

int anpd_with_papi(int (*work)(const anypapi_papi_info *papi, void *data), void *data)
{
    const int backend = anypapi_backend_named(NULL);

    if (backend > ANYPAPI_BACKEND_AUTO && backend != ANYPAPI_BACKEND_PAPI)
        return ANYPAPI_EBACKEND;
    return anypapi_with_papi(work, data);
}
