#include "backends/perf/attr.h"
#include "backends/perf/counters.h"
#include "backends/perf/syscalls.h"
#include "lib/base/pin.h"
#include "lib/base/pmus.h"
#include "lib/base/tasks.h"
#include "lib/names/resolve.h"
#include <sched.h>

enum { TIMINGS = 3, REMEMBERED_GROUPS = 64 };

static enum anp_mapping mapping = ANP_MAPPED_ON_TRIAL;

/* Fingerprints of groups that have run, as a trial costs more than opening them. */
static uint64_t proven[REMEMBERED_GROUPS];

enum anp_mapping anp_mapping_that_pays(void)
{
    return mapping;
}

static void time_both_ways(const struct anp_group *group, uint64_t *values)
{
    uint64_t by_instruction = UINT64_MAX;
    uint64_t by_syscall = UINT64_MAX;

    for (int i = 0; i < TIMINGS; i++) {
        const uint64_t begin = anp_sys_nanoseconds();

        if (anp_group_read_pages(group, values, NULL) != ANP_ON_COUNTERS)
            return;

        const uint64_t middle = anp_sys_nanoseconds();
        (void)anp_group_read(group, values);

        const uint64_t end = anp_sys_nanoseconds();
        by_instruction = middle - begin < by_instruction ? middle - begin : by_instruction;
        by_syscall = end - middle < by_syscall ? end - middle : by_syscall;
    }
    mapping = by_instruction > by_syscall ? ANP_UNMAPPED : ANP_MAPPED_FOR_GOOD;
}

/* True if its pages show the group on the counters, which saves two system calls. */
static bool runs_by_its_pages(const struct anp_group *group, uint64_t *values)
{
    if (mapping != ANP_MAPPED_FOR_GOOD || !anp_group_is_mapped(group) ||
        anp_group_enable(group, true) < 0)
        return false;

    const bool runs = anp_group_read_pages(group, values, NULL) == ANP_ON_COUNTERS;
    return anp_group_enable(group, false) == 0 && runs;
}

static int runs_by_its_times(struct anp_group *group, uint64_t *values)
{
    const bool is_new = group->count == 1 && !group->core_type && !group->topdown;
    int result = is_new ? 0 : anp_group_read(group, values);

    /* An earlier trial, with one more event, may have left it evicted. */
    if (result < 0 && result != ANP_EVICTED)
        return result;

    const uint64_t before = result == 0 && !is_new ? values[ANP_READ_RUNNING] : 0;
    result = anp_group_enable(group, true);
    if (result < 0)
        return result;
    if (mapping == ANP_MAPPED_ON_TRIAL && anp_group_is_mapped(group))
        time_both_ways(group, values);
    result = anp_group_enable(group, false);
    if (result == 0)
        result = anp_group_read(group, values);
    if (mapping == ANP_UNMAPPED)
        anp_group_unmap(group);
    if (result == ANP_EVICTED)
        return 0;
    return result < 0 ? result : values[ANP_READ_RUNNING] > before;
}

/* Unless it is for one kind of core, the group's last member is the event that is being added. */
static int group_runs(const struct anp_perf *perf, struct anp_group *group)
{
    uint64_t values[ANP_READ_HEADER + group->count];
    const int result = runs_by_its_pages(group, values) ? 1 : runs_by_its_times(group, values);

    if (result > 0 && !group->core_type && values[ANP_READ_HEADER + group->count - 1] > 0)
        anp_note_counted(perf->columns[perf->count].term);
    return result;
}

/* Another thread may be asleep, so the same events are tried on this one. */
static int copy_runs(const struct anp_perf *perf, const struct anp_group *group)
{
    const struct anp_request request = {.cpu = -1, .domain = perf->request.domain};
    struct anp_group copy = {.cpu = -1, .core_type = group->core_type, .topdown = group->topdown};
    int result = 0;

    for (uint32_t i = 0; result == 0 && i < group->count; i++) {
        struct perf_event_attr attr = anp_member_attr(&request, perf->columns, group, i);

        attr.sample_period = 0;
        attr.pinned = anp_member_attr(&perf->request, perf->columns, group, i).pinned;
        result = anp_group_add(&copy, attr, i);
    }
    if (result == 0)
        result = group_runs(perf, &copy);
    anp_group_truncate(&copy, 0);
    return result;
}

