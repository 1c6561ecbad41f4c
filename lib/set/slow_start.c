/* The slow path's start: in the right thread, and on a backend that will have the set. */
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/pin.h"
#include "lib/base/pmus.h"
#include "lib/set/binding.h"
#include "lib/set/options.h"
#include "lib/set/set.h"
#include <stdlib.h>

bool anp_set_has_changed_kinds(const anypapi_set *set)
{
    return set->binding.allowed_kinds && set->binding.allowed_kinds != anp_kinds_for(&set->options);
}

/* Counters that count a thread as their own can be started by it alone. */
static bool needs_reopening(const anypapi_set *set)
{
    /* New counters would miss the children that have the old ones, or an exec that has passed. */
    if (!(set->options.flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC)) &&
        anp_set_has_changed_kinds(set))
        return true;
    if (anp_set_is_mine(set))
        return false;
    if (!set->binding.counters || set->binding.counts_caller)
        return true;
    return set->options.target == ANYPAPI_TARGET_THREAD && anp_thread_self() &&
           set->options.target_id == anp_local.thread->id;
}

static int reopen(anypapi_set *set)
{
    const struct anp_plan plan = anp_set_plan(set);
    struct anp_binding binding;
    const int result = anp_set_choose(set, &plan, set->binding.backend, &binding);

    if (result == 0)
        anp_set_rebind(set, &binding);
    return result;
}

/* Takes the lock only when there is something to do, as an overflow handler may start its set. */
static int make_ready(anypapi_set *set)
{
    const struct anp_thread *self = anp_local.thread;

    if (anp_set_is_mine(set) && ((self->parked_sets == set->parks_hardware &&
                                  !anp_set_is_unlisted(set) && !set->binding.allowed_kinds) ||
                                 anp_in_callback()))
        return 0;

    const struct anp_failure earlier = anp_enter();
    anp_unpark_others(set);

    int result = needs_reopening(set) ? reopen(set) : 0;
    if (result == 0)
        anp_list_as_holder(set);
    if (result == 0 && !set->binding.counts_caller && set->options.target != ANYPAPI_TARGET_CPU)
        result =
            anp_check_target(&set->options, set->binding.watch, &set->binding.target_start_time);
    return anp_leave(earlier, result < 0 ? result : anp_set_check_exec(set, ANYPAPI_EPERM));
}

static int pin_thread(anypapi_set *set)
{
    const anypapi_options *options = &set->options;
    const pid_t thread =
        options->target == ANYPAPI_TARGET_THREAD ? options->target_id : anp_local.thread->id;
    int cpu = -1;

    if (options->flags & ANYPAPI_PIN_TO_CPU)
        cpu = options->pin_cpu;
    else if (set->binding.kind)
        cpu = anp_cpu_among(thread, set->binding.kind->cpus);
    return anp_pin(thread, cpu, &set->pin);
}

/* A refusal leaves the counts as they were, so they are cleared only once the counters run. */
static int start_with_tally(anypapi_set *set, bool from_zero)
{
    anp_defer_overflows();

    const int result = set->binding.counters->start(set->binding.counters);
    if (result == 0) {
        if (from_zero && (set->adjusted || set->lost || set->binding.turns))
            anp_tally_clear(set);
        set->started_count = set->count;
        atomic_store(&set->state, ANP_RUNNING);
        anp_set_choose_path(set);
        if (set->delivery)
            anp_overflow_start(set, from_zero);
    }
    anp_allow_overflows();
    return result;
}

/* What follows the start is counted, so the common case is decided before it. */
static inline int start_counters(anypapi_set *set, bool from_zero)
{
    struct anp_thread *owner = atomic_load(&set->owner);

    if (!owner || !anp_set_needs_no_tally(set))
        return start_with_tally(set, from_zero);

    const int result = set->binding.counters->start(set->binding.counters);
    if (ANP_LIKELY(result == 0)) {
        set->started_count = set->count;
        atomic_store_explicit(&set->hot_starter, ANP_NOBODY, memory_order_relaxed);
        atomic_store_explicit(&set->hot_reader, owner, memory_order_relaxed);
        atomic_store_explicit(&set->state, ANP_RUNNING, memory_order_release);
    }
    return result;
}

