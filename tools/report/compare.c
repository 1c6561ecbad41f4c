#include "lib/base/terms.h"
#include "tools/report/report.h"
#include <math.h>

/* The other side's measure of this name or, unless this side has that one too, of another spelling.
 * A name that one side has twice is two measures. */
static size_t find_partner(const struct comparison *comparison, enum side side,
                           const struct measure *measure)
{
    const anypapi_results *own = &comparison->sides[side]->summary.about;
    size_t found = comparison->measure_count;

    for (size_t i = 0; i < comparison->measure_count; i++) {
        const struct measure *other = &comparison->measures[i];

        if (other->kind != measure->kind || other->index[side] >= 0)
            continue;
        if (strcmp(other->name, measure->name) == 0)
            return i;
        if (other->kind == MEASURE_COUNT && anp_name_means(other->name, measure->name, "") &&
            anp_model_find_event(own, other->name) < 0 &&
            anp_model_find_event(&comparison->sides[!side]->summary.about, measure->name) < 0)
            found = i;
    }
    return found;
}

static void add_measure(struct comparison *comparison, enum side side, struct measure measure,
                        size_t index)
{
    const size_t i = find_partner(comparison, side, &measure);

    if (i == comparison->measure_count) {
        cli_need(anp_append(&comparison->measures, &comparison->measure_count, sizeof measure));
        measure.index[BEFORE] = measure.index[AFTER] = -1;
        comparison->measures[i] = measure;
    }
    comparison->measures[i].index[side] = (int)index;
}

static void add_measures(struct comparison *comparison, enum side side)
{
    const struct anp_summary *summary = &comparison->sides[side]->summary;

    add_measure(comparison, side, (struct measure){"calls", "calls", .kind = MEASURE_CALLS}, 0);
    if (anp_summary_has_items(summary))
        add_measure(comparison, side, (struct measure){"items", "items", .kind = MEASURE_ITEMS}, 0);
    for (size_t i = 0; i <= summary->about.event_count; i++)
        add_measure(comparison, side,
                    (struct measure){anp_summary_column(summary, i)->name, summary->labels[i],
                                     .kind = MEASURE_COUNT},
                    i);
    for (size_t i = 0; i < summary->about.metric_count; i++) {
        const char *name = anp_metric_info(summary->about.metrics[i], 0).name;

        add_measure(comparison, side, (struct measure){name, name, .kind = MEASURE_METRIC}, i);
    }
}

/* The events have been checked, as they come before the metrics. */
static const char *mismatch_of_inputs(const struct comparison *comparison, size_t metric)
{
    for (size_t i = 0; i < comparison->measure_count; i++) {
        const struct measure *event = &comparison->measures[i];

        if (event->kind == MEASURE_COUNT && event->mismatch &&
            anp_summary_metric_uses(&comparison->sides[BEFORE]->summary, metric,
                                    (size_t)event->index[BEFORE]))
            return event->mismatch;
    }
    return NULL;
}

static void check_definitions(const struct comparison *comparison, struct measure *measure)
{
    const struct anp_summary *before = &comparison->sides[BEFORE]->summary;
    const struct anp_summary *after = &comparison->sides[AFTER]->summary;
    const size_t first = (size_t)measure->index[BEFORE];
    const size_t second = (size_t)measure->index[AFTER];

    if (measure->index[BEFORE] < 0 || measure->index[AFTER] < 0 || measure->kind <= MEASURE_ITEMS)
        return;
    if (measure->kind == MEASURE_METRIC) {
        const anypapi_metric_info earlier = anp_metric_info(before->about.metrics[first], 0);
        const anypapi_metric_info later = anp_metric_info(after->about.metrics[second], 0);

        measure->mismatch = strcmp(earlier.formula, later.formula) != 0
                                ? "the formula"
                                : mismatch_of_inputs(comparison, first);
    } else {
        const anypapi_count_info *earlier = anp_summary_column(before, first);
        const anypapi_count_info *later = anp_summary_column(after, second);

        measure->mismatch = report_event_mismatch(earlier, later);
        if (!measure->mismatch && report_formulas_differ(earlier, later))
            report_say("this compares different definitions of \"%s\": %s and %s.", measure->name,
                       earlier->formula, later->formula);
    }
    if (measure->mismatch)
        report_say("\"%s\" differs between the two sides in %s.", measure->name, measure->mismatch);
}

