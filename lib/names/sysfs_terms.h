/* The terms of pmu/term=value,.../, by a PMU's format and events directories. */
#ifndef ANP_SYSFS_TERMS_H
#define ANP_SYSFS_TERMS_H

#include <stdbool.h>
#include <stdint.h>

struct anp_sysfs_event {
    uint64_t config[3];
    double scale;
    char unit[32];
};

/* Returns ANP_OTHER_FORM, with the failure recorded, if the PMU lacks one of the terms. */
int anp_sysfs_encode(const char *pmu, const char *terms, struct anp_sysfs_event *event);

/* 1 if the PMU has an event of this name, in any letter case; else 0, or an error. */
int anp_sysfs_has_event(const char *pmu, const char *name);

/* False for the files that lie beside an event's, such as energy-pkg.scale. */
bool anp_sysfs_is_event_file(const char *file);

#endif
