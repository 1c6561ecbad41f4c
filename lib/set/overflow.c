/* Delivering overflow callbacks. */
#include "lib/base/cleanup.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/set/set.h"
#include <errno.h>
#include <sched.h>
#include <stdlib.h>
#include <ucontext.h>

#ifndef sigev_notify_thread_id
#define sigev_notify_thread_id _sigev_un._tid
#endif

enum { NS_PER_SECOND = 1000000000 };

static struct sigaction earlier_action;
static ANP_THREAD_LOCAL siginfo_t *volatile passing_on;

static void *interrupted_address(const ucontext_t *context)
{
    uintptr_t address = 0;

#if defined(__x86_64__)
    address = (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__i386__)
    address = (uintptr_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__aarch64__)
    address = (uintptr_t)context->uc_mcontext.pc;
#elif defined(__arm__)
    address = (uintptr_t)context->uc_mcontext.arm_pc;
#elif defined(__powerpc64__)
    address = (uintptr_t)context->uc_mcontext.gp_regs[32];
#elif defined(__riscv)
    address = (uintptr_t)context->uc_mcontext.__gregs[REG_PC];
#elif defined(__s390__)
    address = (uintptr_t)context->uc_mcontext.psw.addr;
#else
    (void)context;
#endif
    return (void *)address;
}

static bool is_ours(const siginfo_t *info)
{
    if (info->si_code == SI_TIMER)
        return info->si_value.sival_ptr == &earlier_action;
    return info->si_code == SI_SIGIO || info->si_code == POLL_IN || info->si_code == POLL_HUP;
}

static bool is_function(const struct sigaction *action)
{
    return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static void end_passing_on(void *outer)
{
    passing_on = outer;
}

/* Calls the earlier handler as the kernel would have. The mask is restored when ours returns. */
static void pass_on(int signal, siginfo_t *info, void *context)
{
    const struct sigaction action = earlier_action;
    sigset_t itself;
    anp_cleanup cleanup;

    /* It may have been installed over ours, and pass the signal back. */
    if (passing_on == info || !is_function(&action))
        return;
    if ((unsigned)action.sa_flags & SA_RESETHAND)
        earlier_action.sa_handler = SIG_DFL;
    anp_cleanup_push(&cleanup, end_passing_on, passing_on);
    passing_on = info;
    sigemptyset(&itself);
    sigaddset(&itself, signal);
    if ((action.sa_flags & SA_NODEFER) && !sigismember(&action.sa_mask, signal))
        pthread_sigmask(SIG_UNBLOCK, &itself, NULL);
    if (action.sa_flags & SA_SIGINFO)
        action.sa_sigaction(signal, info, context);
    else
        action.sa_handler(signal);
    anp_cleanup_pop(&cleanup);
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
    anp_overflow_check(interrupted_address(context), context);
    if (!is_ours(info))
        pass_on(signal, info, context);
}

static bool handler_is_installed(struct sigaction *current)
{
    (void)sigaction(ANP_OVERFLOW_SIGNAL, NULL, current);
    return current->sa_sigaction == on_signal;
}

/* Makes sure that the signal reaches anp_overflow_check() in this thread. */
static int interrupt_listen(void)
{
    struct sigaction current;
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    if (sigismember(&blocked, ANP_OVERFLOW_SIGNAL))
        return anp_fail(ANYPAPI_ENOTSUP, "overflow callbacks come by SIGURG, which this thread "
                                         "blocks. Unblock it with pthread_sigmask.");
    if (handler_is_installed(&current))
        return 0;
    anp_lock();
    if (!handler_is_installed(&current)) {
        const struct sigaction ours = {
            .sa_sigaction = on_signal,
            .sa_mask = current.sa_mask,
            .sa_flags = SA_SIGINFO | (current.sa_flags & (SA_ONSTACK | SA_RESTART)) |
                        (is_function(&current) ? 0 : SA_RESTART),
        };

        earlier_action = current;
        (void)sigaction(ANP_OVERFLOW_SIGNAL, &ours, NULL);
    }
    anp_unlock();
    return 0;
}

static int ticker_create(struct anp_ticker *ticker, int64_t interval_ns)
{
    const struct timespec interval = {(time_t)(interval_ns / NS_PER_SECOND),
                                      (long)(interval_ns % NS_PER_SECOND)};
    struct sigevent delivery = {
        .sigev_notify = SIGEV_THREAD_ID,
        .sigev_signo = ANP_OVERFLOW_SIGNAL,
        .sigev_value.sival_ptr = &earlier_action,
    };

    delivery.sigev_notify_thread_id = anp_local.thread->id;
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &delivery, &ticker->timer) < 0)
        return anp_fail_system(errno, "create", "a timer for overflow callbacks");
    ticker->setting = (struct itimerspec){.it_interval = interval, .it_value = interval};
    ticker->exists = true;
    return 0;
}

