/*
 * The counting calls. When a thread uses its own set and the counts need no adjusting, they go
 * straight to the backend; slow_start.c and slow_path.c do the rest.
 */
#include "lib/base/error.h"
#include "lib/set/set.h"

/* An overflow handler that reads this set, or another thread, sees the state change last. */
static inline void switch_state(anypapi_set *set, _Atomic(struct anp_thread *) *leaving,
                                _Atomic(struct anp_thread *) *entering, enum anp_state state)
{
    struct anp_thread *self = atomic_load_explicit(leaving, memory_order_relaxed);

    atomic_store_explicit(leaving, ANP_NOBODY, memory_order_relaxed);
    atomic_store_explicit(entering, self, memory_order_relaxed);
    atomic_store_explicit(&set->state, state, memory_order_release);
}

int anypapi_read(anypapi_set *set, int64_t *counts)
{
    return ANP_LIKELY(set && counts) ? anp_read_quickly(set, counts) : anp_set_read(set, counts);
}

int anypapi_start(anypapi_set *set)
{
    if (ANP_UNLIKELY(!set || !anp_names_caller(&set->hot_starter) ||
                     atomic_load_explicit(&anp_local.hot_thread->parked_sets,
                                          memory_order_relaxed) != set->parks_hardware))
        return anp_set_begin(set, true);

    const int result = set->binding.counters->start(set->binding.counters);
    if (ANP_UNLIKELY(result < 0))
        return anp_set_begin_elsewhere(set, true, result);
    switch_state(set, &set->hot_starter, &set->hot_reader, ANP_RUNNING);
    return 0;
}

int anypapi_resume(anypapi_set *set)
{
    return anp_set_begin(set, false);
}

int anypapi_stop(anypapi_set *set, int64_t *counts)
{
    if (ANP_UNLIKELY(!set || !anp_names_caller(&set->hot_reader) || set->pin))
        return anp_set_stop(set, counts);

    const int result = set->binding.counters->stop(set->binding.counters, set->binding.held);
    switch_state(set, &set->hot_reader, &set->hot_starter, ANP_STOPPED);
    if (ANP_UNLIKELY(result < 0))
        return anp_set_stopped_badly(set, counts, result);
    if (counts) {
        const int64_t *held = set->binding.held;

        for (size_t left = set->count; left-- > 0;)
            counts[left] = held[left];
    }
    return 0;
}

/* While a set runs, `held` is free to take the counts. */

int anypapi_reset(anypapi_set *set)
{
    if (ANP_UNLIKELY(!set || !anp_names_caller(&set->hot_reader)))
        return anp_set_rebase(set, NULL, NULL);
    return set->binding.counters->reset(set->binding.counters, set->binding.held);
}

int anypapi_accumulate(anypapi_set *set, int64_t *totals)
{
    if (ANP_UNLIKELY(!totals))
        return anp_fail_null("the array of totals");
    if (ANP_UNLIKELY(!set || !anp_names_caller(&set->hot_reader)))
        return anp_set_rebase(set, totals, NULL);
    return set->binding.counters->accumulate(set->binding.counters, set->binding.held, totals);
}

int anypapi_write(anypapi_set *set, const int64_t *counts)
{
    if (!counts)
        return anp_fail_null("the array of counts");
    return anp_set_rebase(set, NULL, counts);
}
