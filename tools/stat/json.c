/* The result as JSON. */
#include "tools/json.h"
#include "tools/stat/stat.h"
#include <math.h>

static void put_count(struct anp_json *json, const struct stat_result *result, size_t index)
{
    const anypapi_count_info *info = &result->model.events[index];
    const int64_t count = stat_count(result, index);

    anp_json_object(json, NULL);
    anp_json_text(json, "name", info->name);
    anp_json_text(json, "label", result->labels[index]);
    if (count == ANP_MISSING || stat_is_whole(info))
        anp_json_integer(json, "value", count);
    else
        anp_json_real(json, "value", (double)count * info->scale, CLI_JSON_DIGITS);
    anp_json_text(json, "unit", info->unit);
    anp_json_text(json, "status", anypapi_status_name((int)info->status));
    anp_json_real(json, "coverage", !info->error && info->coverage >= 0 ? info->coverage : NAN,
                  CLI_JSON_DIGITS);
    cli_json_domain(json, info->error ? 0 : info->domain);
    cli_json_optional(json, "formula", info->formula);
    anp_json_bool(json, "approximate", info->approximate);
    cli_json_optional(json, "note", info->note);
    cli_json_optional(json, "reason", info->reason);
    anp_json_end(json);
}

static void put_metric(struct anp_json *json, const struct stat_result *result, size_t index)
{
    const anypapi_metric_info metric = anp_metric_info(result->model.metrics[index], 0);
    double value = 0;
    const int outcome = stat_metric(result, index, &value);

    anp_json_object(json, NULL);
    anp_json_text(json, "name", metric.name);
    anp_json_real(json, "value", outcome == ANYPAPI_METRIC_NOT_AVAILABLE ? NAN : value,
                  CLI_JSON_DIGITS);
    anp_json_text(json, "unit", metric.unit);
    anp_json_bool(json, "estimated", outcome == ANYPAPI_METRIC_ESTIMATED);
    anp_json_bool(json, "simulated", outcome == ANYPAPI_METRIC_SIMULATED);
    anp_json_end(json);
}

/* Stops early at a NULL. */
static void put_texts(struct anp_json *json, const char *key, char *const *texts, size_t count)
{
    anp_json_array(json, key);
    for (size_t i = 0; i < count && texts[i]; i++)
        anp_json_text(json, NULL, texts[i]);
    anp_json_end(json);
}

void stat_print_json(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;
    struct anp_json json = anp_json_begin(out, ANP_JSON_INDENTED, "anypapi-stat", CLI_JSON_VERSION);

    if (request->command)
        put_texts(&json, "command", request->command, SIZE_MAX);
    else
        anp_json_null(&json, "command");
    anp_json_integer(&json, "pid", request->pid ? request->pid : INT64_MIN);
    anp_json_integer(&json, "exit_status", result->exit_status);
    anp_json_text(&json, "backend", anypapi_backend_name(anypapi_backend_of(result->set)));
    anp_json_text(&json, "simulated_caches",
                  result->simulation ? result->simulation->geometry.text : NULL);
    anp_json_real(&json, "elapsed_seconds",
                  result->elapsed_ns == ANP_MISSING ? NAN : (double)result->elapsed_ns / 1e9,
                  CLI_JSON_DIGITS);
    anp_json_array(&json, "events");
    for (size_t i = 0; i < result->model.event_count; i++)
        put_count(&json, result, i);
    anp_json_end(&json);
    anp_json_array(&json, "metrics");
    for (size_t i = 0; i < result->model.metric_count; i++)
        put_metric(&json, result, i);
    anp_json_end(&json);
    put_texts(&json, "notes", result->notes, result->note_count);
    anp_json_end(&json);
}
