#include "backends/perf/syscalls.h"
#include "lib/base/descriptors.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* syscall(), because read() and close() are points where the thread can be cancelled. */

static long or_errno(long result)
{
    return result < 0 ? -errno : result;
}

int anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader,
                 enum anp_lifetime lifetime)
{
    /* A copy, as the kernel writes its own size into one that is too big. */
    struct perf_event_attr copy = *attr;
    const int fd = (int)or_errno(
        syscall(SYS_perf_event_open, &copy, thread, cpu, leader, PERF_FLAG_FD_CLOEXEC));

    return fd < 0 || lifetime == ANP_CLOSED_AT_ONCE ? fd : anp_move_descriptor_up(fd);
}

void anp_sys_close(int fd)
{
    (void)syscall(SYS_close, fd);
    anp_forget_descriptor(fd);
}

uint64_t anp_sys_id(int fd)
{
    uint64_t id = 0;

    return syscall(SYS_ioctl, fd, PERF_EVENT_IOC_ID, &id) == 0 ? id : 0;
}

long anp_sys_read(int fd, void *buffer, size_t size)
{
    return or_errno(syscall(SYS_read, fd, buffer, size));
}

int anp_sys_ioctl(int fd, unsigned long request, const void *argument)
{
    return (int)or_errno(syscall(SYS_ioctl, fd, request, argument));
}

int anp_sys_signal_caller(int fd, int signal)
{
    const struct f_owner_ex owner = {F_OWNER_TID, (pid_t)syscall(SYS_gettid)};

    if (fcntl(fd, F_SETOWN_EX, &owner) < 0 || fcntl(fd, F_SETSIG, signal) < 0)
        return -errno;
    return (int)or_errno(fcntl(fd, F_SETFL, O_ASYNC));
}

const volatile struct perf_event_mmap_page *anp_sys_map(int fd, size_t pages)
{
    void *page =
        mmap(NULL, pages * (size_t)getpagesize(), PROT_READ, MAP_SHARED | MAP_POPULATE, fd, 0);

    return page == MAP_FAILED ? NULL : page;
}

void anp_sys_unmap(const volatile struct perf_event_mmap_page *page, size_t pages)
{
    (void)munmap((void *)page, pages * (size_t)getpagesize());
}

uint64_t anp_sys_nanoseconds(void)
{
    struct timespec now;

    (void)clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
