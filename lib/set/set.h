/* The inside of a set. */
#ifndef ANP_SET_H
#define ANP_SET_H

#include "lib/base/thread.h"
#include "lib/set/binding.h"

enum anp_state {
    ANP_STOPPED,
    ANP_RUNNING,
    ANP_ENDED /* stopped by its thread's exit, of which the caller may not know */
};

enum anp_list { ANP_ALL_SETS, ANP_OWNERS_SETS, ANP_COUNTER_HOLDERS, ANP_LISTS };

struct anp_link {
    anypapi_set *next, **previous; /* `previous` is NULL while the set is not in the list */
};

/* Equal to no thread's record, nor to the NULL of a thread that has none. */
#define ANP_NOBODY ((struct anp_thread *)1)

struct anypapi_set {
    /* The thread that may take the hot path: the first while the set runs, the second while it is
     * stopped. ANP_NOBODY while the counts need a formula, scaling or an offset. */
    _Atomic(struct anp_thread *) hot_reader, hot_starter;
    struct anp_binding binding;
    _Atomic(struct anp_thread *) owner; /* the thread that the counters count as their own */
    atomic_int state;
    atomic_int visitors; /* other threads that are reading */
    uint32_t count;
    uint32_t started_count; /* the first so many events have been started */
    struct anp_slot *slots;
    const char *lost; /* why the counts are void, or NULL */
    struct anp_pin *pin;
    struct anp_watcher *watcher; /* NULL without overflow callbacks */
    struct anp_link links[ANP_LISTS];
    anypapi_options options;
    bool adjusted; /* carried counts or offsets may be non-zero */
    bool parks_hardware;
    bool rebased_while_stopped; /* so a resume has no earlier run that a new event could miss */
};

static inline bool anp_set_runs(const anypapi_set *set)
{
    return atomic_load(&set->state) == ANP_RUNNING;
}

static inline bool anp_set_is_mine(const anypapi_set *set)
{
    return anp_local.thread && atomic_load(&set->owner) == anp_local.thread;
}

/* True if the owner must list the set among those that hold counters before it may start it. */
static inline bool anp_set_is_unlisted(const anypapi_set *set)
{
    return set->binding.counters->uses_hardware && !set->links[ANP_COUNTER_HOLDERS].previous;
}

/* These need the lock. */

struct anp_plan anp_set_plan(const anypapi_set *set);

/* anp_choose() for a stopped set, which gives up its own counters if they stand in the way. */
int anp_set_choose(anypapi_set *set, const struct anp_plan *plan, const struct anp_backend *current,
                   struct anp_binding *binding);

/* Takes over `binding`, whose first events are the set's, and keeps the counts so far. */
void anp_set_rebind(anypapi_set *set, const struct anp_binding *binding);

/* Before any change. Also waits out a callback that stopped the set. */
int anp_set_require_stopped(anypapi_set *set);
int anp_set_require_index(const anypapi_set *set, size_t index);

#endif
