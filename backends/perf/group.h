/* One kernel group: events that are scheduled, and read, together. */
#ifndef ANP_PERF_GROUP_H
#define ANP_PERF_GROUP_H

#include "backends/backend.h"
#include "backends/perf/page.h"
#include "lib/base/descriptors.h"
#include <errno.h>

/* The column of a member that is there only for its times, or to lead. */
#define ANP_NO_COLUMN UINT32_MAX

/* A page's lock is even whenever its thread can look at it. Keeping "nothing is cached" in the
 * cached lock itself saves the hot path a comparison. */
#define ANP_NO_LOCK 1

/* Whether new members get a page. Without one, for whatever reason, the group is read by system
 * call. Pages that are on trial may be taken away again. */
enum anp_mapping { ANP_UNMAPPED, ANP_MAPPED_ON_TRIAL, ANP_MAPPED_FOR_GOOD };

/* What keeps a member's event open. */
enum anp_holder {
    ANP_HELD_BY_DESCRIPTOR,
    ANP_HELD_BY_PAGE, /* it needs no descriptor, as only the leader is ever called */
    ANP_CLOSED_BY_PROGRAM
};

struct anp_member {
    anp_page *page; /* NULL unless it is a counter that can be read in user space */
    /* The page's fields as the hot path has cached them, which hold while the page has this lock.
     */
    uint64_t offset;
    uint32_t lock, index, spare_bits;
    uint32_t column;
    int fd; /* -1 unless it is held by its descriptor, so that calls on it fail */
    int closed_fd; /* what that was before the program closed it */
    enum anp_holder holder;
    _Atomic uint64_t trusted_until; /* see descriptors.h */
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

/* False once the program has closed its descriptor. */
bool anp_member_is_ours(struct anp_member *member);

static inline bool anp_member_may_be_read(struct anp_member *member)
{
    return ANP_LIKELY(!anp_renew_trust(&member->trusted_until)) || anp_member_is_ours(member);
}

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

/*
 * Enables the leader, and any member that the program's prctl() has disabled. A member of another
 * PMU would not count if it came after its leader, so a group that `mixes_pmus` takes more calls.
 */
int anp_group_enable_all(const struct anp_group *group, bool mixes_pmus);

/* Fills ANP_READ_HEADER + count values. */
int anp_group_read(const struct anp_group *group, uint64_t *values);

enum anp_place { ANP_UNREADABLE, ANP_OFF_COUNTERS, ANP_ON_COUNTERS };

/*
 * The same in user space, for a mapped group. The times are those of when the pages were written.
 * If `age` is not NULL, it is set to how long ago that was, which takes the page's clock. A group
 * also seems to be off its counters where the thread may not read any, so believe that only beside
 * another that is on them.
 */
enum anp_place anp_group_read_pages(const struct anp_group *group, uint64_t *values, uint64_t *age);

static inline bool anp_group_is_mapped(const struct anp_group *group)
{
    return group->count > 0 && group->mapped == group->count;
}

#endif
