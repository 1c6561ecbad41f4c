/* The calls of anypapi/base.h. The drop-in and the command link the rest of this folder, but take
 * these from libanypapi, whose failures they want to read. */
#include "lib/base/error.h"

const char *anypapi_last_error(void)
{
    return anp_last_error();
}

int anypapi_last_code(void)
{
    return anp_local.failure.code;
}

const char *anypapi_strerror(int code)
{
    static const char *const words[] = {
        [ANYPAPI_OK] = "no error",
        [-ANYPAPI_EINVAL] = "invalid argument",
        [-ANYPAPI_ENOMEM] = "out of memory",
        [-ANYPAPI_ESYS] = "a system call failed",
        [-ANYPAPI_ENAME] = "unknown event name",
        [-ANYPAPI_EUNAVAILABLE] = "the event is unavailable on this machine",
        [-ANYPAPI_EPERM] = "not permitted",
        [-ANYPAPI_ECONFLICT] = "the events do not fit the counters",
        [-ANYPAPI_ELOST] = "the set lost its counters",
        [-ANYPAPI_ERUNNING] = "the set is running",
        [-ANYPAPI_ESTOPPED] = "the set is not running",
        [-ANYPAPI_ETARGET] = "no such thread, process or CPU",
        [-ANYPAPI_ELIMIT] = "past a limit",
        [-ANYPAPI_EBACKEND] = "PAPI is absent or failed",
        [-ANYPAPI_ENOTSUP] = "not supported",
    };

    return code <= 0 && code > -(int)ANP_LENGTH(words) ? words[-code] : "unknown error code";
}

const char *anypapi_version(void)
{
    return ANYPAPI_VERSION;
}
