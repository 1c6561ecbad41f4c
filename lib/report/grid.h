/* A tree of regions with columns beside it, lined up for a terminal. */
#ifndef ANP_GRID_H
#define ANP_GRID_H

#include "lib/report/summary.h"

#define ANP_NOT_AVAILABLE "n/a"

typedef char anp_cell_text[80];

struct anp_grid_column {
    const char *title;
    void (*fill)(const struct anp_grid_column *column, const struct anp_node *node,
                 anp_cell_text text);
    const void *source; /* for `fill`, as are the next two */
    size_t index;
    int variant;
    int width;
};

/* Columns that do not fit the line go below, beside the tree again. */
void anp_write_grid(FILE *stream, const char *heading, const struct anp_node *root,
                    struct anp_grid_column *columns, size_t count);

/* A count in its unit, with "~" before an estimate. */
void anp_format_count(anp_cell_text text, int64_t count, const anypapi_count_info *event);
void anp_format_mean(anp_cell_text text, double mean, const anypapi_count_info *event);
void anp_format_metric(anp_cell_text text, int result, double value, const char *unit);

#endif
