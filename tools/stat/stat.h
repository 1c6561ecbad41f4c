/* The runs of "anypapi stat", and their report. Functions that return bool report their failures.
 */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "lib/base/simulator.h"
#include "lib/report/json.h"
#include "lib/report/model.h"
#include "tools/cli.h"
#include "tools/stat/workload.h"
#include <math.h>
#include <sys/resource.h>

/* What the options of "anypapi stat" ask for. */

/* Numbers of processes, threads or CPUs: ascending, and each once. */
struct stat_ids {
    int32_t *all;
    size_t count;
};

/* Each is NAME=VALUE. */
struct stat_variables {
    const char **all;
    size_t count;
};

/* Which CPUs are shown together. */
enum stat_cpu_group { STAT_ALL_TOGETHER, STAT_PER_CPU, STAT_PER_CORE, STAT_PER_SOCKET };

struct stat_request {
    char *events; /* NULL if none were named */
    char *metric_list;
    anypapi_metrics *metrics; /* NULL if none were named */
    size_t detail; /* how often -d was given */
    uint32_t backend;
    const char *caches; /* the simulated ones, or NULL */
    char **command; /* NULL if there is none */
    struct stat_ids processes, threads, cpus;
    bool all_cpus, per_thread, no_inherit, require;
    bool functions;
    bool repeats; /* -r was given */
    int32_t runs; /* 0 for no end */
    int32_t warmups, interval_ms;
    const char *separator;
    char *output; /* with its placeholders filled in */
    bool json, append;
    const char *name; /* of the result, or NULL */
    enum stat_cpu_group cpu_group;
    int32_t delay_ms; /* -1 to wait for --control */
    int log, control, acknowledge; /* descriptors, or -1 */
    struct stat_variables fixed, users; /* both are empty unless the environment is fixed */
};

/* Whether threads, or groups of CPUs, are shown one by one. */
static inline bool stat_shows_parts(const struct stat_request *request)
{
    return request->per_thread || request->cpu_group != STAT_ALL_TOGETHER;
}

/* Whether some of the run may be left out on purpose. */
static inline bool stat_may_pause(const struct stat_request *request)
{
    return request->delay_ms || request->control >= 0;
}

static inline bool stat_counts_cpus(const struct stat_request *request)
{
    return request->all_cpus || request->cpus.count;
}

static inline bool stat_counts_tasks(const struct stat_request *request)
{
    return request->processes.count || request->threads.count;
}

/* Otherwise a command only says how long to count. */
static inline bool stat_counts_command(const struct stat_request *request)
{
    return !stat_counts_cpus(request) && !stat_counts_tasks(request);
}

/* False if there is nothing to run, and then *status is the exit status. */
bool stat_parse_request(struct stat_request *request, int argc, char **argv, int *status);
void stat_free_request(struct stat_request *request);

/* `direction` is O_RDONLY or O_WRONLY. */
bool stat_parse_descriptor(const char *text, const char *option, int direction, int *descriptor);
bool stat_parse_control(struct stat_request *request, const char *text);

/* Replaces *path, which the caller frees. */
bool stat_fill_placeholders(const char *pattern, char **path);
char *stat_host_name(void);

/* --fixed-env and --env */
void stat_fix_environment(struct stat_request *request);
bool stat_add_variable(struct stat_request *request, const char *text);

/* The command's, or NULL if it gets ours. The caller frees the array. */
const char **stat_make_environment(const struct stat_request *request);

/* Adds a list such as "4,7", in which CPUs may also be ranges. False if it is malformed. */
bool stat_add_ids(struct stat_ids *ids, const char *list, bool are_cpus);
bool stat_has_id(const struct stat_ids *ids, int32_t id);

/* *Counts* are a model with one row: the elapsed time, and a count of each event. */

typedef char stat_thread_name[64];
typedef char stat_label_text[ANYPAPI_MAX_NAME + sizeof ":u"];

/* A thread, or a group of CPUs. */
struct stat_part {
    int32_t id; /* of a thread */
    int32_t cpu_count; /* of a group */
    stat_thread_name name;
    anypapi_results counts;
};

