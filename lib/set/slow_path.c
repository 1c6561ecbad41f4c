#include "lib/base/cleanup.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/pin.h"
#include "lib/set/options.h"
#include "lib/set/set.h"
#include <string.h>

bool anp_set_needs_no_tally(const anypapi_set *set)
{
    return set->binding.is_one_to_one && !set->binding.turns && !set->adjusted && !set->lost &&
           !set->delivery;
}

void anp_set_choose_path(anypapi_set *set)
{
    struct anp_thread *owner = atomic_load(&set->owner);
    const bool hot = owner && anp_set_needs_no_tally(set) && set->started_count == set->count;
    const bool runs = anp_set_runs(set);
    const bool starts_hot = hot && !runs && !(set->options.flags & ANP_PIN_FLAGS) &&
                            !set->rebased_while_stopped && !set->binding.allowed_kinds &&
                            !anp_set_is_unlisted(set);

    atomic_store_explicit(&set->hot_reader, hot && runs ? owner : ANP_NOBODY, memory_order_relaxed);
    atomic_store_explicit(&set->hot_starter, starts_hot ? owner : ANP_NOBODY, memory_order_relaxed);
}

/* Another thread's set may be retired at any moment by that thread's exit, which takes the lock.
 * The owner takes none, so that its overflow handlers cannot wait on one. */
static bool begin_change(const anypapi_set *set)
{
    anp_notice_fork();
    anp_overflow_notice_jump();

    const struct anp_thread *owner = atomic_load(&set->owner);
    const bool foreign = owner && owner != anp_local.thread;

    if (foreign)
        anp_lock();
    else
        anp_defer_overflows();
    return foreign;
}

static int end_change(bool locked, int result)
{
    if (locked)
        anp_unlock();
    else
        anp_allow_overflows();
    return result;
}

int anp_set_check_exec(const anypapi_set *set, int code)
{
    if (!anp_watch_shows_loss_at_exec(set->binding.watch))
        return 0;
    return anp_fail_signal_safe(code, set->slots[0].name,
                                "the kernel stopped counting when the target ran a program that is "
                                "setuid or that its user may not read. Count it as that program's "
                                "owner.");
}

static int collect(anypapi_set *set, unsigned how, int64_t *columns, struct anp_times *times)
{
    const struct anp_binding *binding = &set->binding;
    const int result = binding->backend->collect(binding->counters,
                                                 anp_set_is_mine(set) ? how | ANP_BY_OWNER : how,
                                                 columns, binding->turns ? times : NULL);

    return result == 0 && binding->watch ? anp_set_check_exec(set, ANYPAPI_ELOST) : result;
}

static size_t room_for_times(const anypapi_set *set)
{
    return set->binding.turns ? set->binding.column_count + 1 : 1;
}

static int tally_running(anypapi_set *set, unsigned how, int64_t *counts)
{
    int64_t columns[set->binding.column_count + 1];
    struct anp_times times[room_for_times(set)];
    const int result = collect(set, how, columns, times);

    if (result == 0)
        anp_tally(set, columns, times, counts);
    return result;
}

/* `how` applies if the set runs. */
static int tally_now(anypapi_set *set, unsigned how, int64_t *counts)
{
    const bool runs = anp_set_runs(set);
    int result = 0;

    if (set->lost && !(how & ANP_FORGET_LOSS))
        result =
            anp_fail_signal_safe(ANYPAPI_ELOST, set->count ? set->slots[0].name : NULL, set->lost);
    else if (runs)
        result = tally_running(set, how, counts);
    else
        anp_tally_held(set, counts);
    if (result < 0)
        anp_clear_counts(counts, set->count);
    return result;
}

static void allow_overflows_as_before(void *depth_before)
{
    anp_local.deferral_depth = *(const sig_atomic_t *)depth_before + 1;
    anp_allow_overflows();
}

/* A signal handler may leave a read by longjmp, and must not hold the callbacks back for good. */
static int read_between_callbacks(anypapi_set *set, int64_t *counts)
{
    sig_atomic_t depth_before = anp_local.deferral_depth;
    anp_cleanup cleanup;

    anp_cleanup_push(&cleanup, allow_overflows_as_before, &depth_before);
    anp_defer_overflows();

    const int result = tally_now(set, 0, counts);
    allow_overflows_as_before(&depth_before);
    anp_cleanup_pop(&cleanup);
    return result;
}

static void end_outside_read(void *set)
{
    atomic_fetch_sub(&((anypapi_set *)set)->outside_readers, 1);
}

/* The read also ends if the thread is cancelled in PAPI's read, or jumps out of a handler. */
static int read_from_outside(anypapi_set *set, int64_t *counts)
{
    anp_cleanup cleanup;

    /* An outside reader must not wait for the lock: the owner's exit holds it and waits for them.
     */
    if (anp_set_runs(set) && set->binding.backend->prepare_thread)
        set->binding.backend->prepare_thread();
    atomic_fetch_add(&set->outside_readers, 1);
    anp_cleanup_push(&cleanup, end_outside_read, set);

    const int result = tally_now(set, 0, counts);
    anp_cleanup_pop(&cleanup);
    return result;
}

int anp_set_read(anypapi_set *set, int64_t *counts)
{
    if (!set || !counts)
        return anp_fail_null("the set and the array of counts");
    anp_notice_fork();
    anp_overflow_notice_jump();
    if (!anp_set_is_mine(set))
        return read_from_outside(set, counts);
    return atomic_load_explicit(&anp_local.thread->handler_entries, memory_order_relaxed)
               ? read_between_callbacks(set, counts)
               : tally_now(set, 0, counts);
}

