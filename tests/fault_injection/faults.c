#include "tests/fault_injection/faults.h"
#include "backends/perf/syscalls.h"
#include "lib/base/sysfile.h"
#include <sched.h>
#include <signal.h>
#include <stdarg.h>
#include <time.h>

static long countdown = -1;
static bool fired;

void arm_fault(long successes)
{
    countdown = successes;
    fired = false;
}

bool disarm_fault(void)
{
    countdown = -1;
    return fired;
}

static bool fails(int error)
{
    if (countdown < 0 || countdown-- > 0)
        return false;
    fired = true;
    errno = error;
    return true;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): these are declarators. */
#define WRAP(result, name, parameters, arguments, error, failure)                                  \
    result __real_##name parameters;                                                               \
    result __wrap_##name parameters;                                                               \
    result __wrap_##name parameters                                                                \
    {                                                                                              \
        return fails(error) ? (failure) : __real_##name arguments;                                 \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

WRAP(void *, malloc, (size_t size), (size), ENOMEM, NULL)
WRAP(void *, calloc, (size_t count, size_t size), (count, size), ENOMEM, NULL)
WRAP(void *, realloc, (void *old, size_t size), (old, size), ENOMEM, NULL)
WRAP(char *, strdup, (const char *text), (text), ENOMEM, NULL)
WRAP(int, vasprintf, (char **text, const char *format, va_list list), (text, format, list), ENOMEM,
     -1)
WRAP(int, timer_create, (clockid_t clock, struct sigevent *event, timer_t *timer),
     (clock, event, timer), EAGAIN, -1)
WRAP(int, sched_setaffinity, (pid_t thread, size_t size, const cpu_set_t *cpus),
     (thread, size, cpus), EINVAL, -1)
WRAP(int, anp_sys_open,
     (const struct perf_event_attr *attr, pid_t thread, int cpu, int leader,
      enum anp_lifetime lifetime),
     (attr, thread, cpu, leader, lifetime), EMFILE, -EMFILE)
WRAP(long, anp_sys_read, (int fd, void *buffer, size_t size), (fd, buffer, size), EIO, -EIO)
WRAP(int, anp_sys_ioctl, (int fd, unsigned long request, const void *argument),
     (fd, request, argument), EIO, -EIO)
WRAP(int, anp_sys_signal_caller, (int fd, int signal), (fd, signal), ENOMEM, -ENOMEM)
WRAP(const volatile struct perf_event_mmap_page *, anp_sys_map, (int fd, size_t pages), (fd, pages),
     EPERM, NULL)
WRAP(int, anp_read_text, (const char *path, char *text, size_t size), (path, text, size), EMFILE,
     (text[0] = '\0', -EMFILE))
WRAP(int, anp_list_directory, (const char *path, struct dirent ***entries), (path, entries), EMFILE,
     (*entries = NULL, -EMFILE))
