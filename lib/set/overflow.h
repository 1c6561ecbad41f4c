/*
 * Overflow callbacks. A signal, from a counter or a timer, only prompts a look at the counts: these
 * decide which callbacks are due, so signals that merge or come late lose none.
 */
#ifndef ANP_OVERFLOW_H
#define ANP_OVERFLOW_H

#include "lib/set/interrupt.h"
#include "lib/set/set.h"

/* What a set with callbacks has besides. */
struct anp_watcher {
    struct anp_handler_entry *entry; /* in the owner; NULL until the set starts there */
    struct anp_ticker ticker;
};

/* In a signal handler: runs the callbacks that are due on this thread's sets. */
void anp_overflow_check(void *address, void *context);

/* A cause of lost counts. */
extern const char anp_overflow_left_disabled[];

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

/* Frees the set's watcher if its last callback has gone. */
void anp_overflow_tidy(anypapi_set *set);

void anp_overflow_thread_exit(struct anp_thread *thread);

#endif