static void remember_loss(anypapi_set *set)
{
    if (!set->lost)
        set->lost = anp_local.failure.cause ? anp_local.failure.cause
                                            : "the set's last counts could not be read.";
}

void anp_set_release_pin(anypapi_set *set)
{
    if (!set->pin || anp_in_callback())
        return;
    anp_unpin(set->pin);
    set->pin = NULL;
}

static void finish_run(anypapi_set *set, enum anp_state state)
{
    atomic_store(&set->state, state);
    anp_set_choose_path(set);
    anp_set_release_pin(set);
}

int anp_set_halt(anypapi_set *set, enum anp_state state)
{
    struct anp_times times[room_for_times(set)];

    anp_overflow_disarm(set);

    const int result = collect(set, ANP_STOP, set->binding.held, times);
    if (result == ANYPAPI_ENOTSUP) {
        anp_overflow_arm(set);
        return result;
    }
    if (result < 0)
        remember_loss(set);
    else
        anp_tally_hold_times(set, times);
    finish_run(set, state);
    return result;
}

void anp_set_discard_run(anypapi_set *set)
{
    anp_overflow_disarm(set);
    finish_run(set, ANP_STOPPED);
}

int anp_set_stopped_badly(anypapi_set *set, int64_t *counts, int result)
{
    remember_loss(set);
    anp_set_choose_path(set);
    if (counts)
        anp_clear_counts(counts, set->count);
    return result;
}

static int stop_and_tally(anypapi_set *set, int64_t *counts)
{
    int result = 0;

    if (!anp_set_runs(set))
        anp_set_release_pin(set);
    if (anp_set_runs(set))
        result = anp_set_halt(set, ANP_STOPPED);
    else if (atomic_exchange(&set->state, ANP_STOPPED) != ANP_ENDED)
        return anp_fail_signal_safe(
            ANYPAPI_ESTOPPED, NULL,
            "the set is not running. Start it first, or read its last counts.");

    int64_t unwanted[counts ? 1 : set->count + 1];
    if (result < 0)
        anp_clear_counts(counts ? counts : unwanted, set->count);
    else
        result = tally_now(set, 0, counts ? counts : unwanted);
    return result;
}

int anp_set_stop(anypapi_set *set, int64_t *counts)
{
    if (!set)
        return anp_fail_null("the set");

    const bool locked = begin_change(set);
    return end_change(locked, stop_and_tally(set, counts));
}

/* Offers the values to the backend, and marks the events whose values it has taken. */
static int write_through(anypapi_set *set, const int64_t *values, bool *taken)
{
    const struct anp_binding *binding = &set->binding;
    const int64_t *by_column[binding->column_count + 1];

    memset(taken, 0, set->count * sizeof *taken);
    if (!anp_set_runs(set) || !binding->counters || !binding->backend->write)
        return 0;
    memset(by_column, 0, sizeof by_column);
    for (size_t i = 0; i < set->count; i++)
        if (anp_event_is_simple(binding->events[i]))
            by_column[binding->events[i]->terms[0].column] = &values[i];

    const int result = binding->backend->write(binding->counters, by_column);
    for (size_t i = 0; i < set->count; i++)
        taken[i] = anp_event_is_simple(binding->events[i]) &&
                   by_column[binding->events[i]->terms[0].column];
    return result;
}

static int write_values(anypapi_set *set, const int64_t *values)
{
    int64_t counts[set->count + 1];
    bool taken[set->count + 1];

    if (set->is_left_disabled && anp_set_runs(set))
        return tally_now(set, 0, counts);

    int result = write_through(set, values, taken);
    if (result == 0)
        result = tally_now(set, ANP_RESTART | ANP_FORGET_LOSS | ANP_WRITTEN, counts);
    if (result < 0)
        return result;
    anp_tally_clear(set);
    for (size_t i = 0; i < set->count; i++) {
        set->slots[i].offset = taken[i] ? 0 : values[i];
        /* Its source goes on to the next overflow from the value that it was given. */
        if (taken[i])
            counts[i] = values[i];
    }
    set->adjusted = true;
    set->rebased_while_stopped = !anp_set_runs(set);
    anp_overflow_rebase(set, counts, values);
    anp_set_choose_path(set);
    return 0;
}

static int rebase(anypapi_set *set, int64_t *totals)
{
    int64_t counts[set->count + 1];

    /* Only a start enables counters that a callback left disabled. */
    if (set->is_left_disabled && anp_set_runs(set))
        return tally_now(set, 0, counts);

    const int result = tally_now(set, totals ? ANP_RESTART : ANP_RESTART | ANP_FORGET_LOSS, counts);

    if (result < 0)
        return result;
    if (totals) {
        anp_tally_accumulate(set, counts, totals);
    } else {
        anp_tally_clear(set);
    }
    set->rebased_while_stopped = !anp_set_runs(set);
    anp_overflow_rebase(set, counts, NULL);
    anp_set_choose_path(set);
    return 0;
}

int anp_set_rebase(anypapi_set *set, int64_t *totals, const int64_t *values)
{
    if (!set)
        return anp_fail_null("the set");

    const bool locked = begin_change(set);
    return end_change(locked, values ? write_values(set, values) : rebase(set, totals));
}
