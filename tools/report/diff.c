/* Two runs side by side: each region's calls, inclusive counts and metrics. */
#include "lib/base/text.h"
#include "lib/report/escape.h"
#include "lib/report/grid.h"
#include "lib/report/json.h"
#include "tools/report/report.h"
#include <inttypes.h>
#include <string.h>

enum side { BEFORE, AFTER, CHANGE };
enum kind { CALLS, COUNT, METRIC };

struct measure {
    const char *name;
    enum kind kind;
    int index[CHANGE]; /* each run's column or metric, or -1 */
};

struct diff {
    struct anp_summary *runs[CHANGE];
    struct anp_node **partners; /* by number in the first run's tree, which has every region */
    struct measure *measures;
    size_t measure_count;
    const char *simulated; /* "before", "after" or "both"; NULL if neither run is */
};

struct figure {
    int result; /* an anypapi_metric_result */
    double value;
    int64_t count; /* exact, unless the measure is a metric */
    const anypapi_count_info *event;
    const char *unit;
};

static void add_measure(struct diff *diff, enum side side, const char *name, enum kind kind,
                        size_t index)
{
    size_t i = 0;

    while (i < diff->measure_count &&
           (diff->measures[i].kind != kind || strcmp(diff->measures[i].name, name) != 0))
        i++;
    if (i == diff->measure_count) {
        cli_need(anp_append(&diff->measures, &diff->measure_count, sizeof *diff->measures));
        diff->measures[i] = (struct measure){name, kind, {-1, -1}};
    }
    diff->measures[i].index[side] = (int)index;
}

static void add_measures(struct diff *diff, enum side side)
{
    const struct anp_summary *run = diff->runs[side];

    add_measure(diff, side, "calls", CALLS, 0);
    for (size_t i = 0; i <= run->about.event_count; i++)
        add_measure(diff, side, anp_summary_column(run, i)->name, COUNT, i);
    for (size_t i = 0; i < run->about.metric_count; i++)
        add_measure(diff, side, anp_metric_info(run->about.metrics[i], 0).name, METRIC, i);
}

/* Gives `into` every path of `from`, and returns its node for each, by number. */
static struct anp_node **mirror(struct anp_summary *from, struct anp_summary *into)
{
    struct anp_node **nodes = NULL;
    size_t count = 0;

    for (struct anp_node *node = &from->root; (node = anp_node_next(node));) {
        node->number = count;
        cli_need(anp_append(&nodes, &count, sizeof(void *)));

        struct anp_node *parent = node->depth > 1 ? nodes[node->parent->number] : &into->root;
        nodes[node->number] = cli_need(anp_summary_child(into, parent, node->name));
    }
    return nodes;
}

static struct figure figure_of(const struct diff *diff, const struct measure *measure,
                               const struct anp_node *node, enum side side)
{
    const struct anp_summary *run = diff->runs[side];
    const size_t index = (size_t)measure->index[side];
    struct figure figure = {ANYPAPI_METRIC_NOT_AVAILABLE, .count = ANP_MISSING, .unit = ""};

    if (side == AFTER)
        node = diff->partners[node->number];
    if (measure->index[side] < 0)
        return figure;
    if (measure->kind == METRIC) {
        figure.result = anp_node_metric(run, node, index, &figure.value);
        figure.unit = anp_metric_info(run->about.metrics[index], 0).unit;
    } else if (measure->kind == COUNT) {
        figure.event = anp_summary_column(run, index);
        figure.count = anp_node_cell(node, index).totals.inclusive;
        figure.result = anp_result_of_count(figure.count, figure.event);
        figure.value = (double)figure.count * figure.event->scale;
    } else {
        figure.count = node->calls;
        figure.result = ANYPAPI_METRIC_MEASURED;
        figure.value = (double)figure.count;
    }
    return figure;
}

/* In per cent. The worse of the two results holds for it. */
static struct figure change_of(const struct diff *diff, const struct measure *measure,
                               const struct anp_node *node)
{
    const struct figure before = figure_of(diff, measure, node, BEFORE);
    const struct figure after = figure_of(diff, measure, node, AFTER);
    const double base = before.value < 0 ? -before.value : before.value;
    struct figure change = {before.result > after.result ? before.result : after.result,
                            .count = ANP_MISSING};

    if (before.result == ANYPAPI_METRIC_NOT_AVAILABLE ||
        after.result == ANYPAPI_METRIC_NOT_AVAILABLE)
        change.result = ANYPAPI_METRIC_NOT_AVAILABLE;
    if (after.value != before.value && base > 0)
        change.value = 100 * (after.value - before.value) / base;
    if ((after.value != before.value && base == 0) || !__builtin_isfinite(change.value))
        change.result = ANYPAPI_METRIC_NOT_AVAILABLE;
    return change;
}

static struct figure figure_or_change(const struct diff *diff, const struct measure *measure,
                                      const struct anp_node *node, enum side side)
{
    return side == CHANGE ? change_of(diff, measure, node) : figure_of(diff, measure, node, side);
}

