/* A read on the hot path, for the parts of the library that cannot spare a call. */
#ifndef ANP_HOT_PATH_H
#define ANP_HOT_PATH_H

#include "lib/set/slow_path.h"

static inline bool anp_names_caller(_Atomic(struct anp_thread *) *field)
{
    return atomic_load_explicit(field, memory_order_relaxed) == anp_local.hot_thread;
}

/* anypapi_read(), where neither argument is NULL. */
ANP_ALWAYS_INLINE int anp_read_quickly(anypapi_set *set, int64_t *counts)
{
    if (ANP_LIKELY(anp_names_caller(&set->hot_reader)))
        return set->binding.counters->read(set->binding.counters, counts);
    return anp_set_read(set, counts);
}

#endif
