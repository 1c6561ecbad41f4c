/* Starting, reading and stopping a set on the PAPI backend. */
#include "backends/papi/counters.h"
#include "lib/base/descriptors.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include <stdlib.h>
#include <string.h>

_Static_assert(sizeof(long long) == sizeof(int64_t), "PAPI's counts are ours");

static int fail_signal_safe(const struct anp_papi_counters *papi, int code, const char *cause)
{
    return anp_fail_signal_safe(code, papi->columns[0].asked.term->name, cause);
}

static int fail_lost(const struct anp_papi_counters *papi, int64_t *counts)
{
    anp_clear_counts(counts, papi->count);
    return fail_signal_safe(
        papi, ANYPAPI_ELOST,
        "PAPI cannot read its set, which lost its counters. The program may have shut "
        "PAPI down, or closed its descriptors. Start the set again.");
}

static bool all_sets_exist(const struct anp_papi_counters *papi)
{
    for (size_t i = 0; i < papi->set_count; i++)
        if (!anp_event_set_exists(&papi->sets[i]))
            return false;
    return true;
}

/* For collect(): the caller has no use for the counts. Reading some components changes them. */
enum { UNREAD = 1 << 16 };

static inline bool read_into(const struct anp_papi_counters *papi, const struct anp_event_set *set,
                             unsigned how, int64_t *totals)
{
    long long values[set->count + 1];
    int place = 0;

    if ((how & ANP_STOP ? anp_papi.stop : anp_papi.read)(set->handle, values) < 0)
        return false;
    for (size_t i = 0; i < papi->count; i++)
        if (papi->columns[i].component == set->component)
            totals[i] += values[place++];
    return true;
}

static bool add_counts_of(const struct anp_papi_counters *papi, const struct anp_event_set *set,
                          unsigned how, int64_t *totals)
{
    if (!anp_event_set_exists(set))
        return false;
    if (set->rises)
        return read_into(papi, set, how, totals);
    if (how & ANP_WRITTEN)
        return true;
    return ((how & UNREAD) || read_into(papi, set, how, totals)) &&
           (!(how & ANP_RESTART) || anp_papi.reset(set->handle) == 0);
}

static bool column_rises(const struct anp_papi_counters *papi, size_t column)
{
    for (size_t i = 0; i < papi->set_count; i++)
        if (papi->sets[i].component == papi->columns[column].component)
            return papi->sets[i].rises;
    return false;
}

static bool has_descriptors(const struct anp_papi_counters *papi, bool of_every_thread)
{
    return anp_papi_count_losses(of_every_thread) == papi->losses_at_start &&
           (anp_papi_has_only_high_descriptors(papi) ||
            anp_check_descriptor_is_intact(&papi->check_descriptor));
}

static inline bool is_trusted(const struct anp_papi_counters *papi)
{
    return ANP_LIKELY(anp_cheap_ticks() < papi->trusted_until);
}

static inline bool owner_may_read(struct anp_papi_counters *papi)
{
    const uint64_t now = anp_cheap_ticks();

    if (ANP_UNLIKELY(now >= papi->trusted_until) && !has_descriptors(papi, false))
        return false;
    papi->trusted_until = now + anp_ticks_in_moment();
    return true;
}

/* Descriptors that were closed before a start are no loss to its run. */
static inline void trust_descriptors(struct anp_papi_counters *papi)
{
    if (!is_trusted(papi))
        papi->losses_at_start = anp_papi_count_losses(!papi->request.counts_caller);
    papi->trusted_until = anp_cheap_ticks() + anp_ticks_in_moment();
}

