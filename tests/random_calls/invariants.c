/*
 * What must hold of a set between two calls. The linker puts the wrappers below around every public
 * call that changes a set, so a test that is linked with them aborts at the first call that breaks
 * one. The library itself has no such check, and never aborts.
 */
#include "tests/random_calls/invariants.h"
#include "backends/perf/counters.h"
#include "lib/base/lock.h"
#include "lib/set/set.h"
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

static bool counts_its_pages(const struct anp_group *group)
{
    uint32_t pages = 0;

    for (uint32_t i = 0; i < group->count; i++)
        pages += group->members[i].page != NULL;
    return group->mapped == pages;
}

static const char *broken_in_groups(const anypapi_set *set, const struct anp_perf *perf)
{
    const bool is_enabled = perf->state == ANP_GROUPS_ENABLED;

    if (anp_set_runs(set) && !is_enabled)
        return "a running set's groups are enabled";
    if (!anp_set_runs(set) && is_enabled && !perf->parks)
        return "a stopped set's groups are enabled only if it parks";
    for (uint32_t i = 0; i < perf->list_count; i++)
        for (uint32_t k = 0; k < perf->lists[i].group_count; k++)
            if (!counts_its_pages(&perf->lists[i].groups[k]))
                return "a group knows how many pages it has";
    return NULL;
}

static const char *broken_in_hot_path(const anypapi_set *set)
{
    const struct anp_thread *reader = set->hot_reader;
    const struct anp_thread *starter = set->hot_starter;

    if (reader != ANP_NOBODY && (!reader || reader != set->owner || !anp_set_runs(set)))
        return "only the owner of a running set reads on the hot path";
    if (starter != ANP_NOBODY && (!starter || starter != set->owner || anp_set_runs(set)))
        return "only the owner of a stopped set starts on the hot path";
    if (set->lost && (reader != ANP_NOBODY || starter != ANP_NOBODY))
        return "a lost set is off the hot path";
    return NULL;
}

const char *broken_invariant(const anypapi_set *set)
{
    const struct anp_binding *binding = &set->binding;

    if (set->started_count > set->count)
        return "no more events have been started than there are";
    if (set->count != binding->event_count)
        return "the binding has every event";
    if ((anp_set_runs(set) || set->owner) && !binding->counters)
        return "a set that runs or has an owner has counters";
    if (anp_set_runs(set) && set->started_count != set->count)
        return "a running set has started every event";

    const char *broken = broken_in_hot_path(set);
    if (!broken && binding->counters && binding->backend->id == ANYPAPI_BACKEND_PERF)
        broken = broken_in_groups(set, anp_perf_of(binding->counters));
    return broken;
}

/* The lock keeps out the exit of the set's owner, and this thread's callbacks. */
static void check(const anypapi_set *set, const char *call)
{
    const int earlier_errno = errno;
    const bool locks = !anp_in_callback();

    if (!set)
        return;
    if (locks)
        anp_lock();

    const char *broken = broken_invariant(set);
    if (broken) {
        (void)fprintf(stderr, "FAIL: after %s it is not true that %s\n", call, broken);
        abort();
    }
    if (locks)
        anp_unlock();
    errno = earlier_errno;
}

#define CHECK_AFTER(call, parameters, arguments)                                                   \
    __typeof__(call) __real_##call, __wrap_##call;                                                 \
    int __wrap_##call parameters                                                                   \
    {                                                                                              \
        const int result = __real_##call arguments;                                                \
                                                                                                   \
        check(set, #call);                                                                         \
        return result;                                                                             \
    }

CHECK_AFTER(anypapi_add, (anypapi_set * set, const char *events), (set, events))
CHECK_AFTER(anypapi_add_event, (anypapi_set * set, const char *name), (set, name))
CHECK_AFTER(anypapi_remove, (anypapi_set * set, size_t index), (set, index))
CHECK_AFTER(anypapi_set_options, (anypapi_set * set, const anypapi_options *options),
            (set, options))
CHECK_AFTER(anypapi_on_overflow,
            (anypapi_set * set, size_t index, int64_t period, int64_t timer_ns,
             anypapi_overflow_handler handler, void *data),
            (set, index, period, timer_ns, handler, data))
CHECK_AFTER(anypapi_start, (anypapi_set * set), (set))
CHECK_AFTER(anypapi_resume, (anypapi_set * set), (set))
CHECK_AFTER(anypapi_stop, (anypapi_set * set, int64_t *counts), (set, counts))
CHECK_AFTER(anypapi_reset, (anypapi_set * set), (set))
CHECK_AFTER(anypapi_accumulate, (anypapi_set * set, int64_t *totals), (set, totals))
CHECK_AFTER(anypapi_write, (anypapi_set * set, const int64_t *counts), (set, counts))

__typeof__(anypapi_open) __real_anypapi_open, __wrap_anypapi_open;

anypapi_set *__wrap_anypapi_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = __real_anypapi_open(events, options);

    check(set, "anypapi_open");
    return set;
}
