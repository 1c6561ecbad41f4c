/* The events that the simulation gives. Each is a *measure*: a formula over the model's counts. */
#ifndef ANP_SIM_MEASURES_H
#define ANP_SIM_MEASURES_H

#include "lib/base/simulator.h"
#include "lib/names/resolve.h"

/* As in struct anp_backend. */
int anp_sim_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event);
int anp_sim_define(const char *name, struct anp_event **definition);

/* These go by the config of a term from anp_sim_resolve(). */
const struct anp_sim_formula *anp_sim_formula_of(uint64_t config);
uint32_t anp_sim_parts_for(uint64_t config);

/* NULL outside the simulator. Its `model` says whether the rest is as this library expects. */
static inline const struct anp_sim_shared *anp_sim_around(void)
{
    return (const struct anp_sim_shared *)anp_sim_ask(ANP_SIM_IDENTIFY, 0, 0);
}

#endif
