/*
 * The hot path: a thread using its own set of one hardware group, one software group, or both.
 * Whatever is out of the ordinary goes to collect.c, which starts over and gives the error.
 */
#include "backends/perf/counters.h"
#include "backends/perf/software.h"

/* Hardware events are read by their counters' pages, and software events by mapped counts. */
enum way { BY_SYSCALL = 0, BY_COUNTER_PAGES = 1, BY_MAPPED_COUNTS = 2 };
enum use { TO_COUNTS = 1, TO_BASE = 2 };

ANP_ALWAYS_INLINE void put(uint64_t *base, int64_t *counts, size_t i, uint64_t total, int use)
{
    if (use & TO_COUNTS)
        counts[i] = (int64_t)(total - base[i]);
    if (use & TO_BASE)
        base[i] = total;
}

static bool cache_member(struct anp_member *member, uint32_t *lock)
{
    anp_page *page = member->page;

    *lock = page->lock;
    ANP_PAGE_FENCE();

    const uint32_t index = page->index;
    if (!anp_page_is_readable(page, index))
        return false;
    member->index = index;
    member->offset = (uint64_t)page->offset;
    member->spare_bits = anp_page_spare_bits(page);
    return true;
}

/*
 * The kernel writes a page whenever its event gets or loses a counter. So what is checked here
 * holds for as long as the page's lock stays the same. The lag comes last, to vouch for every page,
 * and the leader's lock after it, as that opens the cached fields to a signal handler.
 */
static bool cache_page_fields(struct anp_perf *perf)
{
    struct anp_member *leader = perf->members;
    uint32_t lock = ANP_NO_LOCK;

    if (perf->is_caching_fields || !leader->page->index)
        return false;
    perf->is_caching_fields = true;
    ANP_PAGE_FENCE();
    leader->lock = ANP_NO_LOCK;

    bool holds = cache_member(leader, &lock);
    for (struct anp_member *member = leader + 1; holds && member < perf->members_end; member++)
        holds = cache_member(member, &member->lock);
    holds = holds && anp_page_lag(leader->page) == perf->lag;
    /* If this is a handler, the read that it has interrupted must not go on with these cached
     * fields. */
    for (struct anp_member *member = leader; !holds && member < perf->members_end; member++)
        member->lock = ANP_NO_LOCK;
    ANP_PAGE_FENCE();
    if (holds)
        leader->lock = lock;
    ANP_PAGE_FENCE();
    perf->is_caching_fields = false;
    return holds;
}

/* The first check keeps the instruction from a counter that the thread has long since lost. */
ANP_ALWAYS_INLINE bool take_from_counter_pages(const struct anp_perf *perf, int64_t *counts,
                                               int use)
{
    const struct anp_member *member = perf->members;
    const struct anp_member *const end = perf->members_end;
    uint64_t *base = perf->base;

    if (ANP_UNLIKELY(member->page->lock != member->lock))
        return false;
    do {
        const uint32_t lock = member->lock;
        ANP_PAGE_FENCE();

        const uint64_t total = member->offset + anp_read_counter(member->index, member->spare_bits);
        ANP_PAGE_FENCE();
        if (ANP_UNLIKELY(member->page->lock != lock))
            return false;
        put(base, counts, member->column, total, use);
    } while (++member < end);
    return true;
}

ANP_ALWAYS_INLINE bool take_from_mapped_counts(const struct anp_perf *perf, int64_t *counts,
                                               int way, int use)
{
    struct anp_software *software = perf->software;

    if (ANP_UNLIKELY(!anp_software_refresh(software, way & BY_COUNTER_PAGES ? ANP_LONG_BASELINE
                                                                            : ANP_SHORT_BASELINE)))
        return false;

    const struct anp_mapped_count *mapped = software->mapped_counts;
    const struct anp_mapped_count *const end = software->mapped_counts_end;
    uint64_t *base = perf->base;
    do
        put(base, counts, mapped->column, anp_mapped_total(mapped), use);
    while (++mapped < end);
    return true;
}

/* The lag is checked last, so that it vouches for every count. */
static inline bool take_from_disabled_pages(const struct anp_perf *perf, int64_t *counts)
{
    const struct anp_member *member = perf->members;

    for (size_t i = 0; i < perf->count; i++) {
        uint64_t total;

        if (ANP_UNLIKELY(!anp_page_read_disabled(member[i].page, &total)))
            return false;
        put(perf->base, counts, i, total, TO_COUNTS);
    }
    return anp_page_lag(member->page) == perf->lag;
}

/* If the descriptor is no longer ours, the slow path must not read it again. */
__attribute__((cold, noinline)) static bool give_up_reading(const struct anp_perf *perf)
{
    (void)anp_perf_check(perf);
    return false;
}

