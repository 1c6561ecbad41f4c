/* The merged tree as JSON, and as folded stacks. */
#include "lib/report/escape.h"
#include "lib/report/json.h"
#include "tools/report/report.h"
#include <inttypes.h>
#include <string.h>

static void put_cell(const char *before, const struct anp_node *node, size_t column)
{
    const struct anp_cell cell = anp_node_cell(node, column);

    printf("%s{", before);
    anp_put_json_totals(stdout, &cell.totals);
    anp_put_json_count(stdout, ", \"thread_min\": ", cell.spread[ANP_THREADS].lowest);
    anp_put_json_count(stdout, ", \"thread_max\": ", cell.spread[ANP_THREADS].highest);
    anp_put_json_count(stdout, ", \"process_min\": ", cell.spread[ANP_PROCESSES].lowest);
    anp_put_json_count(stdout, ", \"process_max\": ", cell.spread[ANP_PROCESSES].highest);
    printf("}");
}

static void put_node(const struct anp_summary *summary, const struct anp_node *node)
{
    anp_put_json_member(stdout, node->number ? ",\n    {" : "\n    {", "name", node->name);
    anp_put_json_count(
        stdout, ", \"parent\": ", node->depth > 1 ? (int64_t)node->parent->number : ANP_MISSING);
    anp_put_json_count(stdout, ", \"calls\": ", node->calls);
    anp_put_json_count(stdout, ", \"unfinished\": ", node->unfinished);
    anp_put_json_count(stdout, ", \"threads\": ", node->members[ANP_THREADS]);
    anp_put_json_count(stdout, ", \"processes\": ", node->members[ANP_PROCESSES]);
    put_cell(",\n     \"time\": ", node, 0);
    printf(",\n     \"counts\": [");
    for (size_t i = 0; i < summary->about.event_count; i++)
        put_cell(i ? ", " : "", node, i + 1);
    printf("],\n     \"metrics\": [");
    for (size_t i = 0; i < summary->about.metric_count; i++) {
        double value = 0;
        const int result = anp_node_metric(summary, node, i, &value);

        anp_put_json_metric(stdout, i ? ", " : "", result, value);
    }
    printf("]}");
}

void report_write_json(const struct anp_summary *summary)
{
    printf("{\n  \"format\": \"anypapi-report\",\n  \"version\": 1");
    anp_put_json_count(stdout, ",\n  \"threads\": ", summary->members[ANP_THREADS]);
    anp_put_json_count(stdout, ",\n  \"processes\": ", summary->members[ANP_PROCESSES]);
    printf(",\n");
    anp_put_json_definitions(stdout, &summary->about);
    printf(",\n  \"regions\": [");
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        put_node(summary, node);
    printf("]\n}\n");
}

static bool fail_no_column(const struct anp_summary *summary, const char *event)
{
    anp_print(stderr, "anypapi report: the results have no event \"%s\". They have time", event);
    for (size_t i = 0; i < summary->about.event_count; i++) {
        anp_print(stderr, ", ");
        anp_put_text(stderr, summary->about.events[i].name);
    }
    anp_print(stderr, ".\n");
    return false;
}

bool report_write_folded(const struct anp_summary *summary, const char *event)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    const int found = anp_model_find_event(&summary->about, event);
    const size_t column = found < 0 ? 0 : (size_t)found + 1;
    size_t missing = 0;

    if (found < 0 && strcmp(event, "time") != 0)
        return fail_no_column(summary, event);
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        const int64_t self = anp_node_cell(node, column).totals.self;
        const size_t depth = anp_node_path(node, names);

        missing += self == ANP_MISSING && node->calls > 0;
        for (size_t i = 0; self > 0 && i < depth; i++) {
            anp_put_frame(stdout, names[i]);
            printf(i + 1 < depth ? ";" : " %" PRId64 "\n", self);
        }
    }
    if (anp_is_estimate(anp_summary_column(summary, column)))
        cli_fail("the counts of \"%s\" are estimates.", event);
    return !missing ||
           cli_fail("left out %zu of the regions, which have no count of \"%s\".", missing, event);
}
