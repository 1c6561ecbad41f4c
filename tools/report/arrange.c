/* Which rows a report has, and in what order: --per-rank, --per-thread, --sort and --top. */
#include "tools/report/report.h"
#include <math.h>

static char *owner_of(const anypapi_results *results, const struct anp_row *row,
                      enum report_split split)
{
    const struct anp_thread_row *thread = &results->threads[row->thread];
    char *owner = results->rank >= 0      ? cli_format("rank %d", results->rank)
                  : results->process >= 0 ? cli_format("process %d", results->process)
                                          : NULL;

    if (split == REPORT_PER_THREAD) {
        char *name = thread->folded ? cli_format("exited threads")
                     : thread->id   ? cli_format("thread %d", thread->id)
                                    : cli_format("thread %u", row->thread);

        cli_append(&owner, ", ", name);
        free(name);
    }
    return owner;
}

void report_split_rows(anypapi_results *results, enum report_split split)
{
    for (struct anp_row *row = results->rows; row < results->rows + results->row_count; row++) {
        char *owner = row->parent < 0 ? owner_of(results, row, split) : NULL;
        char *name = owner ? cli_format("%s [%s]", row->name, owner) : NULL;

        if (name)
            row->name = anp_model_keep(results, name);
        free(name);
        free(owner);
    }
}

struct entry {
    struct anp_node *node;
    double key;
};

static int by_name(const void *left, const void *right)
{
    return strverscmp(((const struct entry *)left)->node->name,
                      ((const struct entry *)right)->node->name);
}

/* The highest comes first. Of equals, a region comes before those inside it. */
static int by_key(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;

    if (a->key != b->key)
        return a->key > b->key ? -1 : 1;
    return (a->node->number > b->node->number) - (a->node->number < b->node->number);
}

/* The entries must hold all the children of each of their parents. */
static void link_in_order(const struct entry *entries, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        entries[i].node->parent->last_child = NULL;
        entries[i].node->sibling = NULL;
    }
    for (size_t i = 0; i < count; i++) {
        struct anp_node *parent = entries[i].node->parent;

        *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) =
            entries[i].node;
        parent->last_child = entries[i].node;
    }
}

static void add_entry(struct entry **entries, size_t *count, struct entry entry)
{
    *(struct entry *)cli_need(anp_append(entries, count, sizeof entry)) = entry;
}

void report_sort_by_name(struct anp_node *root)
{
    struct entry *entries = NULL;
    size_t count = 0;

    for (struct anp_node *node = root->first_child; node; node = node->sibling)
        add_entry(&entries, &count, (struct entry){node, 0});
    if (count)
        qsort(entries, count, sizeof *entries, by_name);
    link_in_order(entries, count);
    free(entries);
}

static void sort_and_cut(struct anp_node *root, const struct report_order *order,
                         double (*key_of)(const void *source, const struct anp_node *node,
                                          size_t index),
                         const void *source, size_t index)
{
    struct entry *entries = NULL;
    size_t count = 0;

    for (struct anp_node *node = root; (node = anp_node_next(node));) {
        const double key = key_of(source, node, index);

        add_entry(&entries, &count, (struct entry){node, isnan(key) ? -INFINITY : key});
        node->is_hidden = order->top > 0;
    }
    if (count)
        qsort(entries, count, sizeof *entries, by_key);
    link_in_order(entries, count);
    for (size_t i = 0; i < count && i < order->top; i++)
        for (struct anp_node *node = entries[i].node; node; node = node->parent)
            node->is_hidden = false;
    free(entries);
}

/* A measure's index in a summary: its columns, then its metrics, then the calls and the items. */
static double total_of(const void *source, const struct anp_node *node, size_t index)
{
    const struct anp_summary *summary = source;
    const size_t columns = summary->about.event_count + 1;
    double value = NAN;

    if (index < columns) {
        const int64_t count = anp_node_cell(node, index).totals.inclusive;

        return count == ANP_MISSING ? NAN : (double)count;
    }
    if (index - columns >= summary->about.metric_count)
        return (double)(index - columns == summary->about.metric_count ? node->calls : node->items);
    return anp_node_metric(summary, node, index - columns, &value) == ANYPAPI_METRIC_NOT_AVAILABLE
               ? NAN
               : value;
}

static int find_total(const struct anp_summary *summary, const char *name)
{
    const int columns = (int)summary->about.event_count + 1;
    const int metrics = (int)summary->about.metric_count;

    for (int i = 0; !name && i < columns; i++)
        if (anp_summary_has_counts(summary, (size_t)i))
            return i;
    if (!name || strcmp(name, ANP_CALLS) == 0)
        return columns + metrics;
    for (int i = 0; i < metrics; i++)
        if (anp_same_letters(anp_metric_info(summary->about.metrics[i], 0).name, name))
            return columns + i;
    return strcmp(name, ANP_ITEMS) == 0 ? columns + metrics + 1 : report_find_column(summary, name);
}

bool report_arrange_summary(struct anp_summary *summary, const struct report_order *order)
{
    if (!order->measure && !order->top)
        return true;

    const int index = find_total(summary, order->measure);
    if (index < 0)
        return report_lacks_column(summary, order->measure);
    sort_and_cut(&summary->root, order, total_of, summary, (size_t)index);
    return true;
}

static double change_of(const void *source, const struct anp_node *node, size_t measure)
{
    return report_size_of_change(report_change(source, node, measure));
}

/* The first limit's measure, or else the first that both sides have counted. */
static int default_measure(const struct comparison *comparison)
{
    const struct anp_summary *summary = &comparison->sides[BEFORE]->summary;

    for (size_t i = 0; i < comparison->measure_count; i++)
        if (comparison->measures[i].is_limited)
            return (int)i;
    for (size_t i = 0; i < comparison->measure_count; i++) {
        const struct measure *measure = &comparison->measures[i];

        if (measure->kind == MEASURE_COUNT && measure->index[BEFORE] >= 0 &&
            measure->index[AFTER] >= 0 &&
            anp_summary_has_counts(summary, (size_t)measure->index[BEFORE]))
            return (int)i;
    }
    return 0;
}

bool report_arrange_comparison(struct comparison *comparison, const struct report_order *order)
{
    const int measure = order->measure ? report_find_measure(comparison, order->measure)
                                       : default_measure(comparison);

    if (measure < 0)
        return report_lacks_column(&comparison->sides[BEFORE]->summary, order->measure);
    comparison->leading_measure = (size_t)measure;
    if (order->measure || order->top)
        sort_and_cut(&comparison->sides[BEFORE]->summary.root, order, change_of, comparison,
                     (size_t)measure);
    return true;
}
