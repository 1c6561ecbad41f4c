/* Reading a set's group lists: from their pages where those tell all, and else by system call. */
#include "backends/perf/counters.h"
#include "backends/perf/software.h"
#include <string.h>

/* One switch writes all of a thread's pages within so long. */
enum { SWITCH_NS = 50000 };

#define UNKNOWN_AGE UINT64_MAX

static void add_group(const struct anp_group_list *list, uint32_t index, const uint64_t *values,
                      uint64_t *totals, struct anp_reading *reading)
{
    const struct anp_group *group = &list->groups[index];

    for (uint32_t i = 0; i < group->count; i++)
        if (group->members[i].column != ANP_NO_COLUMN)
            totals[group->members[i].column] += values[ANP_READ_HEADER + i];
    reading->times.enabled += values[ANP_READ_ENABLED];
    reading->times.running += values[ANP_READ_RUNNING];
    if (index < ANP_MOST_MAPPED_KINDS)
        reading->enabled[index] = values[ANP_READ_ENABLED];
}

static int read_by_calls(struct anp_perf *perf, const struct anp_group_list *list, bool by_owner,
                         uint64_t *totals, struct anp_reading *reading)
{
    const uint64_t begin = list->kinds > 1 ? anp_sys_nanoseconds() : 0;

    for (uint32_t k = 0; k < list->group_count; k++) {
        uint64_t values[ANP_READ_HEADER + list->groups[k].count];

        if (list->groups[k].count == 0)
            continue;

        const int result = !list->hardware && perf->software
                               ? anp_software_call(perf, by_owner, values)
                               : anp_group_read(&list->groups[k], values);
        if (result == ANP_EVICTED)
            perf->evicted = list;
        if (result < 0)
            return result;
        if (anp_is_off_limits(perf, &list->groups[k])) {
            reading->off_limits += values[ANP_READ_RUNNING];
            values[ANP_READ_RUNNING] = 0;
        }
        add_group(list, k, values, totals, reading);
    }
    if (list->kinds > 1)
        reading->spread = anp_sys_nanoseconds() - begin;
    return 0;
}

static enum anp_baseline_life life_of_baseline(const struct anp_perf *perf)
{
    for (const struct anp_group_list *list = perf->lists; list < perf->lists + perf->list_count;
         list++)
        for (uint32_t k = 0; k < list->group_count; k++)
            if (anp_group_is_mapped(&list->groups[k]) && list->groups[k].members->page->index)
                return ANP_LONG_BASELINE;
    return ANP_SHORT_BASELINE;
}

/* Mapped counts give no times, so the group list's stand still. */
static bool read_mapped_counts(struct anp_perf *perf, const struct anp_group_list *list,
                               uint64_t *totals, struct anp_reading *reading)
{
    struct anp_software *software = perf->software;
    const enum anp_baseline_life life = life_of_baseline(perf);

    if (!anp_software_is_usable(software) ||
        !(anp_software_refresh(software, life) ||
          (anp_software_baseline_by_page(perf, life) && anp_software_refresh(software, life))))
        return false;
    for (const struct anp_mapped_count *mapped = software->mapped_counts;
         mapped < software->mapped_counts_end; mapped++)
        totals[mapped->column] = anp_mapped_total(mapped);
    *reading = list->base;
    return true;
}

/* The times are old, but their difference stays the same while the group is on its counters. */
static bool read_only_group(const struct anp_group_list *list, uint64_t *totals,
                            struct anp_reading *reading)
{
    uint64_t values[ANP_READ_HEADER + list->groups->count];

    if (anp_group_read_pages(list->groups, values, NULL) != ANP_ON_COUNTERS)
        return false;
    add_group(list, 0, values, totals, reading);
    return true;
}

/* The age of a page whose group is on its counters. The thread has had its CPU for that long. */
static uint64_t time_on_cpu(const struct anp_perf *perf)
{
    for (uint32_t i = 0; i < perf->list_count; i++) {
        const struct anp_group *group = perf->lists[i].groups;

        if (!anp_group_is_mapped(group))
            continue;

        anp_page *page = group->members[0].page;
        const uint32_t lock = page->lock;
        ANP_PAGE_FENCE();

        const uint64_t age = page->index && anp_page_tick_length(page)
                                 ? anp_page_age(page, anp_arch_ticks())
                                 : UNKNOWN_AGE;
        ANP_PAGE_FENCE();
        if (age != UNKNOWN_AGE && page->lock == lock)
            return age;
    }
    return UNKNOWN_AGE;
}

