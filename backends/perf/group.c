#include "backends/perf/group.h"
#include "backends/perf/arm_codes.h"
#include "backends/perf/syscalls.h"
#include "lib/base/array.h"
#include "lib/base/descriptors.h"
#include "lib/base/text.h"
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

enum { MISMATCH_RETRIES = 100000 };

static bool is_ours(struct anp_member *member)
{
    if (member->fd >= 0 && anp_sys_id(member->fd) != member->id)
        member->fd = ~member->fd;
    return member->fd >= 0 || member->fd == ANP_HELD_BY_PAGE;
}

int anp_group_check(const struct anp_group *group)
{
    return group->count == 0 || is_ours(group->members) ? 0 : ANP_CLOSED;
}

static void map_member(struct anp_group *group, struct anp_member *member)
{
    member->page = anp_sys_map(member->fd);
    if (!member->page)
        return;
    /* Touches the page now, so that the fault is not counted later. */
    (void)member->page->lock;
    group->mapped++;
}

int anp_group_add(struct anp_group *group, struct perf_event_attr attr, uint32_t column)
{
    const bool leads = group->count == 0;

    if (anp_grow(&group->members, group->count, sizeof *group->members) < 0)
        return -ENOMEM;
    attr.read_format = ANP_READ_FORMAT;
    attr.disabled = leads;
    attr.enable_on_exec &= leads;
    attr.pinned &= leads;

    const int leader = leads ? -1 : group->members[0].fd;
    int fd = anp_sys_open(&attr, group->thread, group->cpu, leader);
    if (fd == -ENOENT && group->core_type && (fd = anp_use_arm_code(&attr, group->core_type)) == 0)
        fd = anp_sys_open(&attr, group->thread, group->cpu, leader);
    if (fd < 0)
        return fd;

    struct anp_member *member = &group->members[group->count++];
    *member = (struct anp_member){.fd = fd, .column = column};
    if (group->mapping != ANP_UNMAPPED && group->mapped + 1 == group->count)
        map_member(group, member);
    if (member->page && group->mapping == ANP_MAPPED_FOR_GOOD && !leads && !attr.sample_period) {
        anp_sys_close(fd);
        member->fd = ANP_HELD_BY_PAGE;
    } else {
        member->id = anp_sys_id(fd);
    }
    return 0;
}

static void unmap_member(struct anp_group *group, struct anp_member *member)
{
    if (!member->page)
        return;
    anp_sys_unmap(member->page);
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
        if (!is_ours(last))
            anp_forget_descriptor(~last->fd);
        else if (last->fd != ANP_HELD_BY_PAGE)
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

int anp_group_read(const struct anp_group *group, uint64_t *values)
{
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
        if (!is_ours(&group->members[i]))
            return ANP_CLOSED;
    return got < 0 ? (int)got : got == 0 ? ANP_EVICTED : -ENODATA;
}

bool anp_group_read_pages(const struct anp_group *group, uint64_t *values)
{
    for (uint32_t i = 0; i < group->count; i++)
        if (!anp_page_read(group->members[i].page, &values[ANP_READ_HEADER + i]))
            return false;
    values[ANP_READ_ENABLED] = anp_page_lag(group->members[0].page);
    values[ANP_READ_RUNNING] = 0;
    return true;
}
