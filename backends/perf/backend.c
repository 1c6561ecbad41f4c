/* The perf backend: perf_event_open, with nothing in between. */
#include "backends/perf/attr.h"
#include "backends/perf/counters.h"
#include "backends/perf/software.h"
#include "lib/base/array.h"
#include "lib/base/text.h"
#include <stdlib.h>

static int open_counters(const struct anp_request *request, struct anp_counters **counters)
{
    const size_t thread_bytes = request->thread_count * sizeof *request->threads;
    struct anp_perf *perf = calloc(1, sizeof *perf + thread_bytes);

    if (!perf)
        return anp_fail_memory();
    perf->request = *request;
    if (thread_bytes)
        perf->request.threads = memcpy(perf + 1, request->threads, thread_bytes);
    perf->awaits_exec = request->start_on_exec;
    if (request->counts_caller && request->inherit)
        anp_perf_note_older_threads(perf);
    *counters = &perf->head;
    return 0;
}

static void unpark(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);

    if (perf->state != ANP_GROUPS_ENABLED)
        return;
    perf->state = ANP_GROUPS_DISABLED;
    (void)anp_perf_check(perf);
    (void)anp_perf_switch(perf, false);
}

static int add_column(struct anp_counters *counters, const struct anp_column *column,
                      bool other_sets_run)
{
    struct anp_perf *perf = anp_perf_of(counters);

    if (anp_grow(&perf->columns, perf->count, sizeof *perf->columns) < 0 ||
        anp_grow(&perf->base, perf->count, sizeof *perf->base) < 0 ||
        anp_grow(&perf->stopped_totals, perf->count, sizeof *perf->stopped_totals) < 0)
        return ANYPAPI_ENOMEM;
    unpark(counters);
    anp_software_release(perf, false);
    perf->columns[perf->count] = *column;
    perf->base[perf->count] = perf->stopped_totals[perf->count] = 0;

    const int result = anp_lists_add(perf, column, other_sets_run);
    if (result < 0)
        return result;
    if (perf->parkable_count == perf->count && column->term->source != ANP_PROBE &&
        column->term->source != ANP_PACKAGE)
        perf->parkable_count++;
    perf->count++;
    return 0;
}

static void truncate_columns(struct anp_counters *counters, size_t count)
{
    struct anp_perf *perf = anp_perf_of(counters);

    anp_software_release(perf, false);
    anp_lists_truncate(perf, count);
    perf->count = count;
    if (perf->parkable_count > count)
        perf->parkable_count = (uint32_t)count;
}

static bool may_park(const struct anp_perf *perf)
{
    const struct anp_request *request = &perf->request;

    if (!anp_may_park(request) ||
        request->parking < (perf->head.uses_hardware ? ANP_PARK_EVERYTHING : ANP_PARK_SOFTWARE))
        return false;
    return perf->parkable_count == perf->count;
}

static bool has_clock_or_probe(const struct anp_perf *perf)
{
    for (size_t i = 0; i < perf->count; i++) {
        const struct anp_term *term = perf->columns[i].term;

        if (term->source == ANP_PROBE ||
            (term->source == ANP_SOFTWARE && term->config <= PERF_COUNT_SW_TASK_CLOCK))
            return true;
    }
    return false;
}

static void commit(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);

    counters->uses_hardware = false;
    perf->weighs_times = perf->request.multiplex && perf->list_count > 1;
    for (uint32_t i = 0; i < perf->list_count; i++) {
        counters->uses_hardware |= perf->lists[i].hardware;
        perf->weighs_times |= perf->lists[i].kinds > 1;
    }
    perf->parks = may_park(perf);
    perf->mixes_pmus = has_clock_or_probe(perf);
    if (perf->state != ANP_GROUPS_ENABLED)
        perf->state = ANP_GROUPS_DISABLED;
    counters->parks_hardware = perf->parks && counters->uses_hardware;
    anp_software_prepare(perf);
    anp_perf_choose_hot_path(perf);
}

static void close_counters(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);

    /* Closing alone would not stop them while a child that was made without fork() has copies. */
    if (!perf->parks || counters->uses_hardware)
        unpark(counters);
    anp_software_release(perf, true);
    anp_lists_truncate(perf, 0);
    free(perf->lists);
    free(perf->columns);
    free(perf->base);
    free(perf->stopped_totals);
    free(perf->older_threads);
    free(perf);
}

static void abandon(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);

    for (uint32_t i = 0; i < perf->list_count; i++)
        for (uint32_t k = 0; k < perf->lists[i].group_count; k++)
            anp_group_forget_pages(&perf->lists[i].groups[k]);
    anp_software_forget_pages(perf);
    perf->state = ANP_GROUPS_DISABLED;
    close_counters(counters);
}

/* Setting the period, even to the same value, starts a new one. */
static void rewind_periods(struct anp_counters *counters)
{
    const struct anp_perf *perf = anp_perf_of(counters);

    for (uint32_t i = 0; i < perf->list_count; i++) {
        for (uint32_t k = 0; k < perf->lists[i].group_count; k++) {
            const struct anp_group *group = &perf->lists[i].groups[k];

            for (uint32_t m = 0; m < group->count; m++) {
                const struct anp_member *member = &group->members[m];

                if (member->column != ANP_NO_COLUMN && perf->columns[member->column].period)
                    (void)anp_sys_ioctl(member->fd, PERF_EVENT_IOC_PERIOD,
                                        &perf->columns[member->column].period);
            }
        }
    }
}

static bool are_intact(struct anp_counters *counters)
{
    return anp_perf_check(anp_perf_of(counters)) == 0;
}

static bool pause_counters(struct anp_counters *counters, bool paused)
{
    struct anp_perf *perf = anp_perf_of(counters);

    perf->paused = paused;
    if (perf->state != ANP_GROUPS_ENABLED)
        return true;

    const uint64_t begin = perf->weighs_times ? anp_sys_nanoseconds() : 0;
    const int result = anp_perf_switch(perf, !paused);
    /* While one kind of core is switched and the other not yet, their times drift apart. */
    for (uint32_t i = 0; i < perf->list_count; i++)
        if (perf->lists[i].kinds > 1)
            perf->lists[i].base.spread += anp_sys_nanoseconds() - begin;
    return result == 0;
}

static bool reads_in_user_space(struct anp_counters *counters)
{
    return anp_lists_are_readable(anp_perf_of(counters));
}

static void expect_reads(struct anp_counters *counters)
{
    anp_software_map(anp_perf_of(counters));
}

const struct anp_backend anp_perf_backend = {
    .id = ANYPAPI_BACKEND_PERF,
    .name = "perf",
    .title = "the perf backend",
    .automatic = true,
    .takes_one_kind = true,
    .resolve = anp_resolve,
    .open = open_counters,
    .add = add_column,
    .truncate = truncate_columns,
    .commit = commit,
    .unpark = unpark,
    .are_intact = are_intact,
    .close = close_counters,
    .abandon = abandon,
    .collect = anp_perf_collect,
    .rewind = rewind_periods,
    .reads_in_user_space = reads_in_user_space,
    .expect_reads = expect_reads,
    .pause = pause_counters,
};