/* A waiting group's page is of use only if it is no older than the thread's time on the CPU, for
 * time asleep must not count as enabled. Kernels before 5.15 do not keep it that fresh. */
static bool read_turns(const struct anp_group_list *list, uint64_t on_cpu, uint64_t *totals,
                       struct anp_reading *reading)
{
    uint64_t values[ANP_READ_HEADER + list->groups->count];
    uint64_t age = 0;

    if (on_cpu == UNKNOWN_AGE)
        return false;

    const enum anp_place place = anp_group_read_pages(list->groups, values, &age);
    if (place == ANP_UNREADABLE || (place == ANP_OFF_COUNTERS && age > on_cpu + SWITCH_NS))
        return false;
    values[ANP_READ_ENABLED] += age;
    values[ANP_READ_RUNNING] += place == ANP_ON_COUNTERS ? age : 0;
    add_group(list, 0, values, totals, reading);
    return true;
}

/* Nothing was lost if the kinds' running times add up to the enabled time of the one that runs now.
 * Then the group list's times can stand still. Anything else is for the kernel's own times to
 * judge. */
static bool read_kinds(const struct anp_perf *perf, const struct anp_group_list *list,
                       uint64_t *totals, struct anp_reading *reading)
{
    uint64_t values[ANP_MOST_MAPPED_KINDS][ANP_READ_HEADER + perf->count + 1];
    uint64_t running = 0;
    uint64_t off_limits = 0;
    int64_t enabled = INT64_MAX;

    for (uint32_t k = 0; k < list->kinds; k++) {
        const enum anp_place place = anp_group_is_mapped(&list->groups[k])
                                         ? anp_group_read_pages(&list->groups[k], values[k], NULL)
                                         : ANP_UNREADABLE;
        const bool is_off_limits = anp_is_off_limits(perf, &list->groups[k]);

        if (place == ANP_UNREADABLE || (place == ANP_ON_COUNTERS && is_off_limits))
            return false;
        if (is_off_limits)
            off_limits += values[k][ANP_READ_RUNNING];
        else
            running += values[k][ANP_READ_RUNNING];
        if (place == ANP_ON_COUNTERS)
            enabled = (int64_t)(values[k][ANP_READ_ENABLED] - list->base.enabled[k]);
    }
    if (off_limits != list->base.off_limits ||
        enabled > (int64_t)(running - list->base.times.running + list->base.spread))
        return false;
    for (uint32_t k = 0; k < list->kinds; k++)
        add_group(list, k, values[k], totals, reading);
    *reading = list->base;
    return true;
}

/* Changes nothing unless it succeeds. */
static bool read_by_pages(struct anp_perf *perf, const struct anp_group_list *list, uint64_t on_cpu,
                          uint64_t *totals, struct anp_reading *reading)
{
    if (!list->hardware)
        return read_mapped_counts(perf, list, totals, reading);
    if (!anp_group_is_mapped(list->groups) || list->kinds > ANP_MOST_MAPPED_KINDS)
        return false;
    if (list->kinds > 1)
        return read_kinds(perf, list, totals, reading);
    return perf->request.multiplex ? read_turns(list, on_cpu, totals, reading)
                                   : read_only_group(list, totals, reading);
}

int anp_read_lists(struct anp_perf *perf, enum anp_reader reader, uint64_t *totals,
                   struct anp_reading *readings)
{
    const bool by_pages = reader == ANP_OWNER_BY_PAGES;
    const uint64_t on_cpu = by_pages && perf->request.multiplex ? time_on_cpu(perf) : UNKNOWN_AGE;
    int result = 0;

    memset(totals, 0, perf->count * sizeof *totals);
    for (uint32_t i = 0; result == 0 && i < perf->list_count; i++) {
        const struct anp_group_list *list = &perf->lists[i];

        readings[i] = (struct anp_reading){0};
        if (!by_pages || !read_by_pages(perf, list, on_cpu, totals, &readings[i]))
            result = read_by_calls(perf, list, reader != ANP_OTHER_THREAD, totals, &readings[i]);
    }
    return result;
}

bool anp_lists_are_readable(struct anp_perf *perf)
{
    uint64_t totals[perf->count + 1];
    struct anp_reading reading = {0};
    bool are_readable = true;

    memset(totals, 0, sizeof totals);
    for (uint32_t i = 0; are_readable && i < perf->list_count; i++)
        are_readable = read_by_pages(perf, &perf->lists[i], time_on_cpu(perf), totals, &reading);
    return are_readable;
}
