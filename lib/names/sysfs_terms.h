/* The terms of pmu/term=value,.../, by a PMU's format and events directories. */
#ifndef ANP_SYSFS_TERMS_H
#define ANP_SYSFS_TERMS_H

#include "lib/base/terms.h"

struct anp_sysfs_event {
    uint64_t config[3];
    double scale;
    char unit[32];
    /* A word without a value that the PMU lacks, which may be another name of an event; or "". */
    anp_name_buffer unknown;
    anp_name_buffer others; /* the terms without that word */
};

/* Returns ANP_OTHER_FORM, with the failure recorded, if the PMU lacks one of the terms. */
int anp_sysfs_encode(const char *pmu, const char *terms, struct anp_sysfs_event *event);

/* Applies terms to an event that has its config already. Only a `raw` one has fields to set, by
 * the format of `pmu`, which is NULL on a machine without one. */
int anp_sysfs_amend(const char *pmu, bool raw, const char *terms, struct anp_sysfs_event *event);

/* True if there is nothing but perf's terms for any event, such as name= and period=. */
bool anp_sysfs_has_general_terms_only(const char *terms);

/* Fails if the PMU has a format, and it lacks bits of the config: the kernel would drop them. */
int anp_sysfs_check_bits(const char *pmu, const uint64_t config[3]);

/* 1 if the PMU has an event of this name, in any letter case; else 0, or an error. */
int anp_sysfs_has_event(const char *pmu, const char *name);

/* False for the files that lie beside an event's, such as energy-pkg.scale. */
bool anp_sysfs_is_event_file(const char *file);

#endif
