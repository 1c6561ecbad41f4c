/* Reading and stopping any set on the direct backend. All is async-signal-safe. */
#include "backends/perf/counters.h"
#include "backends/perf/syscalls.h"
#include "lib/base/error.h"
#include <errno.h>
#include <string.h>

/* One lane, summed over its groups. */
struct reading {
    struct anp_times times;
    uint64_t spread;
};

static int fail_lost(const struct anp_lane *lane)
{
    return anp_fail_briefly(ANYPAPI_ELOST, lane->first_term->name,
                            "its set lost the counters for part of the run, to another set or to "
                            "another program. Stop that one, or turn on multiplexing "
                            "(ANYPAPI_MULTIPLEX) for estimates.");
}

int anp_perf_fail(const struct anp_perf *perf, int error)
{
    const char *name = perf->columns[0].term->name;

    if (error == ANP_EVICTED && perf->evicted)
        return fail_lost(perf->evicted);
    if (error == ANP_CLOSED || anp_perf_check(perf) < 0)
        return anp_fail_briefly(ANYPAPI_ELOST, name,
                                "the program has closed the file descriptor of its counter. Stop "
                                "the set and start it again.");
    errno = -error;
    return anp_fail_briefly(ANYPAPI_ESYS, name, "the kernel refused a call on its counter.");
}

int anp_perf_check(const struct anp_perf *perf)
{
    int result = 0;

    for (uint32_t i = 0; i < perf->lane_count; i++)
        for (uint32_t k = 0; k < perf->lanes[i].group_count; k++)
            if (anp_group_check(&perf->lanes[i].groups[k]) < 0)
                result = ANP_CLOSED;
    return result;
}

static inline int switch_lanes(const struct anp_perf *perf, bool hardware, bool enabled)
{
    const struct anp_lane *lanes_end = perf->lanes + perf->lane_count;
    int result = 0;

    for (const struct anp_lane *lane = perf->lanes; lane < lanes_end; lane++) {
        for (uint32_t k = 0; lane->hardware == hardware && k < lane->group_count; k++) {
            const struct anp_group *group = &lane->groups[k];
            const bool waits = enabled && perf->awaits_exec && group->cpu < 0;
            const int error = waits ? 0 : anp_group_enable(group, enabled);

            result = error < 0 ? error : result;
        }
    }
    return result;
}

/* Hardware lanes are enabled last and disabled first, so that they count less of our own work. */
int anp_perf_switch(struct anp_perf *perf, bool enabled)
{
    const int first = enabled ? switch_lanes(perf, false, true) : switch_lanes(perf, true, false);
    const int second = enabled ? switch_lanes(perf, true, true) : switch_lanes(perf, false, false);

    return first < 0 ? first : second;
}

static int add_group(const struct anp_group *group, bool by_pages, uint64_t *totals,
                     struct anp_times *times)
{
    uint64_t values[ANP_READ_HEADER + group->count];

    if (group->count == 0)
        return 0;
    if (!by_pages || !anp_group_is_mapped(group) || !anp_group_read_pages(group, values)) {
        const int result = anp_group_read(group, values);

        if (result < 0)
            return result;
    }
    for (uint32_t i = 0; i < group->count; i++)
        if (group->members[i].column != ANP_NO_COLUMN)
            totals[group->members[i].column] += values[ANP_READ_HEADER + i];
    times->enabled += values[ANP_READ_ENABLED];
    times->running += values[ANP_READ_RUNNING];
    return 0;
}

static int read_lanes(struct anp_perf *perf, bool by_pages, uint64_t *totals,
                      struct reading *readings)
{
    memset(totals, 0, perf->count * sizeof *totals);
    for (uint32_t i = 0; i < perf->lane_count; i++) {
        const struct anp_lane *lane = &perf->lanes[i];
        const uint64_t begin = lane->kinds > 1 ? anp_sys_nanoseconds() : 0;

        readings[i] = (struct reading){0};
        for (uint32_t k = 0; k < lane->group_count; k++) {
            const int result = add_group(&lane->groups[k], by_pages, totals, &readings[i].times);

            if (result == ANP_EVICTED)
                perf->evicted = lane;
            if (result < 0)
                return result;
        }
        if (lane->kinds > 1)
            readings[i].spread = anp_sys_nanoseconds() - begin;
    }
    return 0;
}

/* On a hybrid CPU each kind of core is enabled all the time and runs for its share. The shares are
 * not read at one instant, so they may fall short by as long as the reading took, for each thread
 * that ran meanwhile. */
