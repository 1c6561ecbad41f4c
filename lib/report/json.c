#include "lib/report/json.h"
#include "lib/report/escape.h"
#include <inttypes.h>

void anp_put_json_count(FILE *stream, const char *before, int64_t count)
{
    if (count == ANP_MISSING)
        anp_print(stream, "%snull", before);
    else
        anp_print(stream, "%s%" PRId64, before, count);
}

void anp_put_json_metric(FILE *stream, const char *before, int result, double value)
{
    if (result == ANYPAPI_METRIC_NOT_AVAILABLE)
        anp_print(stream, "%snull", before);
    else
        anp_print(stream, "%s{\"value\": %.15g, \"estimated\": %s}", before, value,
                  result == ANYPAPI_METRIC_ESTIMATED ? "true" : "false");
}

void anp_put_json_totals(FILE *stream, const struct anp_totals *totals)
{
    anp_put_json_count(stream, "\"inclusive\": ", totals->inclusive);
    anp_put_json_count(stream, ", \"self\": ", totals->self);
    anp_put_json_count(stream, ", \"min\": ", totals->minimum);
    anp_put_json_count(stream, ", \"max\": ", totals->maximum);
}

static const char *backend_name(uint32_t backend)
{
    return backend ? anypapi_backend_name((int)backend) : "";
}

static void put_event(FILE *stream, const anypapi_count_info *event)
{
    anp_put_json_member(stream, "{", "name", event->name);
    anp_put_json_member(stream, ", ", "backend", backend_name(event->backend));
    anp_put_json_member(stream, ", ", "formula", event->formula);
    anp_print(stream, ", \"domain\": \"%s%s%s\", \"approximate\": %s",
              event->domain & ANYPAPI_USER ? "u" : "", event->domain & ANYPAPI_KERNEL ? "k" : "",
              event->domain & ANYPAPI_HYPERVISOR ? "h" : "", event->approximate ? "true" : "false");
    anp_put_json_member(stream, ", ", "note", event->note);
    anp_put_json_member(stream, ", ", "unit", event->unit);
    anp_print(stream, ", \"scale\": %.17g", event->scale);
    anp_put_json_member(stream, ", ", "status", anypapi_status_name((int)event->status));
    if (event->coverage < 0)
        anp_print(stream, ", \"coverage\": null");
    else
        anp_print(stream, ", \"coverage\": %.6g", event->coverage);
    anp_put_json_member(stream, ", ", "reason", event->reason);
    anp_print(stream, "}");
}

void anp_put_json_definitions(FILE *stream, const anypapi_results *results)
{
    anp_print(stream, "  \"events\": [");
    for (size_t i = 0; i < results->event_count; i++) {
        anp_print(stream, "%s\n    ", i ? "," : "");
        put_event(stream, &results->events[i]);
    }
    anp_print(stream, "],\n  \"metrics\": [");
    for (size_t i = 0; i < results->metric_count; i++) {
        const anypapi_metric_info metric = anp_metric_info(results->metrics[i], 0);

        anp_put_json_member(stream, i ? ",\n    {" : "\n    {", "name", metric.name);
        anp_put_json_member(stream, ", ", "formula", metric.formula);
        anp_put_json_member(stream, ", ", "unit", metric.unit);
        anp_print(stream, ", \"builtin\": %s}", metric.builtin ? "true" : "false");
    }
    anp_print(stream, "]");
}

static void put_row(FILE *stream, const anypapi_results *results, const struct anp_row *row,
                    size_t first_of_thread)
{
    anp_put_json_member(stream, "{", "name", row->name);
    anp_put_json_count(stream, ", \"parent\": ",
                       row->parent < 0 ? ANP_MISSING : row->parent - (int64_t)first_of_thread);
    anp_put_json_count(stream, ", \"calls\": ", row->calls);
    anp_put_json_count(stream, ", \"unfinished\": ", row->unfinished);
    anp_print(stream, ",\n       \"time\": {");
    anp_put_json_totals(stream, &row->totals[0]);
    anp_print(stream, "},\n       \"counts\": [");
    for (size_t i = 0; i < results->event_count; i++) {
        anp_print(stream, i ? ", {" : "{");
        anp_put_json_totals(stream, &row->totals[i + 1]);
        anp_print(stream, "}");
    }
    anp_print(stream, "], \"metrics\": [");
    for (size_t i = 0; i < results->metric_count; i++) {
        double value = 0;
        const int result = anp_model_evaluate(results, results->metrics[i], 0, row->totals, &value);

        anp_put_json_metric(stream, i ? ", " : "", result, value);
    }
    anp_print(stream, "]}");
}

static void put_threads(FILE *stream, const anypapi_results *results)
{
    size_t row = 0;

    anp_print(stream, ",\n  \"threads\": [");
    for (size_t i = 0; i < results->thread_count; i++) {
        const struct anp_thread_row *thread = &results->threads[i];
        const size_t first = row;

        anp_put_json_count(stream, i ? ",\n    {\"id\": " : "\n    {\"id\": ", thread->id);
        anp_put_json_member(stream, ", ", "backend", backend_name(thread->backend));
        anp_put_json_count(stream, ", \"stray_ends\": ", thread->stray_ends);
        anp_put_json_count(stream, ", \"refused\": ", thread->refused);
        anp_print(stream, ", \"regions\": [");
        for (; row < results->row_count && results->rows[row].thread == i; row++) {
            anp_print(stream, "%s\n      ", row > first ? "," : "");
            put_row(stream, results, &results->rows[row], first);
        }
        anp_print(stream, "]}");
    }
    anp_print(stream, "]");
}

int anp_write_json(FILE *stream, const void *data)
{
    const anypapi_results *results = data;

    anp_print(stream, "{\n  \"format\": \"" ANP_FORMAT_NAME "\",\n  \"version\": %d",
              ANP_FORMAT_VERSION);
    anp_put_json_member(stream, ",\n  ", "library", anypapi_version());
    anp_put_json_member(stream, ",\n  ", "program", results->program);
    anp_put_json_member(stream, ",\n  ", "host", results->host);
    anp_put_json_member(stream, ",\n  ", "cpu", results->cpu);
    anp_put_json_member(stream, ",\n  ", "started", results->started);
    anp_put_json_count(stream, ",\n  \"pid\": ", results->process);
    anp_put_json_count(stream, ",\n  \"rank\": ", results->rank < 0 ? ANP_MISSING : results->rank);
    anp_print(stream, ",\n");
    anp_put_json_definitions(stream, results);
    put_threads(stream, results);
    anp_print(stream, "\n}\n");
    return 0;
}