static const char *which_are_simulated(const anypapi_results *before, const anypapi_results *after)
{
    const bool first = anp_model_is_simulated(before);
    const bool second = anp_model_is_simulated(after);

    if (first != second)
        cli_fail("this compares simulated counts with measured ones, which differ by nature.");
    if (first && second)
        return "both";
    return first ? "before" : second ? "after" : NULL;
}

/* Gives `into` every path of `from`, and returns its node for each, by number. */
static struct anp_node **mirror(struct anp_summary *from, struct anp_summary *into, size_t *count)
{
    struct anp_node **nodes = NULL;

    *count = 0;
    for (struct anp_node *node = &from->root; (node = anp_node_next(node));) {
        node->number = *count;
        cli_need(anp_append(&nodes, count, sizeof(void *)));

        struct anp_node *parent = node->depth > 1 ? nodes[node->parent->number] : &into->root;
        nodes[node->number] = cli_need(anp_summary_child(into, parent, node->name));
    }
    return nodes;
}

/* An anypapi_metric_result. */
static int value_in_run(const struct anp_summary *summary, enum measure_kind kind, size_t index,
                        const struct anp_row *row, double *value)
{
    if (kind == MEASURE_METRIC)
        return anp_model_evaluate(&summary->about, summary->about.metrics[index], 0, row, value);

    const int64_t count = kind == MEASURE_CALLS   ? row->calls
                          : kind == MEASURE_ITEMS ? (row->items ? row->items : ANP_MISSING)
                                                  : row->totals[index].inclusive;
    *value = (double)count;
    return anp_result_of_count(count, anp_summary_column(summary, index));
}

static int worse(int first, int second)
{
    if (first == ANYPAPI_METRIC_NOT_AVAILABLE || second == ANYPAPI_METRIC_NOT_AVAILABLE)
        return ANYPAPI_METRIC_NOT_AVAILABLE;
    return first > second ? first : second;
}

/* Welford's method, which keeps a small spread of large counts. */
static void average(const struct report *side, enum measure_kind kind, size_t index,
                    const struct anp_node *node, struct figure *figure)
{
    const size_t columns = side->summary.about.event_count + 1;
    struct anp_totals totals[columns];
    struct anp_row row = {.totals = totals};
    double squares = 0;

    for (const struct anp_node_run *run = node->runs; run < node->runs + node->run_count; run++) {
        double value = 0;

        if (!report_row_of_run(&side->runs, node, run, &row, columns))
            continue;
        figure->result =
            worse(figure->result, value_in_run(&side->summary, kind, index, &row, &value));
        if (figure->is_per_item && row.items <= 0)
            figure->result = ANYPAPI_METRIC_NOT_AVAILABLE;
        else if (figure->is_per_item)
            value /= (double)row.items;

        const double step = value - figure->mean;
        figure->mean += step / (double)++figure->runs;
        squares += step * (value - figure->mean);
    }
    if (figure->runs > 1)
        figure->deviation = sqrt(squares / (double)(figure->runs - 1));
}

