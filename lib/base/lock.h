/*
 * One recursive lock orders everything but counting: changes to sets, libpfm4, PAPI's set-up,
 * thread exit and fork. A thread counts with its own sets without it.
 */
#ifndef ANP_LOCK_H
#define ANP_LOCK_H

#include "lib/base/local.h"
#include <stdatomic.h>

/* The default action of SIGURG is to ignore it, so one still pending at exec kills nobody. Nor is
 * it queued, where a full queue of real-time signals ends in a fatal SIGIO. */
#define ANP_OVERFLOW_SIGNAL SIGURG

void anp_lock(void);
void anp_unlock(void);

/* Cheaper, for code that calls nothing at which the thread could be cancelled. */
void anp_lock_briefly(void);

struct anp_hold {
    int depth, cancel_state;
};

/* A library's constructor may call us while the loader holds its own lock, so ours is let go while
 * we wait for the loader, however often this thread has taken it. Other threads may thus get in
 * during any call that can load PAPI. A fork waits until these have been paired. */
struct anp_hold anp_unlock_for_loader(void);
void anp_lock_after_loader(struct anp_hold hold);

/* From the beginning of a fork to its end, only the forking thread gets the lock. The end in the
 * child returns with the lock held. */
void anp_lock_begin_fork(void);
void anp_lock_end_fork_in_parent(void);
void anp_lock_end_fork_in_child(void);

/*
 * The lock, for a public call that may fail on its way to success: unless `result` is negative,
 * anp_leave() brings back the failure that the thread had before. Returns `result`.
 */
struct anp_failure anp_enter(void);
int anp_leave(struct anp_failure earlier, int result);

/* Holds back this thread's overflow callbacks while a set is half changed. */
static inline void anp_defer_overflows(void)
{
    anp_local.deferral_depth++;
    atomic_signal_fence(memory_order_seq_cst);
}

void anp_raise_deferred_overflows(void);

static inline void anp_allow_overflows(void)
{
    atomic_signal_fence(memory_order_seq_cst);
    if (--anp_local.deferral_depth == 0 && anp_local.deferred)
        anp_raise_deferred_overflows();
}

/*
 * Blocking the program's signals keeps its handlers from leaving our code halfway, by exit() or
 * longjmp. Its malloc still runs and may call us, so such calls ask first whether they are nested.
 */

/* These nest. Each pair takes two system calls, so they are for slow paths. */
void anp_block_signals(sigset_t *programs_mask);
void anp_unblock_signals(const sigset_t *programs_mask);

/* True for a call that the library itself has led to, as through the program's malloc. */
static inline bool anp_call_is_nested(void)
{
    return (anp_local.signal_blocks | anp_local.lock_depth) != 0;
}

#endif
