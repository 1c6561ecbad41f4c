/* The parts of anypapi report. */
#ifndef TOOLS_REPORT_H
#define TOOLS_REPORT_H

#include "lib/metrics/counts.h"
#include "lib/report/grid.h"
#include "lib/report/json.h"
#include "lib/report/model.h"
#include "lib/report/summary.h"
#include "tools/cli.h"
#include <jansson.h>
#include <stdbool.h>

/* JSON, one value at a time, so that a large file need not be in memory. Jansson parses each. */

struct report_stream {
    FILE *file;
    char error[JSON_ERROR_TEXT_LENGTH]; /* what is wrong with the syntax, or "" */
};

/* The first character of what comes next, or EOF. */
int report_stream_peek(struct report_stream *stream);

/* The caller owns the result. NULL on failure. */
json_t *report_stream_value(struct report_stream *stream);

/* Must take the member's value from the stream, or else return false. */
typedef bool report_member_reader(struct report_stream *stream, const char *key, void *data);

/* Goes through the object that comes next. False if it is none, or a reader returns false. */
bool report_stream_members(struct report_stream *stream, report_member_reader *read, void *data);

/* From a file to results, for each of the formats that anypapi report reads. */

/* What went wrong in the programs that were counted. */
struct report_failures {
    size_t count; /* of the commands or processes that failed */
    int64_t exit_status; /* of one of them */
    bool leaves_out_processes;
};

