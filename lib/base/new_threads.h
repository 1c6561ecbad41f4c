/*
 * A thread that began while a process was getting counters may have inherited all, some or none of
 * them, and so may those that it creates. Nothing tells them from later threads that inherited all.
 * So the process is counted whole only if, at some instant afterwards, each of its threads got
 * counters directly or is exiting. Call these two in order. Failures are a negative errno.
 */
#ifndef ANP_NEW_THREADS_H
#define ANP_NEW_THREADS_H

#include <stddef.h>
#include <sys/types.h>

/* A new thread does not show until it is complete. This waits for those that these are creating. */
int anp_wait_for_creations(const pid_t *threads, size_t count);

/* Waits a few milliseconds for such an instant, at which the result is 0. */
int anp_count_unknown_threads(pid_t process, const pid_t *threads, size_t count);

#endif
