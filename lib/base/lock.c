#include "lib/base/lock.h"
#include "lib/base/error.h"
#include "lib/base/simulator.h"
#include "lib/base/tasks.h"
#include "lib/base/thread.h"
#include <errno.h>
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { FORK_POLL_NS = 10000000, FORK_POLLS = 10, NS_PER_SECOND = 1000000000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t fork_ended = PTHREAD_COND_INITIALIZER;
static pid_t forker; /* the thread that is in fork(), or 0 */
static int holders_cancel_state;
static int loaders;

/*
 * Nothing may be half changed when a fork copies it, so other threads wait. But a fork handler of
 * the program's may run after ours, and wait for a mutex that this thread holds. So a fork that
 * stays asleep is waited for no longer.
 */
static void wait_for_fork(void)
{
    for (int polls = 0; forker && polls < FORK_POLLS;) {
        struct timespec until;
        struct anp_task task;

        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_sec += (until.tv_nsec + FORK_POLL_NS) / NS_PER_SECOND;
        until.tv_nsec = (until.tv_nsec + FORK_POLL_NS) % NS_PER_SECOND;
        if (pthread_cond_timedwait(&fork_ended, &mutex, &until) == ETIMEDOUT && forker &&
            (anp_read_task(forker, &task) < 0 || task.state == 'S'))
            polls++;
        else
            polls = 0;
    }
    forker = 0;
}

static void take_mutex(int cancel_state)
{
    pthread_mutex_lock(&mutex);
    if (ANP_UNLIKELY(forker && !anp_local.forking_in)) {
        int earlier;

        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &earlier);
        wait_for_fork();
        pthread_setcancelstate(earlier, NULL);
    }
    holders_cancel_state = cancel_state;
}

/* True unless the thread holds the lock already. */
static bool begin_locking(void)
{
    anp_notice_fork();
    anp_defer_overflows();
    if (anp_local.lock_depth++ > 0)
        return false;
    anp_sim_pause();
    return true;
}

void anp_lock(void)
{
    int cancel_state;

    if (!begin_locking())
        return;
    /* A thread cancelled while it reads a file would keep the lock for ever. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    take_mutex(cancel_state);
}

void anp_lock_briefly(void)
{
    if (begin_locking())
        take_mutex(PTHREAD_CANCEL_DISABLE);
}

/* The depth covers all the time that the mutex is held, so that an exit() in a signal handler,
 * which writes the results, never waits for its own thread. */
void anp_unlock(void)
{
    if (anp_local.lock_depth == 1) {
        const int cancel_state = holders_cancel_state;

        pthread_mutex_unlock(&mutex);
        atomic_signal_fence(memory_order_seq_cst);
        anp_local.lock_depth = 0;
        if (cancel_state != PTHREAD_CANCEL_DISABLE)
            pthread_setcancelstate(cancel_state, NULL);
        anp_sim_resume();
    } else {
        anp_local.lock_depth--;
    }
    anp_allow_overflows();
}

/* Callbacks, cancellation and the marks of the program's malloc stay held back meanwhile. */
struct anp_hold anp_unlock_for_loader(void)
{
    const struct anp_hold hold = {anp_local.lock_depth, holders_cancel_state};

    loaders++;
    anp_defer_overflows();
    anp_local.signal_blocks++;
    holders_cancel_state = PTHREAD_CANCEL_DISABLE;
    anp_local.lock_depth = 1;
    anp_unlock();
    return hold;
}

void anp_lock_after_loader(struct anp_hold hold)
{
    anp_lock();
    anp_local.lock_depth = hold.depth;
    holders_cancel_state = hold.cancel_state;
    anp_local.signal_blocks--;
    anp_allow_overflows();
    loaders--;
}

/* With a counter's code, so that the handler does not pass it on to the program's. */
void anp_raise_deferred_overflows(void)
{
    siginfo_t info = {.si_signo = ANP_OVERFLOW_SIGNAL, .si_code = SI_SIGIO};

    anp_local.deferred = 0;
    (void)syscall(SYS_rt_tgsigqueueinfo, getpid(), anp_caller_id(), ANP_OVERFLOW_SIGNAL, &info);
}

void anp_lock_begin_fork(void)
{
    for (anp_lock(); loaders > 0 && anp_local.deferral_depth == 1; anp_lock()) {
        anp_unlock();
        sched_yield();
    }
    forker = anp_caller_id();
    anp_local.forking_in = getpid();
    anp_defer_overflows();
    anp_unlock();
}

void anp_lock_end_fork_in_parent(void)
{
    anp_lock();
    anp_allow_overflows();
    if (forker == anp_caller_id())
        forker = 0;
    anp_local.forking_in = 0;
    pthread_cond_broadcast(&fork_ended);
    anp_unlock();
}

void anp_lock_end_fork_in_child(void)
{
    /* A thread that the child lacks may have been looking whether the fork was over. */
    if (anp_local.lock_depth == 0)
        pthread_mutex_init(&mutex, NULL);
    pthread_cond_init(&fork_ended, NULL);
    forker = anp_local.forking_in = 0;
    anp_local.deferred = 0;
    loaders = 0;
    anp_lock();
    anp_allow_overflows();
}

struct anp_failure anp_enter(void)
{
    /* Spells out a signal-safe failure, whose subject a later one would overwrite. */
    if (anp_local.failure.cause)
        (void)anypapi_last_error();
    anp_lock();
    return anp_failure_take();
}

int anp_leave(struct anp_failure earlier, int result)
{
    if (result >= 0 || anp_local.failure.code == 0)
        anp_failure_put(earlier);
    else
        anp_failure_drop(earlier);
    anp_unlock();
    if (result == ANYPAPI_ESYS && anp_local.failure.system_error)
        errno = anp_local.failure.system_error;
    return result;
}

void anp_block_signals(sigset_t *programs_mask)
{
    /* The kernel kills a thread that causes one of these while it is blocked. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t signals;

    sigfillset(&signals);
    for (size_t i = 0; i < ANP_LENGTH(faults); i++)
        sigdelset(&signals, faults[i]);
    pthread_sigmask(SIG_BLOCK, &signals, programs_mask);
    anp_local.signal_blocks++;
}

void anp_unblock_signals(const sigset_t *programs_mask)
{
    anp_local.signal_blocks--;
    pthread_sigmask(SIG_SETMASK, programs_mask, NULL);
}
