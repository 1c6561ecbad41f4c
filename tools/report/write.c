/* The merged tree as JSON, and as folded stacks. */
#include "lib/report/escape.h"
#include "lib/report/results_json.h"
#include "tools/report/report.h"
#include <inttypes.h>
#include <string.h>

static void put_cell(struct anp_json *json, const char *key, const struct anp_summary *summary,
                     const struct anp_node *node, size_t column)
{
    const struct anp_cell cell = anp_node_cell(node, column);

    anp_json_object(json, key);
    anp_json_totals(json, &cell.totals);
    anp_json_integer(json, "thread_min", cell.spread[ANP_THREADS].lowest);
    anp_json_integer(json, "thread_max", cell.spread[ANP_THREADS].highest);
    anp_json_integer(json, "process_min", cell.spread[ANP_PROCESSES].lowest);
    anp_json_integer(json, "process_max", cell.spread[ANP_PROCESSES].highest);
    if (node->items > 0 && cell.totals.inclusive != ANP_MISSING)
        anp_json_real(json, "per_item", (double)cell.totals.inclusive / (double)node->items, 15);
    if (anp_summary_has_ranks(summary) && cell.totals.inclusive != ANP_MISSING) {
        const int32_t rank = cell.spread[ANP_PROCESSES].highest_rank;

        anp_json_real(json, "imbalance_percent", anp_node_imbalance(node, column), 6);
        anp_json_integer(json, "highest_rank", rank < 0 ? ANP_MISSING : rank);
    }
    anp_json_end(json);
}

static void put_node(struct anp_json *json, const struct anp_summary *summary,
                     const struct anp_node *node)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", node->name);
    anp_json_integer(json, "parent", node->depth > 1 ? (int64_t)node->parent->number : ANP_MISSING);
    anp_json_integer(json, "calls", node->calls);
    anp_json_integer(json, "unfinished", node->unfinished);
    if (node->items)
        anp_json_integer(json, "items", node->items);
    if (node->unmarked_ns)
        anp_json_integer(json, "unmarked_ns", node->unmarked_ns);
    anp_json_integer(json, "threads", node->members[ANP_THREADS]);
    anp_json_integer(json, "processes", node->members[ANP_PROCESSES]);
    anp_json_wrap(json);
    put_cell(json, "time", summary, node, 0);
    anp_json_wrap(json);
    anp_json_array(json, "counts");
    for (size_t i = 0; i < summary->about.event_count; i++)
        put_cell(json, NULL, summary, node, i + 1);
    anp_json_end(json);
    anp_json_wrap(json);
    anp_json_array(json, "metrics");
    for (size_t i = 0; i < summary->about.metric_count; i++) {
        double value = 0;
        const int result = anp_node_metric(summary, node, i, &value);

        anp_json_metric(json, result, value);
    }
    anp_json_end(json);
    anp_json_end(json);
}

void report_write_json(const struct anp_summary *summary)
{
    struct anp_json json = anp_json_begin(stdout, ANP_JSON_COMPACT, "anypapi-report", 1);

    anp_json_integer(&json, "threads", summary->members[ANP_THREADS]);
    anp_json_integer(&json, "processes", summary->members[ANP_PROCESSES]);
    anp_json_integer(&json, "missing_processes", summary->missing_processes);
    anp_json_integer(&json, "runs", summary->runs);
    anp_json_text(&json, "scope", anp_scope_name(&summary->about));
    anp_json_definitions(&json, &summary->about);
    anp_json_rows(&json, "regions");
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        put_node(&json, summary, node);
    anp_json_end(&json);
    anp_json_end(&json);
}

bool report_write_folded(const struct anp_summary *summary, const char *event)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    const int found = report_find_column(summary, event);
    const size_t column = (size_t)found;
    size_t missing = 0;
    size_t negative = 0;

    if (found < 0)
        return report_lacks_column(summary, event);
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        const int64_t self = anp_node_cell(node, column).totals.self;
        const size_t depth = anp_node_path(node, names);

        missing += self == ANP_MISSING && node->calls > 0;
        negative += self != ANP_MISSING && self < 0;
        for (size_t i = 0; self > 0 && i < depth; i++) {
            anp_put_frame(stdout, names[i]);
            printf(i + 1 < depth ? ";" : " %" PRId64 "\n", self);
        }
    }
    if (anp_is_estimate(anp_summary_column(summary, column)))
        cli_fail("the counts of \"%s\" are estimates.", event);
    if (negative)
        cli_fail("left out %zu of the regions, whose own count of \"%s\" is below 0.", negative,
                 event);
    if (anp_is_simulated(anp_summary_column(summary, column)))
        cli_fail("the counts of \"%s\" are simulated.", event);
    return !missing ||
           cli_fail("left out %zu of the regions, which have no count of \"%s\".", missing, event);
}
