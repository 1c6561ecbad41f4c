/* *Counts* are a model with one row: the elapsed time, and a count of each event. */
#ifndef TOOLS_STAT_COUNTS_H
#define TOOLS_STAT_COUNTS_H

#include "lib/report/model.h"
#include "tools/cli.h"
#include <math.h>

typedef char stat_thread_name[64];
typedef char stat_label_text[ANYPAPI_MAX_NAME + sizeof ":u"];

struct stat_thread {
    int32_t id;
    stat_thread_name name;
    anypapi_results counts;
};

/* The counts of one stretch of time. */
struct stat_reading {
    anypapi_results total;
    struct stat_thread *threads; /* only with --per-thread */
    size_t thread_count;
};

/* In nanoseconds. ANP_MISSING in a simulation, where it would be Valgrind's. */
static inline int64_t stat_elapsed(const anypapi_results *counts)
{
    return counts->rows[0].totals[0].inclusive;
}

static inline void stat_set_elapsed(anypapi_results *counts, int64_t elapsed_ns)
{
    counts->rows[0].totals[0].inclusive = elapsed_ns;
}

/* The count of an event, or ANP_MISSING. */
static inline int64_t stat_count(const anypapi_results *counts, size_t event)
{
    return counts->rows[0].totals[event + 1].inclusive;
}

static inline void stat_set_count(anypapi_results *counts, size_t event, int64_t count)
{
    counts->rows[0].totals[event + 1].inclusive = count;
}

/* The count in its unit, or NaN. */
static inline double stat_value(const anypapi_results *counts, size_t event)
{
    const int64_t count = stat_count(counts, event);

    return count == ANP_MISSING ? NAN : (double)count * counts->events[event].scale;
}

/* Whether the event's value is its count, which a double may not hold, and not count * scale. */
static inline bool stat_is_whole(const anypapi_count_info *event)
{
    return !event->holds_double && event->scale == 1;
}

/* This and the next give an anypapi_metric_result. */
static inline int stat_evaluate(const anypapi_results *counts, const anypapi_metrics *metrics,
                                size_t index, double *value)
{
    return anp_model_evaluate(counts, metrics, index, counts->rows, value);
}

static inline int stat_metric(const anypapi_results *counts, size_t metric, double *value)
{
    return stat_evaluate(counts, counts->metrics[metric], 0, value);
}

/* Adds the row, after the events. `values` has the time, and then each count. */
void stat_counts_finish(anypapi_results *counts, int backend, const int64_t *values);

/* The copy has no metrics. */
void stat_counts_copy(anypapi_results *copy, const anypapi_results *counts);

/* Replaces an event's count, and how it came about, by those of `source`. */
void stat_take_count(anypapi_results *counts, size_t event, const anypapi_results *source);

/* Makes a count missing. One that is missing already keeps its reason. */
void stat_drop_count(anypapi_results *counts, size_t event, uint32_t status, const char *reason);

/* Keeps the less trustworthy of two statuses. False if either count is missing. */
bool stat_merge_status(anypapi_results *counts, size_t event, const anypapi_results *other);

/* Adds the metrics that were asked for, and the built-in ones that the counts allow. */
void stat_add_metrics(anypapi_results *counts, const anypapi_metrics *asked_for);

/* Fills in and returns the name to show, with :u if kernel mode was left out. */
const char *stat_label(const anypapi_count_info *info, bool user_only, stat_label_text label);

void stat_free_reading(struct stat_reading *reading);

#endif
