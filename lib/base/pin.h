/* Keeping a thread on one CPU, and giving it its affinity back. */
#ifndef ANP_PIN_H
#define ANP_PIN_H

#include <sys/types.h>

struct anp_pin;

/* A CPU of the list on which the thread may run, the one where it is if that is listed; or -1. A
 * `thread` of 0 is the caller. */
int anp_cpu_among(pid_t thread, const char *cpus);

/* A `cpu` of -1 is the one where the thread last ran. */
int anp_pin(pid_t thread, int cpu, struct anp_pin **pin);

/* Pins of one thread may end in any order. */
void anp_unpin(struct anp_pin *pin);

/* Frees every pin. The child gets the affinity that `forker` had before it was pinned. */
void anp_pins_after_fork(pid_t forker);

#endif
