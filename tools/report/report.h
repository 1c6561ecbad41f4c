/* The parts of anypapi report. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "tools/cli.h"
#include "tools/report/runs.h"

/* What some files add up to. */
struct report {
    struct anp_summary summary;
    struct report_runs runs;
    bool flat; /* regions of one name are merged, whatever their paths */
    bool lacks_files; /* some were skipped */
    int64_t exit_status; /* the highest of the commands that stat ran */
    void *seen; /* the files that have been added, and the warnings given; for report_number() */
};

/* Adds a file, or the files in a directory. Names what it skips. */
void report_load(struct report *report, const char *path);

/* Why two events of one name cannot be added or compared, as in "they differ in ..."; or NULL. */
const char *report_event_mismatch(const anypapi_count_info *first,
                                  const anypapi_count_info *second);

/* Whether they are defined differently, as they may be on two CPUs. */
bool report_formulas_differ(const anypapi_count_info *first, const anypapi_count_info *second);

/* Gives each thread one row for each name. */
void report_flatten(anypapi_results *results);

/* cli_fail(), for a message with text from a file, which is not trusted with the terminal. */
CLI_PRINTF bool report_say(const char *format, ...);

/* The column with this name or label, or -1. */
int report_find_column(const struct anp_summary *summary, const char *name);

/* The names of the columns, with commas between. The caller frees the result. */
char *report_list_columns(const struct anp_summary *summary);

/* Fails unless each metric has its events in one of the two summaries, which may be the same. */
bool report_check_metrics(const anypapi_metrics *metrics, const struct anp_summary *first,
                          const struct anp_summary *second);

void report_write_json(const struct anp_summary *summary);

/* Returns false, and says why, if counts are missing. */
bool report_write_folded(const struct anp_summary *summary, const char *event);

#endif
