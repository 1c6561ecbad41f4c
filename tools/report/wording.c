/* A comparison's figures in words, for its tables and for the messages of its limits. */
#include "tools/report/report.h"
#include <math.h>

/* A mean below this keeps its fraction. */
enum { SMALL_COUNT = 1000 };

static bool is_plain_count(const anypapi_count_info *event)
{
    return !event || (event->scale == 1 && strcmp(event->unit, "ns") != 0);
}

void report_word_figure(anp_cell_text text, const struct figure *figure, enum measure_kind kind)
{
    const double spread = report_spread_percent(figure);

    if (figure->whole != ANP_MISSING)
        anp_format_count(text, figure->whole, figure->event);
    else if (kind == MEASURE_METRIC || figure->result == ANYPAPI_METRIC_NOT_AVAILABLE ||
             (fabs(figure->mean) < SMALL_COUNT && is_plain_count(figure->event)))
        anp_format_metric(text, figure->result, figure->mean, figure->unit);
    else
        anp_format_count(text, llround(figure->mean), figure->event);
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

void report_write_basis(const struct comparison *comparison)
{
    const size_t before = comparison->sides[BEFORE]->runs.count;

    if (comparison->simulated)
        printf("Simulated: %s\n", comparison->simulated);
    if (report_has_repeats(comparison))
        printf("Means of %zu run%s before and %zu after, with their standard deviation (+-).\n",
               before, before == 1 ? "" : "s", comparison->sides[AFTER]->runs.count);
}

char *report_word_path(const struct anp_node *node)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    char *path = NULL;

    for (size_t i = 0, depth = anp_node_path(node, names); i < depth; i++)
        cli_append(&path, "/", names[i]);
    return path;
}
