/* Events that count on one kind of core of a hybrid CPU. */
#ifndef ANP_KINDS_H
#define ANP_KINDS_H

#include "lib/names/resolve.h"

struct anp_pmu;

/* Makes the event count on the cores of this PMU alone, and drops the terms of the others. */
int anp_keep_to_core(struct anp_event *event, const struct anp_pmu *pmu);

/* Names a raw or generic term as perf would take it, inside the slashes of `pmu` unless NULL. */
int anp_name_by_encoding(struct anp_term *term, const char *pmu);

/* Writes the formula of a weighted sum afresh, from its terms' names. */
int anp_write_out_sum(struct anp_event *event);

/* False if the lookup is for another kind of core, or for a CPU that is not in the list `cpus`.
 * `kind` is the name of a PMU, and `cpus` is NULL if this machine lacks that PMU. */
bool anp_asks_for_kind(const struct anp_lookup *lookup, const char *kind, const char *cpus);

/* The length of the kind of core that the term's name starts with, as in cpu_atom/cycles/, or 0.
 * Where the kinds have no PMUs, as under "anypapi explain --cpu", nothing else tells them apart. */
size_t anp_kind_in_name(const struct anp_term *term);

#endif
