#include "backends/perf/rings.h"
#include "backends/perf/syscalls.h"
#include "lib/base/platform.h"
#include <sys/mman.h>
#include <unistd.h>

/* Half of what the kernel gives a user for each CPU by default. Beyond that allowance it charges
 * RLIMIT_MEMLOCK, which the program may need for itself. */
enum { BYTES_PER_CPU = 256 * 1024 };

#define ENDLESS_PERIOD (UINT64_C(1) << 62)

enum verdict { UNTRIED, WORKS, FAILS };

static _Atomic enum verdict verdict;
static atomic_long spare_pages;

static long pages_of(bool with_ring)
{
    return with_ring ? 2 : 1;
}

void anp_ring_allow(struct perf_event_attr *attr)
{
    attr->sample_period = ENDLESS_PERIOD;
    /* Nobody waits on the ring, so the kernel should look for a reader as seldom as it can. */
    attr->watermark = 1;
    attr->wakeup_watermark = UINT32_MAX;
}

static bool set_period(int fd, uint64_t period)
{
    return anp_sys_ioctl(fd, PERF_EVENT_IOC_PERIOD, &period) == 0;
}

void anp_ring_silence(int fd)
{
    (void)set_period(fd, ENDLESS_PERIOD);
}

void anp_ring_forget(bool with_ring)
{
    atomic_fetch_add(&spare_pages, pages_of(with_ring));
}

void anp_ring_unmap(anp_page *page, bool with_ring)
{
    anp_sys_unmap(page, (size_t)pages_of(with_ring));
    anp_ring_forget(with_ring);
}

anp_page *anp_ring_map(int fd, bool with_ring)
{
    const long pages = pages_of(with_ring);
    anp_page *page = atomic_fetch_sub(&spare_pages, pages) >= pages && verdict != FAILS
                         ? anp_sys_map(fd, (size_t)pages)
                         : NULL;

    if (!page) {
        anp_ring_forget(with_ring);
    } else if (with_ring && !set_period(fd, 1)) {
        anp_ring_unmap(page, with_ring);
        page = NULL;
    }
    return page;
}

void anp_rings_distrust(void)
{
    verdict = FAILS;
}

static bool cause_a_fault(void)
{
    const size_t size = (size_t)getpagesize();
    volatile char *fresh =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (fresh == MAP_FAILED)
        return false;
    /* After mlockall(), a new mapping comes with its page. */
    (void)munlock((void *)fresh, size);
    (void)madvise((void *)fresh, size, MADV_DONTNEED);
    *fresh = 1;
    return munmap((void *)fresh, size) == 0;
}

/* An enable puts the event on a CPU as a switch does, so it must change the page's lock. */
static enum verdict try_ring(int fd, anp_page *page)
{
    const uint32_t lock = page->lock;
    uint64_t faults = 0;

    if (anp_sys_ioctl(fd, PERF_EVENT_IOC_ENABLE, NULL) < 0 || !cause_a_fault() ||
        anp_sys_ioctl(fd, PERF_EVENT_IOC_DISABLE, NULL) < 0 ||
        anp_sys_read(fd, &faults, sizeof faults) != (long)sizeof faults || faults == 0)
        return UNTRIED;
    return page->lock != lock && page->data_head == faults << ANP_SAMPLE_SHIFT ? WORKS : FAILS;
}

bool anp_rings_work(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .disabled = 1,
                                   .exclude_kernel = 1,
                                   .exclude_hv = 1};

    if (verdict != UNTRIED)
        return verdict == WORKS;
    spare_pages = (long)anp_online_cpus() * BYTES_PER_CPU / getpagesize();
    anp_ring_allow(&attr);

    const int fd = anp_sys_open(&attr, 0, -1, -1, ANP_CLOSED_AT_ONCE);
    if (fd < 0)
        return false;

    anp_page *page = anp_ring_map(fd, true);
    if (page) {
        verdict = try_ring(fd, page);
        anp_ring_unmap(page, true);
    }
    anp_sys_close(fd);
    return verdict == WORKS;
}
