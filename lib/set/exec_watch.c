/* The watch is a ring in which the kernel records the thread's execs, code mappings and exit. */
#include "lib/set/exec_watch.h"
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A page of control, and a page of records. */
static size_t mapped_size(void)
{
    return 2 * (size_t)getpagesize();
}

struct anp_exec_watch *anp_exec_watch_open(pid_t thread)
{
    /* Written backwards, the newest record is at the head and the older ones follow it. */
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .comm = 1,
        .mmap = 1,
        .task = 1,
        .write_backward = 1,
    };
    const int fd = (int)syscall(SYS_perf_event_open, &attr, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);

    if (fd < 0)
        return NULL;

    void *ring = mmap(NULL, mapped_size(), PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    return ring == MAP_FAILED ? NULL : ring;
}

/* After an ordinary exec, the new program's code is mapped before it can exit. */
bool anp_exec_watch_saw_loss(const struct anp_exec_watch *watch)
{
    const struct perf_event_mmap_page *control = (const void *)watch;

    if (!watch)
        return false;

    const char *records = (const char *)watch + control->data_offset;
    const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
    const struct perf_event_header *newest = (const void *)(records + head % control->data_size);
    if (newest->type != PERF_RECORD_EXIT)
        return false;

    const struct perf_event_header *before =
        (const void *)(records + (head + newest->size) % control->data_size);
    return before->type == PERF_RECORD_COMM && (before->misc & PERF_RECORD_MISC_COMM_EXEC);
}

void anp_exec_watch_close(struct anp_exec_watch *watch)
{
    if (watch)
        (void)munmap(watch, mapped_size());
}
