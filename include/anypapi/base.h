/* Version, errors and logging. Include <anypapi.h>. */
#ifndef ANYPAPI_BASE_H
#define ANYPAPI_BASE_H

#include <stddef.h>
#include <stdint.h>

#define ANYPAPI_VERSION "0.3.0"

/* Lazy binding would charge the dynamic linker's work to the first region that a program counts. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define ANYPAPI_API __attribute__((visibility("default"), noplt))
#endif
#endif
#ifndef ANYPAPI_API
#define ANYPAPI_API __attribute__((visibility("default")))
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Limits. Past one, a call fails with ANYPAPI_ELIMIT and names it. */
#define ANYPAPI_MAX_NAME 1023 /* bytes in a name */
#define ANYPAPI_MAX_EVENTS 512 /* events in a set */
#define ANYPAPI_MAX_FORMULA_DEPTH 64

enum anypapi_error {
    ANYPAPI_OK = 0,
    ANYPAPI_EINVAL = -1, /* a bad argument, or text that does not parse */
    ANYPAPI_ENOMEM = -2, /* out of memory */
    ANYPAPI_ESYS = -3, /* a system call failed, as when descriptors run out; errno has the cause */
    ANYPAPI_ENAME = -4, /* no event has this name */
    ANYPAPI_EUNAVAILABLE = -5, /* the event exists, but this machine cannot count it */
    ANYPAPI_EPERM = -6, /* this process may not count it */
    ANYPAPI_ECONFLICT = -7, /* the events do not fit the counters */
    ANYPAPI_ELOST = -8, /* the set was off the counters for part of its run */
    ANYPAPI_ERUNNING = -9, /* the set must be stopped first */
    ANYPAPI_ESTOPPED = -10, /* the set is not running */
    ANYPAPI_ETARGET = -11, /* no such thread, process or CPU */
    ANYPAPI_ELIMIT = -12, /* past one of the ANYPAPI_MAX_* limits */
    ANYPAPI_EBACKEND = -13, /* PAPI or the simulator is absent, or failed */
    ANYPAPI_ENOTSUP = -14 /* these options do not work together, or not on this backend */
};

/* The version of the library in use, where ANYPAPI_VERSION is that of the header. */
ANYPAPI_API const char *anypapi_version(void);

/*
 * The explanation of this thread's latest failure, or "" if there was none. The library owns the
 * text, which lasts until the thread's next failure.
 */
ANYPAPI_API const char *anypapi_last_error(void);

/* The code of this thread's latest failure: for calls that return NULL, and for signal handlers. */
ANYPAPI_API int anypapi_last_code(void);

/* A few fixed words for a code. Never NULL. */
ANYPAPI_API const char *anypapi_strerror(int code);

#ifdef __cplusplus
}
#endif

#endif
