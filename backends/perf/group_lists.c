/* Finding each column a group list that it fits. */
#include "backends/perf/attr.h"
#include "backends/perf/counters.h"
#include "backends/perf/software.h"
#include "backends/perf/syscalls.h"
#include "lib/base/array.h"
#include "lib/base/cpu.h"
#include "lib/base/lock.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include <errno.h>
#include <stdlib.h>

/* Beside a loop that does nothing but make threads, about one attempt in 20 has to be repeated. */
enum { REOPEN_ATTEMPTS = 12 };

static bool share_pmu(const struct anp_group_list *list, const struct anp_term *term)
{
    const struct anp_term *first = list->first_term;

    if (term->only_cpu != first->only_cpu)
        return false;
    if (!term->only_cpu && (term->source == ANP_SOFTWARE || term->source == ANP_PROBE))
        return !list->hardware;
    if (term->source != first->source)
        return false;
    return term->source == ANP_CORE ||
           (term->type == first->type &&
            strcmp(anp_or_empty(term->cpus), anp_or_empty(first->cpus)) == 0);
}

static int add_group(struct anp_group_list *list, pid_t thread, int cpu, uint32_t core_type)
{
    if (anp_grow(&list->groups, list->group_count, sizeof *list->groups) < 0)
        return ANYPAPI_ENOMEM;
    list->groups[list->group_count++] =
        (struct anp_group){.thread = thread, .cpu = cpu, .core_type = core_type};
    return 0;
}

static int add_package_groups(struct anp_group_list *list, const char *cpus)
{
    int result = 0;

    for (int cpu = anp_next_cpu(cpus, -1); result == 0 && cpu >= 0; cpu = anp_next_cpu(cpus, cpu))
        result = add_group(list, -1, cpu, 0);
    if (result == 0 && list->group_count == 0)
        return anp_fail(ANYPAPI_EUNAVAILABLE, "its PMU has no CPU online to count on.");
    return result;
}

static uint32_t core_type_of(const struct anp_pmus *cores, int cpu)
{
    for (size_t i = 0; cores->count > 1 && i < cores->count; i++)
        if (anp_next_cpu(anp_or_empty(cores->all[i].cpus), cpu - 1) == cpu)
            return cores->all[i].type;
    return 0;
}

static uint32_t count_cpus(const struct anp_pmus *cores)
{
    uint32_t count = 0;

    for (size_t i = 0; i < cores->count; i++)
        for (int cpu = -1; (cpu = anp_next_cpu(anp_or_empty(cores->all[i].cpus), cpu)) >= 0;)
            count++;
    return count;
}

/* The time on other CPUs looks like time without a counter, so only pinning can show a loss. */
static int add_groups_on_cpu(const struct anp_request *request, const struct anp_pmus *cores,
                             struct anp_group_list *list)
{
    const int cpu = list->first_term->only_cpu - 1;
    const size_t threads = request->counts_caller ? 1 : request->thread_count;
    int result = 0;

    if (request->cpu >= 0)
        return anp_fail(ANYPAPI_ENOTSUP, "its set counts CPU %d. Leave out cpu=.", request->cpu);
    if (list->first_term->source == ANP_CORE &&
        (request->multiplex || request->inherit || request->whole_process))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "a hardware event with cpu= needs a set of one thread that is neither "
                        "multiplexed nor inherited. Keep the program to that CPU instead.");
    for (size_t i = 0; result == 0 && i < threads; i++)
        result = add_group(list, request->counts_caller ? 0 : request->threads[i], cpu,
                           core_type_of(cores, cpu));
    return result;
}

static int lay_out_groups(const struct anp_request *request, struct anp_group_list *list)
{
    static const struct anp_pmus no_cores;
    const struct anp_pmus *cores = &no_cores;
    const struct anp_term *term = list->first_term;
    const size_t threads = request->counts_caller ? 1 : request->thread_count;
    int result = term->source == ANP_CORE ? anp_core_pmus(&cores) : 0;

    if (result < 0)
        return result;
    if (term->only_cpu && term->only_cpu != request->cpu + 1)
        return add_groups_on_cpu(request, cores, list);
    if (request->cpu >= 0)
        return add_group(list, -1, request->cpu, core_type_of(cores, request->cpu));
    if (term->source == ANP_PACKAGE)
        return add_package_groups(list, anp_or_empty(term->cpus));
    if (cores->count > 1)
        list->kinds = (uint32_t)cores->count;
    if (cores->count > 1 && (request->inherit || request->whole_process))
        list->most_running = count_cpus(cores);
    for (size_t i = 0; result == 0 && i < threads * list->kinds; i++)
        result = add_group(list, request->counts_caller ? 0 : request->threads[i / list->kinds], -1,
                           list->kinds > 1 ? cores->all[i % list->kinds].type : 0);
    return result;
}

static void truncate_list(struct anp_group_list *list, size_t count)
{
    for (uint32_t i = 0; i < list->group_count; i++)
        anp_group_truncate(&list->groups[i], count > list->first_column ? (uint32_t)count : 0);
}

