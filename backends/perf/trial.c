#include "backends/perf/trial.h"
#include "backends/perf/attr.h"
#include "backends/perf/syscalls.h"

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

        if (!anp_group_read_pages(group, values))
            return;

        const uint64_t middle = anp_sys_nanoseconds();
        (void)anp_group_read(group, values);

        const uint64_t end = anp_sys_nanoseconds();
        by_instruction = middle - begin < by_instruction ? middle - begin : by_instruction;
        by_syscall = end - middle < by_syscall ? end - middle : by_syscall;
    }
    mapping = by_instruction > by_syscall ? ANP_UNMAPPED : ANP_MAPPED_FOR_GOOD;
}

static int group_runs(struct anp_group *group)
{
    uint64_t values[ANP_READ_HEADER + group->count];
    int result = anp_group_read(group, values);

    /* An earlier trial, with one more event, may have left it evicted. */
    if (result < 0 && result != ANP_EVICTED)
        return result;

    const uint64_t before = result == 0 ? values[ANP_READ_RUNNING] : 0;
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
        result = group_runs(&copy);
    anp_group_truncate(&copy, 0);
    return result;
}

static uint64_t fingerprint(const struct anp_perf *perf, const struct anp_group *group)
{
    const uint64_t prime = UINT64_C(0x9e3779b97f4a7c15);
    uint64_t hash = prime;

    for (uint32_t i = 0; i < group->count; i++) {
        const struct anp_term *term = perf->columns[group->members[i].column].term;

        hash = (hash ^ term->type) * prime;
        hash = (hash ^ hash >> 32 ^ term->config) * prime;
        hash = (hash ^ hash >> 32 ^ term->config1) * prime;
    }
    return hash;
}

/* A start checks such a group again, so a stale memory cannot lead to a wrong count. */
static int own_group_runs(struct anp_perf *perf, struct anp_group *group)
{
    const uint64_t hash = fingerprint(perf, group);
    uint64_t *memory = &proven[(hash >> 32) % REMEMBERED_GROUPS];

    if (*memory == hash)
        return 1;
    perf->has_run = true;

    const int result = group_runs(group);
    if (result > 0)
        *memory = hash;
    return result;
}

int anp_lane_runs(struct anp_perf *perf, struct anp_lane *lane)
{
    const struct anp_request *request = &perf->request;
    const bool own = request->counts_caller && !request->inherit && !request->start_on_exec;
    uint32_t first = 0;

    if (own && !request->multiplex && lane->kinds == 1 && lane->groups[0].cpu < 0 && !lane->topdown)
        return own_group_runs(perf, &lane->groups[0]);
    perf->has_run = true;
    while (first + lane->kinds < lane->group_count && lane->groups[first].gone)
        first += lane->kinds;
    /* On a hybrid CPU only one kind of core can be tried: the one where this thread is. It may
     * move meanwhile, hence the second round. */
    for (uint32_t i = 0; i < (lane->kinds > 1 ? 2 * lane->kinds : 1); i++) {
        struct anp_group *group = &lane->groups[first + (i < lane->kinds ? i : i - lane->kinds)];

        if (group->count == 0)
            return 1;

        const int result = own || group->cpu >= 0 ? group_runs(group) : copy_runs(perf, group);
        if (result != 0)
            return result;
    }
    return 0;
}