/* These do nothing unless it exists. */
static void ticker_run(struct anp_ticker *ticker)
{
    if (ticker->exists)
        (void)timer_settime(ticker->timer, 0, &ticker->setting, NULL);
}

/* The time left carries over, or runs shorter than the interval would never see a tick. */
static void ticker_pause(struct anp_ticker *ticker)
{
    const struct itimerspec off = {0};
    struct itimerspec left;

    if (ticker->exists && timer_settime(ticker->timer, 0, &off, &left) == 0 &&
        (left.it_value.tv_sec || left.it_value.tv_nsec))
        ticker->setting.it_value = left.it_value;
}

static void ticker_delete(struct anp_ticker *ticker)
{
    if (ticker->exists)
        (void)timer_delete(ticker->timer);
    ticker->exists = false;
}

/* Where a thread's signal handler finds a set. Entries are reused, and freed only with the thread,
 * so that the handler can walk them while another thread closes a set. */
struct anp_handler_entry {
    struct anp_handler_entry *next;
    _Atomic(anypapi_set *) armed;
    atomic_bool in_use; /* by the handler */
    atomic_bool taken;
};

static void note_left_disabled(anypapi_set *set)
{
    set->lost = "its counters could not be enabled again after an overflow callback. Stop the set "
                "and start it again.";
    set->is_left_disabled = true;
}

static void pause_counting(anypapi_set *set, bool paused)
{
    if (set->binding.backend->pause && set->binding.counters &&
        !set->binding.backend->pause(set->binding.counters, paused) && !paused)
        note_left_disabled(set);
}

static bool tells_its_overflows(const anypapi_set *set, size_t index)
{
    const struct anp_callback *callback = set->slots[index].callback;
    const struct anp_event *event = set->binding.events[index];

    return callback && !callback->timer_ns && set->binding.backend->take_overflow &&
           event->kind == ANYPAPI_KIND_COMPONENT && !event->error;
}

/* Replaces each count by the number of periods that have fallen due. */
static void take_due_periods(anypapi_set *set, int64_t *counts)
{
    for (size_t i = 0; i < set->count; i++) {
        struct anp_callback *callback = set->slots[i].callback;

        if (!callback || tells_its_overflows(set, i)) {
            counts[i] = 0;
            continue;
        }

        /* A clock, or a counter that PAPI has tried out, interrupts a shade early. */
        const int64_t reached = counts[i] + (callback->timer_ns ? 0 : callback->period / 128);
        counts[i] = reached >= callback->due ? (reached - callback->due) / callback->period + 1 : 0;
        callback->due += counts[i] * callback->period;
    }
}

/* Asks the backend about the events whose source tells its own overflows. True if the set must not
 * be read: such a source may be in the middle of a change, and hold the lock that a read takes. */
static bool take_told_periods(const anypapi_set *set, int64_t *periods)
{
    const struct anp_binding *binding = &set->binding;
    bool any_told = false;
    bool needs_counts = false;

    if (!binding->backend->take_overflow || !binding->counters)
        return false;
    for (size_t i = 0; i < set->count; i++) {
        const bool tells = tells_its_overflows(set, i);

        periods[i] = tells && binding->backend->take_overflow(binding->counters,
                                                              binding->events[i]->terms[0].column);
        any_told |= periods[i] > 0;
        needs_counts |= set->slots[i].callback && !tells;
    }
    return any_told || !needs_counts;
}

