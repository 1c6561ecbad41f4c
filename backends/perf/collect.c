/* Reading and stopping any set on the perf backend. All is async-signal-safe. */
#include "backends/perf/counters.h"
#include "backends/perf/software.h"
#include "lib/base/error.h"
#include <errno.h>

static int fail_lost(const struct anp_perf *perf, const struct anp_group_list *list)
{
    if (perf->request.kind)
        return anp_fail_signal_safe(
            ANYPAPI_ELOST, list->first_term->name,
            "its set counts on one kind of core only, and the thread has run "
            "on another, or else something took the counters. Keep the thread "
            "on the cores where the set was opened.");
    if (list->kinds > 1)
        return anp_fail_signal_safe(
            ANYPAPI_ELOST, list->first_term->name,
            "its set lost the counters for part of the run, to another set or "
            "program, or on a kind of core where the thread could not run when "
            "the set was opened. Start it again, or turn on multiplexing "
            "(ANYPAPI_MULTIPLEX) for estimates.");
    return anp_fail_signal_safe(
        ANYPAPI_ELOST, list->first_term->name,
        "its set lost the counters for part of the run, to another set or to "
        "another program. Stop that one, or turn on multiplexing "
        "(ANYPAPI_MULTIPLEX) for estimates.");
}

static int fail_wrong_pages(const struct anp_perf *perf)
{
    const uint32_t column = perf->software->group->members[0].column;

    return anp_fail_signal_safe(ANYPAPI_ELOST, perf->columns[column].term->name,
                                "the kernel's mapped pages missed some of its set's events. Start "
                                "or reset the set, which is read by system call from now on.");
}

int anp_perf_fail(const struct anp_perf *perf, int error)
{
    const char *name = perf->columns[0].term->name;

    if (error == ANP_EVICTED && perf->evicted)
        return fail_lost(perf, perf->evicted);
    if (error == ANP_CLOSED || anp_perf_check(perf) < 0)
        return anp_fail_signal_safe(
            ANYPAPI_ELOST, name,
            "the program has closed the file descriptor of its counter. Stop "
            "the set and start it again.");
    errno = -error;
    return anp_fail_signal_safe(ANYPAPI_ESYS, name, "the kernel refused a call on its counter.");
}

int anp_perf_check(const struct anp_perf *perf)
{
    int result = 0;

    for (uint32_t i = 0; i < perf->list_count; i++)
        for (uint32_t k = 0; k < perf->lists[i].group_count; k++)
            if (anp_group_check(&perf->lists[i].groups[k]) < 0)
                result = ANP_CLOSED;
    return result;
}

enum change { DISABLE, ENABLE, ENABLE_ALL };

static inline int change_group(const struct anp_perf *perf, const struct anp_group_list *list,
                               const struct anp_group *group, enum change change)
{
    if (change != DISABLE && perf->awaits_exec && group->cpu < 0)
        return 0;
    return change == ENABLE_ALL ? anp_group_enable_all(group, perf->mixes_pmus && !list->hardware)
                                : anp_group_enable(group, change == ENABLE);
}

static inline int switch_lists(const struct anp_perf *perf, bool hardware, enum change change)
{
    const struct anp_group_list *lists_end = perf->lists + perf->list_count;
    int result = 0;

    for (const struct anp_group_list *list = perf->lists; list < lists_end; list++) {
        for (uint32_t k = 0; list->hardware == hardware && k < list->group_count; k++) {
            const int error = change_group(perf, list, &list->groups[k], change);

            result = error < 0 ? error : result;
        }
    }
    return result;
}

/* Hardware group lists are enabled last and disabled first, so that they count less of our own
 * work. */
static inline int switch_all(struct anp_perf *perf, enum change change)
{
    if (change == DISABLE && perf->software)
        anp_software_drop_baseline(perf->software);

    const int first = switch_lists(perf, change == DISABLE, change);
    const int second = switch_lists(perf, change != DISABLE, change);

    return first < 0 ? first : second;
}

int anp_perf_switch(struct anp_perf *perf, bool enabled)
{
    return switch_all(perf, enabled ? ENABLE : DISABLE);
}

int anp_perf_enable_all(struct anp_perf *perf)
{
    return switch_all(perf, ENABLE_ALL);
}

/* On a hybrid CPU each kind of core is enabled all the time and runs for its share. The shares are
 * not read at one instant, so they may fall short by as long as the reading took, for each thread
 * that ran meanwhile. */
static struct anp_times times_since_base(const struct anp_group_list *list,
                                         const struct anp_reading *now)
{
    struct anp_times times = {now->times.enabled - list->base.times.enabled,
                              now->times.running - list->base.times.running};

    if (list->kinds > 1) {
        const uint64_t on_its_kind = times.running;
        const uint64_t away = now->off_limits - list->base.off_limits;

        times.enabled /= list->kinds;
        if (times.running + (now->spread + list->base.spread) * list->most_running >= times.enabled)
            times.running = times.enabled;
        if (away > 0 && times.enabled < on_its_kind + away)
            times.enabled = on_its_kind + away;
        if (away > 0)
            times.running = on_its_kind;
    }
    return times;
}

static void rebase(struct anp_perf *perf, const uint64_t *totals,
                   const struct anp_reading *readings)
{
    for (size_t i = 0; i < perf->count; i++)
        perf->base[i] = totals[i];
    for (uint32_t i = 0; i < perf->list_count; i++) {
        perf->lists[i].base = readings[i];
        if (perf->lists[i].hardware)
            perf->lag = readings[i].times.enabled - readings[i].times.running;
    }
}

