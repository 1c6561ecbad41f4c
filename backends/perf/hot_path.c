/*
 * The hot path: a thread using its own set of one group. Whatever is out of the ordinary goes to
 * collect.c, which starts over and gives the error.
 */
#include "backends/perf/counters.h"
#include "backends/perf/syscalls.h"

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum way { BY_PAGES, BY_DISABLED_PAGES, BY_SYSCALL };
enum use { TO_COUNTS = 1, TO_BASE = 2 };

ALWAYS_INLINE void put(uint64_t *base, int64_t *counts, size_t i, uint64_t total, int use)
{
    if (use & TO_COUNTS)
        counts[i] = (int64_t)(total - base[i]);
    if (use & TO_BASE)
        base[i] = total;
}

/* The lag is checked last, so that it vouches for every count. */
ALWAYS_INLINE bool take_from_pages(struct anp_perf *perf, int64_t *counts, enum way way, int use)
{
    const struct anp_member *member = perf->members;
    uint64_t *base = perf->base;
    const size_t count = perf->count;
    size_t i = 0;

    do {
        uint64_t total;

        if (ANP_UNLIKELY(!(way == BY_PAGES ? anp_page_read(member[i].page, &total)
                                           : anp_page_read_disabled(member[i].page, &total))))
            return false;
        put(base, counts, i, total, use);
    } while (++i < count);
    return anp_page_lag(member[0].page) == perf->lag;
}

/* If the descriptor is no longer ours, the slow path must not read it again. */
__attribute__((cold, noinline)) static bool give_up_reading(const struct anp_perf *perf)
{
    (void)anp_perf_check(perf);
    return false;
}

ALWAYS_INLINE bool take_from_syscall(struct anp_perf *perf, int64_t *counts, int use)
{
    const size_t count = perf->count;
    uint64_t values[ANP_READ_HEADER + count];

    if (ANP_UNLIKELY(anp_sys_read(perf->members[0].fd, values, sizeof values) !=
                         (long)sizeof values ||
                     values[ANP_READ_COUNT] != count))
        return give_up_reading(perf);
    if (perf->head.uses_hardware &&
        values[ANP_READ_ENABLED] - values[ANP_READ_RUNNING] != perf->lag)
        return false;
    for (size_t i = 0; i < count; i++)
        put(perf->base, counts, i, values[ANP_READ_HEADER + i], use);
    return true;
}

ALWAYS_INLINE bool take(struct anp_counters *counters, int64_t *counts, enum way way, int use)
{
    struct anp_perf *perf = anp_perf_of(counters);

    return ANP_LIKELY(way == BY_SYSCALL ? take_from_syscall(perf, counts, use)
                                        : take_from_pages(perf, counts, way, use));
}

static int read_generally(struct anp_counters *counters, int64_t *counts)
{
    return anp_perf_collect(counters, ANP_BY_OWNER, counts, NULL);
}

static int stop_generally(struct anp_counters *counters, int64_t *counts)
{
    return anp_perf_collect(counters, ANP_BY_OWNER | ANP_STOP, counts, NULL);
}

static int reset_generally(struct anp_counters *counters, int64_t *scratch)
{
    return anp_perf_collect(counters, ANP_BY_OWNER | ANP_RESTART | ANP_FORGET_LOSS, scratch, NULL);
}

static int accumulate_generally(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    const int result = anp_perf_collect(counters, ANP_BY_OWNER | ANP_RESTART, scratch, NULL);

    if (result == 0)
        anp_add_counts(totals, scratch, anp_perf_of(counters)->count);
    return result;
}

ALWAYS_INLINE int accumulate(struct anp_counters *counters, int64_t *scratch, int64_t *totals,
                             enum way way)
{
    uint64_t *base = anp_perf_of(counters)->base;

    if (!take(counters, scratch, way, TO_COUNTS))
        return accumulate_generally(counters, scratch, totals);
    for (size_t i = anp_perf_of(counters)->count; i-- > 0;) {
        const uint64_t count = (uint64_t)scratch[i];

        totals[i] = (int64_t)((uint64_t)totals[i] + count);
        base[i] += count;
    }
    return 0;
}

ALWAYS_INLINE int start_parked(struct anp_counters *counters, enum way way)
{
    if (ANP_LIKELY(anp_perf_of(counters)->enabled) && take(counters, NULL, way, TO_BASE))
        return 0;
    return anp_perf_start(counters);
}