void anp_lists_truncate(struct anp_perf *perf, size_t count)
{
    for (uint32_t i = 0; i < perf->list_count; i++)
        truncate_list(&perf->lists[i], count);
    while (perf->list_count > 0 && perf->lists[perf->list_count - 1].first_column >= count)
        free(perf->lists[--perf->list_count].groups);
}

/* Opens the event on its own, to tell a full group from an event that is refused anywhere. */
static int explain(const struct anp_perf *perf, const struct anp_group *group,
                   struct perf_event_attr attr, int error)
{
    const struct anp_column *column = &perf->columns[perf->count];

    attr.disabled = 1;
    if (group->count > 0 && (error == EINVAL || error == ENOSPC || error == E2BIG)) {
        const int alone = anp_sys_open(&attr, group->thread, group->cpu, -1, ANP_CLOSED_AT_ONCE);

        if (alone >= 0) {
            anp_sys_close(alone);
            return anp_explain_full_group(group->count, column->braces && perf->request.multiplex);
        }
        error = -alone;
    }
    if (error == EINVAL && attr.inherit && !perf->request.inherit) {
        struct anp_request with_children = perf->request;

        with_children.inherit = true;
        (void)anp_attr_for(&with_children, column, group, &attr);
        attr.disabled = 1;

        const int fd = anp_sys_open(&attr, group->thread, group->cpu, -1, ANP_CLOSED_AT_ONCE);
        if (fd >= 0) {
            anp_sys_close(fd);
            return anp_fail(ANYPAPI_ENOTSUP,
                            "before Linux 5.13, a process's later threads are counted only along "
                            "with its children. Add ANYPAPI_INHERIT.");
        }
    }
    return anp_explain_refusal(error, column->term, &attr, group);
}

/* A group stops taking members when its thread begins to exit, or has swapped its counters with a
 * new child's. Opening it afresh tells the first by ESRCH, and cures the second. */
static int reopen_with(const struct anp_perf *perf, struct anp_group *group,
                       struct perf_event_attr attr, uint32_t column)
{
    struct anp_group fresh = {.thread = group->thread,
                              .cpu = group->cpu,
                              .core_type = group->core_type,
                              .topdown = group->topdown};
    int result = 0;

    for (uint32_t i = 0; result == 0 && i < group->count; i++)
        result = anp_group_add(&fresh, anp_member_attr(&perf->request, perf->columns, group, i),
                               group->members[i].column);
    if (result == 0)
        result = anp_group_add(&fresh, attr, column);
    anp_group_truncate(result == 0 ? group : &fresh, 0);
    if (result == 0)
        *group = fresh;
    return result;
}

/* A child that began between two members has only the first, and no read works while it lives. */
static bool has_partial_heir(const struct anp_group *group)
{
    uint64_t values[ANP_READ_HEADER + group->count];

    return anp_sys_read(group->members[0].fd, values, sizeof values) == -ECHILD;
}

static int add_member(const struct anp_perf *perf, struct anp_group *group,
                      struct perf_event_attr attr, uint32_t column)
{
    const bool target_moves_on = attr.inherit && group->thread && group->count > 0;
    int result = anp_group_add(group, attr, column);

    for (int attempt = 0; target_moves_on && attempt < REOPEN_ATTEMPTS; attempt++) {
        if (result == 0 && has_partial_heir(group))
            anp_group_truncate(group, column);
        else if (result != -EINVAL && result != -ENODEV)
            break;
        result = reopen_with(perf, group, attr, column);
    }
    return result;
}

/* Returns a negative errno, as add_member() does. The leader also serves as the column of `slots`,
 * of which the CPU has only one. */
static int add_topdown_member(const struct anp_perf *perf, struct anp_group *group,
                              struct perf_event_attr attr)
{
    const struct anp_term *term = perf->columns[perf->count].term;
    const bool is_slots = term->config == ANP_SLOTS_CONFIG;
    int result = 0;

    if (group->count == 0)
        group->topdown = term;
    if (group->count == 0 && !is_slots)
        result = anp_group_add(group, anp_slots_attr(&perf->request, group), ANP_NO_COLUMN);
    if (result < 0)
        return result;
    if (!is_slots || group->count == 0 || group->members[0].column != ANP_NO_COLUMN ||
        attr.sample_period)
        return add_member(perf, group, attr, (uint32_t)perf->count);
    group->members[0].column = (uint32_t)perf->count;
    return 0;
}

static int join_group(struct anp_perf *perf, const struct anp_group_list *list,
                      struct anp_group *group)
{
    const struct anp_column *column = &perf->columns[perf->count];
    struct perf_event_attr attr;
    const bool is_off_limits = anp_is_off_limits(perf, group);
    const bool applies = anp_attr_for(&perf->request, column, group, &attr) && !is_off_limits;

