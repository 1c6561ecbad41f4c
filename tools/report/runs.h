/* Which run each process's results belong to, and each run's totals. */
#ifndef TOOLS_REPORT_RUNS_H
#define TOOLS_REPORT_RUNS_H

#include "lib/report/summary.h"

/* Starts zeroed. */
struct report_runs {
    void *numbers, *totals; /* for tsearch(3) */
    size_t count;
    size_t ranks; /* of all runs together */
    size_t guessed; /* files that do not record their run */
    bool keeps_totals;
};

/* A number that is kept under a text in `tree`, at first 0. The key is freed with the tree. */
size_t *report_number(void **tree, char *key);
void report_free_numbers(void *tree);

/* After the results have been added to the summary. */
void report_add_to_run(struct report_runs *runs, struct anp_summary *summary,
                       const anypapi_results *results, const char *path);

/* Fills in the calls and the inclusive totals of `row`, which has room for `columns`. False if the
 * run finished no call of the node. */
bool report_row_of_run(const struct report_runs *runs, const struct anp_node *node, size_t run,
                       struct anp_row *row, size_t columns);

void report_free_runs(struct report_runs *runs);

#endif
