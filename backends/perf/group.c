#include "backends/perf/group.h"
#include "backends/perf/attr.h"
#include "backends/perf/syscalls.h"
#include "lib/base/array.h"
#include "lib/base/descriptors.h"
#include "lib/base/text.h"
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum { MISMATCH_RETRIES = 100000 };

bool anp_member_is_ours(struct anp_member *member)
{
    const int fd = member->fd;

    if (fd >= 0 && anp_sys_id(fd) != member->id) {
        member->closed_fd = fd;
        member->holder = ANP_CLOSED_BY_PROGRAM;
        member->fd = -1;
    }
    return member->holder != ANP_CLOSED_BY_PROGRAM;
}

int anp_group_check(const struct anp_group *group)
{
    return group->count == 0 || anp_member_is_ours(group->members) ? 0 : ANP_CLOSED;
}

static int open_member(const struct anp_group *group, struct perf_event_attr *attr,
                       enum anp_lifetime lifetime)
{
    const int leader = group->count == 0 ? -1 : group->members[0].fd;
    const int fd = anp_sys_open(attr, group->thread, group->cpu, leader, lifetime);

    if (fd != -ENOENT || !group->core_type)
        return fd;

    const int result = anp_use_arm_code(attr, group->core_type);
    return result < 0 ? result : anp_sys_open(attr, group->thread, group->cpu, leader, lifetime);
}

/* Leaves the member without a page if the kernel refuses the mapping. */
static int hold_by_page(const struct anp_group *group, struct perf_event_attr *attr,
                        struct anp_member *member)
{
    const int fd = open_member(group, attr, ANP_CLOSED_AT_ONCE);

    if (fd < 0)
        return fd;
    member->page = anp_sys_map(fd, 1);
    member->fd = -1;
    member->holder = ANP_HELD_BY_PAGE;
    anp_sys_close(fd);
    return 0;
}

static int hold_by_descriptor(const struct anp_group *group, struct perf_event_attr *attr,
                              bool wants_page, struct anp_member *member)
{
    member->fd = open_member(group, attr, ANP_KEPT);
    if (member->fd < 0)
        return member->fd;
    member->holder = ANP_HELD_BY_DESCRIPTOR;
    member->id = anp_sys_id(member->fd);
    member->page = wants_page ? anp_sys_map(member->fd, 1) : NULL;
    return 0;
}

int anp_group_add(struct anp_group *group, struct perf_event_attr attr, uint32_t column)
{
    const bool leads = group->count == 0;
    const bool wants_page = group->mapping != ANP_UNMAPPED && group->mapped == group->count;
    struct anp_member member = {.column = column, .lock = ANP_NO_LOCK};
    int result = 0;

    if (anp_grow(&group->members, group->count, sizeof *group->members) < 0)
        return -ENOMEM;
    attr.read_format = ANP_READ_FORMAT;
    attr.disabled = leads;
    attr.enable_on_exec &= leads;
    attr.pinned &= leads;
    if (wants_page && group->mapping == ANP_MAPPED_FOR_GOOD && !leads && !attr.sample_period)
        result = hold_by_page(group, &attr, &member);
    if (result == 0 && !member.page)
        result = hold_by_descriptor(group, &attr, wants_page, &member);
    if (result < 0)
        return result;
    group->members[group->count++] = member;
    group->mapped += member.page != NULL;
    return 0;
}

static void unmap_member(struct anp_group *group, struct anp_member *member)
{
    if (!member->page)
        return;
    anp_sys_unmap(member->page, 1);
    member->page = NULL;
    group->mapped--;
}

void anp_group_unmap(struct anp_group *group)
{
    for (uint32_t i = 0; i < group->count; i++)
        unmap_member(group, &group->members[i]);
}

