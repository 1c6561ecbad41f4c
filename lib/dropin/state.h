/* The drop-in's state as a whole, and how its calls fail. anp_lock() guards its tables. */
#ifndef ANPD_STATE_H
#define ANPD_STATE_H

#include "lib/dropin/machine/common.h"

#define ANPD_VERSION(major, minor) PAPI_VERSION_NUMBER(major, minor, 0, 0)

/* What PAPI_is_initialized() gives: PAPI_*_INITED bits. */
extern atomic_int anpd_init_level;

/* The version of papi.h that the program was built with, or 0 before PAPI_library_init(). */
extern atomic_int anpd_caller_version;
static inline bool anpd_caller_is_before(int major, int minor)
{
    const int version = atomic_load(&anpd_caller_version);

    return version && version < ANPD_VERSION(major, minor);
}

/* PAPI_OK, or a reported PAPI_ENOINIT. */
int anpd_require_init(void);

/* For calls that need no PAPI_library_init(). Leaves the choice of version to a later one. */
int anpd_init_implicitly(void);

/* True if the user has asked for failures to be explained. */
bool anpd_explains(void);

/* Records a failure, explains it if the user asked for that, and returns `code`. */
__attribute__((cold, format(printf, 2, 3))) void anpd_report(int code, const char *format, ...);
#define anpd_fail(code, ...) (anpd_report(code, __VA_ARGS__), (code))
#define anpd_fail_null(what) anpd_fail(PAPI_EINVAL, "%s must not be NULL.", what)
#define anpd_fail_memory() anpd_fail(PAPI_ENOMEM, "free some memory and try again.")

/* Turns a result of the unified API into PAPI's, and reports a failure with its explanation. */
__attribute__((cold)) int anpd_report_unified(int result);
static inline int anpd_translate(int result)
{
    if (ANP_LIKELY(result >= 0))
        return PAPI_OK;

    const int code = anpd_report_unified(result);
    return code < 0 ? code : PAPI_EMISC;
}

int anpd_get_debug(PAPI_debug_option_t *debug);
int anpd_set_debug(const PAPI_debug_option_t *debug);

/* As anypapi_with_papi(), but there is no PAPI while the perf backend is forced. */
int anpd_with_papi(int (*work)(const anypapi_papi_info *papi, void *data), void *data);

/* The installed PAPI's own version of one of our functions, or NULL. */
#define ANPD_REAL(papi, function) ((__typeof__(&(function)))(papi)->symbol(#function))

/* What Fortran's calls need of the machine, beyond PAPI's C API. */

/* As PAPI_get_hardware_info(), but it needs no initialisation. */
const PAPI_hw_info_t *anpd_hardware_info(void);

/* The handle of a PAPI_DEV_TYPE_ID__*, or NULL. */
void *anpd_device_handle(int id);

#endif
