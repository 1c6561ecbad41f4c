/* An event's mapped page. Only the counted thread may use these: another would read whichever
 * counter sits in the same slot on its own CPU. */
#ifndef ANP_PERF_PAGE_H
#define ANP_PERF_PAGE_H

#include "lib/base/local.h"
#include <linux/perf_event.h>
#include <stdatomic.h>

#if defined(__x86_64__)
#include "backends/perf/arch_x86.h"
#elif defined(__aarch64__)
#include "backends/perf/arch_arm64.h"
#else
#include "backends/perf/arch_other.h"
#endif

typedef const volatile struct perf_event_mmap_page anp_page;

/* The kernel writes the page on this CPU, between our instructions. */
#define ANP_PAGE_FENCE() atomic_signal_fence(memory_order_seq_cst)

/* False if the event is not on a counter that this thread may read. */
static inline bool anp_page_read(anp_page *page, uint64_t *count)
{
    uint32_t sequence;

    do {
        sequence = page->lock;
        ANP_PAGE_FENCE();

        const uint32_t index = page->index;
        if (ANP_UNLIKELY(!anp_arch_can_read(index) || !page->cap_user_rdpmc))
            return false;

        /* The register is narrower than the count, and signed. */
        const unsigned spare_bits = (64U - page->pmc_width) & 63U;
        const int64_t counter = (int64_t)(anp_arch_read(index) << spare_bits) >> spare_bits;
        *count = (uint64_t)page->offset + (uint64_t)counter;
        ANP_PAGE_FENCE();
    } while (ANP_UNLIKELY(page->lock != sequence));
    return true;
}

/* The whole count of a disabled event. False unless the kernel has taken it off its counter, for
 * that is when it writes the count here. Nothing else changes the page, so no retry is needed. */
static inline bool anp_page_read_disabled(anp_page *page, uint64_t *count)
{
    *count = (uint64_t)page->offset;
    return page->index == 0;
}

/* How long the event had been enabled without a counter when the page was last written. */
static inline uint64_t anp_page_lag(anp_page *page)
{
    uint32_t sequence;
    uint64_t lag;

    do {
        sequence = page->lock;
        ANP_PAGE_FENCE();
        lag = page->time_enabled - page->time_running;
        ANP_PAGE_FENCE();
    } while (ANP_UNLIKELY(page->lock != sequence));
    return lag;
}

#endif
