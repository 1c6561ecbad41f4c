/* One kernel group: events that are scheduled, and read, together. */
#ifndef ANP_PERF_GROUP_H
#define ANP_PERF_GROUP_H

#include "backends/backend.h"
#include "backends/perf/page.h"
#include <errno.h>

/* The column of a member that is there only for its times, or to lead. */
#define ANP_NO_COLUMN UINT32_MAX

/* In place of a descriptor. A mapping keeps its event open, and only the leader is ever called. */
#define ANP_HELD_BY_PAGE INT32_MIN

/* Whether new members get a page. Without one, for whatever reason, the group is read by system
 * call. Pages that are on trial may be taken away again. */
enum anp_mapping { ANP_UNMAPPED, ANP_MAPPED_ON_TRIAL, ANP_MAPPED_FOR_GOOD };

struct anp_member {
    anp_page *page; /* NULL unless it can be read in user space */
    int fd; /* with its bits inverted once the program has closed it, so that calls on it fail */
    uint32_t column;
    uint64_t id; /* anp_sys_id() */
};

struct anp_group {
    struct anp_member *members; /* the leader first, then by column */
    uint32_t count;
    uint32_t mapped; /* how many members have a page */
    enum anp_mapping mapping;
    pid_t thread;
    int cpu;
    uint32_t core_type; /* on a hybrid CPU, the PMU that it counts on; else 0 */
    const struct anp_term *topdown; /* if `slots` leads it, the term whose modes it counts */
    bool gone; /* its thread exited before the set was complete */
};

/* What read(2) gives, followed by each member's count. */
enum { ANP_READ_COUNT, ANP_READ_ENABLED, ANP_READ_RUNNING, ANP_READ_HEADER };

#define ANP_READ_FORMAT                                                                            \
    (PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING)

/* Failures are a negative errno, among them these. */
enum {
    ANP_CLOSED = -EBADF, /* the program has closed a descriptor of the group */
    ANP_EVICTED = -EBUSY /* a pinned group found no counters, and stays off until it is enabled */
};

/* Makes sure that the leader's descriptor is still ours: 0, or ANP_CLOSED. */
int anp_group_check(const struct anp_group *group);

/* The group must be disabled: behind an enabled leader a new member may not count. */
int anp_group_add(struct anp_group *group, struct perf_event_attr attr, uint32_t column);

void anp_group_unmap(struct anp_group *group);

/* Closes the members from `column` on, and the leader too if it has no column and is left alone. */
void anp_group_truncate(struct anp_group *group, uint32_t column);

/* In a forked child, which has the descriptors but not the pages. */
void anp_group_forget_pages(struct anp_group *group);

int anp_group_enable(const struct anp_group *group, bool enabled);

/* Fills ANP_READ_HEADER + count values. */
int anp_group_read(const struct anp_group *group, uint64_t *values);

/* The same in user space. The times are right only in their difference. */
bool anp_group_read_pages(const struct anp_group *group, uint64_t *values);

static inline bool anp_group_is_mapped(const struct anp_group *group)
{
    return group->count > 0 && group->mapped == group->count;
}

#endif
