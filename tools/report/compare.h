/* Two sets of runs side by side: each region's calls, inclusive counts and metrics, per run. */
#ifndef TOOLS_REPORT_COMPARE_H
#define TOOLS_REPORT_COMPARE_H

#include "lib/report/grid.h"
#include "tools/report/report.h"

enum side { BEFORE, AFTER, SIDES };
enum measure_kind { MEASURE_CALLS, MEASURE_COUNT, MEASURE_METRIC };

struct measure {
    const char *name, *label;
    enum measure_kind kind;
    int index[SIDES]; /* each side's column or metric, or -1 */
    const char *mismatch; /* what the two sides' events or a metric's differ in, or NULL */
};

/* The mean over the runs that finished a call of the region. */
struct figure {
    int result; /* an anypapi_metric_result */
    double mean; /* a count's is not yet scaled */
    int64_t whole; /* the same if it is a whole count, and else ANP_MISSING */
    double deviation; /* the standard one; NaN for fewer than two runs */
    size_t runs;
    int64_t unfinished; /* calls, which are in no total */
    const char *lack; /* why it is not available */
    const anypapi_count_info *event; /* NULL unless it is a count */
    const char *unit; /* of a metric */
};

struct change {
    struct figure sides[SIDES];
    int result; /* the worse of the two, or not available if there is no percentage */
    double percent;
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
    const char *simulated; /* "before", "after" or "both"; NULL if neither side is */
    bool has_limits;
    struct breach *breaches;
    size_t breach_count;
};

/* Adds to `before` the regions that only `after` has. Warns of what is not comparable. */
struct comparison report_compare(struct report *before, struct report *after);
void report_free_comparison(struct comparison *comparison);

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
void report_write_basis(const struct comparison *comparison);

/* The region's names with slashes between. The caller frees the result. */
char *report_word_path(const struct anp_node *node);

/* `format` is an anypapi_format. */
void report_write_diff(const struct comparison *comparison, int format);
void report_write_markdown(const struct comparison *comparison);

#endif