static void run_callbacks(const struct anp_handler_entry *entry, anypapi_set *set, void *address,
                          void *context)
{
    const uint32_t count = set->count;
    int64_t periods[count + 1];

    if (!take_told_periods(set, periods)) {
        if (anp_set_read(set, periods) < 0)
            return;
        take_due_periods(set, periods);
    }
    for (uint32_t i = 0; i < count; i++) {
        const struct anp_callback *callback = set->slots[i].callback;

        while (periods[i] > 0 && atomic_load(&entry->armed)) {
            const int64_t share = callback->timer_ns ? periods[i] : 1;
            const anypapi_overflow overflow = {sizeof overflow, i,      (uint64_t)share, set,
                                               address,         context};

            periods[i] -= share;
            callback->handler(&overflow, callback->data);
        }
    }
}

/* One run of the signal handler, as far as it has come. */
struct handling {
    struct anp_handler_entry *entry;
    anypapi_set *paused;
    bool returned;
};

static void leave_entry(struct handling *handling)
{
    if (handling->paused)
        pause_counting(handling->paused, false);
    if (handling->entry)
        atomic_store(&handling->entry->in_use, false);
    handling->paused = NULL;
    handling->entry = NULL;
}

/* A backend that cannot be paused handles the signal itself, and a jump has cut its handler short.
 */
static void spoil_unpaused_sets(const struct anp_thread *self)
{
    for (struct anp_handler_entry *entry = atomic_load(&self->handler_entries); entry;
         entry = entry->next) {
        atomic_store(&entry->in_use, true);

        anypapi_set *set = atomic_load(&entry->armed);
        if (set && !set->binding.backend->pause)
            note_left_disabled(set);
        atomic_store(&entry->in_use, false);
    }
}

/* Also runs if a callback leaves by longjmp. */
static void end_handling(void *data)
{
    struct handling *handling = data;

    leave_entry(handling);
    if (!handling->returned)
        spoil_unpaused_sets(anp_local.thread);
    anp_local.thread->in_handler = 0;
    anp_allow_overflows();
}

#ifndef __GLIBC__
/* The signal is blocked for as long as its handler runs. */
void anp_overflow_notice_jump(void)
{
    sigset_t blocked;

    if (!anp_in_callback() || pthread_sigmask(SIG_BLOCK, NULL, &blocked) != 0 ||
        sigismember(&blocked, ANP_OVERFLOW_SIGNAL))
        return;
    for (struct anp_handler_entry *entry = atomic_load(&anp_local.thread->handler_entries); entry;
         entry = entry->next) {
        anypapi_set *set = atomic_load(&entry->in_use) ? atomic_load(&entry->armed) : NULL;

        if (set) {
            pause_counting(set, false);
            note_left_disabled(set);
        }
        atomic_store(&entry->in_use, false);
    }
    anp_local.thread->in_handler = 0;
    anp_allow_overflows();
}
#endif

void anp_overflow_check(void *address, void *context)
{
    struct anp_thread *self = anp_local.thread;
    const int saved_errno = errno;
    struct handling handling = {0};
    anp_cleanup cleanup;

    if (!self)
        return;
    if (anp_local.deferral_depth) {
        anp_local.deferred = 1;
        return;
    }
    anp_defer_overflows();
    self->in_handler = 1;
    anp_cleanup_push(&cleanup, end_handling, &handling);
    for (struct anp_handler_entry *entry = atomic_load(&self->handler_entries); entry;
         entry = entry->next) {
        handling.entry = entry;
        atomic_store(&entry->in_use, true);
        handling.paused = atomic_load(&entry->armed);
        if (handling.paused) {
            /* A callback that costs more than a period would otherwise never let go. */
            pause_counting(handling.paused, true);
            run_callbacks(entry, handling.paused, address, context);
        }
        leave_entry(&handling);
    }
    handling.returned = true;
    anp_cleanup_pop(&cleanup);
    errno = saved_errno;
}