/* A page's clock is rounded, so its times may be just short of those that a call gave before. */
static uint64_t not_negative(uint64_t difference)
{
    return (int64_t)difference < 0 ? 0 : difference;
}

static void spread_times(const struct anp_group_list *list, struct anp_times list_times,
                         struct anp_times *times)
{
    list_times =
        (struct anp_times){not_negative(list_times.enabled), not_negative(list_times.running)};
    for (uint32_t k = 0; k < list->group_count; k++) {
        const struct anp_group *group = &list->groups[k];

        for (uint32_t i = 0; i < group->count; i++)
            if (group->members[i].column != ANP_NO_COLUMN)
                times[group->members[i].column] = list_times;
    }
}

/* Returns a group list that lost its counters, or NULL. With `times`, none can. */
static const struct anp_group_list *check_coverage(const struct anp_perf *perf,
                                                   const struct anp_reading *readings,
                                                   struct anp_times *times)
{
    for (uint32_t i = 0; i < perf->list_count; i++) {
        const struct anp_group_list *list = &perf->lists[i];
        struct anp_times list_times = times_since_base(list, &readings[i]);

        /* Mapped counts leave the base's times behind, so a call's would reach back too far. */
        if (!list->hardware && perf->software)
            list_times.enabled = 0;
        /* Software events never wait for a counter, whatever their times say. */
        if (!list->hardware)
            list_times.running = list_times.enabled;
        if (times)
            spread_times(list, list_times, times);
        else if ((int64_t)(list_times.enabled - list_times.running) > 0)
            return list;
    }
    return NULL;
}

static int disable(struct anp_perf *perf)
{
    perf->state = ANP_GROUPS_DISABLED;
    perf->awaits_exec = false;
    return anp_perf_switch(perf, false);
}

static int read_and_stop(struct anp_perf *perf, enum anp_reader reader, uint64_t *totals,
                         struct anp_reading *readings)
{
    const enum anp_reader by_calls = reader == ANP_OTHER_THREAD ? reader : ANP_OWNER_BY_CALLS;

    if (perf->parks && reader != ANP_OTHER_THREAD)
        return anp_read_lists(perf, reader, totals, readings);
    if (perf->weighs_times) {
        const int result = anp_read_lists(perf, by_calls, totals, readings);
        const int disabled = disable(perf);

        return result < 0 ? result : disabled;
    }

    const int result = disable(perf);
    return result < 0 ? result : anp_read_lists(perf, by_calls, totals, readings);
}

/* Only an enable gives an evicted group another chance. */
static int read_afresh(struct anp_perf *perf, enum anp_reader reader, uint64_t *totals,
                       struct anp_reading *readings)
{
    int result = anp_read_lists(perf, reader, totals, readings);

    if (result == ANP_EVICTED) {
        result = anp_perf_switch(perf, true);
        if (result == 0)
            result = anp_read_lists(perf, reader, totals, readings);
    }
    if (result != ANP_EVICTED) {
        perf->evicted = NULL;
        perf->pages_were_wrong = false;
    }
    return result;
}

static bool were_ever_enabled(const struct anp_perf *perf, const struct anp_reading *readings)
{
    for (uint32_t i = 0; i < perf->list_count; i++)
        if (readings[i].times.enabled > 0)
            return true;
    return false;
}

int anp_perf_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const enum anp_reader reader = how & ANP_BY_OWNER ? ANP_OWNER_BY_PAGES : ANP_OTHER_THREAD;
    uint64_t totals[perf->count + 1];
    struct anp_reading readings[perf->list_count + 1];
    const bool awaited_exec = perf->awaits_exec;
    int result;

    if (how & ANP_STOP)
        result = read_and_stop(perf, reader, totals, readings);
    else if (how & ANP_FORGET_LOSS)
        result = read_afresh(perf, reader, totals, readings);
    else
        result = anp_read_lists(perf, reader, totals, readings);
    if (result < 0) {
        anp_clear_counts(counts, perf->count);
        return anp_perf_fail(perf, result);
    }
    if (awaited_exec)
        counters->lacks_exec = !were_ever_enabled(perf, readings);

    const struct anp_group_list *loser =
        perf->evicted ? perf->evicted : check_coverage(perf, readings, times);
    for (size_t i = 0; i < perf->count; i++)
        counts[i] = (int64_t)(totals[i] - perf->base[i]);

    const bool is_whole = (how & ANP_FORGET_LOSS) || (!loser && !perf->pages_were_wrong);
    if (is_whole && (how & ANP_RESTART))
        rebase(perf, totals, readings);
    if (reader != ANP_OTHER_THREAD && perf->state == ANP_GROUPS_ENABLED)
        anp_software_note_call(perf);
    if (is_whole)
        return 0;
    anp_clear_counts(counts, perf->count);
    return loser ? fail_lost(perf, loser) : fail_wrong_pages(perf);
}

int anp_perf_take_base(struct anp_perf *perf, enum anp_reader reader)
{
    uint64_t totals[perf->count + 1];
    struct anp_reading readings[perf->list_count + 1];
    const int result = anp_read_lists(perf, reader, totals, readings);

    if (result == 0)
        rebase(perf, totals, readings);
    return result;
}