void anp_group_truncate(struct anp_group *group, uint32_t column)
{
    /* A `slots` leader may have been given a column after its members. */
    if (group->count > 1 && group->members[0].column >= column && group->members[1].column < column)
        group->members[0].column = ANP_NO_COLUMN;
    while (group->count > 0) {
        struct anp_member *last = &group->members[group->count - 1];

        if (last->column < column || (last->column == ANP_NO_COLUMN && column > 0))
            return;
        unmap_member(group, last);
        if (!anp_member_is_ours(last))
            anp_forget_descriptor(last->closed_fd);
        else if (last->holder == ANP_HELD_BY_DESCRIPTOR)
            anp_sys_close(last->fd);
        group->count--;
    }
    free(group->members);
    group->members = NULL;
}

void anp_group_forget_pages(struct anp_group *group)
{
    for (uint32_t i = 0; i < group->count; i++)
        group->members[i].page = NULL;
    group->mapped = 0;
}

int anp_group_enable(const struct anp_group *group, bool enabled)
{
    if (group->count == 0)
        return 0;
    return anp_sys_ioctl(group->members[0].fd,
                         enabled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, NULL);
}

int anp_group_enable_all(const struct anp_group *group, bool mixes_pmus)
{
    if (group->count == 0)
        return 0;
    for (uint32_t i = 1; mixes_pmus && i < group->count; i++)
        (void)anp_sys_ioctl(group->members[i].fd, PERF_EVENT_IOC_ENABLE, NULL);
    return anp_sys_ioctl(group->members[0].fd, PERF_EVENT_IOC_ENABLE, ANP_WHOLE_GROUP);
}

int anp_group_read(const struct anp_group *group, uint64_t *values)
{
    if (!anp_member_may_be_read(group->members))
        return ANP_CLOSED;

    const size_t size = (ANP_READ_HEADER + (size_t)group->count) * sizeof *values;
    long got = anp_sys_read(group->members[0].fd, values, size);

    /* While a child exits, its copy of the group is short of members. */
    for (int retry = 0; got == -ECHILD && retry < MISMATCH_RETRIES; retry++) {
        sched_yield();
        got = anp_sys_read(group->members[0].fd, values, size);
    }
    if (ANP_LIKELY(got == (long)size && values[ANP_READ_COUNT] == group->count))
        return 0;
    for (uint32_t i = 0; i < group->count; i++)
        if (!anp_member_is_ours(&group->members[i]))
            return ANP_CLOSED;
    if (got < 0)
        return (int)got;
    return got == 0 ? ANP_EVICTED : -ENODATA;
}

static bool read_member(const struct anp_group *group, anp_page *page, bool is_on, uint64_t *count)
{
    uint32_t lock;

    do {
        lock = page->lock;
        ANP_PAGE_FENCE();

        const uint32_t index = page->index;
        if (!page->cap_user_rdpmc || (index != 0) != is_on ||
            (is_on &&
             !(group->core_type ? anp_arch_is_on_every_kind(index) : anp_arch_can_read(index))))
            return false;
        *count = (uint64_t)page->offset +
                 (is_on ? anp_read_counter(index, anp_page_spare_bits(page)) : 0);
        ANP_PAGE_FENCE();
    } while (page->lock != lock);
    return true;
}

enum anp_place anp_group_read_pages(const struct anp_group *group, uint64_t *values, uint64_t *age)
{
    anp_page *leader = group->members[0].page;
    uint32_t lock;
    bool is_on;
    bool is_readable;

    do {
        lock = leader->lock;
        ANP_PAGE_FENCE();
        is_on = leader->index != 0;
        is_readable = !age || anp_page_tick_length(leader);
        for (uint32_t i = 0; is_readable && i < group->count; i++)
            is_readable =
                read_member(group, group->members[i].page, is_on, &values[ANP_READ_HEADER + i]);
        values[ANP_READ_ENABLED] = leader->time_enabled;
        values[ANP_READ_RUNNING] = leader->time_running;
        if (age && is_readable)
            *age = anp_page_age(leader, anp_arch_ticks());
        ANP_PAGE_FENCE();
    } while (leader->lock != lock);
    if (!is_readable)
        return ANP_UNREADABLE;
    return is_on ? ANP_ON_COUNTERS : ANP_OFF_COUNTERS;
}
