/* The threads that use the library, and what becomes of their sets at thread exit and at fork. */
#ifndef ANP_THREAD_H
#define ANP_THREAD_H

#include "lib/local.h"
#include <anypapi.h>
#include <stdatomic.h>
#include <sys/types.h>

struct anp_thread {
    anypapi_set *sets; /* those that count this thread; under the lock */
    _Atomic(struct anp_seat *) seats; /* where its signal handler finds sets with callbacks */
    atomic_int parkers; /* its sets that keep hardware counters while stopped */
    volatile sig_atomic_t in_handler;
    pid_t id;
};

/* This thread's record, made on first use. NULL without memory; sets no failure. */
struct anp_thread *anp_thread_self(void);

/* An overflow callback may have interrupted anything, so what it calls must not lock or allocate.
 */
static inline bool anp_in_callback(void)
{
    return anp_local.thread && anp_local.thread->in_handler;
}

/* The rest need the lock. */

/* Every open set is listed, so that a forked child can let go of them all. */
void anp_track_set(anypapi_set *set);
void anp_untrack_set(anypapi_set *set);

/* Records whose counters the set holds: those of `owner`, or with NULL another target's or none. */
void anp_set_owner(anypapi_set *set, struct anp_thread *owner);

/* Disables the hardware counters that this thread's stopped sets, but for `keep`, have parked. */
void anp_unpark_others(const anypapi_set *keep);

/* True if this thread runs a set besides `set`, which may be taking up counters. */
bool anp_thread_is_crowded(const anypapi_set *set);

#endif
