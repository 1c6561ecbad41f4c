/* --limit: how far a measure may move before the comparison fails. */
#ifndef TOOLS_REPORT_LIMITS_H
#define TOOLS_REPORT_LIMITS_H

#include "tools/report/compare.h"

struct limit {
    const char *text; /* MEASURE[@REGION]=PERCENT%, which must outlive the limit */
    char *measure; /* the caller frees it */
    const char *region; /* in the same block; NULL for all regions */
    double percent; /* with a minus sign, it limits a fall */
};

/* Reports its failure as a usage error. */
bool report_parse_limit(const char *text, struct limit *limit);

/* Adds the limit's breaches to the comparison. */
void report_apply_limit(struct comparison *comparison, const struct limit *limit);

/* On stderr. */
void report_name_breaches(const struct comparison *comparison);

#endif