/* The counts of one stretch of time. */
struct stat_reading {
    anypapi_results total;
    struct stat_part *parts; /* only if they are shown */
    size_t part_count;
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

/* The sets of one run, one for each *target*. Functions that return bool report their failures. */

/* A thread, a process or a CPU. No two targets overlap. */
struct stat_target {
    uint32_t kind; /* an anypapi_target */
    int32_t id;
    pid_t process; /* that this thread was found in, or 0. Such a one may end uncounted */
    bool was_busy; /* just after it got its set, and so may have been creating a thread */
    stat_thread_name name;
    anypapi_set *set; /* NULL if all events are left to other targets */
    bool omits[ANYPAPI_MAX_EVENTS]; /* the events that are, which its set lacks */
};

/* Whether an event's counts can be added over targets, and subtracted over time. */
struct stat_share {
    char *cpus; /* for an event that counts whole packages, the CPUs to ask; or NULL */
    bool is_additive;
};

/* How the counts are taken. */
struct stat_method {
    int backend;
    size_t named_events; /* the first so many; the rest are the default ones and those of -d */
    bool has_tried_defaults;
    uint32_t unfit_defaults; /* a bit for each default hardware event that is left out */
    char left_out[80]; /* their names */
    bool user_only; /* kernel mode is not permitted */
    bool starts_before_exec;
};

struct stat_counters {
    const struct stat_request *request;
    struct stat_target *targets;
    size_t target_count;
    anypapi_options options; /* of the first set, which the others follow; zero before it */
    struct stat_method method;
    anypapi_results events; /* as the first set describes them; it has no row */
    struct stat_share shares[ANYPAPI_MAX_EVENTS];
    struct rlimit descriptors; /* the limit before we raised it */
    bool is_paused;
    int64_t since, counted_ns; /* the latest pause or its end, and the time counted before that */
    char order[32]; /* what has come so far of the next one from --control */
};

/* Stops the sets, or lets them go on. */
bool stat_pause(struct stat_counters *counters, bool pauses);
int64_t stat_counted_time(const struct stat_counters *counters);

/* Carries out the orders that have come. */
bool stat_obey_control(struct stat_counters *counters, struct workload *workload);

/* Opens and starts the sets. `command` is the process that waits for its exec. */
bool stat_start_counters(struct stat_counters *counters, pid_t command);

/* Counts from zero again, on all targets at once. */
bool stat_reset_counters(struct stat_counters *counters);

/* Also after a failure to start. */
void stat_close_counters(struct stat_counters *counters);

enum stat_moment { STAT_BEFORE_START, STAT_WHILE_RUNNING, STAT_AT_END };

/* The counts since the start. At the end, this stops the sets. The caller frees the reading. */
bool stat_read(struct stat_counters *counters, enum stat_moment moment, int64_t elapsed_ns,
               const struct workload_usage *usage, struct stat_reading *reading);

/* What was counted between two readings. `earlier` may be empty. The caller frees the result. */
struct stat_reading stat_interval(const struct stat_counters *counters,
                                  const struct stat_reading *earlier,
                                  const struct stat_reading *later);

/* Lists the targets, without sets. */
bool stat_find_targets(struct stat_counters *counters, pid_t command);

/* False if a process has a thread that may have come too early to inherit the counters. */
bool stat_has_every_thread(const struct stat_counters *counters);

/* False if a CPU that should be counted has gone offline or come online. */
bool stat_has_every_cpu(const struct stat_counters *counters);

/* A set of all the events, or NULL with the library's error. */
anypapi_set *stat_open_set(struct stat_counters *counters, const struct stat_target *target);
bool stat_check_permitted(anypapi_set *set);

/* Fills in `events` and `shares`, from the first set. */
bool stat_study_events(struct stat_counters *counters, anypapi_set *set);

/* Takes out of a target's new set the events that other targets count for it. */
bool stat_omit_shared_events(const struct stat_counters *counters, struct stat_target *target);

/* For --require: whether every event was counted in full, or before the start can be. */
bool stat_require(const anypapi_results *counts);

struct stat_run {
    struct stat_reading reading;
    struct workload_usage usage; /* known only if the command is what is counted */
    int exit_status;
    int fatal_signal; /* that ended the command, or 0 */
    size_t unfinished; /* processes that a simulation's counts leave out */
};

/* Text is collected in `piece` and written at once, so that others' output does not split it. */
struct stat_output {
    FILE *file; /* NULL until the first run is sure to start */
    FILE *piece;
    char *text;
    size_t length;
    struct anp_json json;
    bool has_intervals;
};

struct stat_function {
    char *name;
    int64_t *counts; /* by event */
    int64_t rank; /* the first of them that is not missing */
};

struct stat_result {
    const struct stat_request *request;
    struct stat_method method;
    struct anp_sim_geometry geometry; /* of a simulation */
    struct stat_function *functions; /* of the latest run, the highest rank first */
    size_t function_count;
    struct stat_run *runs;
    size_t run_count;
    size_t failed_warmups;
    bool ended_early; /* there are fewer runs than were asked for */
    int exit_status;
    struct stat_output output;

