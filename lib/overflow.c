#include "lib/overflow.h"
#include "lib/counting.h"
#include "lib/error.h"
#include "lib/interrupt.h"
#include "lib/lock.h"
#include "lib/tally.h"
#include <errno.h>
#include <sched.h>
#include <stdlib.h>

/* A seat lasts as long as its thread, so the signal handler can walk them while another thread
 * closes a set. */
struct anp_seat {
    struct anp_seat *next;
    _Atomic(anypapi_set *) armed;
    atomic_bool in_use; /* by the handler */
    atomic_bool taken;
};

struct anp_watcher {
    struct anp_seat *seat; /* in the owner; NULL until the set starts there */
    struct anp_ticker ticker;
};

const char anp_overflow_left_disabled[] =
    "its counters could not be enabled again after an overflow "
    "callback. Stop the set and start it again.";

static void pause_counting(anypapi_set *set, bool paused)
{
    if (set->binding.backend->pause && set->binding.counters &&
        !set->binding.backend->pause(set->binding.counters, paused) && !paused)
        set->lost = anp_overflow_left_disabled;
}

/* Replaces each count by the number of periods that have fallen due. */
static void take_due_periods(anypapi_set *set, int64_t *counts)
{
    for (size_t i = 0; i < set->count; i++) {
        struct anp_watch *watch = set->slots[i].watch;

        if (!watch) {
            counts[i] = 0;
            continue;
        }

        /* A clock, or a counter that PAPI has tried out, interrupts a shade early. */
        const int64_t reached = counts[i] + (watch->timer_ns ? 0 : watch->period / 128);
        counts[i] = reached >= watch->due ? (reached - watch->due) / watch->period + 1 : 0;
        watch->due += counts[i] * watch->period;
    }
}

static void run_callbacks(const struct anp_seat *seat, anypapi_set *set, void *address,
                          void *context)
{
    const uint32_t count = set->count;
    int64_t periods[count + 1];

    if (anp_set_read(set, periods) < 0)
        return;
    take_due_periods(set, periods);
    for (uint32_t i = 0; i < count; i++) {
        const struct anp_watch *watch = set->slots[i].watch;

        while (periods[i] > 0 && atomic_load(&seat->armed)) {
            const int64_t share = watch->timer_ns ? periods[i] : 1;
            const anypapi_overflow overflow = {sizeof overflow, i,      (uint64_t)share, set,
                                               address,         context};

            periods[i] -= share;
            watch->handler(&overflow, watch->data);
        }
    }
}

void anp_overflow_check(void *address, void *context)
{
    struct anp_thread *self = anp_local.thread;
    const int saved_errno = errno;

    if (!self)
        return;
    if (anp_local.busy) {
        anp_local.deferred = 1;
        return;
    }
    anp_defer_overflows();
    self->in_handler = 1;
    for (struct anp_seat *seat = atomic_load(&self->seats); seat; seat = seat->next) {
        atomic_store(&seat->in_use, true);

        anypapi_set *set = atomic_load(&seat->armed);
        if (set) {
            /* A callback that costs more than a period would otherwise never let go. */
            pause_counting(set, true);
            run_callbacks(seat, set, address, context);
            pause_counting(set, false);
        }
        atomic_store(&seat->in_use, false);
    }
    self->in_handler = 0;
    anp_allow_overflows();
    errno = saved_errno;
}

static int take_seat(struct anp_thread *thread, struct anp_seat **result)
{
    struct anp_seat *seat = atomic_load(&thread->seats);

    while (seat && atomic_load(&seat->taken))
        seat = seat->next;
    if (!seat) {
        seat = calloc(1, sizeof *seat);
        if (!seat)
            return anp_fail_memory();
        seat->next = atomic_load(&thread->seats);
        atomic_store(&thread->seats, seat);
    }
    atomic_store(&seat->taken, true);
    *result = seat;
    return 0;
}

static int64_t shortest_timer(const anypapi_set *set)
{
    int64_t shortest = 0;

    for (size_t i = 0; i < set->count; i++) {
        const struct anp_watch *watch = set->slots[i].watch;

        if (watch && watch->timer_ns && (!shortest || watch->timer_ns < shortest))
            shortest = watch->timer_ns;
    }
    return shortest;
}

int anp_overflow_prepare(anypapi_set *set, bool from_zero)
{
    struct anp_watcher *watcher = set->watcher;
    const int64_t interval = shortest_timer(set);

    if (!anp_set_is_mine(set))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "a set with overflow callbacks must be started by the thread that it "
                        "counts, which is %d.",
                        set->options.target_id);
    if (anp_in_callback() && watcher->seat)
        return 0;

    int result = anp_interrupt_listen();
    if (result == 0 && !watcher->seat)
        result = take_seat(anp_local.thread, &watcher->seat);
    if (result == 0 && interval && !watcher->ticker.exists)
        result = anp_ticker_create(&watcher->ticker, interval);
    if (result == 0 && from_zero)
        set->binding.backend->rewind(set->binding.counters);
    return result;
}

