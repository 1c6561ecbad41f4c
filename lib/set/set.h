/* The inside of a set. */
#ifndef ANP_SET_H
#define ANP_SET_H

#include "lib/base/thread.h"
#include "lib/set/binding.h"
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/*
 *   From      By                       To
 *   stopped   a start or a resume      running
 *   running   a stop                   stopped
 *   running   the exit of its owner    ended
 *   running   a fork, in the child     stopped, with its counts lost
 *   ended     a stop                   stopped
 *   ended     a start or a resume      running
 *
 * Whether the counts are lost does not depend on the state: see `lost`. What must hold between the
 * fields of a set is written out in tests/random_calls/invariants.c, and checked there.
 */
enum anp_state {
    ANP_STOPPED,
    ANP_RUNNING,
    ANP_ENDED /* stopped by its thread's exit, of which the caller may not know */
};

enum anp_list { ANP_ALL_SETS, ANP_OWNERS_SETS, ANP_COUNTER_HOLDERS, ANP_LISTS };

struct anp_link {
    anypapi_set *next, **previous; /* `previous` is NULL while the set is not in the list */
};

/* Equal to no thread's record, nor to the NULL of a thread that has none. So one comparison tells
 * the hot path both that it is open, and that it is open to the caller. */
#define ANP_NOBODY ((struct anp_thread *)1)