static bool counts_caller_alone(const struct anp_request *request)
{
    return request->counts_caller && !request->inherit && !request->start_on_exec;
}

static int runs_here(struct anp_perf *perf, struct anp_group *group)
{
    if (counts_caller_alone(&perf->request) || group->cpu >= 0)
        return group_runs(perf, group);
    return copy_runs(perf, group);
}

static const char *cpus_of_kind(uint32_t core_type)
{
    const struct anp_pmus *cores = NULL;

    for (size_t i = 0; anp_core_pmus(&cores) == 0 && i < cores->count; i++)
        if (cores->all[i].type == core_type && cores->all[i].cpus)
            return cores->all[i].cpus;
    return "";
}

/* A group runs only while the thread is on its kind of core, so the thread visits one, and comes
 * back to where it was. It never goes where its affinity forbids: such a kind passes untried. */
static int runs_on_its_kind(struct anp_perf *perf, struct anp_group *group, bool *was_tried)
{
    const pid_t caller = anp_caller_id();
    const int home = sched_getcpu();
    const int cpu = anp_cpu_among(0, cpus_of_kind(group->core_type));
    struct anp_pin *visit = NULL;
    struct anp_pin *way_back = NULL;

    *was_tried = cpu >= 0 && anp_pin(caller, cpu, &visit) == 0;
    if (!*was_tried)
        return 1;

    const int result = runs_here(perf, group);
    if (cpu != home)
        (void)anp_pin(caller, home, &way_back);
    anp_unpin(visit);
    if (way_back)
        anp_unpin(way_back);
    return result;
}

static uint64_t fingerprint(const struct anp_perf *perf, const struct anp_group *group)
{
    const uint64_t prime = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = prime + group->core_type;

    for (uint32_t i = 0; i < group->count; i++) {
        const uint32_t column = group->members[i].column;

        hash *= prime;
        if (column == ANP_NO_COLUMN)
            continue;

        const struct anp_term *term = perf->columns[column].term;
        hash = (hash ^ term->type) * prime;
        hash = (hash ^ hash >> 32 ^ term->config) * prime;
        hash = (hash ^ hash >> 32 ^ term->config1) * prime;
    }
    return hash;
}

/* Every start or read checks such a group again, so a stale memory cannot lead to a wrong count. */
static int runs_or_ran_before(struct anp_perf *perf, struct anp_group *group)
{
    const uint64_t hash = fingerprint(perf, group);
    uint64_t *memory = &proven[(hash >> 32) % REMEMBERED_GROUPS];
    bool was_tried = true;

    if (*memory == hash)
        return 1;

    const int result =
        group->core_type ? runs_on_its_kind(perf, group, &was_tried) : runs_here(perf, group);
    if (result > 0 && was_tried)
        *memory = hash;
    return result;
}

static int group_gets_counters(struct anp_perf *perf, struct anp_group *group)
{
    const struct anp_request *request = &perf->request;

    if (group->count == 0 || anp_is_off_limits(perf, group))
        return 1;
    if (group->cpu >= 0)
        return runs_here(perf, group);
    if (request->multiplex && group->core_type)
        return runs_on_its_kind(perf, group, &(bool){false});
    if (group->core_type || (counts_caller_alone(request) && !request->multiplex))
        return runs_or_ran_before(perf, group);
    return runs_here(perf, group);
}

int anp_list_runs(struct anp_perf *perf, struct anp_group_list *list)
{
    uint32_t first = 0;
    int result = 1;

    while (first + list->kinds < list->group_count && list->groups[first].gone)
        first += list->kinds;
    for (uint32_t i = 0; result > 0 && i < list->kinds; i++)
        result = group_gets_counters(perf, &list->groups[first + i]);
    return result;
}
