/* A parsed list of metrics, and how its formulas find their events. */
#ifndef ANP_METRICS_H
#define ANP_METRICS_H

#include "lib/base/formula.h"
#include "lib/base/terms.h"
#include <anypapi.h>

#define ANP_ELAPSED "elapsed"

enum { ANP_METRIC_FORMS = 2 };

struct anp_metric {
    char *name, *text;
    char *description; /* NULL unless it says more than the built-in one */
    const struct anp_builtin_metric *builtin;
    struct anp_formula *forms[ANP_METRIC_FORMS]; /* a formula, and its fallback or NULL */
};

struct anypapi_metrics {
    struct anp_metric *all;
    size_t count;
};

int anp_metrics_require_index(const anypapi_metrics *metrics, size_t index);

/* Lists what the metrics need besides `names`, at most a full set's. The caller frees *list. */
int anp_metrics_missing_events(const anypapi_metrics *metrics, const anypapi_options *options,
                               const char *const *names, size_t count, char **list);

#endif
