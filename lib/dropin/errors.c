/* PAPI's codes, and explaining failures to those who ask. */
#include "lib/base/error.h"
#include "state.h"
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>

static atomic_int debug_level;
static _Atomic(PAPI_debug_handler_t) debug_handler;
static ANP_THREAD_LOCAL int latest_code;

char *PAPI_strerror(int code)
{
    static const char *const words[PAPI_NUM_ERRORS] = {
        [PAPI_OK] = "No error",
        [-PAPI_EINVAL] = "Invalid argument",
        [-PAPI_ENOMEM] = "Out of memory",
        [-PAPI_ESYS] = "A system call failed",
        [-PAPI_ECMP] = "The component cannot do this",
        [-PAPI_ECLOST] = "The counters were taken away",
        [-PAPI_EBUG] = "Internal error",
        [-PAPI_ENOEVNT] = "No such event on this machine",
        [-PAPI_ECNFLCT] =
            "The event conflicts with others for the counters; multiplexing lets them take turns",
        [-PAPI_ENOTRUN] = "The event set is not running",
        [-PAPI_EISRUN] = "The event set is running",
        [-PAPI_ENOEVST] = "No such event set",
        [-PAPI_ENOTPRESET] = "The event is not a preset",
        [-PAPI_ENOCNTR] = "This machine has no counters",
        [-PAPI_EMISC] = "Unclassified error",
        [-PAPI_EPERM] = "Not permitted",
        [-PAPI_ENOINIT] = "The library is not initialised",
        [-PAPI_ENOCMP] = "No such component, or none chosen yet",
        [-PAPI_ENOSUPP] = "Not supported",
        [-PAPI_ENOIMPL] = "Not implemented",
        [-PAPI_EBUF] = "The buffer is too small",
        [-PAPI_EINVAL_DOM] = "The domain does not allow this",
        [-PAPI_EATTR] = "An attribute of the event is wrong or missing",
        [-PAPI_ECOUNT] = "Past a limit on events or attributes",
        [-PAPI_ECOMBO] = "These features do not work together",
        [-PAPI_ECMP_DISABLED] = "The event's component is disabled",
        [-PAPI_EDELAY_INIT] = "The component starts on first use",
        [-PAPI_EMULPASS] = "The event needs more than one pass",
        [-PAPI_PARTIAL] = "The component is partly disabled",
    };

    return code <= 0 && code > -PAPI_NUM_ERRORS ? (char *)words[-code] : NULL;
}

void PAPI_perror(const char *prefix)
{
    const bool prefixed = prefix && prefix[0];

    (void)fprintf(stderr, "%s%s%s\n", prefixed ? prefix : "", prefixed ? ": " : "",
                  PAPI_strerror(latest_code));
}

bool anpd_explains(void)
{
    return atomic_load(&debug_level) != PAPI_QUIET || anp_is_logging();
}

void anpd_report(int code, const char *format, ...)
{
    const int system_error = errno;
    const PAPI_debug_handler_t handler = atomic_load(&debug_handler);
    va_list arguments;

    latest_code = code;
    if (anpd_explains()) {
        va_start(arguments, format);
        flockfile(stderr);
        (void)fprintf(stderr, "anypapi: PAPI error %d (%s): ", code, PAPI_strerror(code));
        (void)vfprintf(stderr, format, arguments);
        (void)fputc('\n', stderr);
        funlockfile(stderr);
        va_end(arguments);
    }
    if (handler && atomic_load(&debug_level) != PAPI_QUIET)
        (void)handler(code);
    errno = system_error;
}

int anpd_report_unified(int result)
{
    static const signed char codes[] = {
        [-ANYPAPI_EINVAL] = PAPI_EINVAL,
        [-ANYPAPI_ENOMEM] = PAPI_ENOMEM,
        [-ANYPAPI_ESYS] = PAPI_ESYS,
        [-ANYPAPI_ENAME] = PAPI_ENOEVNT,
        [-ANYPAPI_EUNAVAILABLE] = PAPI_ENOEVNT,
        [-ANYPAPI_EPERM] = PAPI_EPERM,
        [-ANYPAPI_ECONFLICT] = PAPI_ECNFLCT,
        [-ANYPAPI_ELOST] = PAPI_ECNFLCT,
        [-ANYPAPI_ERUNNING] = PAPI_EISRUN,
        [-ANYPAPI_ESTOPPED] = PAPI_ENOTRUN,
        [-ANYPAPI_ETARGET] = PAPI_ESYS,
        [-ANYPAPI_ELIMIT] = PAPI_ECOUNT,
        [-ANYPAPI_EBACKEND] = PAPI_ECMP,
        [-ANYPAPI_ENOTSUP] = PAPI_ENOSUPP,
    };
    const int code = result > -(int)ANP_LENGTH(codes) ? codes[-result] : PAPI_EMISC;

    if (result == ANYPAPI_ETARGET)
        errno = ESRCH;
    /* Spelling the explanation out allocates, which a read in a signal handler must not. */
    if (anpd_explains())
        return anpd_fail(code, "%s", anypapi_last_error());
    latest_code = code;
    return code;
}

int anpd_get_debug(PAPI_debug_option_t *debug)
{
    *debug = (PAPI_debug_option_t){atomic_load(&debug_level), atomic_load(&debug_handler)};
    return PAPI_OK;
}

int anpd_set_debug(const PAPI_debug_option_t *debug)
{
    const int result = PAPI_set_debug(debug->level);

    if (result == PAPI_OK)
        atomic_store(&debug_handler, debug->handler);
    return result;
}

int PAPI_set_debug(int level)
{
    if (level < PAPI_QUIET || level > PAPI_VERB_ESTOP)
        return anpd_fail(PAPI_EINVAL, "debug level %d is not PAPI_QUIET or a PAPI_VERB_*.", level);
    /* Remembered failures may lack their causes. */
    if (atomic_exchange(&debug_level, level) == PAPI_QUIET && level != PAPI_QUIET)
        anp_change_count++;
    return PAPI_OK;
}