int anp_papi_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);
    bool whole = true;

    if (!(how & ANP_BY_OWNER) && papi->owner_only)
        return fail_signal_safe(
            papi, ANYPAPI_ENOTSUP,
            "PAPI reads this set by an instruction that is right only in the "
            "thread that it counts. Name that thread with ANYPAPI_TARGET_THREAD, "
            "or use the perf backend.");
    if (!(how & ANP_BY_OWNER) && papi->count > 0)
        whole = anp_papi.is_initialized() && anp_papi_register_caller() == 0;
    memset(counts, 0, papi->count * sizeof *counts);
    if (times)
        memset(times, 0, papi->count * sizeof *times);

    const bool intact = how & ANP_BY_OWNER ? owner_may_read(papi) : has_descriptors(papi, true);
    whole &= intact;
    for (size_t i = 0; intact && i < papi->set_count; i++)
        whole &= add_counts_of(papi, &papi->sets[i], how, counts);
    if (how & ANP_STOP) {
        papi->running = !whole;
        papi->stale = !whole;
    }
    if (!whole)
        return fail_lost(papi, counts);
    for (size_t i = 0; i < papi->count; i++) {
        const int64_t total = counts[i];

        counts[i] -= papi->base[i];
        if ((how & ANP_RESTART) && column_rises(papi, i))
            papi->base[i] = total;
    }
    if (how & ANP_RESTART)
        papi->has_base = true;
    return 0;
}

static int reset(struct anp_counters *counters, int64_t *scratch)
{
    return anp_papi_collect(counters, ANP_BY_OWNER | ANP_RESTART | UNREAD, scratch, NULL);
}

static int accumulate(struct anp_counters *counters, int64_t *scratch, int64_t *totals)
{
    const int result = anp_papi_collect(counters, ANP_BY_OWNER | ANP_RESTART, scratch, NULL);

    if (result == 0)
        anp_add_counts(totals, scratch, anp_papi_of(counters)->count);
    return result;
}

static inline bool is_one_plain_set(const struct anp_papi_counters *papi)
{
    return ANP_LIKELY(papi->set_count == 1 && !papi->has_base && anp_event_set_exists(papi->sets));
}

/* The CPU component's descriptors have high numbers, so a call on them just fails once closed. */
static inline bool may_be_used(const struct anp_papi_counters *papi)
{
    return ANP_LIKELY(papi->sets->rises) || anp_check_descriptor_is_intact(&papi->check_descriptor);
}

static int read_counts(struct anp_counters *counters, int64_t *counts)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    if (!is_one_plain_set(papi) || !owner_may_read(papi))
        return anp_papi_collect(counters, ANP_BY_OWNER, counts, NULL);
    return anp_papi.read(papi->sets->handle, (long long *)counts) < 0 ? fail_lost(papi, counts) : 0;
}

static int stop(struct anp_counters *counters, int64_t *counts)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    if (!is_one_plain_set(papi) || !(is_trusted(papi) || has_descriptors(papi, false)))
        return anp_papi_collect(counters, ANP_BY_OWNER | ANP_STOP, counts, NULL);
    if (ANP_UNLIKELY(anp_papi.stop(papi->sets->handle, (long long *)counts) < 0)) {
        papi->stale = true;
        return fail_lost(papi, counts);
    }
    papi->running = false;
    return 0;
}

static int fail_to_start(struct anp_papi_counters *papi, size_t started, int code)
{
    const char *name = papi->columns[0].asked.term->name;

    while (started > 0)
        (void)anp_papi.stop(papi->sets[--started].handle, NULL);
    papi->running = false;
    if (code == RP_EISRUN)
        return anp_fail(ANYPAPI_ECONFLICT,
                        "cannot count \"%s\": PAPI runs only one set in a thread at a time. Stop "
                        "the other, or use the perf backend.",
                        name);

    const int result = anp_papi_fail(code, "start its set");
    return anp_fail(result, "cannot count \"%s\": %s", name, anypapi_last_error());
}