static int prepare(anypapi_set *set, bool from_zero)
{
    int result = set->delivery ? anp_overflow_prepare(set, from_zero) : 0;

    if (result == 0 && (set->options.flags & ANP_PIN_FLAGS) && !set->pin)
        result = pin_thread(set);
    if (result == 0 && !from_zero) {
        anp_tally_carry(set);
        anp_set_choose_path(set);
    }
    if (result == 0)
        set->rebased_while_stopped = false;
    return result;
}

static int undo_pin(anypapi_set *set, int result)
{
    anp_set_release_pin(set);
    return result;
}

int anp_set_begin(anypapi_set *set, bool from_zero)
{
    if (!set)
        return anp_fail_null("the set");
    anp_notice_fork();
    anp_overflow_notice_jump();
    if (anp_set_runs(set))
        return anp_fail_signal_safe(ANYPAPI_ERUNNING, NULL,
                                    "the set is already running. Stop it first, or reset it.");
    if (set->count == 0)
        return anp_fail_signal_safe(ANYPAPI_EINVAL, NULL, "the set has no events. Add one first.");

    int result = make_ready(set);
    if (result == 0)
        result = prepare(set, from_zero);
    if (result < 0)
        return result;
    result = start_counters(set, from_zero);
    if (ANP_LIKELY(result == 0))
        return 0;
    return anp_set_begin_elsewhere(set, from_zero, undo_pin(set, result));
}

static int move_to(anypapi_set *set, const struct anp_backend *backend)
{
    const struct anp_backend *refuser = set->binding.backend;
    struct anp_binding binding;

    anp_lock();
    anp_log("%s refuses to start the set: %s", refuser->name, anypapi_last_error());

    const struct anp_plan plan = anp_set_plan(set);
    const struct anp_failure refusal = anp_failure_take();
    int result = anp_binding_build(&binding, backend, &plan);
    if (result < 0) {
        result = anp_fail_on_both(refuser, refusal, backend);
    } else {
        anp_log("the set goes to %s", backend->name);
        anp_failure_drop(refusal);
        anp_set_rebind(set, &binding);
    }
    anp_unlock();
    return result;
}

/* New counters would not reach the children that have the old ones, or an exec that has passed.
 * Such a set reports the loss once, and its next start opens new ones. */
static int replace_closed_counters(anypapi_set *set, int loss)
{
    anp_lock();
    anp_set_owner(set, NULL);
    anp_binding_close_counters(&set->binding);

    const int result =
        set->options.flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC) ? loss : reopen(set);
    anp_unlock();
    return result;
}

int anp_set_begin_elsewhere(anypapi_set *set, bool from_zero, int result)
{
    const struct anp_backend *other = anp_fallback_at_start(&set->options, set->binding.backend);

    if (anp_in_callback() || (!other && result != ANYPAPI_ELOST))
        return result;
    result = other ? move_to(set, other) : replace_closed_counters(set, result);
    if (result == 0)
        result = prepare(set, from_zero);
    if (result < 0)
        return result;
    result = start_counters(set, from_zero);
    return result == 0 ? 0 : undo_pin(set, result);
}

/* Only a start that counts another thread waits for long. */
static bool may_prepare_start(const anypapi_set *set)
{
    return set && !anp_set_runs(set) && set->binding.counters && !set->binding.counts_caller &&
           set->binding.backend->prepare_starts;
}

/* Without memory, each start does its own waiting. */
static void prepare_starts(anypapi_set *const *sets, size_t count)
{
    struct anp_counters **all = calloc(count, sizeof(struct anp_counters *));
    const struct anp_backend *backend = NULL;
    size_t found = 0;

    for (size_t i = 0; all && i < count; i++) {
        if (may_prepare_start(sets[i]) && (!backend || backend == sets[i]->binding.backend)) {
            backend = sets[i]->binding.backend;
            all[found++] = sets[i]->binding.counters;
        }
    }
    if (found > 1)
        backend->prepare_starts(all, found);
    free(all);
}

int anypapi_start_all(anypapi_set *const *sets, size_t count)
{
    int result = 0;

    if (!sets)
        return anp_fail_null("the array of sets");
    anp_notice_fork();
    prepare_starts(sets, count);
    for (size_t i = 0; i < count; i++) {
        if (result == 0)
            result = anypapi_start(sets[i]);
        if (result < 0 && may_prepare_start(sets[i]))
            sets[i]->binding.backend->unpark(sets[i]->binding.counters);
    }
    return result;
}
