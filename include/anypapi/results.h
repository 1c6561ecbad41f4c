/* Results of regions or of a set, to query or to write. Include <anypapi.h>. */
#ifndef ANYPAPI_RESULTS_H
#define ANYPAPI_RESULTS_H

#include "metrics.h"
#include "regions.h"
#include <stdio.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A copy that never changes. The strings that it gives are never NULL, and last as long as it. */
typedef struct anypapi_results anypapi_results;

/*
 * The calls that have ended so far, in every thread. Other threads may be in regions meanwhile.
 * `profile` is usually NULL. The caller frees the result; NULL on failure.
 */
ANYPAPI_API anypapi_results *anypapi_results_of_regions(anypapi_profile *profile);

/*
 * The counts of the set's latest read or stop, as one call of a region called `name`. `elapsed_ns`
 * may be 0 for unknown, and `metrics` NULL. The caller frees the result; NULL on failure.
 */
ANYPAPI_API anypapi_results *anypapi_results_of_set(const char *name, anypapi_set *set,
                                                    const int64_t *counts, int64_t elapsed_ns,
                                                    const anypapi_metrics *metrics);

/* NULL does nothing. */
ANYPAPI_API void anypapi_results_free(anypapi_results *results);

/* Both are 0 for NULL. There is one region for each call path of each thread, parents first. */
ANYPAPI_API size_t anypapi_results_event_count(const anypapi_results *results);
ANYPAPI_API size_t anypapi_results_region_count(const anypapi_results *results);

/* The status and the coverage are the worst that any thread had. */
ANYPAPI_API int anypapi_results_event(const anypapi_results *results, size_t event,
                                      anypapi_count_info *info);

typedef struct anypapi_region_info {
    uint32_t size;
    uint32_t thread; /* from 0, in the order in which threads first used regions */
    int32_t thread_id; /* as gettid(2) gives; 0 for a set, and for threads folded together */
    int32_t parent; /* the enclosing region's index, or -1 */
    int64_t calls; /* that ended */
    int64_t unfinished; /* calls that are still open or never ended, and are in no total */
    const char *name;
} anypapi_region_info;

ANYPAPI_API int anypapi_results_region(const anypapi_results *results, size_t region,
                                       anypapi_region_info *info);

/* The index of the first region of this name at or after `from`, or ANYPAPI_ENAME. */
ANYPAPI_API int anypapi_results_find(const anypapi_results *results, const char *name, size_t from);

/* In the place of an event's index: wall time in nanoseconds. */
#define ANYPAPI_TIME SIZE_MAX

/* Each is ANYPAPI_NO_COUNT unless every call was measured. A difference can also count -1, so go by
 * `status` and the last two fields. */
typedef struct anypapi_totals {
    uint32_t size;
    uint32_t status; /* the anypapi_status of `inclusive` */
    int64_t inclusive;
    int64_t self; /* less what the regions inside it took */
    int64_t minimum, maximum; /* of one call, inclusive */
    uint32_t has_self, has_extremes; /* 1 if `self`, or `minimum` and `maximum`, are counts */
} anypapi_totals;

ANYPAPI_API int anypapi_results_totals(const anypapi_results *results, size_t region, size_t event,
                                       anypapi_totals *totals);

/*
 * Evaluates a metric that was asked for, or a built-in one, over a region's inclusive counts.
 * Returns an anypapi_metric_result, or ANYPAPI_ENAME.
 */
ANYPAPI_API int anypapi_results_metric(const anypapi_results *results, size_t region,
                                       const char *metric, double *value);

/* The table and CSV add the threads up and show their spread. JSON keeps them apart. */
enum anypapi_format { ANYPAPI_TABLE = 0, ANYPAPI_CSV = 1, ANYPAPI_JSON = 2 };

/* Writes and flushes. A closed pipe or a limit on file size is an error, and raises no signal. */
ANYPAPI_API int anypapi_results_write(const anypapi_results *results, int format, FILE *stream);

/* The file appears whole or not at all. If `path` exists: ANYPAPI_ESYS, with errno EEXIST. */
ANYPAPI_API int anypapi_results_save(const anypapi_results *results, int format, const char *path);

#ifdef __cplusplus
}
#endif

#endif
