/* The drop-in's state as a whole, and how its calls fail. */
#ifndef ANPD_LIBRARY_H
#define ANPD_LIBRARY_H

#include "include/dropin/papi.h"
#include <anypapi.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define ANPD_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define ANPD_VERSION(major, minor) PAPI_VERSION_NUMBER(major, minor, 0, 0)

/* Copies as much of `text` as fits the array. */
#define ANPD_COPY(array, text) anpd_copy(array, sizeof(array), text)
void anpd_copy(char *destination, size_t size, const char *text);

/* PAPI_OK, or a reported PAPI_ENOINIT. */
int anpd_require_init(void);

/* For calls that need no PAPI_library_init(). Leaves the choice of version to a later one. */
int anpd_init_implicitly(void);

/* Adds a PAPI_*_INITED bit to what PAPI_is_initialized() gives. */
void anpd_raise_level(int bit);

/* The version that the program was built for, or 0 until it has said. */
int anpd_caller_version(void);
bool anpd_caller_is_before(int major, int minor);

/*
 * Guards the drop-in's tables. The unified API has a lock of its own, and fork takes both in an
 * order that we do not choose: so never call that API with this held, nor take this in a visitor.
 */
void anpd_lock(void);
void anpd_unlock(void);

/* Records a failure, explains it if the user asked for that, and returns `code`. */
__attribute__((cold, format(printf, 2, 3))) void anpd_report(int code, const char *format, ...);
#define anpd_fail(code, ...) (anpd_report(code, __VA_ARGS__), (code))
#define anpd_fail_null(what) anpd_fail(PAPI_EINVAL, "%s must not be NULL.", what)
#define anpd_fail_memory() anpd_fail(PAPI_ENOMEM, "free some memory and try again.")

/* Turns a result of the unified API into PAPI's, and reports a failure with its explanation. */
__attribute__((cold)) int anpd_report_unified(int result);
static inline int anpd_translate(int result)
{
    if (__builtin_expect(result >= 0, 1))
        return PAPI_OK;

    const int code = anpd_report_unified(result);
    return code < 0 ? code : PAPI_EMISC;
}

int anpd_get_debug(PAPI_debug_option_t *debug);
int anpd_set_debug(const PAPI_debug_option_t *debug);

/* As anypapi_with_papi(), but there is no PAPI while the direct backend is forced. */
int anpd_with_papi(int (*work)(const anypapi_papi_info *papi, void *data), void *data);

/* The installed PAPI's own version of one of our functions, or NULL. */
#define ANPD_REAL(papi, function) ((__typeof__(&(function)))(papi)->symbol(#function))

#endif