void anp_overflow_start(anypapi_set *set, bool from_zero)
{
    for (size_t i = 0; from_zero && i < set->count; i++)
        if (set->slots[i].watch)
            set->slots[i].watch->due = set->slots[i].watch->period;
    anp_overflow_arm(set);
}

void anp_overflow_arm(anypapi_set *set)
{
    if (!set->watcher || !set->watcher->seat)
        return;
    atomic_store(&set->watcher->seat->armed, set);
    anp_ticker_run(&set->watcher->ticker);
}

void anp_overflow_disarm(anypapi_set *set)
{
    if (!set->watcher || !set->watcher->seat)
        return;
    atomic_store(&set->watcher->seat->armed, NULL);
    while (!anp_set_is_mine(set) && atomic_load(&set->watcher->seat->in_use))
        sched_yield();
    anp_ticker_pause(&set->watcher->ticker);
}

void anp_overflow_rebase(anypapi_set *set, const int64_t *before, const int64_t *after)
{
    for (size_t i = 0; set->watcher && i < set->count; i++) {
        struct anp_watch *watch = set->slots[i].watch;

        if (watch)
            watch->due = (int64_t)((uint64_t)watch->due + (uint64_t)(after ? after[i] : 0) -
                                   (uint64_t)before[i]);
    }
}

/* A callback that has stopped the set may still be on its way out. */
void anp_overflow_leave_thread(anypapi_set *set)
{
    if (!set->watcher)
        return;
    anp_overflow_disarm(set);
    anp_ticker_delete(&set->watcher->ticker);
    if (set->watcher->seat)
        atomic_store(&set->watcher->seat->taken, false);
    set->watcher->seat = NULL;
}

void anp_overflow_after_fork(anypapi_set *set)
{
    if (!set->watcher)
        return;
    set->watcher->ticker.exists = false;
    if (set->watcher->seat)
        atomic_store(&set->watcher->seat->in_use, false);
}

void anp_overflow_thread_exit(struct anp_thread *thread)
{
    for (struct anp_seat *seat = atomic_load(&thread->seats), *next; seat; seat = next) {
        next = seat->next;
        free(seat);
    }
}

void anp_overflow_tidy(anypapi_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->slots[i].watch)
            return;
    anp_overflow_leave_thread(set);
    free(set->watcher);
    set->watcher = NULL;
    anp_set_choose_path(set);
}

int anp_overflow_check_options(const anypapi_options *options)
{
    if (options->target > ANYPAPI_TARGET_THREAD ||
        (options->flags & (ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC)))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "overflow callbacks run in the counted thread, so the set must count one "
                        "thread of this program, without ANYPAPI_INHERIT or _START_ON_EXEC.");
    return 0;
}

/* Takes `watch`, which may be NULL. A counter's period is fixed when it is opened. */
static int replace_watch(anypapi_set *set, size_t index, struct anp_watch *watch)
{
    struct anp_watch *unused = set->slots[index].watch;
    struct anp_binding binding;

    set->slots[index].watch = watch;
    anp_unpark_others(NULL);

    const struct anp_plan plan = anp_set_plan(set);
    const int result = anp_set_choose(set, &plan, NULL, &binding);
    if (result < 0) {
        set->slots[index].watch = unused;
        unused = watch;
    } else {
        anp_set_rebind(set, &binding);
        if (watch)
            watch->due += set->slots[index].offset;
    }
    free(unused);
    return result;
}

static int add_watch(anypapi_set *set, size_t index, struct anp_watch wanted)
{
    if (wanted.period <= 0 || wanted.period > INT64_MAX / 4 || wanted.timer_ns < 0)
        return anp_fail(ANYPAPI_EINVAL,
                        "the overflow period of \"%s\" must be from 1 to 2^61, and its timer not "
                        "negative.",
                        set->slots[index].name);

    const int result = anp_overflow_check_options(&set->options);
    if (result < 0)
        return result;
    if (!set->watcher)
        set->watcher = calloc(1, sizeof *set->watcher);

    struct anp_watch *watch = set->watcher ? malloc(sizeof *watch) : NULL;
    if (!watch)
        return anp_fail_memory();
    *watch = wanted;
    return replace_watch(set, index, watch);
}

int anypapi_on_overflow(anypapi_set *set, size_t index, int64_t period, int64_t timer_ns,
                        anypapi_overflow_handler handler, void *data)
{
    if (!set)
        return anp_fail_null("the set");

    const struct anp_failure earlier = anp_enter();
    int result = anp_set_require_index(set, index);
    if (result == 0)
        result = anp_set_require_stopped(set);
    if (result == 0 && handler)
        result = add_watch(set, index, (struct anp_watch){handler, data, period, timer_ns, period});
    else if (result == 0 && set->slots[index].watch)
        result = replace_watch(set, index, NULL);
    anp_overflow_tidy(set);
    return anp_leave(earlier, result);
}
