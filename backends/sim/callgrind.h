/* Talking to the Callgrind that runs this process. */
#ifndef ANP_SIM_CALLGRIND_H
#define ANP_SIM_CALLGRIND_H

#include "lib/base/simulator.h"

struct anp_sim_reading {
    uint64_t costs[ANP_SIM_COSTS];
    uint64_t thread; /* Valgrind's number for it */
    uint64_t dumps; /* how often the program has had Callgrind write its costs out and clear them */
};

/* Whether the anypapi command started this process under Callgrind. */
bool anp_callgrind_surrounds(void);

/* The geometry of this process's simulation; or, outside one, what a simulation would have. */
int anp_callgrind_geometry(struct anp_sim_geometry *geometry);

/* Fails, with the remedy, unless this process can read its counts. */
int anp_callgrind_require(void);

/* The costs so far of a thread, or of the caller if `thread` is 0. Async-signal-safe. */
int anp_callgrind_read(uint64_t thread, struct anp_sim_reading *reading);

#endif
