/* A comparison as tables, CSV and JSON. */
#include "lib/report/escape.h"
#include "lib/report/json.h"
#include "tools/report/report.h"
#include <inttypes.h>
#include <math.h>

enum { PERCENT = SIDES, REMARK };

static void fill(const struct anp_grid_column *column, const struct anp_node *node,
                 anp_cell_text text)
{
    const struct comparison *comparison = column->source;
    const struct change *change = report_change(comparison, node, column->index);

    if (column->variant == REMARK)
        report_word_remark(text, change);
    else if (column->variant == PERCENT)
        report_word_percent(text, change, 1);
    else
        report_word_figure(text, &change->sides[column->variant],
                           comparison->measures[column->index].kind);
}

static bool has_remarks(const struct comparison *comparison, size_t measure)
{
    anp_cell_text remark = "";

    for (const struct anp_node *node = report_root(comparison);
         !*remark && (node = anp_node_next(node));)
        report_word_remark(remark, report_change(comparison, node, measure));
    return *remark;
}

static void write_tables(const struct comparison *comparison)
{
    (void)report_write_basis(stdout, comparison);
    for (size_t i = 0; i < comparison->measure_count; i++) {
        struct anp_grid_column columns[] = {{"before", fill, comparison, i, .variant = BEFORE},
                                            {"after", fill, comparison, i, .variant = AFTER},
                                            {"change", fill, comparison, i, .variant = PERCENT},
                                            {"note", fill, comparison, i, .variant = REMARK}};

        anp_write_grid(stdout, comparison->measures[i].label, report_root(comparison), columns,
                       ANP_LENGTH(columns) - !has_remarks(comparison, i));
    }
}

static bool is_estimated(const struct change *change)
{
    return change->sides[BEFORE].result == ANYPAPI_METRIC_ESTIMATED ||
           change->sides[AFTER].result == ANYPAPI_METRIC_ESTIMATED;
}

static double if_available(int result, double value)
{
    return result == ANYPAPI_METRIC_NOT_AVAILABLE ? NAN : value;
}

static void put_csv_real(double value)
{
    printf(",");
    if (isfinite(value))
        printf("%.15g", value);
}

/* The earlier side's items come right after its calls. */
static bool has_items(const struct comparison *comparison)
{
    return comparison->measures[1].kind == MEASURE_ITEMS;
}

static void put_csv_line(const struct comparison *comparison, const struct anp_node *node,
                         size_t measure)
{
    const struct change *change = report_change(comparison, node, measure);
    const char *names[ANYPAPI_MAX_REGION_DEPTH];

    anp_put_csv(stdout, names, anp_node_path(node, names));
    printf(",");
    anp_put_csv(stdout, &comparison->measures[measure].name, 1);
    for (const struct figure *figure = change->sides; figure < change->sides + SIDES; figure++)
        if (figure->whole != ANP_MISSING)
            printf(",%" PRId64, figure->whole);
        else
            put_csv_real(if_available(figure->result, figure->mean));
    put_csv_real(if_available(change->result, change->percent));
    printf(",%s", is_estimated(change) ? "true" : "false");
    if (comparison->simulated)
        printf(",%s", comparison->simulated);
    if (report_has_repeats(comparison)) {
        put_csv_real(report_spread_percent(&change->sides[BEFORE]));
        put_csv_real(report_spread_percent(&change->sides[AFTER]));
        printf(",%s", !change->has_spread ? "" : change->is_within_spread ? "true" : "false");
    }
    if (has_items(comparison))
        printf(",%s", change->sides[BEFORE].is_per_item ? "true" : "false");
    printf("\n");
}

static void write_csv(const struct comparison *comparison)
{
    printf("path,measure,before,after,change_percent,estimated%s%s%s\n",
           comparison->simulated ? ",simulated" : "",
           report_has_repeats(comparison)
               ? ",before_spread_percent,after_spread_percent,within_spread"
               : "",
           has_items(comparison) ? ",per_item" : "");
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));)
        for (size_t i = 0; i < comparison->measure_count; i++)
            put_csv_line(comparison, node, i);
}

static void put_json_path(struct anp_json *json, const struct anp_node *node)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];

    anp_json_array(json, "path");
    for (size_t i = 0, depth = node ? anp_node_path(node, names) : 0; i < depth; i++)
        anp_json_text(json, NULL, names[i]);
    anp_json_end(json);
}

static void put_json_figure(struct anp_json *json, const char *key, const struct figure *figure)
{
    if (figure->whole != ANP_MISSING)
        anp_json_integer(json, key, figure->whole);
    else
        anp_json_real(json, key, if_available(figure->result, figure->mean), 15);
}

static void put_json_row(struct anp_json *json, const struct comparison *comparison,
                         const struct anp_node *node, size_t measure)
{
    const struct change *change = report_change(comparison, node, measure);
    anp_cell_text remark;

    anp_json_object(json, NULL);
    put_json_path(json, node);
    anp_json_text(json, "measure", comparison->measures[measure].name);
    put_json_figure(json, "before", &change->sides[BEFORE]);
    put_json_figure(json, "after", &change->sides[AFTER]);
    anp_json_real(json, "change_percent", if_available(change->result, change->percent), 15);
    anp_json_bool(json, "estimated", is_estimated(change));
    if (change->sides[BEFORE].is_per_item)
        anp_json_bool(json, "per_item", true);
    if (change->has_spread) {
        anp_json_real(json, "before_spread_percent", report_spread_percent(&change->sides[BEFORE]),
                      6);
        anp_json_real(json, "after_spread_percent", report_spread_percent(&change->sides[AFTER]),
                      6);
        anp_json_bool(json, "within_spread", change->is_within_spread);
    }
    report_word_remark(remark, change);
    if (change->result == ANYPAPI_METRIC_NOT_AVAILABLE)
        anp_json_text(json, "reason", remark);
    anp_json_end(json);
}

static void put_json_breaches(struct anp_json *json, const struct comparison *comparison)
{
    anp_json_rows(json, "breaches");
    for (size_t i = 0; i < comparison->breach_count; i++) {
        anp_json_object(json, NULL);
        anp_json_text(json, "limit", comparison->breaches[i].limit);
        put_json_path(json, comparison->breaches[i].node);
        anp_json_text(json, "reason", comparison->breaches[i].text);
        anp_json_end(json);
    }
    anp_json_end(json);
}

static void write_json(const struct comparison *comparison)
{
    struct anp_json json = anp_json_begin(stdout, ANP_JSON_COMPACT, "anypapi-diff", 1);

    if (comparison->simulated)
        anp_json_text(&json, "simulated", comparison->simulated);
    anp_json_integer(&json, "runs_before", comparison->sides[BEFORE]->summary.runs);
    anp_json_integer(&json, "runs_after", comparison->sides[AFTER]->summary.runs);
    anp_json_rows(&json, "changes");
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));)
        for (size_t i = 0; i < comparison->measure_count; i++)
            put_json_row(&json, comparison, node, i);
    anp_json_end(&json);
    report_put_functions(&json);
    if (comparison->has_limits)
        put_json_breaches(&json, comparison);
    anp_json_end(&json);
}

void report_write_diff(const struct comparison *comparison, int format)
{
    if (format == ANYPAPI_TABLE)
        write_tables(comparison);
    else
        (format == ANYPAPI_JSON ? write_json : write_csv)(comparison);
}
