/* The perf_event_attr that opens a column in a given group. */
#ifndef ANP_PERF_ATTR_H
#define ANP_PERF_ATTR_H

#include "backends/perf/group.h"
#include "lib/names/event.h"
#include <linux/perf_event.h>
#include <stdint.h>

/* False if the column has no meaning on the group's kind of core. */
bool anp_attr_for(const struct anp_request *request, const struct anp_column *column,
                  const struct anp_group *group, struct perf_event_attr *attr);

/* An event that every kind of core has, to learn how long a thread ran there. */
struct perf_event_attr anp_timekeeper_attr(const struct anp_request *request,
                                           const struct anp_group *group);

/* The leader of a group of top-down events. */
struct perf_event_attr anp_slots_attr(const struct anp_request *request,
                                      const struct anp_group *group);

/* The attr for a member that the group already has. */
struct perf_event_attr anp_member_attr(const struct anp_request *request,
                                       const struct anp_column *columns,
                                       const struct anp_group *group, uint32_t member);

/* Whether the set counts its owner alone, who may then read the events' pages. */
static inline bool anp_may_read_pages(const struct anp_request *request)
{
    return ANP_ARCH_READS_COUNTERS && request->counts_caller && !request->inherit &&
           !request->start_on_exec;
}

/* Whether the set is of a kind whose counters may stay enabled while it is stopped. */
static inline bool anp_may_park(const struct anp_request *request)
{
    return request->counts_caller && !request->inherit && !request->multiplex &&
           !request->start_on_exec;
}

/* Whether the counted thread could read the term's counter in the group without a system call. */
bool anp_wants_user_reads(const struct anp_request *request, const struct anp_term *term,
                          const struct anp_group *group);

/*
 * Intel's top-down events say what became of the pipeline's slots. They are fractions of one
 * counter, `slots`, and the kernel opens them only in a group which that counter leads.
 */

enum { ANP_SLOTS_CONFIG = 0x400 };

/* 1 for `slots` and its fractions, 0 for any other term, or an error. Needs the lock. */
int anp_is_topdown(const struct anp_term *term);

/* Page faults in user mode, disabled: the event for trying out the kernel, as it needs no PMU. */
struct perf_event_attr anp_user_faults_attr(void);

/* Before about Linux 6.6, Arm's driver refuses a generic event that names one kind of core. */

/* Rewrites a generic event as the code that it has on the PMU of type `core_type`. Returns 0, or a
 * negative errno: -ENOENT if that is not an Arm core with such an event. Needs the lock. */
int anp_use_arm_code(struct perf_event_attr *attr, uint32_t core_type);

#endif
