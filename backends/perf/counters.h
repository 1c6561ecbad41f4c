/* A set on the direct backend. */
#ifndef ANP_PERF_COUNTERS_H
#define ANP_PERF_COUNTERS_H

#include "backends/perf/group.h"

/* Columns of one PMU that are scheduled together, as a group on each thread or CPU that they count
 * and, on a hybrid CPU, for each kind of core. */
struct anp_lane {
    struct anp_group *groups;
    struct anp_times base; /* summed over the groups, when the counts were last zero */
    uint64_t base_spread; /* how far apart in time the groups gave `base` */
    const struct anp_term *first_term;
    uint32_t first_column;
    uint32_t group_count;
    uint32_t kinds; /* of core */
    uint32_t most_running; /* how many threads of one group can be running at once */
    uint32_t braces;
    bool topdown; /* it has Intel's top-down events, and no others */
    bool hardware; /* its events wait for counters, as software events and probes do not */
};

struct anp_perf {
    struct anp_counters head;
    /* The only group's, on the hot path. */
    const struct anp_member *members;
    uint64_t *base; /* by column: the kernel's total when the count was last zero */
    size_t count; /* of columns */
    uint64_t lag; /* lanes[0].base.enabled - lanes[0].base.running */
    bool parks;
    bool enabled; /* in the kernel, so also while parked */
    bool settled; /* a start need not read the counters */
    bool has_run; /* in a start or a trial; until then every count and time is 0 */
    bool awaits_exec;
    const struct anp_lane *evicted; /* a pinned lane that was found off its counters, or NULL */
    /* Groups are switched one by one. Where their times are weighed against each other, a moment in
     * which only some were enabled would distort them, so the set is read while all are. */
    bool weighs_times;
    uint64_t *resting; /* by column, once `settled`: where the disabled counters stand */
    uint32_t lane_count;
    uint32_t parkable_count; /* the columns before the first that must not be left enabled */
    struct anp_lane *lanes;
    struct anp_column *columns;
    struct anp_request request;
};

static inline struct anp_perf *anp_perf_of(struct anp_counters *counters)
{
    return (struct anp_perf *)counters;
}

/* lanes.c */

/* Opens the column that follows the others. */
int anp_lanes_add(struct anp_perf *perf, const struct anp_column *column, bool crowded);
void anp_lanes_truncate(struct anp_perf *perf, size_t count);

/* collect.c */

int anp_perf_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times);

/* Enables or disables every group. A negative errno on failure. */
int anp_perf_switch(struct anp_perf *perf, bool enabled);

/* Makes sure that the leaders' descriptors are still ours: 0, or ANP_CLOSED. */
int anp_perf_check(const struct anp_perf *perf);

/* Makes the counts zero as of now. A negative errno on failure. */
int anp_perf_take_base(struct anp_perf *perf, bool by_pages);

/* Records the failure for a negative errno. */
int anp_perf_fail(const struct anp_perf *perf, int error);

/* start.c */

int anp_perf_start(struct anp_counters *counters);

/* Just after an enable: disables the set again and fails, unless it got its counters. */
int anp_perf_confirm_start(struct anp_perf *perf);

/* hot_path.c */

void anp_perf_choose_hot_path(struct anp_perf *perf);

#endif
