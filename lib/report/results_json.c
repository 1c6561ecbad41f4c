#include "lib/report/results_json.h"
#include <math.h>

void anp_json_metric(struct anp_json *json, int result, double value)
{
    if (result == ANYPAPI_METRIC_NOT_AVAILABLE) {
        anp_json_null(json, NULL);
        return;
    }
    anp_json_object(json, NULL);
    anp_json_real(json, "value", value, 15);
    anp_json_bool(json, "estimated", result == ANYPAPI_METRIC_ESTIMATED);
    if (result == ANYPAPI_METRIC_SIMULATED)
        anp_json_bool(json, "simulated", true);
    anp_json_end(json);
}

void anp_json_totals(struct anp_json *json, const struct anp_totals *totals)
{
    anp_json_integer(json, "inclusive", totals->inclusive);
    anp_json_integer(json, "self", totals->self);
    anp_json_integer(json, "min", totals->minimum);
    anp_json_integer(json, "max", totals->maximum);
}

static const char *backend_name(uint32_t backend)
{
    return backend ? anypapi_backend_name((int)backend) : "";
}

static void put_event(struct anp_json *json, const anypapi_count_info *event)
{
    char domain[sizeof "ukh"];

    (void)snprintf(domain, sizeof domain, "%s%s%s", event->domain & ANYPAPI_USER ? "u" : "",
                   event->domain & ANYPAPI_KERNEL ? "k" : "",
                   event->domain & ANYPAPI_HYPERVISOR ? "h" : "");
    anp_json_object(json, NULL);
    anp_json_text(json, "name", event->name);
    anp_json_text(json, "backend", backend_name(event->backend));
    anp_json_text(json, "formula", event->formula);
    anp_json_text(json, "domain", domain);
    anp_json_bool(json, "approximate", event->approximate);
    anp_json_text(json, "note", event->note);
    anp_json_text(json, "unit", event->unit);
    anp_json_real(json, "scale", event->scale, 17);
    anp_json_text(json, "status", anypapi_status_name((int)event->status));
    anp_json_real(json, "coverage", event->coverage < 0 ? NAN : event->coverage, 6);
    anp_json_text(json, "reason", event->reason);
    anp_json_end(json);
}

void anp_json_definitions(struct anp_json *json, const anypapi_results *results)
{
    anp_json_rows(json, "events");
    for (size_t i = 0; i < results->event_count; i++)
        put_event(json, &results->events[i]);
    anp_json_end(json);
    anp_json_rows(json, "metrics");
    for (size_t i = 0; i < results->metric_count; i++) {
        const anypapi_metric_info metric = anp_metric_info(results->metrics[i], 0);

        anp_json_object(json, NULL);
        anp_json_text(json, "name", metric.name);
        anp_json_text(json, "formula", metric.formula);
        anp_json_text(json, "unit", metric.unit);
        anp_json_bool(json, "builtin", metric.builtin);
        anp_json_end(json);
    }
    anp_json_end(json);
}

static void put_totals(struct anp_json *json, const char *key, const struct anp_row *row,
                       size_t column)
{
    anp_json_object(json, key);
    anp_json_totals(json, &row->totals[column]);
    if (row->ranges) {
        anp_json_integer(json, "thread_min", row->ranges[column].lowest);
        anp_json_integer(json, "thread_max", row->ranges[column].highest);
    }
    anp_json_end(json);
}

static void put_row(struct anp_json *json, const anypapi_results *results,
                    const struct anp_row *row, size_t first_of_thread)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", row->name);
    anp_json_integer(json, "parent",
                     row->parent < 0 ? ANP_MISSING : row->parent - (int64_t)first_of_thread);
    anp_json_integer(json, "calls", row->calls);
    anp_json_integer(json, "unfinished", row->unfinished);
    if (row->unmarked_ns)
        anp_json_integer(json, "unmarked_ns", row->unmarked_ns);
    if (row->items)
        anp_json_integer(json, "items", row->items);
    if (row->ranges) {
        anp_json_integer(json, "threads", row->members);
        anp_json_integer(json, "elapsed", row->elapsed_ns);
    }
    anp_json_wrap(json);
    put_totals(json, "time", row, 0);
    anp_json_wrap(json);
    anp_json_array(json, "counts");
    for (size_t i = 0; i < results->event_count; i++)
        put_totals(json, NULL, row, i + 1);
    anp_json_end(json);
    anp_json_array(json, "metrics");
    for (size_t i = 0; i < results->metric_count; i++) {
        double value = 0;
        const int result = anp_model_evaluate(results, results->metrics[i], 0, row, &value);

        anp_json_metric(json, result, value);
    }
    anp_json_end(json);
    anp_json_end(json);
}

static void put_threads(struct anp_json *json, const anypapi_results *results)
{
    anp_json_rows(json, "threads");
    for (size_t i = 0, row = 0; i < results->thread_count; i++) {
        const struct anp_thread_row *thread = &results->threads[i];

        anp_json_object(json, NULL);
        anp_json_integer(json, "id", thread->id);
        if (thread->folded)
            anp_json_integer(json, "folded", thread->folded);
        anp_json_text(json, "backend", backend_name(thread->backend));
        anp_json_integer(json, "stray_ends", thread->stray_ends);
        anp_json_integer(json, "refused", thread->refused);
        if (thread->mark_ns)
            anp_json_integer(json, "mark_ns", thread->mark_ns);
        if (thread->lifetime.first) {
            anp_json_integer(json, "first_us", thread->lifetime.first);
            anp_json_integer(json, "last_us", thread->lifetime.last);
        }
        anp_json_rows(json, "regions");
        for (const size_t first = row; row < results->row_count && results->rows[row].thread == i;)
            put_row(json, results, &results->rows[row++], first);
        anp_json_end(json);
        anp_json_end(json);
    }
    anp_json_end(json);
}

int anp_write_json(FILE *stream, const void *data)
{
    const anypapi_results *results = data;
    struct anp_json json =
        anp_json_begin(stream, ANP_JSON_COMPACT, ANP_FORMAT_NAME, ANP_FORMAT_VERSION);

    anp_json_text(&json, "library", anypapi_version());
    anp_json_text(&json, "program", results->program);
    anp_json_text(&json, "host", results->host);
    anp_json_text(&json, "cpu", results->cpu);
    anp_json_text(&json, "started", results->started);
    anp_json_integer(&json, "pid", results->process);
    anp_json_integer(&json, "rank", results->rank < 0 ? ANP_MISSING : results->rank);
    anp_json_text(&json, "job", *results->job ? results->job : NULL);
    if (results->exit_status)
        anp_json_integer(&json, "exit_status", results->exit_status);
    anp_json_text(&json, "family", results->family);
    anp_json_text(&json, "scope", anp_scope_name(results));
    anp_json_definitions(&json, results);
    put_threads(&json, results);
    anp_json_end(&json);
    return 0;
}
