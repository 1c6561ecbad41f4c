/* A comparison's figures in words, for its tables and for the messages of its limits. */
#include "lib/report/escape.h"
#include "tools/report/report.h"
#include <math.h>

void report_word_figure(anp_cell_text text, const struct figure *figure, enum measure_kind kind)
{
    const double spread = report_spread_percent(figure);

    if (figure->whole != ANP_MISSING)
        anp_format_count(text, figure->whole, figure->event);
    else if (kind == MEASURE_METRIC || figure->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        anp_format_metric(text, figure->result, figure->mean, figure->unit);
    else
        anp_format_mean(text, figure->mean, figure->event);
    if (figure->is_per_item && figure->result != ANYPAPI_METRIC_NOT_AVAILABLE)
        (void)snprintf(text + strlen(text), sizeof(anp_cell_text) - strlen(text), "/item");
    if (isfinite(spread))
        (void)snprintf(text + strlen(text), sizeof(anp_cell_text) - strlen(text), " +-%.1f%%",
                       spread);
}

void report_word_percent(anp_cell_text text, const struct change *change, int decimals)
{
    if (change->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        anp_format_count(text, ANP_MISSING, NULL);
    else
        (void)snprintf(text, sizeof(anp_cell_text), "%s%+.*f%%",
                       change->result == ANYPAPI_METRIC_ESTIMATED ? "~" : "", decimals,
                       change->percent);
}

void report_word_remark(anp_cell_text text, const struct change *change)
{
    const struct figure *before = &change->sides[BEFORE];
    const struct figure *after = &change->sides[AFTER];
    const bool lacks_before = before->result == ANYPAPI_METRIC_NOT_AVAILABLE;
    const bool lacks_after = after->result == ANYPAPI_METRIC_NOT_AVAILABLE;

    if (lacks_before && lacks_after && before->lack != after->lack)
        (void)snprintf(text, sizeof(anp_cell_text), "%s, and then %s", before->lack, after->lack);
    else if (lacks_before || lacks_after)
        (void)snprintf(text, sizeof(anp_cell_text), "%s%s",
                       lacks_before ? before->lack : after->lack,
                       !lacks_after    ? " before"
                       : !lacks_before ? " after"
                                       : "");
    else if (change->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        (void)snprintf(text, sizeof(anp_cell_text), "%s from 0", after->mean > 0 ? "rose" : "fell");
    else
        (void)snprintf(text, sizeof(anp_cell_text), "%s",
                       change->is_within_spread && change->percent != 0 ? "within the spread" : "");
}

bool report_write_basis(FILE *out, const struct comparison *comparison)
{
    const size_t before = comparison->sides[BEFORE]->runs.count;
    bool has_means = false;

    /* In a suite, each of many runs may have regions of its own. */
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));)
        has_means |= node->run_count > 1 || comparison->partners[node->number]->run_count > 1;
    if (comparison->simulated)
        anp_print(out, "Simulated: %s\n", comparison->simulated);
    if (has_means)
        anp_print(out,
                  "Means of %zu run%s before and %zu after, with their standard deviation (+-).\n",
                  before, before == 1 ? "" : "s", comparison->sides[AFTER]->runs.count);
    return comparison->simulated || has_means;
}

char *report_word_path(const struct anp_node *node)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    char *path = NULL;

    for (size_t i = 0, depth = anp_node_path(node, names); i < depth; i++)
        cli_append(&path, "/", names[i]);
    return path;
}
