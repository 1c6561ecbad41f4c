/* Each thread's latest failure, and the log. The failing functions return the code. */
#ifndef ANP_ERROR_H
#define ANP_ERROR_H

#include "lib/base/local.h"
#include <anypapi.h>
#include <stdatomic.h>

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

/*
 * A part of a message that takes long to work out can be put off until somebody reads the message.
 * It is written as ANP_LATER, a request, and ANP_LATER_END. anypapi_last_error() replaces that by
 * what anp_write_later() adds for the request, with the lock held.
 */
#define ANP_LATER "\1later\1"
#define ANP_LATER_END "\2"
struct anp_text;
extern void (*anp_write_later)(const char *request, struct anp_text *message);

/* The latest message with such parts left as they are, only for use in another anp_fail(). */
const char *anp_unfinished_error(void);

/* Rises whenever it may have changed which events can be counted: with new definitions or defaults,
 * and at each failure that comes from rights, other sets or a shortage. */
extern atomic_uint anp_change_count;

/* Changes with that count, and every 0.13 s for what only others can change, such as the kernel's
 * settings and drivers. What is remembered about events holds for one epoch. Never 0. */
uint64_t anp_epoch(void);

bool anp_is_logging(void);
void anp_log(const char *format, ...) ANP_PRINTF(1, 2);

#endif
