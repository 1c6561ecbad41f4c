#include "backends/papi/imports.h"
#include "lib/base/descriptors.h"
#include "lib/base/lock.h"
#include <errno.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { MOST_ARGUMENTS = 6 };

/* Like libc's, it passes on all that a system call can have, whether or not they were given. */
__attribute__((no_sanitize("address"))) long anp_papi_syscall(long number, ...)
{
    long given[MOST_ARGUMENTS];
    va_list arguments;

    va_start(arguments, number);
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        given[i] = va_arg(arguments, long);
    va_end(arguments);

    const long result = syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
    if (number != SYS_perf_event_open || result < 0)
        return result;
    anp_lock();

    const int moved = anp_move_descriptor_up((int)result);
    anp_unlock();
    if (moved < 0)
        errno = -moved;
    return moved < 0 ? -1 : moved;
}

int anp_papi_close(int fd)
{
    uint64_t id = 0;

    anp_lock();

    /* The program may have closed the counter, and have a file of its own under that number. */
    const bool is_gone =
        anp_forget_descriptor(fd) && syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) < 0;
    const int result = is_gone ? 0 : close(fd);
    const int error = errno;

    anp_unlock();
    errno = error;
    return result;
}
