/* A set on the perf backend. */
#ifndef ANP_PERF_COUNTERS_H
#define ANP_PERF_COUNTERS_H

#include "backends/perf/group.h"
#include "lib/base/pmus.h"

/* A hybrid CPU with more kinds of core is read by system call. */
enum { ANP_MOST_MAPPED_KINDS = 3 };

/* A group list's times at one moment. */
struct anp_reading {
    struct anp_times times; /* summed over the groups */
    uint64_t
        off_limits; /* the running time of the groups that are off limits, which is not in it */
    uint64_t spread; /* how far apart in time the groups gave them */
    uint64_t enabled[ANP_MOST_MAPPED_KINDS]; /* of the first groups, one by one */
};

/* Who reads, and how. */
enum anp_reader { ANP_OTHER_THREAD, ANP_OWNER_BY_CALLS, ANP_OWNER_BY_PAGES };

/* Columns of one PMU that are scheduled together, as a group on each thread or CPU that they count
 * and, on a hybrid CPU, for each kind of core. */
struct anp_group_list {
    struct anp_group *groups;
    struct anp_reading base; /* when the counts were last zero */
    const struct anp_term *first_term;
    uint32_t first_column;
    uint32_t group_count;
    uint32_t kinds; /* of core */
    uint32_t most_running; /* how many threads of one group can be running at once */
    uint32_t braces;
    bool topdown; /* it has Intel's top-down events, and no others */
    bool hardware; /* its events wait for counters, as software events and probes do not */
};

/*
 * The state of a set's groups in the kernel. A set is parked if they are enabled while it is
 * stopped.
 *
 *   From       By                                          To
 *   settled    a start                                     enabled
 *   settled    a change to the set                         disabled
 *   disabled   a start                                     enabled
 *   enabled    a stop that parks                           enabled
 *   enabled    the hot path's stop of mapped counters      settled
 *   enabled    any other stop, unparking, a failed start   disabled
 */
enum anp_group_state {
    ANP_GROUPS_DISABLED, /* a start must read where they stand */
    ANP_GROUPS_SETTLED, /* disabled at `stopped_totals`, unless the program's prctl() came since */
    ANP_GROUPS_ENABLED
};

struct anp_perf {
    struct anp_counters head;
    /* On the hot path: those of the group of hardware events, or else of the only group. */
    struct anp_member *members, *members_end;
    struct anp_software *software; /* NULL unless the software events may be mapped */
    uint64_t *base; /* by column: the kernel's total when the count was last zero */
    size_t count; /* of columns */
    uint64_t lag; /* of a hardware group list's base: its enabled time less its running time */
    uint32_t calls_left; /* reads by system call until mapping is considered; 0 for never */
    volatile bool
        is_caching_fields; /* a signal handler that finds this set leaves the cached fields alone */
    bool paused; /* around an overflow callback */
    bool parks;
    bool mixes_pmus; /* it has a clock or a probe, each of which is a PMU to itself */
    uint8_t state; /* an anp_group_state */
    bool awaits_exec;
    const struct anp_group_list
        *evicted; /* a pinned one that was found off its counters; or NULL */
    bool pages_were_wrong; /* the software events' mapped counts have missed some in this run */
    /* Groups are switched one by one. Where their times are weighed against each other, a moment in
     * which only some were enabled would distort them, so the set is read while all are. */
    bool weighs_times;
    uint64_t *stopped_totals; /* by column, once settled: where the disabled counters stand */
    uint32_t stopped_lock; /* of the leader's page then; it changes if the program enables them */
    uint32_t list_count;
    uint32_t parkable_count; /* the columns before the first that must not be left enabled */
    struct anp_group_list *lists;
    struct anp_column *columns;
    struct anp_request request;
    /* If the caller's children inherit: the threads that were there before the counters, sorted. */
    pid_t *older_threads;
    size_t older_count;
};

static inline struct anp_perf *anp_perf_of(struct anp_counters *counters)
{
    return (struct anp_perf *)counters;
}

/* True for a group on another kind of core than its set is kept to. It counts nothing of the set's,
 * and only shows that the target has been there. The other groups' times cannot show that, as the
 * kernel may drop the time for which a child that has exited was away. */
static inline bool anp_is_off_limits(const struct anp_perf *perf, const struct anp_group *group)
{
    return perf->request.kind && group->core_type && group->core_type != perf->request.kind->type;
}

/* group_lists.c */

/* Opens the column that follows the others. */
int anp_lists_add(struct anp_perf *perf, const struct anp_column *column, bool other_sets_run);
void anp_lists_truncate(struct anp_perf *perf, size_t count);

/* reading.c */

/* The kernel's total of each column, and each group list's times. A negative errno on failure. */
int anp_read_lists(struct anp_perf *perf, enum anp_reader reader, uint64_t *totals,
                   struct anp_reading *readings);

/* Whether the owner could read every group list now without a system call. */
bool anp_lists_are_readable(struct anp_perf *perf);

/* collect.c */

int anp_perf_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times);

/* Enables or disables every group. A negative errno on failure. */
int anp_perf_switch(struct anp_perf *perf, bool enabled);

/* For a start: the same, and the members too, which the program's prctl() may have disabled. */
int anp_perf_enable_all(struct anp_perf *perf);

/* Makes sure that the leaders' descriptors are still ours: 0, or ANP_CLOSED. */
int anp_perf_check(const struct anp_perf *perf);

/* Makes the counts zero as of now. A negative errno on failure. */
int anp_perf_take_base(struct anp_perf *perf, enum anp_reader reader);

/* Records the failure for a negative errno. */
int anp_perf_fail(const struct anp_perf *perf, int error);

/* start.c */

int anp_perf_start(struct anp_counters *counters);

/* Before the counters of a set that counts its caller and inherits are opened. */
void anp_perf_note_older_threads(struct anp_perf *perf);

/* Just after an enable: disables the set again and fails, unless it got its counters. */
int anp_perf_confirm_start(struct anp_perf *perf);

/* hot_path.c */

void anp_perf_choose_hot_path(struct anp_perf *perf);

/*
 * trial.c. The kernel checks a group against an empty PMU, so one that opens may still never run:
 * the NMI watchdog holds a counter. Only a trial tells. Everything here needs the lock.
 */

/* 1 if the group list gets its counters on every kind of core, 0 if not, or a negative errno. */
int anp_list_runs(struct anp_perf *perf, struct anp_group_list *list);

/* The first trial times both ways to read, as a hypervisor can make the instruction the slower. */
enum anp_mapping anp_mapping_that_pays(void);

/* refusal.c: why the kernel refused an event, and what to do about it. */

/* `error` is the errno of opening `attr` on its own, for the group's thread or CPU. */
int anp_explain_refusal(int error, const struct anp_term *term, const struct perf_event_attr *attr,
                        const struct anp_group *group);

/* The event opens alone, but not beside `others` more. */
int anp_explain_full_group(uint32_t others, bool in_braces);

/* The group opened with the event, but did not get the counters in a trial. */
int anp_explain_idle_group(uint32_t others);

#endif
