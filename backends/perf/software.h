/*
 * A thread's own software events, read from their mapped pages. A set begins with read(2), and is
 * mapped once it has been read often enough for that to pay. Each column is then one word of
 * memory:
 *
 *   faults     Each writes an empty sample to a ring that nobody reads. Its head is the count.
 *   switches   The kernel writes the count to the page whenever the thread gets a CPU back.
 *   the clock  A baseline is a known count at a known time. Until the next switch, time adds to it.
 *   the rest   Migrations and the like change only at a switch, so they keep the baseline's value.
 *
 * All but anp_software_prepare() and anp_software_release() is async-signal-safe.
 */
#ifndef ANP_PERF_SOFTWARE_H
#define ANP_PERF_SOFTWARE_H

#include "backends/perf/counters.h"
#include "backends/perf/syscalls.h"

/* The count is (*word >> shift) + bias. */
struct anp_mapped_count {
    const volatile uint64_t *word;
    uint64_t bias;
    uint32_t shift, column;
    anp_page *page; /* NULL unless it is mapped */
};

struct anp_software {
    const struct anp_mapped_count *mapped_counts_end;
    anp_page *leader_page; /* the leader's page, whose lock changes at every switch */
    /* The leader page's lock at the baseline, or an odd number without one. The upper half counts
     * baselines, since a signal handler may set another in the middle of a read. */
    _Atomic uint64_t stamp;
    uint64_t baseline_tick, baseline_count;
    uint64_t tick_length; /* anp_page_tick_length(), or 0 where ticks are the system's clock */
    _Atomic uint64_t clock; /* the highest count so far, which the clock never falls below */
    bool has_clock, needs_baseline;
    bool baseline_needs_call; /* the pages do not say enough for a baseline */
    bool is_mapped, is_trusted;
    volatile bool is_changing; /* a signal handler that finds this set leaves all as it is */
    uint32_t clock_member;
    uint64_t running_at_call, clock_lead; /* the group's time, and how far the clock was ahead */
    uint64_t faults_at_decision;
    struct anp_group *group;
    struct anp_mapped_count mapped_counts[]; /* by member */
};

/*
 * How long a baseline lasts. Our clock and the kernel's drift apart, so 67 ms at most. That is for
 * a set with a hardware event on its counter. Only the page of such an event shows when the
 * program's prctl() stops the kernel's clock, so without one it is half a millisecond.
 */
enum anp_baseline_life { ANP_SHORT_BASELINE = 1 << 19, ANP_LONG_BASELINE = 1 << 26 };

/* Amends the attr of a column whose event may be given a ring later. */
void anp_software_amend(const struct anp_request *request, const struct anp_column *column,
                        struct perf_event_attr *attr);

/* Sets perf->software, if the set's software events are of a kind to be mapped. Needs the lock. */
void anp_software_prepare(struct anp_perf *perf);

/* Before the software events change. Unless `closing`, their faults become cheap again. */
void anp_software_release(struct anp_perf *perf, bool closing);
void anp_software_forget_pages(struct anp_perf *perf);

/* For the owner of enabled counters. Where mapping fails, the set goes on with read(2). */
void anp_software_map(struct anp_perf *perf);
void anp_software_map_if_it_pays(struct anp_perf *perf);

/* After a call that mapping would have saved. */
static inline void anp_software_note_call(struct anp_perf *perf)
{
    if (perf->calls_left > 0 && ANP_UNLIKELY(--perf->calls_left == 0))
        anp_software_map_if_it_pays(perf);
}

/* anp_group_read(). For the owner it also sets a baseline, and compares the pages with the kernel's
 * counts. If they differ, it sets perf->pages_were_wrong, and the pages are not used again. */
int anp_software_call(struct anp_perf *perf, bool by_owner, uint64_t *values);

/* For the owner, after anp_software_refresh() has failed. False if it takes anp_software_call(). */
bool anp_software_baseline_by_page(struct anp_perf *perf, enum anp_baseline_life life);

static inline bool anp_software_is_usable(const struct anp_software *software)
{
    return software && software->is_mapped && software->is_trusted;
}

/* Before a disable, which the pages do not show. */
static inline void anp_software_drop_baseline(struct anp_software *software)
{
    const uint64_t stamp = atomic_load_explicit(&software->stamp, memory_order_relaxed);

    atomic_store_explicit(&software->stamp, stamp | 1, memory_order_relaxed);
    ANP_PAGE_FENCE();
}

static inline uint64_t anp_software_since_baseline(const struct anp_software *software)
{
    const uint64_t tick_length = software->tick_length;

    if (tick_length)
        return anp_ticks_to_nanoseconds(anp_arch_ticks() - software->baseline_tick, tick_length);
    return anp_sys_nanoseconds() - software->baseline_tick;
}

/* Brings the words up to now. False if that takes a new baseline. */
ANP_ALWAYS_INLINE bool anp_software_refresh(struct anp_software *software,
                                            enum anp_baseline_life life)
{
    if (!software->needs_baseline)
        return true;

    const uint64_t stamp = atomic_load_explicit(&software->stamp, memory_order_relaxed);
    ANP_PAGE_FENCE();

    const uint64_t elapsed = software->has_clock ? anp_software_since_baseline(software) : 0;
    const uint64_t clock = software->baseline_count + elapsed;
    ANP_PAGE_FENCE();
    if (ANP_UNLIKELY(elapsed >= (uint64_t)life || software->leader_page->lock != (uint32_t)stamp ||
                     atomic_load_explicit(&software->stamp, memory_order_relaxed) != stamp))
        return false;
    if (ANP_LIKELY(clock > atomic_load_explicit(&software->clock, memory_order_relaxed)))
        atomic_store_explicit(&software->clock, clock, memory_order_relaxed);
    return true;
}

static inline uint64_t anp_mapped_total(const struct anp_mapped_count *mapped)
{
    return (__atomic_load_n(mapped->word, __ATOMIC_RELAXED) >> mapped->shift) + mapped->bias;
}

#endif
