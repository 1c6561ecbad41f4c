/* The parts of anypapi report. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "lib/report/summary.h"
#include "tools/cli.h"

/* Adds a file, or the files in a directory. Names what it skips, and then returns false. */
bool report_load(struct anp_summary *summary, const char *path);

/* Makes the next load take files that an earlier one has, which it otherwise passes over. */
void report_forget_files(void);

/* Whether an event that both have was simulated with different caches. */
bool report_caches_differ(const anypapi_results *first, const anypapi_results *second);

/* Each fills empty results from a file's JSON. Returns NULL, or what is wrong with the file. */
struct json_t;
const char *report_read_anypapi(struct json_t *root, anypapi_results *results);
const char *report_read_papi(struct json_t *root, const char *path, anypapi_results *results);

/* Like anp_model_add_row(), but gives NULL for a name or a depth that no region can have. */
struct anp_row *report_add_row(anypapi_results *results, const char *name, int32_t parent);

/* The string under `key`, or "". */
const char *report_text(const struct json_t *object, const char *key);

void report_write_json(const struct anp_summary *summary);

/* Returns false, and says why, if counts are missing. */
bool report_write_folded(const struct anp_summary *summary, const char *event);

/* Adds to `before` the regions that only `after` has. `format` is an anypapi_format. */
void report_write_diff(struct anp_summary *before, struct anp_summary *after, int format);

#endif
