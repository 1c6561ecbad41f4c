/* Metrics: arithmetic over counts and elapsed time. Include <anypapi.h>. */
#ifndef ANYPAPI_METRICS_H
#define ANYPAPI_METRICS_H

#include "sets.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A list of metrics. It never changes, so threads may share it. */
typedef struct anypapi_metrics anypapi_metrics;

/*
 * Parses a list such as "ipc, faults-per-second = page-faults / elapsed". Commas separate built-in
 * names and NAME=FORMULA items. A formula has events, numbers, `elapsed` (in seconds), parentheses
 * and + - * / with spaces around them. Over regions it may also have `calls`. Events are not looked
 * up until they are added to a set. "topdown" adds four metrics with this CPU's formulas, and fails
 * with ANYPAPI_EUNAVAILABLE if it has none. The caller frees the result; NULL on failure.
 */
ANYPAPI_API anypapi_metrics *anypapi_metrics_parse(const char *list);

/* Every built-in metric but "topdown". The caller frees the result; NULL on failure. */
ANYPAPI_API anypapi_metrics *anypapi_metrics_builtin(void);

/* NULL does nothing. */
ANYPAPI_API void anypapi_metrics_free(anypapi_metrics *metrics);

/* 0 for NULL. */
ANYPAPI_API size_t anypapi_metrics_size(const anypapi_metrics *metrics);

/* The strings are never NULL, and last as long as the list. */
typedef struct anypapi_metric_info {
    uint32_t size;
    uint32_t builtin; /* 1 or 0 */
    const char *name;
    const char *formula;
    const char *alternative; /* over PAPI presets, for when the formula's events are missing */
    const char *unit; /* "%" or "" */
    const char *description;
} anypapi_metric_info;

ANYPAPI_API int anypapi_metrics_describe(const anypapi_metrics *metrics, size_t index,
                                         anypapi_metric_info *info);

/* Appends to a stopped set the events that the metrics need and it lacks: all of them or none. */
ANYPAPI_API int anypapi_metrics_add_events(const anypapi_metrics *metrics, anypapi_set *set);

/* What evaluating returns, unless it fails with a negative code. */
enum anypapi_metric_result {
    ANYPAPI_METRIC_MEASURED = 0,
    ANYPAPI_METRIC_ESTIMATED = 1, /* an input was multiplexed */
    ANYPAPI_METRIC_NOT_AVAILABLE = 2, /* an input is missing or a divisor is 0: `value` untouched */
    ANYPAPI_METRIC_SIMULATED = 3 /* an input was simulated */
};

/*
 * Counts from any source. A formula's event matches a name in any letter case, under its other
 * usual spellings (cycles, cpu-cycles, PAPI_TOT_CYC), and with modifiers such as :u, provided that
 * all the events of that formula have the same ones.
 */
typedef struct anypapi_metric_inputs {
    uint32_t size;
    uint32_t count; /* the length of each array */
    const char *const *names;
    const int64_t *counts; /* without `statuses`, ANYPAPI_NO_COUNT stands for none */
    const double *scales; /* what each count is multiplied by; NULL for 1 */
    const uint32_t *statuses; /* an anypapi_status each; NULL for ANYPAPI_COUNTED */
    int64_t elapsed_ns; /* 0 if unknown */
} anypapi_metric_inputs;

/* Returns an anypapi_metric_result. A value that is stored is always finite. */
ANYPAPI_API int anypapi_metrics_evaluate(const anypapi_metrics *metrics, size_t index,
                                         const anypapi_metric_inputs *inputs, double *value);

/* The same for the counts of the set's latest read or stop. */
ANYPAPI_API int anypapi_metrics_evaluate_set(const anypapi_metrics *metrics, size_t index,
                                             anypapi_set *set, const int64_t *counts,
                                             int64_t elapsed_ns, double *value);

#ifdef __cplusplus
}
#endif

#endif