static struct anp_times times_since_base(const struct anp_lane *lane, const struct reading *now)
{
    struct anp_times times = {now->times.enabled - lane->base.enabled,
                              now->times.running - lane->base.running};

    if (lane->kinds > 1) {
        times.enabled /= lane->kinds;
        if (times.running + (now->spread + lane->base_spread) * lane->most_running >= times.enabled)
            times.running = times.enabled;
    }
    return times;
}

static void rebase(struct anp_perf *perf, const uint64_t *totals, const struct reading *readings)
{
    for (size_t i = 0; i < perf->count; i++)
        perf->base[i] = totals[i];
    for (uint32_t i = 0; i < perf->lane_count; i++) {
        perf->lanes[i].base = readings[i].times;
        perf->lanes[i].base_spread = readings[i].spread;
    }
    if (perf->lane_count > 0)
        perf->lag = readings[0].times.enabled - readings[0].times.running;
}

static void spread_times(const struct anp_lane *lane, struct anp_times lane_times,
                         struct anp_times *times)
{
    for (uint32_t k = 0; k < lane->group_count; k++) {
        const struct anp_group *group = &lane->groups[k];

        for (uint32_t i = 0; i < group->count; i++)
            if (group->members[i].column != ANP_NO_COLUMN)
                times[group->members[i].column] = lane_times;
    }
}

/* Returns a lane that lost its counters, or NULL. With `times`, none can. */
static const struct anp_lane *
check_coverage(const struct anp_perf *perf, const struct reading *readings, struct anp_times *times)
{
    for (uint32_t i = 0; i < perf->lane_count; i++) {
        const struct anp_lane *lane = &perf->lanes[i];
        struct anp_times lane_times = times_since_base(lane, &readings[i]);

        /* Software events never wait for a counter, whatever their times say. */
        if (!lane->hardware)
            lane_times.running = lane_times.enabled;
        if (times)
            spread_times(lane, lane_times, times);
        else if ((int64_t)(lane_times.enabled - lane_times.running) > 0)
            return lane;
    }
    return NULL;
}

static int disable(struct anp_perf *perf)
{
    const int result = anp_perf_switch(perf, false);

    perf->enabled = perf->awaits_exec = false;
    return result;
}

static int read_and_stop(struct anp_perf *perf, bool by_owner, uint64_t *totals,
                         struct reading *readings)
{
    if (perf->parks && by_owner)
        return read_lanes(perf, true, totals, readings);
    if (perf->weighs_times) {
        const int result = read_lanes(perf, false, totals, readings);
        const int disabled = disable(perf);

        return result < 0 ? result : disabled;
    }

    const int result = disable(perf);
    return result < 0 ? result : read_lanes(perf, false, totals, readings);
}

/* Only an enable gives an evicted group another chance. */
static int read_afresh(struct anp_perf *perf, bool by_owner, uint64_t *totals,
                       struct reading *readings)
{
    perf->evicted = NULL;

    int result = read_lanes(perf, by_owner, totals, readings);
    if (result == ANP_EVICTED && (result = anp_perf_switch(perf, true)) == 0) {
        perf->evicted = NULL;
        result = read_lanes(perf, by_owner, totals, readings);
    }
    return result;
}

int anp_perf_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const bool by_owner = how & ANP_BY_OWNER;
    uint64_t totals[perf->count + 1];
    struct reading readings[perf->lane_count + 1];
    const int result = how & ANP_STOP          ? read_and_stop(perf, by_owner, totals, readings)
                       : how & ANP_FORGET_LOSS ? read_afresh(perf, by_owner, totals, readings)
                                               : read_lanes(perf, by_owner, totals, readings);

    if (result < 0) {
        anp_clear_counts(counts, perf->count);
        return anp_perf_fail(perf, result);
    }

    const struct anp_lane *loser =
        perf->evicted ? perf->evicted : check_coverage(perf, readings, times);
    for (size_t i = 0; i < perf->count; i++)
        counts[i] = (int64_t)(totals[i] - perf->base[i]);
    if (how & ANP_FORGET_LOSS)
        loser = NULL;
    if (!loser && (how & ANP_RESTART))
        rebase(perf, totals, readings);
    if (!loser)
        return 0;
    anp_clear_counts(counts, perf->count);
    return fail_lost(loser);
}

int anp_perf_take_base(struct anp_perf *perf, bool by_pages)
{
    uint64_t totals[perf->count + 1];
    struct reading readings[perf->lane_count + 1];
    const int result = read_lanes(perf, by_pages, totals, readings);

    if (result == 0)
        rebase(perf, totals, readings);
    return result;
}
