/* Each thread's latest failure, and the log. The failing functions return the code. */
#ifndef ANP_ERROR_H
#define ANP_ERROR_H

#include "lib/base/local.h"
#include <anypapi.h>

#define ANP_PRINTF(text, first) __attribute__((format(printf, text, first)))

/* Arguments may point into the current message. */
void anp_record_failure(int code, const char *format, ...) ANP_PRINTF(2, 3) __attribute__((cold));

/* A macro, so that the compiler and the analyser see which code comes back. */
#define anp_fail(code, ...) (anp_record_failure(code, __VA_ARGS__), (code))

/* Async-signal-safe. `cause` must be a literal; `event` may be NULL. */
void anp_record_signal_safe_failure(int code, const char *event, const char *cause)
    __attribute__((cold));

static inline int anp_fail_signal_safe(int code, const char *event, const char *cause)
{
    anp_record_signal_safe_failure(code, event, cause);
    return code;
}

static inline int anp_fail_memory(void)
{
    return anp_fail_signal_safe(ANYPAPI_ENOMEM, NULL, "out of memory. Free some and try again.");
}

/* `what` names the call and its missing argument. */
#define anp_fail_null(what) anp_fail_signal_safe(ANYPAPI_EINVAL, NULL, what " must not be NULL.")

void anp_record_system_failure(int system_error, const char *action, const char *object);

/* "cannot ACTION OBJECT", with the cause and, for exhausted resources, the remedy. */
static inline int anp_fail_system(int system_error, const char *action, const char *object)
{
    anp_record_system_failure(system_error, action, object);
    return anp_local.failure.code == ANYPAPI_ENOMEM ? ANYPAPI_ENOMEM : ANYPAPI_ESYS;
}

/* True for failures that say nothing about the event, and may pass. */
static inline bool anp_is_shortage(int code)
{
    return code == ANYPAPI_ENOMEM || code == ANYPAPI_ESYS;
}

/* Moves the failure out of the thread, to be put back or dropped. */
struct anp_failure anp_failure_take(void);
void anp_failure_put(struct anp_failure failure);
void anp_failure_drop(struct anp_failure failure);
const char *anp_failure_text(const struct anp_failure *failure);

void anp_log(const char *format, ...) ANP_PRINTF(1, 2);

#endif