static int start_generally(struct anp_papi_counters *papi)
{
    int result = papi->count ? anp_papi_register_caller() : 0;

    if (result == 0 && (papi->stale || !all_sets_exist(papi) ||
                        !anp_check_descriptor_is_intact(&papi->check_descriptor))) {
        anp_lock();
        result = anp_event_sets_rebuild(papi);
        anp_unlock();
    }
    if (result < 0)
        return result;
    for (size_t i = 0; i < papi->count; i++)
        papi->base[i] = 0;
    papi->has_base = false;
    papi->running = true;
    for (size_t i = 0; i < papi->set_count; i++)
        if ((result = anp_papi.start(papi->sets[i].handle)) < 0)
            return fail_to_start(papi, i, result);

    /* PAPI's reset at the start keeps what exited children counted. */
    int64_t scratch[papi->count + 1];
    if (papi->request.inherit && reset(&papi->head, scratch) < 0)
        return fail_to_start(papi, papi->set_count, RP_ESYS);
    return 0;
}

static int start(struct anp_counters *counters)
{
    struct anp_papi_counters *papi = anp_papi_of(counters);

    trust_descriptors(papi);
    if (papi->stale || !papi->request.counts_caller || papi->request.inherit ||
        !is_one_plain_set(papi) || !may_be_used(papi))
        return start_generally(papi);
    papi->running = true;

    const int result = anp_papi.start(papi->sets->handle);
    if (ANP_LIKELY(result >= 0))
        return 0;
    return anp_check_descriptor_is_intact(&papi->check_descriptor) ? fail_to_start(papi, 0, result)
                                                                   : start_generally(papi);
}

void anp_papi_choose_hot_path(struct anp_papi_counters *papi)
{
    papi->head.read = read_counts;
    papi->head.stop = stop;
    papi->head.reset = reset;
    papi->head.accumulate = accumulate;
    papi->head.start = start;
}

/* Writing to PAPI's components. Their values are their own: a power cap, or a library's setting. */

/* The code that the drop-in turns back into PAPI's. */
static int code_for(int papi_code)
{
    switch (papi_code) {
    case RP_EINVAL:
        return ANYPAPI_EINVAL;
    case RP_ECMP:
        return ANYPAPI_EBACKEND;
    case RP_EPERM:
        return ANYPAPI_EPERM;
    case RP_ENOSUPP:
        return ANYPAPI_ENOTSUP;
    default:
        return ANYPAPI_ESYS;
    }
}

static int write_set(const struct anp_papi_counters *papi, const struct anp_event_set *set,
                     const int64_t *const *values)
{
    const char *component = anp_papi.get_component_info(set->component)->name;
    /* PAPI copies a value for each counter that the component has, however few the set uses. */
    const int counters = anp_papi.num_cmp_hwctrs(set->component);
    long long *written =
        calloc((size_t)(counters > set->count ? counters : set->count) + 1, sizeof *written);
    int result = written ? 0 : anp_fail_memory();

    for (size_t i = 0, place = 0; written && result == 0 && i < papi->count; i++) {
        if (papi->columns[i].component != set->component)
            continue;
        if (values[i])
            written[place++] = *values[i];
        else
            result = anp_fail(ANYPAPI_ENOTSUP,
                              "cannot write to a formula over \"%s\". Name that event by itself.",
                              papi->columns[i].asked.term->name);
    }
    if (result == 0 && (result = anp_papi.write(set->handle, written)) < 0)
        result = anp_fail(code_for(result),
                          "PAPI's %s component refuses the write (%d). Write only to a set whose "
                          "events can all be written.",
                          component, result);
    free(written);
    return result;
}

int anp_papi_write(struct anp_counters *counters, const int64_t **values)
{
    const struct anp_papi_counters *papi = anp_papi_of(counters);
    int result = papi->count ? anp_papi_register_caller() : 0;

    for (size_t i = 0; result == 0 && i < papi->set_count; i++) {
        const struct anp_event_set *set = &papi->sets[i];

        /* The collect() that follows reports a set that is gone. */
        if (!set->rises && anp_event_set_exists(set))
            result = write_set(papi, set, values);
        for (size_t k = 0; set->rises && k < papi->count; k++)
            if (papi->columns[k].component == set->component)
                values[k] = NULL;
    }
    return result;
}
