/* The runs of "anypapi stat", and their report. Functions that return bool report their failures.
 */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "lib/base/simulator.h"
#include "lib/report/json.h"
#include "tools/stat/counters.h"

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

struct stat_result {
    const struct stat_request *request;
    struct stat_method method;
    struct anp_sim_geometry geometry; /* of a simulation */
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

/* One block of lines: the total, a thread, or either in one interval. */
struct stat_sheet {
    const anypapi_results *counts;
    int64_t time_ns; /* the end of the interval, or ANP_MISSING */
    const struct stat_thread *thread; /* or NULL */
};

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