    if (!applies && !is_off_limits && perf->request.kind)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "it belongs to another kind of core than %s, to which the set is kept. "
                        "Count it in a set of its own.",
                        perf->request.kind->name);
    if (!applies && list->kinds == 1)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "it belongs to another kind of core than CPU %d. Count one of that kind.",
                        group->cpu);
    if (group->gone || (!applies && group->count > 0))
        return 0;
    if (!applies)
        attr = anp_timekeeper_attr(&perf->request, group);
    anp_software_amend(&perf->request, column, &attr);
    group->mapping = anp_wants_user_reads(&perf->request, column->term, group)
                         ? anp_mapping_that_pays()
                         : ANP_UNMAPPED;

    int error =
        list->topdown && applies
            ? -add_topdown_member(perf, group, attr)
            : -add_member(perf, group, attr, applies ? (uint32_t)perf->count : ANP_NO_COLUMN);
    if (error == ESRCH && perf->request.whole_process) {
        anp_group_truncate(group, 0);
        group->gone = true;
        return 0;
    }
    if (error)
        return explain(perf, group, attr, error);
    if (applies && column->period)
        error = -anp_sys_signal_caller(group->members[group->count - 1].fd, ANP_OVERFLOW_SIGNAL);
    if (error)
        return anp_fail_system(error, "have a signal sent by", "a counter");
    return 0;
}

static int try_list(struct anp_perf *perf, struct anp_group_list *list)
{
    uint32_t others = 0;

    for (uint32_t i = 0; i < list->kinds; i++)
        if (list->groups[i].count > others + 1)
            others = list->groups[i].count - 1;
    /* Alone, a multiplexed event will get its turn whoever else is counting. */
    if (perf->request.multiplex && list->first_column == perf->count)
        return 0;

    const int runs = anp_list_runs(perf, list);
    if (runs < 0)
        return anp_fail_system(-runs, "try", "a counter");
    return runs ? 0 : anp_explain_idle_group(others);
}

static int join_list(struct anp_perf *perf, struct anp_group_list *list, bool other_sets_run)
{
    const enum anp_source source = list->first_term->source;
    uint32_t gone = 0;
    int result = 0;

    for (uint32_t i = 0; result == 0 && i < list->group_count; i++) {
        result = join_group(perf, list, &list->groups[i]);
        gone += list->groups[i].gone;
    }
    if (result == 0 && gone == list->group_count)
        result = anp_explain_refusal(ESRCH, list->first_term, NULL, &list->groups[0]);
    if (result == 0 && !other_sets_run && (!list->first_term->only_cpu || perf->request.cpu >= 0) &&
        (source == ANP_CORE || source == ANP_PACKAGE))
        result = try_list(perf, list);
    if (result < 0)
        anp_lists_truncate(perf, perf->count);
    return result;
}

static int open_list(struct anp_perf *perf, const struct anp_column *column, bool topdown,
                     bool other_sets_run)
{
    if (anp_grow(&perf->lists, perf->list_count, sizeof *perf->lists) < 0)
        return ANYPAPI_ENOMEM;

    struct anp_group_list *list = &perf->lists[perf->list_count++];
    *list = (struct anp_group_list){
        .first_term = column->term,
        .first_column = (uint32_t)perf->count,
        .kinds = 1,
        .most_running = 1,
        .topdown = topdown,
        .braces = column->braces,
        .hardware = column->term->only_cpu ||
                    (column->term->source != ANP_SOFTWARE && column->term->source != ANP_PROBE),
    };

    const int result = lay_out_groups(&perf->request, list);
    if (result == 0)
        return join_list(perf, list, other_sets_run);
    anp_lists_truncate(perf, perf->count);
    return result;
}

static bool count_same_modes(const struct anp_term *a, const struct anp_term *b)
{
    return a->domain == b->domain && a->exclude_host == b->exclude_host &&
           a->exclude_guest == b->exclude_guest;
}

int anp_lists_add(struct anp_perf *perf, const struct anp_column *column, bool other_sets_run)
{
    const int topdown = anp_is_topdown(column->term);

    if (topdown < 0)
        return topdown;
    for (uint32_t i = 0; i < perf->list_count; i++) {
        struct anp_group_list *list = &perf->lists[i];
        const bool takes_turns = perf->request.multiplex && list->hardware;

        if (!share_pmu(list, column->term) || list->topdown != topdown ||
            (takes_turns && column->braces && list->braces != column->braces))
            continue;
        /* The kernel would give it the leader's modes without a word. */
        if (topdown && !count_same_modes(list->first_term, column->term)) {
            if (takes_turns)
                continue;
            return anp_fail(
                ANYPAPI_ECONFLICT,
                "top-down events share one counter, so those of a set need the same modifiers. "
                "Make them the same, or turn on multiplexing (ANYPAPI_MULTIPLEX).");
        }

        const int result = join_list(perf, list, other_sets_run);
        if (result != ANYPAPI_ECONFLICT || !takes_turns || column->braces)
            return result;
    }
    return open_list(perf, column, topdown, other_sets_run);
}