static int take_entry(struct anp_thread *thread, struct anp_handler_entry **result)
{
    struct anp_handler_entry *entry = atomic_load(&thread->handler_entries);

    while (entry && atomic_load(&entry->taken))
        entry = entry->next;
    if (!entry) {
        entry = calloc(1, sizeof *entry);
        if (!entry)
            return anp_fail_memory();
        entry->next = atomic_load(&thread->handler_entries);
        atomic_store(&thread->handler_entries, entry);
    }
    atomic_store(&entry->taken, true);
    *result = entry;
    return 0;
}

static int64_t shortest_timer(const anypapi_set *set)
{
    int64_t shortest = 0;

    for (size_t i = 0; i < set->count; i++) {
        const struct anp_callback *callback = set->slots[i].callback;

        if (callback && callback->timer_ns && (!shortest || callback->timer_ns < shortest))
            shortest = callback->timer_ns;
    }
    return shortest;
}

int anp_overflow_prepare(anypapi_set *set, bool from_zero)
{
    struct anp_delivery *delivery = set->delivery;
    const int64_t interval = shortest_timer(set);

    if (!anp_set_is_mine(set))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "a set with overflow callbacks must be started by the thread that it "
                        "counts, which is %d.",
                        set->options.target_id);
    if (anp_in_callback() && delivery->entry)
        return 0;

    int result = interrupt_listen();
    if (result == 0 && !delivery->entry)
        result = take_entry(anp_local.thread, &delivery->entry);
    if (result == 0 && interval && !delivery->ticker.exists)
        result = ticker_create(&delivery->ticker, interval);
    if (result == 0 && from_zero)
        set->binding.backend->rewind(set->binding.counters);
    return result;
}

void anp_overflow_start(anypapi_set *set, bool from_zero)
{
    for (size_t i = 0; from_zero && i < set->count; i++)
        if (set->slots[i].callback)
            set->slots[i].callback->due = set->slots[i].callback->period;
    anp_overflow_arm(set);
}

void anp_overflow_arm(anypapi_set *set)
{
    if (!set->delivery || !set->delivery->entry)
        return;
    atomic_store(&set->delivery->entry->armed, set);
    ticker_run(&set->delivery->ticker);
}

void anp_overflow_disarm(anypapi_set *set)
{
    if (!set->delivery || !set->delivery->entry)
        return;
    atomic_store(&set->delivery->entry->armed, NULL);
    while (!anp_set_is_mine(set) && atomic_load(&set->delivery->entry->in_use))
        sched_yield();
    ticker_pause(&set->delivery->ticker);
}

void anp_overflow_rebase(anypapi_set *set, const int64_t *before, const int64_t *after)
{
    for (size_t i = 0; set->delivery && i < set->count; i++) {
        struct anp_callback *callback = set->slots[i].callback;

        if (callback)
            callback->due = (int64_t)((uint64_t)callback->due + (uint64_t)(after ? after[i] : 0) -
                                      (uint64_t)before[i]);
    }
}

/* A callback that has stopped the set may still be on its way out. */
void anp_overflow_leave_thread(anypapi_set *set)
{
    if (!set->delivery)
        return;
    anp_overflow_disarm(set);
    ticker_delete(&set->delivery->ticker);
    if (set->delivery->entry)
        atomic_store(&set->delivery->entry->taken, false);
    set->delivery->entry = NULL;
}

void anp_overflow_after_fork(anypapi_set *set)
{
    if (!set->delivery)
        return;
    set->delivery->ticker.exists = false;
    if (set->delivery->entry)
        atomic_store(&set->delivery->entry->in_use, false);
}

void anp_overflow_thread_exit(struct anp_thread *thread)
{
    for (struct anp_handler_entry *entry = atomic_exchange(&thread->handler_entries, NULL), *next;
         entry; entry = next) {
        next = entry->next;
        free(entry);
    }
}

void anp_overflow_tidy(anypapi_set *set)
{
    for (size_t i = 0; i < set->count; i++)
        if (set->slots[i].callback)
            return;
    anp_overflow_leave_thread(set);
    free(set->delivery);
    set->delivery = NULL;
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
