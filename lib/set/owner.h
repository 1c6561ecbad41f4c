/*
 * A set's owner is the thread that its counters count as their own. When the owner exits, or the
 * process forks, the set gives up its counters. Everything here needs the lock.
 */
#ifndef ANP_OWNER_H
#define ANP_OWNER_H

#include "lib/set/set.h"

/* Every open set is listed, so that a forked child can let go of them all. */
void anp_track_set(anypapi_set *set);
void anp_untrack_set(anypapi_set *set);

/* `owner` is NULL if the set counts another target, or has no counters. */
void anp_set_owner(anypapi_set *set, struct anp_thread *owner);

/* Before a set with hardware events starts: makes it known to the next two. */
void anp_list_as_holder(anypapi_set *set);

/* Disables the hardware counters that this thread's stopped sets, but for `keep`, have parked. */
void anp_unpark_others(const anypapi_set *keep);

/* True if this thread runs a set besides `set`, which may be taking up counters. */
bool anp_thread_is_crowded(const anypapi_set *set);

#endif
