/* A summary for spreadsheets: a line for each region and measure. What is missing is empty. */
#include "lib/report/escape.h"
#include "lib/report/summary.h"
#include <inttypes.h>

static void put_field(FILE *stream, const char *text)
{
    anp_print(stream, ",");
    anp_put_csv(stream, &text, 1);
}

static void put_numbers(FILE *stream, const int64_t *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (numbers[i] == ANP_MISSING)
            anp_print(stream, ",");
        else
            anp_print(stream, ",%" PRId64, numbers[i]);
}

static void start_line(FILE *stream, const struct anp_node *node, const char *measure,
                       const char *unit, const char *status)
{
    const char *names[ANYPAPI_MAX_REGION_DEPTH];
    const int64_t numbers[] = {node->depth, node->calls, node->unfinished,
                               node->members[ANP_THREADS], node->members[ANP_PROCESSES]};

    anp_put_csv(stream, names, anp_node_path(node, names));
    put_field(stream, node->name);
    put_numbers(stream, numbers, sizeof numbers / sizeof *numbers);
    put_field(stream, measure);
    put_field(stream, unit);
    put_field(stream, status);
}

static void write_count(FILE *stream, const struct anp_summary *summary,
                        const struct anp_node *node, size_t column)
{
    const anypapi_count_info *event = anp_summary_column(summary, column);
    const struct anp_cell cell = anp_node_cell(node, column);
    const int64_t numbers[] = {cell.totals.inclusive,
                               cell.totals.self,
                               cell.totals.minimum,
                               cell.totals.maximum,
                               cell.spread[ANP_THREADS].lowest,
                               cell.spread[ANP_THREADS].highest,
                               cell.spread[ANP_PROCESSES].lowest,
                               cell.spread[ANP_PROCESSES].highest};

    start_line(stream, node, event->name, event->unit,
               anp_result_name(anp_result_of_count(cell.totals.inclusive, event)));
    anp_print(stream, ",%.17g", event->scale);
    put_numbers(stream, numbers, sizeof numbers / sizeof *numbers);
    anp_print(stream, "\n");
}

static void end_with_value(FILE *stream, int result, double value)
{
    anp_print(stream, ",1,");
    if (result != ANYPAPI_METRIC_NOT_AVAILABLE)
        anp_print(stream, "%.15g", value);
    anp_print(stream, ",,,,,,,\n");
}

static void write_metric(FILE *stream, const struct anp_summary *summary,
                         const struct anp_node *node, size_t index)
{
    const anypapi_metric_info metric = anp_metric_info(summary->about.metrics[index], 0);
    double value = 0;
    const int result = anp_node_metric(summary, node, index, &value);

    start_line(stream, node, metric.name, metric.unit, anp_result_name(result));
    end_with_value(stream, result, value);
}

static void write_items(FILE *stream, const struct anp_summary *summary,
                        const struct anp_node *node)
{
    char name[ANYPAPI_MAX_NAME + sizeof "/item"];

    start_line(stream, node, "items", "", anp_result_name(ANYPAPI_METRIC_MEASURED));
    end_with_value(stream, ANYPAPI_METRIC_MEASURED, (double)node->items);
    for (size_t i = 0; i <= summary->about.event_count; i++) {
        const anypapi_count_info *event = anp_summary_column(summary, i);
        const int64_t count = anp_node_cell(node, i).totals.inclusive;
        const int result = anp_result_of_count(count, event);

        (void)snprintf(name, sizeof name, "%s/item", event->name);
        start_line(stream, node, name, event->unit, anp_result_name(result));
        end_with_value(stream, result, (double)count * event->scale / (double)node->items);
    }
}

int anp_write_csv(FILE *stream, const void *data)
{
    const struct anp_summary *summary = data;

    anp_print(stream, "path,region,depth,calls,unfinished,threads,processes,measure,unit,status,"
                      "scale,inclusive,self,min,max,thread_min,thread_max,process_min,process_max"
                      "\n");
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        for (size_t i = 0; i <= summary->about.event_count; i++)
            write_count(stream, summary, node, i);
        for (size_t i = 0; i < summary->about.metric_count; i++)
            write_metric(stream, summary, node, i);
        if (node->items > 0)
            write_items(stream, summary, node);
    }
    return 0;
}