ANP_ALWAYS_INLINE bool take_from_syscall(struct anp_perf *perf, int64_t *counts, int use)
{
    const size_t count = perf->count;
    uint64_t values[ANP_READ_HEADER + count];

    if (!anp_member_may_be_read(perf->members))
        return false;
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

ANP_ALWAYS_INLINE bool take(struct anp_perf *perf, int64_t *counts, int way, int use)
{
    if (way == BY_SYSCALL)
        return ANP_LIKELY(take_from_syscall(perf, counts, use));
    return ANP_LIKELY(
        (!(way & BY_COUNTER_PAGES) || take_from_counter_pages(perf, counts, use)) &&
        (!(way & BY_MAPPED_COUNTS) || take_from_mapped_counts(perf, counts, way, use)));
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

/* Most often a context switch has outdated the cached fields. The general way renews the mapped
 * counts by itself. */
__attribute__((noinline)) static bool take_afresh(struct anp_perf *perf, int64_t *counts, int way)
{
    return (way & BY_COUNTER_PAGES) && cache_page_fields(perf) &&
           take(perf, counts, way, counts ? TO_COUNTS : TO_BASE);
}

__attribute__((noinline)) static int read_afresh(struct anp_counters *counters, int64_t *counts,
                                                 int way)
{
    return take_afresh(anp_perf_of(counters), counts, way) ? 0 : read_generally(counters, counts);
}

__attribute__((noinline)) static int reset_afresh(struct anp_counters *counters, int64_t *scratch,
                                                  int way)
{
    return take_afresh(anp_perf_of(counters), NULL, way) ? 0 : reset_generally(counters, scratch);
}

ANP_ALWAYS_INLINE int succeed(struct anp_counters *counters, int way)
{
    if (way == BY_SYSCALL)
        anp_software_note_call(anp_perf_of(counters));
    return 0;
}

ANP_ALWAYS_INLINE int read_by(int way, struct anp_counters *counters, int64_t *counts)
{
    return take(anp_perf_of(counters), counts, way, TO_COUNTS) ? succeed(counters, way)
                                                               : read_afresh(counters, counts, way);
}

ANP_ALWAYS_INLINE int reset_by(int way, struct anp_counters *counters, int64_t *scratch)
{
    return take(anp_perf_of(counters), NULL, way, TO_BASE) ? succeed(counters, way)
                                                           : reset_afresh(counters, scratch, way);
}

ANP_ALWAYS_INLINE int accumulate_by(int way, struct anp_counters *counters, int64_t *scratch,
                                    int64_t *totals)
{
    struct anp_perf *perf = anp_perf_of(counters);
    uint64_t *base = perf->base;

    if (!take(perf, scratch, way, TO_COUNTS) && !take_afresh(perf, scratch, way))
        return accumulate_generally(counters, scratch, totals);
    for (size_t i = perf->count; i-- > 0;) {
        const uint64_t count = (uint64_t)scratch[i];

        totals[i] = (int64_t)((uint64_t)totals[i] + count);
        base[i] += count;
    }
    return succeed(counters, way);
}

/* The program may have disabled a parked group with prctl(), and no page shows that. An enable
 * does, as it writes the page of a group that was off. */
static inline bool software_is_still_enabled(struct anp_perf *perf, int way)
{
    if (!(way & BY_MAPPED_COUNTS))
        return anp_group_enable_all(perf->lists->groups, perf->mixes_pmus) == 0;

    const struct anp_software *software = perf->software;
    const uint32_t lock = software->leader_page->lock;
    if (anp_sys_ioctl(software->group->members->fd, PERF_EVENT_IOC_ENABLE, NULL) < 0)
        return false;
    if (ANP_LIKELY(software->leader_page->lock == lock))
        return true;
    (void)anp_perf_switch(perf, false);
    return false;
}

/* Hardware events' pages show that they are off, and with ANYPAPI_PARK a start makes no call. */
ANP_ALWAYS_INLINE bool is_still_enabled(struct anp_perf *perf, int way)
{
    return ANP_LIKELY(perf->state == ANP_GROUPS_ENABLED) &&
           ((way & BY_COUNTER_PAGES) ||
            (way == BY_MAPPED_COUNTS && perf->request.parking == ANP_PARK_EVERYTHING) ||
            software_is_still_enabled(perf, way));
}

ANP_ALWAYS_INLINE int start_parked_by(int way, struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);

    if (is_still_enabled(perf, way) &&
        (take(perf, NULL, way, TO_BASE) || take_afresh(perf, NULL, way)))
        return 0;
    return anp_perf_start(counters);
}

/* Each way has its own copy of the calls, so that none of them has to ask for the way. */
#define DEFINE_CALLS(name, way)                                                                    \
    static int read_##name(struct anp_counters *counters, int64_t *counts)                         \
    {                                                                                              \
        return read_by(way, counters, counts);                                                     \
    }                                                                                              \
    static int reset_##name(struct anp_counters *counters, int64_t *scratch)                       \
    {                                                                                              \
        return reset_by(way, counters, scratch);                                                   \
    }                                                                                              \
    static int accumulate_##name(struct anp_counters *counters, int64_t *scratch, int64_t *totals) \
    {                                                                                              \
        return accumulate_by(way, counters, scratch, totals);                                      \
    }                                                                                              \
    static int start_##name(struct anp_counters *counters)                                         \
    {                                                                                              \
        return start_parked_by(way, counters);                                                     \
    }                                                                                              \
    static const struct anp_counters name = {.read = read_##name,                                  \
                                             .stop = read_##name,                                  \
                                             .reset = reset_##name,                                \
                                             .accumulate = accumulate_##name,                      \
                                             .start = start_##name}

DEFINE_CALLS(by_syscall, BY_SYSCALL);
DEFINE_CALLS(by_counter_pages, BY_COUNTER_PAGES);
DEFINE_CALLS(by_mapped_counts, BY_MAPPED_COUNTS);
DEFINE_CALLS(by_both, BY_COUNTER_PAGES | BY_MAPPED_COUNTS);

static const struct anp_counters generally = {.read = read_generally,
                                              .stop = stop_generally,
                                              .reset = reset_generally,
                                              .accumulate = accumulate_generally,
                                              .start = anp_perf_start};

static int start_by_ioctl(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const struct anp_member *leader = perf->members;
    const struct anp_member *last = perf->members_end - 1;

    const bool is_settled =
        perf->state == ANP_GROUPS_SETTLED && leader->page->lock == perf->stopped_lock;
    if (ANP_LIKELY(is_settled))
        for (size_t i = 0; i < perf->count; i++)
            perf->base[i] = perf->stopped_totals[i];
    else if (perf->evicted || perf->pages_were_wrong ||
             anp_perf_take_base(perf, ANP_OWNER_BY_CALLS) < 0)
        return anp_perf_start(counters);
    perf->state = ANP_GROUPS_ENABLED;
    /* prctl() disables every member, so the last shows whether the leader's enable is enough. */
    if (ANP_LIKELY(is_settled && anp_sys_ioctl(leader->fd, PERF_EVENT_IOC_ENABLE, NULL) == 0 &&
                   last->page->index))
        return 0;
    if ((perf->mixes_pmus ? anp_perf_enable_all(perf)
                          : anp_sys_ioctl(leader->fd, PERF_EVENT_IOC_ENABLE, ANP_WHOLE_GROUP)) < 0)
        return anp_perf_start(counters);
    if ((leader->page && leader->page->index) || !counters->uses_hardware)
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
    if (!(was_on && anp_group_is_mapped(perf->lists->groups) &&
          take_from_disabled_pages(perf, counts)) &&
        !take_from_syscall(perf, counts, TO_COUNTS))
        return stop_generally(counters, counts);
    /* The base stays until the next start, for a signal handler that reads meanwhile. */
    for (size_t i = 0; i < perf->count; i++)
        perf->stopped_totals[i] = perf->base[i] + (uint64_t)counts[i];
    perf->stopped_lock = was_on ? leader->page->lock : ANP_NO_LOCK;
    perf->state = was_on && perf->members_end[-1].page ? ANP_GROUPS_SETTLED : ANP_GROUPS_DISABLED;
    return 0;
}

static bool is_plain(const struct anp_group_list *list)
{
    return list->group_count == 1 && list->groups->cpu < 0 && !list->topdown;
}

static const struct anp_counters *choose_calls(struct anp_perf *perf)
{
    const struct anp_request *request = &perf->request;

    if (!request->counts_caller || request->multiplex || request->inherit ||
        request->start_on_exec || perf->list_count == 0 || perf->list_count > 2 ||
        (perf->software && !perf->software->is_trusted))
        return &generally;

    const struct anp_group_list *list =
        &perf->lists[perf->list_count == 2 && !perf->lists->hardware];
    const bool has_counter_pages = anp_group_is_mapped(list->groups);
    const bool has_mapped_counts = anp_software_is_usable(perf->software);
    if (!is_plain(list))
        return &generally;
    perf->members = list->groups->members;
    perf->members_end = perf->members + list->groups->count;
    if (perf->list_count == 2)
        return has_counter_pages && has_mapped_counts ? &by_both : &generally;
    if (has_counter_pages)
        return &by_counter_pages;
    return has_mapped_counts ? &by_mapped_counts : &by_syscall;
}

/* This may run in a signal handler. Each call is right by itself, so a mixture does no harm. */
void anp_perf_choose_hot_path(struct anp_perf *perf)
{
    const struct anp_counters *calls = choose_calls(perf);
    const struct anp_counters *switching = perf->parks ? calls : &generally;
    const bool by_ioctl = !perf->parks && (calls == &by_counter_pages || calls == &by_syscall);
    struct anp_counters *head = &perf->head;

    head->read = calls->read;
    head->reset = calls->reset;
    head->accumulate = calls->accumulate;
    head->start = by_ioctl ? start_by_ioctl : switching->start;
    head->stop = by_ioctl ? stop_by_ioctl : switching->stop;
}
