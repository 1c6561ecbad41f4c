#include "lib/base/watch.h"
#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

struct anp_watch {
    struct perf_event_mmap_page control;
};

/* A page of control, and a page of records. */
static size_t mapped_size(void)
{
    return 2 * (size_t)getpagesize();
}

struct anp_watch *anp_watch_open(pid_t thread)
{
    /* Written backwards, the newest record is at the head and the older ones follow it. */
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .enable_on_exec = 1, /* in case the program's prctl() has disabled it */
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

static const struct perf_event_header *record_at(const struct anp_watch *watch, uint64_t place)
{
    const struct perf_event_mmap_page *control = &watch->control;

    return (const void *)((const char *)watch + control->data_offset + place % control->data_size);
}

static uint64_t place_of_newest(const struct anp_watch *watch)
{
    return __atomic_load_n(&watch->control.data_head, __ATOMIC_ACQUIRE);
}

bool anp_watch_shows_life(const struct anp_watch *watch)
{
    return watch && record_at(watch, place_of_newest(watch))->type != PERF_RECORD_EXIT;
}

/* The kernel writes the page when it is mapped, and then each time that the thread gets a CPU. */
bool anp_watch_shows_no_run(const struct anp_watch *watch)
{
    enum { LOCK_AFTER_ONE_WRITE = 2 };

    return watch && __atomic_load_n(&watch->control.time_running, __ATOMIC_ACQUIRE) == 0 &&
           __atomic_load_n(&watch->control.lock, __ATOMIC_ACQUIRE) == LOCK_AFTER_ONE_WRITE;
}

/* After an ordinary exec, the new program's code is mapped before it can exit. */
bool anp_watch_shows_loss_at_exec(const struct anp_watch *watch)
{
    if (!watch)
        return false;

    const uint64_t head = place_of_newest(watch);
    const struct perf_event_header *newest = record_at(watch, head);
    if (newest->type != PERF_RECORD_EXIT)
        return false;

    const struct perf_event_header *before = record_at(watch, head + newest->size);
    return before->type == PERF_RECORD_COMM && (before->misc & PERF_RECORD_MISC_COMM_EXEC);
}

void anp_watch_close(struct anp_watch *watch)
{
    if (watch)
        (void)munmap(watch, mapped_size());
}