static int read_by_pages(struct anp_counters *counters, int64_t *counts)
{
    return take(counters, counts, BY_PAGES, TO_COUNTS) ? 0 : read_generally(counters, counts);
}

static int read_by_syscall(struct anp_counters *counters, int64_t *counts)
{
    return take(counters, counts, BY_SYSCALL, TO_COUNTS) ? 0 : read_generally(counters, counts);
}

static int reset_by_pages(struct anp_counters *counters, int64_t *scratch)
{
    return take(counters, NULL, BY_PAGES, TO_BASE) ? 0 : reset_generally(counters, scratch);
}

static int reset_by_syscall(struct anp_counters *counters, int64_t *scratch)
{
    return take(counters, NULL, BY_SYSCALL, TO_BASE) ? 0 : reset_generally(counters, scratch);
}

static int accumulate_by_pages(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    return accumulate(counters, scratch, totals, BY_PAGES);
}

static int accumulate_by_syscall(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    return accumulate(counters, scratch, totals, BY_SYSCALL);
}

static int start_parked_by_pages(struct anp_counters *counters)
{
    return start_parked(counters, BY_PAGES);
}

static int start_parked_by_syscall(struct anp_counters *counters)
{
    return start_parked(counters, BY_SYSCALL);
}

static int start_by_ioctl(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const struct anp_member *leader = perf->members;

    if (ANP_LIKELY(perf->settled))
        for (size_t i = 0; i < perf->count; i++)
            perf->base[i] = perf->resting[i];
    else if (perf->evicted || anp_perf_check(perf) < 0 || anp_perf_take_base(perf, false) < 0)
        return anp_perf_start(counters);
    perf->settled = false;
    perf->enabled = perf->has_run = true;
    if (ANP_UNLIKELY(anp_sys_ioctl(leader->fd, PERF_EVENT_IOC_ENABLE, NULL) < 0))
        return anp_perf_start(counters);
    if (ANP_LIKELY(leader->page && leader->page->index) || !counters->uses_hardware)
        return 0;
    return anp_perf_confirm_start(perf);
}

/* The pages of a group that was already off the PMU are not written again, and would hide that. */
static int stop_by_ioctl(struct anp_counters *counters, int64_t *counts)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const struct anp_member *leader = perf->members;
    const bool was_on = leader->page && leader->page->index;

    if (ANP_UNLIKELY(anp_sys_ioctl(leader->fd, PERF_EVENT_IOC_DISABLE, NULL) < 0))
        return stop_generally(counters, counts);
    if (!(was_on && anp_group_is_mapped(perf->lanes->groups) &&
          take(counters, counts, BY_DISABLED_PAGES, TO_COUNTS)) &&
        !take(counters, counts, BY_SYSCALL, TO_COUNTS))
        return stop_generally(counters, counts);
    /* The base stays until the next start, for a signal handler that reads meanwhile. */
    for (size_t i = 0; i < perf->count; i++)
        perf->resting[i] = perf->base[i] + (uint64_t)counts[i];
    perf->enabled = false;
    perf->settled = true;
    return 0;
}

static bool is_one_own_group(const struct anp_perf *perf)
{
    const struct anp_request *request = &perf->request;

    return request->counts_caller && !request->multiplex && !request->inherit &&
           !request->start_on_exec && perf->lane_count == 1 && perf->lanes->group_count == 1 &&
           perf->lanes->groups->cpu < 0 && !perf->lanes->topdown;
}

void anp_perf_choose_hot_path(struct anp_perf *perf)
{
    struct anp_counters *head = &perf->head;

    if (!is_one_own_group(perf)) {
        head->read = read_generally;
        head->reset = reset_generally;
        head->accumulate = accumulate_generally;
        head->start = anp_perf_start;
        head->stop = stop_generally;
        return;
    }

    const bool mapped = anp_group_is_mapped(perf->lanes->groups);
    perf->members = perf->lanes->groups->members;
    head->read = mapped ? read_by_pages : read_by_syscall;
    head->reset = mapped ? reset_by_pages : reset_by_syscall;
    head->accumulate = mapped ? accumulate_by_pages : accumulate_by_syscall;
    head->start = !perf->parks ? start_by_ioctl
                  : mapped     ? start_parked_by_pages
                               : start_parked_by_syscall;
    head->stop = perf->parks ? head->read : stop_by_ioctl;
}
