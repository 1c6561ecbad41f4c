/* A set's events as one backend counts them. Everything here needs the lock. */
#ifndef ANP_BINDING_H
#define ANP_BINDING_H

#include "backends/backend.h"
#include "lib/base/error.h"
#include <anypapi.h>

/* What a set keeps of each event, whichever backend counts it. */

struct anp_callback {
    anypapi_overflow_handler handler;
    void *data;
    int64_t period, timer_ns;
    int64_t due; /* the event's count at which the next callback is due */
};

struct anp_slot {
    char *name;
    struct anp_callback *callback; /* NULL without an overflow callback */
    struct anp_event *definition; /* the backend's own, once somebody has asked for it */
    int64_t offset; /* written, or counted before the counters were last rebuilt */
    double fraction; /* what the latest count lacks of a formula's value; NaN if that has none */
    float past_coverage; /* of what `offset` holds */
    uint16_t braces; /* numbers the pair of braces that it was listed in; else 0 */
    bool has_past; /* `offset` holds what earlier counters counted, or missed */
    uint8_t past_status; /* the anypapi_status of that */
};

/* What a set is to be: its own events and options, or those that a change proposes. */
struct anp_plan {
    const struct anp_slot *slots;
    size_t count;
    const anypapi_options *options;
    bool other_sets_run;
    bool has_started; /* so that it awaits no exec any more */
};

/* A multiplexed column's times, beside its counts. */
struct anp_turns {
    struct anp_times held, carried;
    struct anp_times latest; /* behind the latest estimate */
    int64_t peak; /* the highest estimate so far, as counts must not go backwards */
};

struct anp_binding {
    struct anp_counters *counters; /* NULL with no events, and after their thread or a fork left */
    const struct anp_backend *backend; /* NULL with no events */
    int64_t *held; /* by column: the latest run's counts, once it has stopped */
    int64_t *carried; /* by column: those of the runs before it, since the last start */
    struct anp_turns *turns; /* by column; NULL unless multiplexed */
    struct anp_event **events;
    struct anp_watch *watch; /* on a target in another process; else NULL */
    const struct anp_pmu *kind; /* the one kind of core that it counts on; NULL for all */
    uint32_t allowed_kinds; /* anp_kinds_for() when it was opened, if that has shaped it; else 0 */
    uint64_t target_start_time; /* for anp_check_target() */
    uint32_t event_count, column_count, skipped;
    uint32_t failed_at; /* the index of the event that it last refused */
    bool counts_caller;
    bool is_one_to_one; /* event i is column i */
    bool met_unknown_name; /* one that it skipped or failed on is unknown to this backend */
};

/* On failure the binding is left empty, but for `met_unknown_name` and `failed_at`. It is kept to
 * one kind of core only if that counts more, since the thread may then not leave that kind. */
int anp_binding_build(struct anp_binding *binding, const struct anp_backend *backend,
                      const struct anp_plan *plan);

/* Adds the plan's further events, all or none, to open counters. */
int anp_binding_extend(struct anp_binding *binding, const struct anp_plan *plan);

/* Drops the events from `count` on. */
void anp_binding_truncate(struct anp_binding *binding, size_t count);

/* False if the program has closed the counters' descriptors. */
static inline bool anp_binding_is_intact(const struct anp_binding *binding)
{
    return !binding->counters || !binding->backend->are_intact ||
           binding->backend->are_intact(binding->counters);
}

/* These keep the events and their counts. */
void anp_binding_close_counters(struct anp_binding *binding);
void anp_binding_abandon_counters(struct anp_binding *binding);

void anp_binding_destroy(struct anp_binding *binding);

/* proof.c */

/* For a term that `backend` has just taken: fails if it is known to read 0 whatever happens. */
int anp_require_working_term(const struct anp_backend *backend, const struct anp_term *term);

/* Which backend counts a set. Everything here needs the lock. */

/* One try on a backend. Returns a negative code, or how many events are still not counted. */
typedef int anp_attempt(const struct anp_backend *backend, void *data, bool *met_unknown_name);

/* Tries the forced backend. Without one it tries `current`, or if that is NULL the backend that the
 * names call for, and then each other that may do better, until one counts every event. */
int anp_try_backends(const struct anp_plan *plan, const struct anp_backend *current,
                     anp_attempt *attempt, void *data);

/* Builds the plan in that way, on the backend that counts the most of it. */
int anp_choose(struct anp_binding *binding, const struct anp_plan *plan,
               const struct anp_backend *current);

/* Adds the plan's further events in place. *done stays false if the set must be chosen afresh. */
int anp_choose_to_extend(struct anp_binding *binding, const struct anp_plan *plan, bool *done);

/* Where to go when `refuser` will not start the set, or NULL. */
const struct anp_backend *anp_fallback_at_start(const anypapi_options *options,
                                                const struct anp_backend *refuser);

/* Merges `first`, which it drops, with the thread's current failure, the second backend's. */
int anp_fail_on_both(const struct anp_backend *first_backend, struct anp_failure first,
                     const struct anp_backend *second_backend);

#endif
