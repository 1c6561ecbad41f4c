/*
 * A *watch* on a thread is memory in which the kernel records its execs and its exit, and that it
 * has run. Looking at one takes no system call, and is async-signal-safe. NULL stands for none,
 * which shows nothing.
 */
#ifndef ANP_WATCH_H
#define ANP_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

/* NULL if the kernel gives none. A forked child does not inherit it. */
struct anp_watch *anp_watch_open(pid_t thread);
void anp_watch_close(struct anp_watch *watch);

bool anp_watch_shows_life(const struct anp_watch *watch);

/* The thread has not been on a CPU since the watch was opened. */
bool anp_watch_shows_no_run(const struct anp_watch *watch);

/* The kernel took the thread's counters away when it ran a program that is setuid or that its user
 * may not read. */
bool anp_watch_shows_loss_at_exec(const struct anp_watch *watch);

#endif
