/* The counting calls: one load from a table, and one call of the unified API. */
#include "sets.h"

_Static_assert(sizeof(long long) == sizeof(int64_t), "the caller's arrays are passed on");

static inline anypapi_set *counters_of(int set)
{
    if (ANP_UNLIKELY((unsigned)set >= ANPD_MAX_SETS))
        return NULL;
    return atomic_load_explicit(&anpd_counters[(unsigned)set], memory_order_relaxed);
}

/* The result for a handle that has no counters: `if_empty` if it is a set with a component. */
static __attribute__((cold, noinline)) int without_counters(int set, int if_empty)
{
    const int component = PAPI_get_eventset_component(set);

    if (component < 0)
        return component;
    if (if_empty == PAPI_OK)
        return PAPI_OK;
    return anpd_fail(if_empty, "event set %d has no events. Add one first.", set);
}

/* The unified API's calls below return 0 or a code, so success needs no translating. */
static inline int finish(int result)
{
    return ANP_UNLIKELY(result < 0) ? anpd_report_unified(result) : result;
}

static __attribute__((noinline)) int start_in_this_process(int handle)
{
    struct anpd_set *set;
    int result = anpd_set_find(handle, &set);

    if (result == PAPI_OK)
        result = anpd_set_follow_fork(set);
    return result < 0 ? result : finish(anypapi_start(set->counters));
}

int PAPI_start(int set)
{
    anypapi_set *counters = counters_of(set);

    if (ANP_UNLIKELY(!counters))
        return without_counters(set, PAPI_EINVAL);
    if (ANP_UNLIKELY(atomic_load_explicit(&anpd_counts_processes, memory_order_relaxed)))
        return start_in_this_process(set);
    return finish(anypapi_start(counters));
}

int PAPI_stop(int set, long long *values)
{
    anypapi_set *counters = counters_of(set);

    return counters ? finish(anypapi_stop(counters, (int64_t *)values))
                    : without_counters(set, PAPI_ENOTRUN);
}

int PAPI_read(int set, long long *values)
{
    anypapi_set *counters = counters_of(set);

    return counters ? finish(anypapi_read(counters, (int64_t *)values))
                    : without_counters(set, values ? PAPI_OK : PAPI_EINVAL);
}

int PAPI_accum(int set, long long *values)
{
    anypapi_set *counters = counters_of(set);

    return counters ? finish(anypapi_accumulate(counters, (int64_t *)values))
                    : without_counters(set, values ? PAPI_OK : PAPI_EINVAL);
}

int PAPI_reset(int set)
{
    anypapi_set *counters = counters_of(set);

    return counters ? finish(anypapi_reset(counters)) : without_counters(set, PAPI_OK);
}

int PAPI_write(int set, long long *values)
{
    anypapi_set *counters = counters_of(set);

    return counters ? finish(anypapi_write(counters, (const int64_t *)values))
                    : without_counters(set, values ? PAPI_OK : PAPI_EINVAL);
}

int PAPI_read_ts(int set, long long *values, long long *cycles)
{
    if (!cycles)
        return anpd_fail_null("the pointer to the time stamp");

    const int result = PAPI_read(set, values);
    if (result == PAPI_OK)
        *cycles = PAPI_get_real_cyc();
    return result;
}
