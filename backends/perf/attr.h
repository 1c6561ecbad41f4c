/* The perf_event_attr that opens a column in a given group. */
#ifndef ANP_PERF_ATTR_H
#define ANP_PERF_ATTR_H

#include "backends/perf/group.h"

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

/* Whether the set is of a kind whose counters may stay enabled while it is stopped. */
static inline bool anp_may_park(const struct anp_request *request)
{
    return request->counts_caller && !request->inherit && !request->multiplex &&
           !request->start_on_exec;
}

/* Whether the counted thread could read the term in the group without a system call. */
bool anp_wants_user_reads(const struct anp_request *request, const struct anp_term *term,
                          const struct anp_group *group);

#endif
