#include "tools/cli.h"
#include "tools/report/report.h"
#include <search.h>

struct number {
    char *key;
    size_t value;
};

/* One node in one run. */
struct totals {
    const struct anp_node *node;
    size_t run;
    int64_t calls, items;
    int64_t *sums; /* by column */
    size_t columns;
};

static int compare_numbers(const void *left, const void *right)
{
    return strcmp(((const struct number *)left)->key, ((const struct number *)right)->key);
}

static void free_number(void *number)
{
    free(((struct number *)number)->key);
    free(number);
}

size_t *report_number(void **tree, char *key)
{
    struct number *fresh = cli_need(calloc(1, sizeof *fresh));

    fresh->key = key;

    struct number *kept = *(struct number **)cli_need(tsearch(fresh, tree, compare_numbers));
    if (kept != fresh)
        free_number(fresh);
    return &kept->value;
}

void report_free_numbers(void *tree)
{
    tdestroy(tree, free_number);
}

/* Release 0.1 recorded none. A forked child has its parent's start, and a rank seldom forks. */
static char *family_of(struct report_runs *runs, const anypapi_results *results, const char *path)
{
    if (*results->family)
        return cli_format("%s\n%s", results->host, results->family);
    if (results->rank >= 0)
        return cli_format("%s", path);
    runs->guessed++;
    return cli_format("%s\n%s\n%s", results->host, results->program, results->started);
}

/* A job script may start a program several times in one step. So where a rank of a job comes again
 * in another family, it is of the next run. */
static char *name_of_run(struct report_runs *runs, const anypapi_results *results, char *family)
{
    if (results->rank < 0)
        return cli_format("alone %s", family);

    size_t *turn = report_number(&runs->numbers,
                                 cli_format("turn %d %s\n%s", results->rank, results->job, family));
    if (*turn == 0)
        *turn = ++*report_number(&runs->numbers,
                                 cli_format("turns %d %s", results->rank, results->job));
    return cli_format("job %zu %s", *turn, results->job);
}

static size_t run_of(struct report_runs *runs, const anypapi_results *results, const char *path)
{
    char *family = family_of(runs, results, path);
    size_t *number = report_number(&runs->numbers, name_of_run(runs, results, family));

    free(family);
    if (*number == 0)
        *number = ++runs->count;
    return *number - 1;
}

static int compare_totals(const void *left, const void *right)
{
    const struct totals *a = left;
    const struct totals *b = right;

    if (a->node != b->node)
        return (uintptr_t)a->node < (uintptr_t)b->node ? -1 : 1;
    return (a->run > b->run) - (a->run < b->run);
}

static struct totals *totals_for(struct report_runs *runs, const struct anp_node *node, size_t run,
                                 size_t columns)
{
    struct totals key = {.node = node, .run = run};
    struct totals **totals = cli_need(tsearch(&key, &runs->totals, compare_totals));

    if (*totals == &key)
        *totals = memcpy(cli_need(malloc(sizeof key)), &key, sizeof key);
    while ((*totals)->columns < columns)
        cli_need(anp_append(&(*totals)->sums, &(*totals)->columns, sizeof(int64_t)));
    return *totals;
}

void report_add_to_run(struct report_runs *runs, struct anp_summary *summary,
                       const anypapi_results *results, const char *path)
{
    const size_t run = run_of(runs, results, path);
    size_t columns[results->event_count + 1];

    summary->runs = (int64_t)runs->count;
    summary->run = run;
    anp_summary_add(summary, results);
    if (results->failed || summary->about.failed)
        cli_need(NULL);
    if (!runs->keeps_totals)
        return;

    struct anp_node **nodes = cli_need(anp_summary_place(summary, results, columns));
    for (size_t i = 0; i < results->row_count; i++) {
        const struct anp_row *row = &results->rows[i];

        if (row->calls == 0)
            continue;

        struct totals *totals = totals_for(runs, nodes[i], run, summary->about.event_count + 1);
        totals->calls = anp_plus(totals->calls, row->calls);
        totals->items = anp_plus(totals->items, row->items);
        for (size_t k = 0; k <= results->event_count; k++)
            totals->sums[columns[k]] = anp_plus(totals->sums[columns[k]], row->totals[k].inclusive);
    }
    free(nodes);
}

bool report_row_of_run(const struct report_runs *runs, const struct anp_node *node,
                       const struct anp_node_run *run, struct anp_row *row, size_t columns)
{
    struct totals *const *totals =
        tfind(&(struct totals){.node = node, .run = run->number}, &runs->totals, compare_totals);

    if (!totals)
        return false;
    row->calls = (*totals)->calls;
    row->items = (*totals)->items;
    row->elapsed_ns = anp_elapsed_in_run(run);
    /* A count that some call lacks is missing in every run. */
    for (size_t i = 0; i < columns; i++)
        row->totals[i].inclusive =
            i < (*totals)->columns && anp_node_cell(node, i).totals.inclusive != ANP_MISSING
                ? (*totals)->sums[i]
                : ANP_MISSING;
    return true;
}

static void free_totals(void *totals)
{
    free(((struct totals *)totals)->sums);
    free(totals);
}

void report_free_runs(struct report_runs *runs)
{
    report_free_numbers(runs->numbers);
    tdestroy(runs->totals, free_totals);
}
