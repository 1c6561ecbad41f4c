/* The events that the simulation gives. Each is a *measure*: a weighted sum of Callgrind's costs.
 */
#ifndef ANP_SIM_MEASURES_H
#define ANP_SIM_MEASURES_H

#include "lib/base/simulator.h"
#include "lib/names/resolve.h"

/* As in struct anp_backend. */
int anp_sim_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event);
int anp_sim_define(const char *name, struct anp_event **definition);

/* The count of a term from anp_sim_resolve(), going by its config. */
int64_t anp_sim_count(uint64_t config, const uint64_t costs[ANP_SIM_COSTS]);

#endif