static struct figure figure_of(const struct report *side, enum measure_kind kind, int index,
                               const struct anp_node *node, bool has_items)
{
    const struct anp_summary *summary = &side->summary;
    struct figure figure = {.whole = ANP_MISSING,
                            .deviation = NAN,
                            .is_per_item = has_items && kind == MEASURE_COUNT,
                            .unit = ""};

    if (index < 0 || (node->calls == 0 && kind != MEASURE_CALLS)) {
        figure.result = ANYPAPI_METRIC_NOT_AVAILABLE;
        figure.lack = index < 0 ? "not recorded" : "no calls";
        return figure;
    }
    average(side, kind, (size_t)index, node, &figure);
    if (kind == MEASURE_METRIC) {
        figure.unit = anp_metric_info(summary->about.metrics[index], 0).unit;
        figure.lack = anp_node_metric_lack(summary, node, (size_t)index);
        return figure;
    }

    const int64_t sum = kind == MEASURE_CALLS ? node->calls
                        : kind == MEASURE_ITEMS
                            ? node->items
                            : anp_node_cell(node, (size_t)index).totals.inclusive;
    const int64_t runs = figure.runs ? (int64_t)figure.runs : 1;
    if (figure.result != ANYPAPI_METRIC_NOT_AVAILABLE && !figure.is_per_item &&
        sum != ANP_MISSING && sum % runs == 0)
        figure.whole = sum / runs;
    figure.event = kind == MEASURE_COUNT ? anp_summary_column(summary, (size_t)index) : NULL;
    figure.lack = kind == MEASURE_ITEMS || (figure.is_per_item && sum != ANP_MISSING)
                      ? "a run has no items"
                      : "not measured";
    return figure;
}

static double scale_of(const struct figure *figure)
{
    return figure->event ? figure->event->scale : 1;
}

static double scaled_deviation(const struct figure *figure)
{
    return isnan(figure->deviation) ? 0 : fabs(figure->deviation * scale_of(figure));
}

static void find_change(struct change *change)
{
    const struct figure *before = &change->sides[BEFORE];
    const struct figure *after = &change->sides[AFTER];
    const double base = before->mean * scale_of(before);
    const double difference = after->mean * scale_of(after) - base;

    change->result = worse(before->result, after->result);
    if (change->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        return;
    change->has_spread = before->runs > 1 || after->runs > 1;
    change->is_within_spread =
        change->has_spread &&
        fabs(difference) <= scaled_deviation(before) + scaled_deviation(after);
    change->difference = difference;
    change->percent = difference == 0 ? 0 : 100 * difference / fabs(base);
    if (!isfinite(change->percent))
        change->result = ANYPAPI_METRIC_NOT_AVAILABLE;
}

double report_size_of_change(const struct change *change)
{
    const bool has_before = change->sides[BEFORE].result != ANYPAPI_METRIC_NOT_AVAILABLE;
    const bool has_after = change->sides[AFTER].result != ANYPAPI_METRIC_NOT_AVAILABLE;

    if (has_before && has_after)
        return change->percent;
    return has_before || has_after ? INFINITY : NAN;
}

double report_spread_percent(const struct figure *figure)
{
    if (figure->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        return NAN;
    return figure->deviation == 0 ? 0 : 100 * figure->deviation / fabs(figure->mean);
}

struct comparison report_compare(struct report *before, struct report *after)
{
    struct comparison comparison = {
        .sides = {before, after},
        .simulated = which_are_simulated(&before->summary.about, &after->summary.about)};
    size_t count = 0;

    free(mirror(&after->summary, &before->summary, &count));
    comparison.partners = mirror(&before->summary, &after->summary, &count);
    report_find_lone_runs(&comparison);
    add_measures(&comparison, BEFORE);
    add_measures(&comparison, AFTER);
    comparison.changes =
        cli_need(calloc(count * comparison.measure_count + 1, sizeof(struct change)));
    for (size_t i = 0; i < comparison.measure_count; i++) {
        struct measure *measure = &comparison.measures[i];

        check_definitions(&comparison, measure);
        for (const struct anp_node *node = &before->summary.root; (node = anp_node_next(node));) {
            struct change *change = report_change(&comparison, node, i);
            const struct anp_node *later = comparison.partners[node->number];
            const bool has_items = node->items && later->items;

            change->sides[BEFORE] =
                figure_of(before, measure->kind, measure->index[BEFORE], node, has_items);
            change->sides[AFTER] =
                figure_of(after, measure->kind, measure->index[AFTER], later, has_items);
            find_change(change);
        }
    }
    return comparison;
}

void report_free_comparison(struct comparison *comparison)
{
    for (size_t i = 0; i < comparison->breach_count; i++)
        free(comparison->breaches[i].text);
    free(comparison->breaches);
    free(comparison->changes);
    free(comparison->partners);
    free(comparison->is_lone[BEFORE]);
    free(comparison->is_lone[AFTER]);
    free(comparison->measures);
}
