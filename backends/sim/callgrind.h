/* What the Callgrind that runs this process can be asked. */
#ifndef ANP_SIM_CALLGRIND_H
#define ANP_SIM_CALLGRIND_H

#include "lib/base/simulator.h"
#include <sys/types.h>

struct anp_sim_thread {
    pid_t id; /* the kernel's; or 0 for a thread that stops its sets itself before it exits */
    uint64_t number; /* Valgrind's, which goes to another thread once this one has exited */
    uint64_t found_at; /* the instructions under that number when it was looked up */
};

struct anp_sim_reading {
    uint64_t costs[ANP_SIM_COSTS];
    uint64_t dumps; /* how often the program has had Callgrind write its costs out and clear them */
};

/* The geometry of this process's simulation; or, outside one, what a simulation would have. */
int anp_callgrind_geometry(struct anp_sim_geometry *geometry);

/* Fails, with the remedy, unless this process can read its counts. */
int anp_callgrind_require(void);

/* The next two need signals to be blocked. */

/* Looks up the thread with this `id`, or the caller if that is 0, and reads its costs so far. */
int anp_callgrind_find(struct anp_sim_thread *thread, struct anp_sim_reading *reading);

/* The costs so far of a thread that was looked up. Async-signal-safe. */
int anp_callgrind_read(struct anp_sim_thread *thread, struct anp_sim_reading *reading);

#endif
