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

/* The register is narrower than the count, and signed. */
static inline uint32_t anp_page_spare_bits(anp_page *page)
{
    return (64U - page->pmc_width) & 63U;
}

static inline uint64_t anp_read_counter(uint32_t index, uint32_t spare_bits)
{
    return (uint64_t)((int64_t)(anp_arch_read(index) << spare_bits) >> spare_bits);
}

/* An index of 0 says that the event is off its counter, or that the thread may not read it. */
static inline bool anp_page_is_readable(anp_page *page, uint32_t index)
{
    return anp_arch_can_read(index) && page->cap_user_rdpmc;
}

/* False if the event is not on a counter that this thread may read. */
static inline bool anp_page_read(anp_page *page, uint64_t *count)
{
    uint32_t sequence;

    do {
        sequence = page->lock;
        ANP_PAGE_FENCE();

        const uint32_t index = page->index;
        if (ANP_UNLIKELY(!anp_page_is_readable(page, index)))
            return false;
        *count = (uint64_t)page->offset + anp_read_counter(index, anp_page_spare_bits(page));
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

/* The nanoseconds in one of anp_arch_ticks(), times 2^32; or 0 if the kernel does not tell. */
static inline uint64_t anp_page_tick_length(anp_page *page)
{
    const uint16_t shift = page->time_shift;

    return page->cap_user_time && shift <= 32 ? (uint64_t)page->time_mult << (32 - shift) : 0;
}

static inline uint64_t anp_ticks_to_nanoseconds(uint64_t ticks, uint64_t tick_length)
{
#if ANP_ARCH_READS_COUNTERS
    return (uint64_t)((unsigned __int128)ticks * tick_length >> 32);
#else
    return ticks * tick_length >> 32;
#endif
}

/* How long before `ticks` a page with a tick length was written. arm64's timer may be narrower than
 * 64 bits, but takes 40 years to wrap. */
static inline uint64_t anp_page_age(anp_page *page, uint64_t ticks)
{
    return page->time_offset + anp_ticks_to_nanoseconds(ticks, anp_page_tick_length(page));
}

#endif