struct anypapi_set {
    /* The thread that may take the hot path: the first while the set runs, the second while it is
     * stopped. ANP_NOBODY while the counts need a formula, scaling or an offset. */
    _Atomic(struct anp_thread *) hot_reader, hot_starter;
    struct anp_binding binding;
    _Atomic(struct anp_thread *) owner; /* the thread that the counters count as their own */
    atomic_int state; /* an anp_state */
    atomic_int outside_readers; /* other threads that are reading */
    uint32_t count;
    uint32_t started_count; /* the first so many events have been started */
    struct anp_slot *slots;
    const char *lost; /* why the counts are void, or NULL */
    struct anp_pin *pin;
    struct anp_delivery *delivery; /* NULL without overflow callbacks */
    struct anp_link links[ANP_LISTS];
    anypapi_options options;
    bool is_left_disabled; /* by a callback, so the counts stay lost until the next start */
    bool adjusted; /* carried counts or offsets may be non-zero */
    bool parks_hardware;
    /* Its counts were reset or written after it stopped. An event that is added now has then
     * missed nothing, and a resume does not call it partial. */
    bool rebased_while_stopped;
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

/* set.c. These need the lock. */

struct anp_plan anp_set_plan(const anypapi_set *set);

/* anp_choose() for a stopped set, which gives up its own counters if they stand in the way. */
int anp_set_choose(anypapi_set *set, const struct anp_plan *plan, const struct anp_backend *current,
                   struct anp_binding *binding);

/* Takes over `binding`, whose first events are the set's, and keeps the counts so far. */
void anp_set_rebind(anypapi_set *set, const struct anp_binding *binding);

int anp_set_require_index(const anypapi_set *set, size_t index);

/*
 * owner.c. A set's owner is the thread that its counters count as their own. When the owner exits,
 * or the process forks, the set gives up its counters. Everything here needs the lock.
 */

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
bool anp_other_sets_run(const anypapi_set *set);

/* tally.c: from a backend's columns to a set's counts: carrying over, scaling, formulas and status.
 */

/* The set's counts, given the current run's columns, which it overwrites. Async-signal-safe. */
void anp_tally(anypapi_set *set, int64_t *columns, const struct anp_times *times, int64_t *counts);

/* The counts of a set that is not running. */
void anp_tally_held(anypapi_set *set, int64_t *counts);

/* Keeps the times of a run that has just stopped. */
void anp_tally_hold_times(anypapi_set *set, const struct anp_times *times);

/* Before a resume: the held run joins the earlier ones. */
void anp_tally_carry(anypapi_set *set);

/* Back to zero, as though nothing had been counted. */
void anp_tally_clear(anypapi_set *set);

/* The same after adding the latest tally's counts to `totals`. Their status can still be asked. */
void anp_tally_accumulate(anypapi_set *set, const int64_t *counts, int64_t *totals);

/* Before the columns change: moves the counts into the slots. */
void anp_tally_fold(anypapi_set *set);

/* A count of the latest tally with its fraction, or NaN if it stands for no count. */
double anp_tally_value(const anypapi_set *set, size_t index, int64_t count);

/* For how long a multiplexed set's target ran with it enabled, as of the latest tally. */
uint64_t anp_tally_time_enabled(const anypapi_set *set);

/* An anypapi_status, as of the latest tally. */
int anp_tally_status(const anypapi_set *set, size_t index, double *coverage);

/* slow_start.c and slow_path.c count off the hot path: from any thread, with formulas, scaling,
 * pinning and callbacks. */

/* True if the backend's counts need no formula, scaling or offset. */
bool anp_set_needs_no_tally(const anypapi_set *set);

/* Call after any change to the owner, the state or what makes counts need adjusting. */
void anp_set_choose_path(anypapi_set *set);

/* True if the target may now run on other kinds of core than the counters were chosen for. */
bool anp_set_has_changed_kinds(const anypapi_set *set);

int anp_set_begin(anypapi_set *set, bool from_zero);
int anp_set_read(anypapi_set *set, int64_t *counts);
int anp_set_stop(anypapi_set *set, int64_t *counts);

/* Adds the counts to `totals`, or discards them; then sets them to `values`, or to zero. */
int anp_set_rebase(anypapi_set *set, int64_t *totals, const int64_t *values);

/* What follows when the backend fails a start or stop on the hot path with `result`. */
int anp_set_begin_elsewhere(anypapi_set *set, bool from_zero, int result);
int anp_set_stopped_badly(anypapi_set *set, int64_t *counts, int result);

/* Fails with `code` if the kernel has taken the counters away at an exec of the target. */
int anp_set_check_exec(const anypapi_set *set, int code);

/* Stops a running set, and keeps its counts. */
int anp_set_halt(anypapi_set *set, enum anp_state state);

/* An overflow callback leaves the pin for the next call that is not in one. */
void anp_set_release_pin(anypapi_set *set);

/* Ends the run of a set that is being closed, even if this thread cannot read it. */
void anp_set_discard_run(anypapi_set *set);

/* A read on the hot path, for the parts of the library that cannot spare a call. */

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

/*
 * overflow.c. A signal, from a counter or a timer, only prompts a look at the counts: these
 * decide which callbacks are due, so signals that merge or come late lose none.
 */

/* Ticks in the CPU time of the thread that creates it, and signals that thread. */
struct anp_ticker {
    timer_t timer;
    struct itimerspec setting; /* while paused, with the time left to the next tick */
    bool exists;
};

/* What a set with callbacks has besides. */
struct anp_delivery {
    struct anp_handler_entry *entry; /* in the owner; NULL until the set starts there */
    struct anp_ticker ticker;
};

/* In a signal handler: runs the callbacks that are due on this thread's sets. */
void anp_overflow_check(void *address, void *context);

/* Only glibc tells us at once that a callback has left by siglongjmp. Elsewhere its set has been
 * paused ever since, and the next call on a set marks the counts as lost. */
#ifdef __GLIBC__
static inline void anp_overflow_notice_jump(void) {}
#else
void anp_overflow_notice_jump(void);
#endif

int anp_overflow_check_options(const anypapi_options *options);

/* In the counted thread, before and after the counters start. The set has callbacks. */
int anp_overflow_prepare(anypapi_set *set, bool from_zero);
void anp_overflow_start(anypapi_set *set, bool from_zero);

/* The rest do nothing to a set without callbacks. */

/* Once disarm returns, no other thread is in the set's callbacks. */
void anp_overflow_arm(anypapi_set *set);
void anp_overflow_disarm(anypapi_set *set);

/* The counts jumped from `before` to `after`, or to zero; what is due moves with them. */
void anp_overflow_rebase(anypapi_set *set, const int64_t *before, const int64_t *after);

void anp_overflow_leave_thread(anypapi_set *set);
void anp_overflow_after_fork(anypapi_set *set);

/* Frees the set's `delivery` if its last callback has gone. */
void anp_overflow_tidy(anypapi_set *set);

void anp_overflow_thread_exit(struct anp_thread *thread);

#endif