/* A file holds one process's results or, if it is stat's, those of each run. */
struct report_file {
    char *path;
    anypapi_results *all;
    size_t count;
    struct report_failures failures;
    /* Only in a file of stat's: each run's command. Its region is called "" unless it was named. */
    char **commands;
    size_t command_count;
    bool is_refused;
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

/* Like anp_model_add_row(), but gives NULL for a name or a depth that no region can have. */
struct anp_row *report_add_row(anypapi_results *results, const char *name, int32_t parent);

/* Counts a failure, unless the exit status is 0. */
void report_note_status(struct report_file *file, int64_t status);

/* The string under `key`, or "". */
const char *report_text(const json_t *object, const char *key);

/* The members that the files of regions and of stat share. False if they are damaged. */
bool report_read_event(const json_t *event, anypapi_count_info *info);
bool report_read_metric(const json_t *metric, anypapi_results *results);

/* The host, the job and the rank. */
void report_read_origin(const json_t *root, anypapi_results *results);

/* The backend that the member "backend" names, or 0. */
uint32_t report_backend_of(const json_t *object);

/* NULL if the format's version is one that we read. */
const char *report_check_version(const json_t *root);

/* Which run each process's results belong to, and each run's totals. */

/* Starts zeroed. */
struct report_runs {
    void *numbers, *totals; /* for tsearch(3) */
    size_t count;
    size_t guessed; /* files that do not record their run */
    bool keeps_totals;
    bool has_regions; /* some are not stat's */
};

/* A number that is kept under a text in `tree`, at first 0. The key is freed with the tree. */
size_t *report_number(void **tree, char *key);
void report_free_numbers(void *tree);

/* Adds the results to the summary, and to their run. */
void report_add_to_run(struct report_runs *runs, struct anp_summary *summary,
                       const anypapi_results *results, const char *path);

/* Fills in the calls, items and inclusive totals of `row`, which has room for `columns`. False if
 * the run finished no call of the node. */
bool report_row_of_run(const struct report_runs *runs, const struct anp_node *node,
                       const struct anp_node_run *run, struct anp_row *row, size_t columns);

void report_free_runs(struct report_runs *runs);

enum report_split { REPORT_MERGED, REPORT_PER_RANK, REPORT_PER_THREAD };

/* What some files add up to. */
struct report {
    struct anp_summary summary;
    struct report_runs runs;
    bool flat; /* regions of one name are merged, whatever their paths */
    bool lacks_files; /* some were skipped */
    enum report_split split;
    struct report_failures failures;
    struct report_file
        *waiting; /* stat's files, whose regions get their names when all are known */
    size_t waiting_count;
    void *seen; /* the files that have been added, and the warnings given; for report_number() */
};

/* Adds files, and the files in directories. Names what it skips. */
void report_load(struct report *report, char *const *paths, int count);

/* Names the regions of stat's files, so that different commands are never runs of one. A file whose
 * command differs from an earlier one of the same --name is named as skipped, and refused. */
void report_name_commands(struct report_file *files, size_t count);

/* Why two events of one name cannot be added or compared, as in "they differ in ..."; or NULL. */
const char *report_event_mismatch(const anypapi_count_info *first,
                                  const anypapi_count_info *second);

/* Whether they are defined differently, as they may be on two CPUs. */
bool report_formulas_differ(const anypapi_count_info *first, const anypapi_count_info *second);

/* cli_fail(), for a message with text from a file, which is not trusted with the terminal. */
CLI_PRINTF bool report_say(const char *format, ...);

/* How well a name that the user gave fits an event: the higher, the better, and 0 for not at all.
 */
int report_fit_of_name(const char *name, const char *event, const char *label);

/* Says that there is no such column. Returns false. */
bool report_lacks_column(const struct anp_summary *summary, const char *name);

/* The column that the name fits best, or -1. */
int report_find_column(const struct anp_summary *summary, const char *name);

/* The names of the columns, with commas between. The caller frees the result. */
char *report_list_columns(const struct anp_summary *summary);

/* Fails unless each metric has its events in one of the two summaries, which may be the same. */
bool report_check_metrics(const anypapi_metrics *metrics, const struct anp_summary *first,
                          const struct anp_summary *second);

void report_write_json(const struct anp_summary *summary);

/* Returns false, and says why, if counts are missing. */
bool report_write_folded(const struct anp_summary *summary, const char *event);

/* Two sets of runs side by side: each region's calls, inclusive counts and metrics, per run. */

enum side { BEFORE, AFTER, SIDES };
enum measure_kind { MEASURE_CALLS, MEASURE_ITEMS, MEASURE_COUNT, MEASURE_METRIC };

struct measure {
    const char *name, *label;
    enum measure_kind kind;
    int index[SIDES]; /* each side's column or metric, or -1 */
    const char *mismatch; /* what the two sides' events or a metric's differ in, or NULL */
    bool is_limited;
};

/* The mean over the runs that finished a call of the region. */
struct figure {
    int result; /* an anypapi_metric_result */
    double mean; /* a count's is not yet scaled */
    int64_t whole; /* the same if it is a whole count, and else ANP_MISSING */
    double deviation; /* the standard one; NaN for fewer than two runs */
    size_t runs;
    bool is_per_item;
    const char *lack; /* why it is not available */
    const anypapi_count_info *event; /* NULL unless it is a count */
    const char *unit; /* of a metric */
};

struct change {
    struct figure sides[SIDES];
    int result; /* the worse of the two, or not available if there is no percentage */
    double difference, percent;
    bool has_spread, is_within_spread;
    bool breaks_limit;
};

struct breach {
    const char *limit; /* as the user typed it */
    const struct anp_node *node; /* NULL if it is about no one region */
    char *text;
};

struct comparison {
    struct report *sides[SIDES];
    struct measure *measures;
    size_t measure_count;
    struct change *changes; /* node by node of the first side's tree, which has every region */
    struct anp_node **partners; /* the second side's node for each of those, by its number */
    size_t leading_measure; /* what a reader looks at first */
    /* The runs that had a region which the other side lacks: by run, and how many. */
    bool *is_lone[SIDES];
    size_t lone_runs[SIDES];
    const char *simulated; /* "before", "after" or "both"; NULL if neither side is */
    bool has_limits, allows_new;
    struct breach *breaches;
    size_t breach_count;
};

/* Adds to `before` the regions that only `after` has. Warns of what is not comparable. */
struct comparison report_compare(struct report *before, struct report *after);
void report_free_comparison(struct comparison *comparison);

/* The measure that the name fits best, or -1. */
int report_find_measure(const struct comparison *comparison, const char *name);

/* The percentage. It is infinite if one side has no figure, and NaN if neither has. */
double report_size_of_change(const struct change *change);

static inline const struct anp_node *report_root(const struct comparison *comparison)
{
    return &comparison->sides[BEFORE]->summary.root;
}

static inline struct change *report_change(const struct comparison *comparison,
                                           const struct anp_node *node, size_t measure)
{
    return &comparison->changes[node->number * comparison->measure_count + measure];
}

static inline bool report_has_repeats(const struct comparison *comparison)
{
    return comparison->sides[BEFORE]->runs.count > 1 || comparison->sides[AFTER]->runs.count > 1;
}

/* The standard deviation in per cent of the mean, or NaN. */
double report_spread_percent(const struct figure *figure);

/* wording.c: for people. */
void report_word_figure(anp_cell_text text, const struct figure *figure, enum measure_kind kind);
void report_word_percent(anp_cell_text text, const struct change *change, int decimals);
void report_word_remark(anp_cell_text text, const struct change *change);

/* False if there was nothing to say. */
bool report_write_basis(FILE *out, const struct comparison *comparison);

/* The region's names with slashes between. The caller frees the result. */
char *report_word_path(const struct anp_node *node);

/* `format` is an anypapi_format. */
void report_write_diff(const struct comparison *comparison, int format);

/* `top` is how many rows are in view, or 0 for the usual number. */
void report_write_markdown(const struct comparison *comparison, size_t top);

/* arrange.c */

struct report_order {
    const char *measure; /* or NULL */
    size_t top; /* 0 for all rows */
};

/* Adds the rank or the thread to the name of each outermost region. */
void report_split_rows(anypapi_results *results, enum report_split split);

/* Sorts the outermost regions, with numbers in their order. */
void report_sort_by_name(struct anp_node *root);

/* These leave the nodes' numbers as they were. False, with a message, if the measure is unknown. */
bool report_arrange_summary(struct anp_summary *summary, const struct report_order *order);
bool report_arrange_comparison(struct comparison *comparison, const struct report_order *order);

/* account.c: each gives why work may be missing, which the caller frees; or NULL. */

/* From a whole side. *node is set if one region shows it. */
char *report_find_missing_work(const struct comparison *comparison, const struct anp_node **node);

/* From one region, of which some side has finished a call. */
char *report_find_missing_work_in(const struct comparison *comparison, const struct anp_node *node);

/* Fills in `is_lone` and `lone_runs`. */
void report_find_lone_runs(struct comparison *comparison);

/* --limit: how far a measure may move before the comparison fails. */

struct limit {
    const char *text; /* MEASURE[@REGION]=PERCENT%[,floor=N], which must outlive the limit */
    char *measure; /* the caller frees it */
    const char *region; /* a glob, in the same block; NULL for all regions */
    size_t fixed_letters; /* of the glob */
    int found; /* the measure's place in the comparison, or -1 */
    double floor; /* a smaller change is ignored */
    double percent; /* with a minus sign, it limits a fall */
};

/* Reports its failure as a usage error. */
bool report_parse_limit(const char *text, struct limit *limit);

/* Adds their breaches to the comparison. */
void report_apply_limits(struct comparison *comparison, struct limit *limits, size_t count);

/* On stderr. */
void report_name_breaches(const struct comparison *comparison);

/* functions.c: the functions in the files of "stat --functions", and which of them changed. */

/* Says to which side the files that are read from now on belong. */
void report_gather_functions(enum side side);
void report_note_functions(const json_t *root);

/* These write nothing unless both sides have functions. */
void report_write_functions(bool as_markdown);
void report_put_functions(struct anp_json *json);

#endif