static void fill(const struct anp_grid_column *column, const struct anp_node *node,
                 anp_cell_text text)
{
    const struct diff *diff = column->source;
    const struct measure *measure = &diff->measures[column->index];
    const struct figure figure = figure_or_change(diff, measure, node, (enum side)column->variant);

    if (column->variant == CHANGE && figure.result != ANYPAPI_METRIC_NOT_AVAILABLE)
        (void)snprintf(text, sizeof(anp_cell_text), "%s%+.1f%%",
                       figure.result == ANYPAPI_METRIC_ESTIMATED ? "~" : "", figure.value);
    else if (measure->kind == METRIC)
        anp_format_metric(text, figure.result, figure.value, figure.unit);
    else
        anp_format_count(text, figure.count, figure.event);
}

static void write_tables(const struct diff *diff)
{
    if (diff->simulated)
        printf("Simulated: %s\n", diff->simulated);
    for (size_t i = 0; i < diff->measure_count; i++) {
        struct anp_grid_column columns[] = {{"before", fill, diff, i, .variant = BEFORE},
                                            {"after", fill, diff, i, .variant = AFTER},
                                            {"change", fill, diff, i, .variant = CHANGE}};

        anp_write_grid(stdout, diff->measures[i].name, &diff->runs[BEFORE]->root, columns,
                       ANP_LENGTH(columns));
    }
}

static void put_csv_line(const struct diff *diff, const struct measure *measure,
                         const struct anp_node *node)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    bool estimated = false;

    anp_put_csv(stdout, names, anp_node_path(node, names));
    printf(",");
    anp_put_csv(stdout, &measure->name, 1);
    for (enum side side = BEFORE; side <= CHANGE; side++) {
        const struct figure figure = figure_or_change(diff, measure, node, side);

        estimated |= figure.result == ANYPAPI_METRIC_ESTIMATED;
        if (figure.result == ANYPAPI_METRIC_NOT_AVAILABLE)
            printf(",");
        else if (figure.count != ANP_MISSING)
            printf(",%" PRId64, figure.count);
        else
            printf(",%.15g", figure.value);
    }
    printf(",%s%s%s\n", estimated ? "true" : "false", diff->simulated ? "," : "",
           anp_or_empty(diff->simulated));
}

static void write_csv(const struct diff *diff)
{
    printf("path,measure,before,after,change_percent,estimated%s\n",
           diff->simulated ? ",simulated" : "");
    for (const struct anp_node *node = &diff->runs[BEFORE]->root; (node = anp_node_next(node));)
        for (size_t i = 0; i < diff->measure_count; i++)
            put_csv_line(diff, &diff->measures[i], node);
}

static void put_json_row(struct anp_json *json, const struct diff *diff,
                         const struct measure *measure, const struct anp_node *node)
{
    static const char *const keys[] = {"before", "after", "change_percent"};
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    bool estimated = false;

    anp_json_object(json, NULL);
    anp_json_array(json, "path");
    for (size_t i = 0, depth = anp_node_path(node, names); i < depth; i++)
        anp_json_text(json, NULL, names[i]);
    anp_json_end(json);
    anp_json_text(json, "measure", measure->name);
    for (enum side side = BEFORE; side <= CHANGE; side++) {
        const struct figure figure = figure_or_change(diff, measure, node, side);

        estimated |= figure.result == ANYPAPI_METRIC_ESTIMATED;
        if (figure.result == ANYPAPI_METRIC_NOT_AVAILABLE || figure.count != ANP_MISSING)
            anp_json_integer(json, keys[side], figure.count);
        else
            anp_json_real(json, keys[side], figure.value, 15);
    }
    anp_json_bool(json, "estimated", estimated);
    anp_json_end(json);
}

static void write_json(const struct diff *diff)
{
    struct anp_json json = anp_json_begin(stdout, ANP_JSON_COMPACT, "anypapi-diff", 1);

    if (diff->simulated)
        anp_json_text(&json, "simulated", diff->simulated);
    anp_json_rows(&json, "changes");
    for (const struct anp_node *node = &diff->runs[BEFORE]->root; (node = anp_node_next(node));)
        for (size_t i = 0; i < diff->measure_count; i++)
            put_json_row(&json, diff, &diff->measures[i], node);
    anp_json_end(&json);
    anp_json_end(&json);
}

/* Warns if the runs' counts do not come from the same source. */
static const char *which_are_simulated(const anypapi_results *before, const anypapi_results *after)
{
    const bool first = anp_model_is_simulated(before);
    const bool second = anp_model_is_simulated(after);

    if (first != second)
        cli_fail("this compares simulated counts with measured ones, which differ by nature.");
    else if (report_caches_differ(before, after))
        cli_fail("the two runs were simulated with different caches.");
    if (first && second)
        return "both";
    return first ? "before" : second ? "after" : NULL;
}

void report_write_diff(struct anp_summary *before, struct anp_summary *after, int format)
{
    struct diff diff = {.runs = {before, after},
                        .simulated = which_are_simulated(&before->about, &after->about)};

    free(mirror(after, before));
    diff.partners = mirror(before, after);
    add_measures(&diff, BEFORE);
    add_measures(&diff, AFTER);
    if (format == ANYPAPI_TABLE)
        write_tables(&diff);
    else
        (format == ANYPAPI_JSON ? write_json : write_csv)(&diff);
    free(diff.partners);
    free(diff.measures);
}