    /* What stat_summarise() makes of the runs. */
    anypapi_results total; /* the mean */
    struct workload_usage usage; /* the mean times, and the highest peak */
    double elapsed_spread, spreads[ANYPAPI_MAX_EVENTS]; /* in per cent of the mean, or NaN */
    char **notes;
    size_t note_count;
};

/* One block of lines: the total, a part, or either in one interval. */
struct stat_sheet {
    const anypapi_results *counts;
    int64_t time_ns; /* the end of the interval, or ANP_MISSING */
    const struct stat_part *part; /* or NULL */
};

/* As in perf: NAME-ID, CPU0, S0-D0-C0 or S0. The caller frees it. */
char *stat_part_label(const struct stat_part *part);

#define STAT_NOT_COUNTED "<not counted>"
#define STAT_NOT_AVAILABLE "<not available>"

/* An event that nobody named and that this machine cannot count gets only a note. */
static inline bool stat_is_shown(const struct stat_result *result, const anypapi_results *counts,
                                 size_t event)
{
    return event < result->method.named_events ||
           counts->events[event].status != ANYPAPI_UNAVAILABLE;
}

/*
 * Runs and counts once, and returns 0. If there are no counts, it returns the exit status. The
 * caller frees run->reading either way.
 */
int stat_run_once(struct stat_result *result, struct workload *workload, bool is_warmup,
                  struct stat_run *run);

void stat_summarise(struct stat_result *result);

/* The whole number to print for an event, which for a mean is rounded; or else ANP_MISSING. */
int64_t stat_whole_count(const struct stat_result *result, const anypapi_results *counts,
                         size_t event);

/* CPU time divided by elapsed time, or NaN. */
double stat_cpus_utilised(const struct stat_result *result);

/* functions.c. The set must still be running. */
struct simulation;
void stat_read_functions(struct stat_result *result, const struct stat_counters *counters,
                         const struct simulation *simulation);
void stat_table_functions(FILE *out, const struct stat_result *result);
void stat_json_functions(struct anp_json *json, const struct stat_result *result);
void stat_free_functions(struct stat_result *result);

void stat_add_notes(struct stat_result *result);
void stat_print_notes(FILE *out, const struct stat_result *result, const char *prefix);

/* Does nothing if the output is open. */
bool stat_open_output(struct stat_result *result);
void stat_close_output(struct stat_result *result);

/* These add the metrics first. */
bool stat_report_interval(struct stat_result *result, struct stat_reading *interval,
                          int64_t time_ns);
bool stat_report(struct stat_result *result);

void stat_table_heading(FILE *out, const struct stat_result *result);
void stat_table_sheet(FILE *out, const struct stat_result *result, const struct stat_sheet *sheet);
void stat_table_total(FILE *out, const struct stat_result *result);
void stat_fields_sheet(FILE *out, const struct stat_result *result, const struct stat_sheet *sheet);
void stat_json_interval(struct stat_result *result, const struct stat_reading *interval,
                        int64_t time_ns);
void stat_json_total(struct stat_result *result);

#endif
