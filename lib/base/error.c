#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

ANP_THREAD_LOCAL struct anp_local anp_local;
void (*anp_write_later)(const char *request, struct anp_text *message);
atomic_uint anp_change_count;

uint64_t anp_epoch(void)
{
    enum { PERIOD_BITS = 27 }; /* of nanoseconds */
    struct timespec now = {0};

    (void)clock_gettime(CLOCK_MONOTONIC_COARSE, &now);

    const uint64_t period = ((uint64_t)now.tv_sec << 30 | (uint64_t)now.tv_nsec) >> PERIOD_BITS;
    return (period + 1) << 32 | anp_change_count;
}

static void set_code(int code)
{
    anp_local.failure.code = code;
    if (anp_is_shortage(code) || code == ANYPAPI_EPERM || code == ANYPAPI_ECONFLICT)
        anp_change_count++;
}

void anp_record_failure(int code, const char *format, ...)
{
    const int system_error = errno;
    char *message = NULL;
    va_list arguments;

    /* Without the thread's record, nothing would free the message. */
    if (anp_thread_self()) {
        va_start(arguments, format);
        if (vasprintf(&message, format, arguments) < 0)
            message = NULL;
        va_end(arguments);
    }
    free(anp_local.failure.message);
    anp_local.failure.message = message;
    anp_local.failure.cause = NULL;
    set_code(code);
    errno = system_error;
}

void anp_record_signal_safe_failure(int code, const char *event, const char *cause)
{
    const size_t length = event ? strnlen(event, sizeof anp_local.subject - 1) : 0;

    if (event)
        memcpy(anp_local.subject, event, length);
    anp_local.subject[length] = '\0';
    anp_local.failure.cause = cause;
    set_code(code);
    anp_local.failure.system_error = errno;
}

static const char *remedy_for(int system_error)
{
    switch (system_error) {
    case EMFILE:
        return " Each counter takes a file descriptor, and some are left for the program: close "
               "some, or raise \"ulimit -n\".";
    case ENFILE:
        return " Close some files, or raise fs.file-max.";
    case ENOMEM:
        return " Free some memory and try again.";
    default:
        return "";
    }
}

void anp_record_system_failure(int system_error, const char *action, const char *object)
{
    anp_record_failure(system_error == ENOMEM ? ANYPAPI_ENOMEM : ANYPAPI_ESYS,
                       "cannot %s %s: %s.%s", action, object, strerror(system_error),
                       remedy_for(system_error));
    anp_local.failure.system_error = system_error;
    errno = system_error;
}

const char *anp_failure_text(const struct anp_failure *failure)
{
    if (failure->cause)
        return failure->cause;
    if (failure->message)
        return failure->message;
    return failure->code ? anypapi_strerror(failure->code) : "";
}

struct anp_failure anp_failure_take(void)
{
    const struct anp_failure failure = anp_local.failure;

    anp_local.failure = (struct anp_failure){0};
    return failure;
}

void anp_failure_put(struct anp_failure failure)
{
    free(anp_local.failure.message);
    anp_local.failure = failure;
}

void anp_failure_drop(struct anp_failure failure)
{
    free(failure.message);
}

bool anp_is_logging(void)
{
    const char *setting = secure_getenv("ANYPAPI_LOG");

    return setting && setting[0] && strcmp(setting, "0") != 0;
}

void anp_log(const char *format, ...)
{
    va_list arguments;

    if (!anp_is_logging())
        return;
    va_start(arguments, format);
    flockfile(stderr);
    (void)fputs("anypapi: ", stderr);
    (void)vfprintf(stderr, format, arguments);
    (void)fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}

const char *anp_unfinished_error(void)
{
    struct anp_failure *failure = &anp_local.failure;
    const char *cause = failure->cause;

    if (cause && anp_local.subject[0]) {
        anp_record_failure(failure->code, "cannot count \"%s\": %s", anp_local.subject, cause);
        if (!failure->message)
            failure->cause = cause;
    }
    return anp_failure_text(failure);
}

/* Without memory for the whole, the message just loses those parts. */
static void finish_message(void)
{
    const int system_error = errno;
    struct anp_failure failure = anp_failure_take();
    struct anp_text whole = {0};
    char *rest = failure.message;

    anp_lock();
    for (char *begin, *end;
         (begin = strstr(rest, ANP_LATER)) && (end = strstr(begin, ANP_LATER_END));) {
        *begin = *end = '\0';
        anp_text_add(&whole, "%s", rest);
        if (anp_write_later)
            anp_write_later(begin + strlen(ANP_LATER), &whole);
        rest = memmove(begin, end + 1, strlen(end + 1) + 1);
    }
    anp_unlock();
    anp_text_add(&whole, "%s", rest);
    free(whole.failed ? whole.data : failure.message);
    if (!whole.failed)
        failure.message = whole.data;
    anp_failure_put(failure);
    errno = system_error;
}

const char *anypapi_last_error(void)
{
    const char *text = anp_unfinished_error();
    const char *message = anp_local.failure.cause ? NULL : anp_local.failure.message;
    const char *later = message ? strstr(message, ANP_LATER) : NULL;

    if (!later || !strstr(later, ANP_LATER_END))
        return text;
    finish_message();
    return anp_local.failure.message;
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
        [-ANYPAPI_EBACKEND] = "the backend is absent or failed",
        [-ANYPAPI_ENOTSUP] = "not supported",
    };

    return code <= 0 && code > -(int)ANP_LENGTH(words) ? words[-code] : "unknown error code";
}

const char *anypapi_version(void)
{
    return ANYPAPI_VERSION;
}
