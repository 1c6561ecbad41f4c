/* The parts of "anypapi stat". Those that return bool report their own failures. */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "lib/report/model.h"
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include "tools/sim/totals.h"
#include <sys/types.h>

struct stat_request {
    char *events; /* NULL if none were named */
    char *metric_list;
    anypapi_metrics *metrics; /* NULL if none were named */
    uint32_t backend;
    const char *caches; /* the simulated ones, or NULL */
    const char *separator;
    const char *output;
    bool json;
    pid_t pid; /* a running process to count, or 0 */
    char **command; /* NULL if there is none */
};

struct stat_result {
    const struct stat_request *request;
    anypapi_set *set;
    const struct simulation *simulation; /* NULL unless the command runs under the simulator */
    struct sim_totals totals; /* of that simulation */
    bool default_events;
    bool user_only; /* kernel mode is not permitted */
    anypapi_results model; /* the events and metrics, and one row with their counts */
    const char *labels[ANYPAPI_MAX_EVENTS]; /* the names, with :u if kernel mode was left out */
    char **notes;
    size_t note_count;
    int64_t elapsed_ns; /* ANP_MISSING in a simulation, where it would be Valgrind's */
    int64_t user_ns, system_ns; /* the command's CPU time, with its children's; -1 if unknown */
    int exit_status;
    int fatal_signal; /* that ended the command, or 0 */
};

/* The count of an event, or ANP_MISSING. */
static inline int64_t stat_count(const struct stat_result *result, size_t event)
{
    return result->model.rows[0].totals[event + 1].inclusive;
}

/* Whether the event's value is its count, which a double may not hold, and not count * scale. */
static inline bool stat_is_whole(const anypapi_count_info *event)
{
    return !event->holds_double && event->scale == 1;
}

/* An anypapi_metric_result. */
static inline int stat_metric(const struct stat_result *result, size_t metric, double *value)
{
    const anypapi_results *model = &result->model;

    return anp_model_evaluate(model, model->metrics[metric], 0, model->rows, value);
}

/* Replaces each pattern of tracepoints in the list, which may be NULL, by the names that match. */
void stat_expand_patterns(char **list);

/* Opens result->set on the process to count. */
bool stat_open(struct stat_result *result, pid_t target);

/* Stops the set, and fills in the model, labels and notes. */
bool stat_collect(struct stat_result *result);

void stat_free_result(struct stat_result *result);

void stat_print_table(FILE *out, const struct stat_result *result);
void stat_print_fields(FILE *out, const struct stat_result *result);
void stat_print_json(FILE *out, const struct stat_result *result);

#endif
