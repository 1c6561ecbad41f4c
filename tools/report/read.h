/* From a file to results, for each of the formats that anypapi report reads. */
#ifndef TOOLS_REPORT_READ_H
#define TOOLS_REPORT_READ_H

#include "lib/report/model.h"
#include "tools/cli.h"
#include "tools/report/stream.h"

/* A file holds one process's results or, if it is stat's, those of each run. */
struct report_file {
    const char *path;
    anypapi_results *all;
    size_t count;
    int64_t exit_status; /* the highest of its commands' */
};

/* Returns NULL, or what is wrong with the file. Then stream->error may say more. */
const char *report_read_file(struct report_stream *stream, struct report_file *file);

/* Empty results, which last until the next call. */
anypapi_results *report_add_results(struct report_file *file);

/* Each adds to the file, and returns NULL or what is wrong with it. */
const char *report_read_anypapi(json_t *root, struct report_file *file);
const char *report_read_stat(json_t *root, struct report_file *file);
const char *report_read_papi6(json_t *root, struct report_file *file);

/* `root` has the members before "threads", whose value comes next in the stream. */
const char *report_read_papi(json_t *root, struct report_stream *stream, struct report_file *file);

/* What the two formats of PAPI share. */
anypapi_results *report_add_papi_results(struct report_file *file);
anypapi_count_info report_papi_event(const char *name);

/* A number in quotes, or the one under `key` in an object; ANP_MISSING for a NULL value. */
bool report_read_papi_number(const json_t *value, const char *key, int64_t *number);

/* Marks the event as one whose counts are not to be trusted. */
void report_flag_negative(anypapi_results *results, size_t event);

/* Like anp_model_add_row(), but gives NULL for a name or a depth that no region can have. */
struct anp_row *report_add_row(anypapi_results *results, const char *name, int32_t parent);

/* The string under `key`, or "". */
const char *report_text(const json_t *object, const char *key);

/* The members that the files of regions and of stat share. False if they are damaged. */
bool report_read_event(const json_t *event, anypapi_count_info *info);
bool report_read_metric(const json_t *metric, anypapi_results *results);

/* The backend that the member "backend" names, or 0. */
uint32_t report_backend_of(const json_t *object);

/* NULL if the format's version is one that we read. */
const char *report_check_version(const json_t *root);

#endif
