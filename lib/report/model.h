/*
 * One process's results in memory. The command reads files into the same form, so this and the
 * summary need only libc and the public API. Running out of memory is remembered in `failed`.
 */
#ifndef ANP_MODEL_H
#define ANP_MODEL_H

#include <anypapi.h>
#include <stdbool.h>

/* Not ANYPAPI_NO_COUNT, as the difference of two counts can be -1. */
#define ANP_MISSING INT64_MIN
#define ANP_FORMAT_NAME "anypapi-results"
#define ANP_FORMAT_VERSION 1

/* So many exited threads stay in memory one by one. */
enum { ANP_EXITED_THREADS_KEPT = 256 };

/* Arrays of these have wall time first, and then the events. */
struct anp_totals {
    int64_t inclusive, self, minimum, maximum;
};

#define ANP_NO_TOTALS ((struct anp_totals){ANP_MISSING, ANP_MISSING, ANP_MISSING, ANP_MISSING})

/* The lowest and the highest inclusive total that one thread had. */
struct anp_range {
    int64_t lowest, highest;
};

struct anp_row {
    const char *name;
    struct anp_totals *totals;
    int64_t calls, unfinished;
    int64_t items; /* that the finished calls handled; 0 if they did not say */
    int64_t elapsed_ns; /* the time that passed, in a row of several threads; else 0 */
    int32_t parent; /* an earlier row of the same thread, or -1 */
    uint32_t thread;
    /* Only in a row of folded threads: how many of them finished a call, and a range by column. */
    int64_t members;
    struct anp_range *ranges;
    int64_t unmarked_ns; /* the CPU time of threads with no regions, during its calls; or 0 */
};

/* From a thread's first mark to its exit, or to now, in microseconds since 1970. 0 if unknown. */
struct anp_lifetime {
    int64_t first, last;
};

struct anp_thread_row {
    int32_t id;
    uint32_t backend;
    int64_t stray_ends, refused;
    int64_t mark_ns; /* the least that a begin or an end took; 0 if unknown */
    int64_t folded; /* how many exited threads it adds up; 0 for one thread */
    struct anp_lifetime lifetime;
};

struct anypapi_results {
    const char *host, *cpu, *program, *started;
    const char *job, *family; /* see launcher.h */
    int32_t rank, process; /* -1 if unknown */
    int32_t exit_status; /* of a process that is known to have failed, and else 0 */
    anypapi_count_info *events;
    anypapi_metrics **metrics; /* each is a list of one metric */
    struct anp_thread_row *threads;
    struct anp_row *rows; /* thread by thread */
    void **blocks; /* the strings and totals, which the results own */
    size_t event_count, metric_count, thread_count, row_count, block_count;
    bool process_scope; /* each count is of all the process's threads */
    bool untimed; /* the process runs in the simulator, whose work a clock would measure */
    bool failed;
};

static inline int64_t anp_plus(int64_t a, int64_t b)
{
    int64_t sum;

    return a == ANP_MISSING || b == ANP_MISSING || __builtin_add_overflow(a, b, &sum) ? ANP_MISSING
                                                                                      : sum;
}

static inline int64_t anp_minus(int64_t a, int64_t b)
{
    return b == ANP_MISSING ? b : anp_plus(a, -b);
}

/* ANP_MISSING is the lowest number, so it wins here by itself. */
static inline int64_t anp_lower(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t anp_higher(int64_t a, int64_t b)
{
    return a == ANP_MISSING || b == ANP_MISSING ? ANP_MISSING : a > b ? a : b;
}

static inline struct anp_totals anp_merge_totals(const struct anp_totals *a,
                                                 const struct anp_totals *b)
{
    return (struct anp_totals){anp_plus(a->inclusive, b->inclusive), anp_plus(a->self, b->self),
                               anp_lower(a->minimum, b->minimum),
                               anp_higher(a->maximum, b->maximum)};
}

static inline int64_t anp_public_count(int64_t count)
{
    return count == ANP_MISSING ? ANYPAPI_NO_COUNT : count;
}

/* Whether the event was multiplexed, so that any count it has is an estimate. */
static inline bool anp_is_estimate(const anypapi_count_info *event)
{
    return event->status >= ANYPAPI_SCALED && event->status <= ANYPAPI_COVERAGE_UNKNOWN;
}

/* Also if it lost some of its counts, and so has another status. */
static inline bool anp_is_simulated(const anypapi_count_info *event)
{
    return event->status == ANYPAPI_SIMULATED || event->backend == ANYPAPI_BACKEND_SIM;
}

/* The anypapi_metric_result that describes a count. */
static inline int anp_result_of_count(int64_t count, const anypapi_count_info *event)
{
    if (count == ANP_MISSING)
        return ANYPAPI_METRIC_NOT_AVAILABLE;
    if (anp_is_simulated(event))
        return ANYPAPI_METRIC_SIMULATED;
    return anp_is_estimate(event) ? ANYPAPI_METRIC_ESTIMATED : ANYPAPI_METRIC_MEASURED;
}

static inline const char *anp_result_name(int result)
{
    static const char *const names[] = {"measured", "estimated", "not available", "simulated"};

    return names[result];
}

static inline const char *anp_scope_name(const anypapi_results *results)
{
    return results->process_scope ? "process" : "thread";
}

void anp_model_init(anypapi_results *results);
void anp_model_clear(anypapi_results *results);

/* A copy that the results own; "" for NULL, and without memory. */
const char *anp_model_keep(anypapi_results *results, const char *text);

/* Events come before rows. Each of these copies its strings, and gives NULL without memory. */
anypapi_count_info *anp_model_add_event(anypapi_results *results, const anypapi_count_info *event);
struct anp_thread_row *anp_model_add_thread(anypapi_results *results);

/* A row of the latest thread, with every total missing. */
struct anp_row *anp_model_add_row(anypapi_results *results, const char *name, int32_t parent);

/* Makes it a row of folded threads. NULL without memory. */
struct anp_range *anp_model_add_ranges(anypapi_results *results, struct anp_row *row);

/* Adds a thread whose one region has one call. `values` has the time, and then each count. */
void anp_model_add_call(anypapi_results *results, const char *name, int backend,
                        const int64_t *values);

/* The index of the event with exactly this name, or -1. */
int anp_model_find_event(const anypapi_results *results, const char *name);

/* The anypapi_status of one total. The event's own is the worst of all its totals. */
uint32_t anp_status_of_total(const anypapi_count_info *event, int64_t total);

bool anp_model_is_simulated(const anypapi_results *results);

/* Keeps the less trustworthy status and the lower coverage. */
void anp_model_worsen(anypapi_results *results, size_t event, uint32_t status, double coverage,
                      const char *reason);

anypapi_metric_info anp_metric_info(const anypapi_metrics *metrics, size_t index);

/* Does nothing if there is a metric of that name. False if it does not parse. */
bool anp_model_add_metric(anypapi_results *results, const anypapi_metric_info *metric);
void anp_model_add_metrics(anypapi_results *results, const anypapi_metrics *metrics);

/* An anypapi_metric_result, over the row's calls and inclusive counts. */
int anp_model_evaluate(const anypapi_results *results, const anypapi_metrics *metrics, size_t index,
                       const struct anp_row *row, double *value);

/* What lib/regions needs to hand out results of its own. */

/* Fills in the host, the CPU, the program and the time. */
void anp_describe_origin(anypapi_results *results);

/* Moves `model` to the heap, for the user to free. NULL if it or this ran out of memory. */
anypapi_results *anp_results_from(anypapi_results *model);

#endif
