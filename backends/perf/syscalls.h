/* All that the perf backend asks of the kernel. Failures are a negative errno. */
#ifndef ANP_PERF_SYSCALLS_H
#define ANP_PERF_SYSCALLS_H

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

/* A descriptor that is kept gets a high number, where the program is unlikely to reuse it. */
enum anp_lifetime { ANP_CLOSED_AT_ONCE, ANP_KEPT };

/* These two need the lock. */
int anp_sys_open(const struct perf_event_attr *attr, pid_t thread, int cpu, int leader,
                 enum anp_lifetime lifetime);
void anp_sys_close(int fd);

/* A number that no other event since boot has had; 0 if the descriptor is not an event's. */
uint64_t anp_sys_id(int fd);

long anp_sys_read(int fd, void *buffer, size_t size);

/* The argument that makes an enable reach every member. */
#define ANP_WHOLE_GROUP ((const void *)PERF_IOC_FLAG_GROUP)

int anp_sys_ioctl(int fd, unsigned long request, const void *argument);

/* Has the event's overflows raise `signal` in the calling thread. */
int anp_sys_signal_caller(int fd, int signal);

/* The event's page, and its ring if `pages` is more than 1. Reading them causes no fault. NULL if
 * they cannot be mapped. */
const volatile struct perf_event_mmap_page *anp_sys_map(int fd, size_t pages);
void anp_sys_unmap(const volatile struct perf_event_mmap_page *page, size_t pages);

/* A clock that is never slewed, as the kernel's own for events is not. */
uint64_t anp_sys_nanoseconds(void);

#endif
