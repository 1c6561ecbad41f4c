/* Building an event from the PMUs in sysfs. A name that fits several PMUs is their sum. */
#ifndef ANP_SYSFS_H
#define ANP_SYSFS_H

#include "lib/names/resolve.h"
#include "lib/names/sysfs_terms.h"

/* Adds what `terms` encode on this PMU to *event, which starts as NULL. */
int anp_sysfs_add_term(const struct anp_pmu *pmu, const char *terms,
                       const struct anp_sysfs_event *found, const struct anp_lookup *lookup,
                       struct anp_event **event);

/* Gives the event its formula and description, once it has every PMU's term. */
int anp_sysfs_finish(struct anp_event *event, const struct anp_lookup *lookup);

#endif
