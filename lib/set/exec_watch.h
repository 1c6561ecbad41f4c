/*
 * When a thread runs a setuid program, or one that its user may not read, the kernel takes its
 * counters away as though it had exited. A watch tells the two apart.
 */
#ifndef ANP_EXEC_WATCH_H
#define ANP_EXEC_WATCH_H

#include <stdbool.h>
#include <sys/types.h>

struct anp_exec_watch;

/* NULL if the kernel gives none. It holds a mapping, which a forked child does not inherit. */
struct anp_exec_watch *anp_exec_watch_open(pid_t thread);

/* These take NULL too. The first is async-signal-safe. */
bool anp_exec_watch_saw_loss(const struct anp_exec_watch *watch);
void anp_exec_watch_close(struct anp_exec_watch *watch);

#endif
