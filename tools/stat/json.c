/* The result as JSON. */
#include "lib/report/launcher.h"
#include "tools/cli.h"
#include "tools/stat/stat.h"

static void put_seconds(struct anp_json *json, const char *key, int64_t ns)
{
    anp_json_real(json, key, ns < 0 ? NAN : (double)ns / 1e9, CLI_JSON_DIGITS);
}

static void put_value(struct anp_json *json, const char *key, const anypapi_results *counts,
                      size_t event)
{
    if (stat_is_whole(&counts->events[event]))
        anp_json_integer(json, key, stat_count(counts, event));
    else
        anp_json_real(json, key, stat_value(counts, event), CLI_JSON_DIGITS);
}

static void put_event(struct anp_json *json, const struct stat_result *result, size_t index)
{
    const anypapi_count_info *info = &result->total.events[index];
    stat_label_text label;

    anp_json_object(json, NULL);
    anp_json_text(json, "name", info->name);
    anp_json_text(json, "label", stat_label(info, result->method.user_only, label));
    put_value(json, "value", &result->total, index);
    anp_json_text(json, "unit", info->unit);
    anp_json_text(json, "status", anypapi_status_name((int)info->status));
    anp_json_real(json, "coverage", !info->error && info->coverage >= 0 ? info->coverage : NAN,
                  CLI_JSON_DIGITS);
    cli_json_domain(json, info->error ? 0 : info->domain);
    cli_json_optional(json, "formula", info->formula);
    anp_json_bool(json, "approximate", info->approximate);
    cli_json_optional(json, "note", info->note);
    cli_json_optional(json, "reason", info->reason);
    if (result->request->repeats)
        anp_json_real(json, "spread_percent", result->spreads[index], CLI_JSON_DIGITS);
    anp_json_end(json);
}

static void put_metrics(struct anp_json *json, const anypapi_results *counts)
{
    anp_json_array(json, "metrics");
    for (size_t i = 0; i < counts->metric_count; i++) {
        const anypapi_metric_info metric = anp_metric_info(counts->metrics[i], 0);
        double value = 0;
        const int outcome = stat_metric(counts, i, &value);

        anp_json_object(json, NULL);
        anp_json_text(json, "name", metric.name);
        anp_json_real(json, "value", outcome == ANYPAPI_METRIC_NOT_AVAILABLE ? NAN : value,
                      CLI_JSON_DIGITS);
        anp_json_text(json, "unit", metric.unit);
        anp_json_bool(json, "estimated", outcome == ANYPAPI_METRIC_ESTIMATED);
        anp_json_bool(json, "simulated", outcome == ANYPAPI_METRIC_SIMULATED);
        anp_json_text(json, "formula", metric.formula);
        anp_json_bool(json, "builtin", metric.builtin);
        anp_json_end(json);
    }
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

static void put_values(struct anp_json *json, const anypapi_results *counts)
{
    anp_json_array(json, "values");
    for (size_t i = 0; i < counts->event_count; i++)
        put_value(json, NULL, counts, i);
    anp_json_end(json);
}

/* The members that a thread and an interval have in common. */
static void put_part(struct anp_json *json, const anypapi_results *counts)
{
    put_values(json, counts);
    anp_json_array(json, "statuses");
    for (size_t i = 0; i < counts->event_count; i++)
        anp_json_text(json, NULL, anypapi_status_name((int)counts->events[i].status));
    anp_json_end(json);
    put_metrics(json, counts);
}

static void put_parts(struct anp_json *json, const struct stat_reading *reading)
{
    if (!reading->part_count)
        return;

    const bool are_cpus = reading->parts[0].cpu_count > 0;
    anp_json_array(json, are_cpus ? "cpu_groups" : "threads");
    for (size_t i = 0; i < reading->part_count; i++) {
        anp_json_object(json, NULL);
        anp_json_integer(json, are_cpus ? "cpus" : "tid",
                         are_cpus ? reading->parts[i].cpu_count : reading->parts[i].id);
        anp_json_text(json, "name", reading->parts[i].name);
        put_part(json, &reading->parts[i].counts);
        anp_json_end(json);
    }
    anp_json_end(json);
}

static void put_runs(struct anp_json *json, const struct stat_result *result)
{
    anp_json_array(json, "runs");
    for (size_t i = 0; i < result->run_count; i++) {
        anp_json_object(json, NULL);
        put_seconds(json, "elapsed_seconds", stat_elapsed(&result->runs[i].reading.total));
        anp_json_integer(json, "exit_status", result->runs[i].exit_status);
        put_values(json, &result->runs[i].reading.total);
        anp_json_end(json);
    }
    anp_json_end(json);
}

static void put_ids(struct anp_json *json, const char *key, const struct stat_ids *ids)
{
    anp_json_array(json, key);
    for (size_t i = 0; i < ids->count; i++)
        anp_json_integer(json, NULL, ids->all[i]);
    anp_json_end(json);
}

static void put_target(struct anp_json *json, const struct stat_request *request)
{
    anp_json_object(json, "target");
    put_ids(json, "pids", &request->processes);
    put_ids(json, "tids", &request->threads);
    put_ids(json, "cpus", &request->cpus);
    anp_json_bool(json, "all_cpus", request->all_cpus && !request->cpus.count);
    anp_json_bool(json, "inherit", !request->no_inherit && !stat_counts_cpus(request));
    anp_json_end(json);
}

static void put_usage(struct anp_json *json, const struct stat_result *result)
{
    put_seconds(json, "user_seconds", result->usage.user_ns);
    put_seconds(json, "system_seconds", result->usage.system_ns);
    anp_json_real(json, "cpus_utilised", stat_cpus_utilised(result), CLI_JSON_DIGITS);
    anp_json_integer(json, "peak_memory_bytes",
                     result->usage.peak_bytes < 0 ? ANP_MISSING : result->usage.peak_bytes);
}

static void put_origin(struct anp_json *json, const struct stat_request *request)
{
    const int rank = anp_launcher_rank();
    char *host = stat_host_name();
    char job[ANYPAPI_MAX_NAME + 1];

    anp_launcher_job(job, sizeof job);
    anp_json_text(json, "name", request->name);
    anp_json_text(json, "host", host);
    anp_json_integer(json, "rank", rank < 0 ? ANP_MISSING : rank);
    cli_json_optional(json, "job", job);
    free(host);
}

static void begin_document(struct stat_output *output)
{
    output->json =
        anp_json_begin(output->piece, ANP_JSON_INDENTED, "anypapi-stat", CLI_JSON_VERSION);
}

void stat_json_interval(struct stat_result *result, const struct stat_reading *interval,
                        int64_t time_ns)
{
    struct anp_json *json = &result->output.json;

    if (!result->output.has_intervals) {
        begin_document(&result->output);
        anp_json_array(json, "intervals");
    }
    anp_json_object(json, NULL);
    put_seconds(json, "time_seconds", time_ns);
    put_seconds(json, "elapsed_seconds", stat_elapsed(&interval->total));
    put_part(json, &interval->total);
    put_parts(json, interval);
    anp_json_end(json);
}

void stat_json_total(struct stat_result *result)
{
    const struct stat_request *request = result->request;
    const bool has_one_process = request->processes.count == 1 && !request->threads.count;
    struct anp_json *json = &result->output.json;

    if (result->output.has_intervals)
        anp_json_end(json);
    else
        begin_document(&result->output);
    if (request->command)
        put_texts(json, "command", request->command, SIZE_MAX);
    else
        anp_json_null(json, "command");
    anp_json_integer(json, "pid", has_one_process ? request->processes.all[0] : ANP_MISSING);
    put_target(json, request);
    put_origin(json, request);
    anp_json_integer(json, "exit_status", result->exit_status);
    anp_json_text(json, "backend", anypapi_backend_name(result->method.backend));
    cli_json_optional(json, "simulated_caches", result->geometry.text);
    anp_json_integer(json, "simulated_model",
                     result->geometry.text[0] ? ANP_SIM_MODEL : ANP_MISSING);
    put_seconds(json, "elapsed_seconds", stat_elapsed(&result->total));
    put_usage(json, result);
    anp_json_array(json, "events");
    for (size_t i = 0; i < result->total.event_count; i++)
        put_event(json, result, i);
    anp_json_end(json);
    put_metrics(json, &result->total);
    put_parts(json, &result->runs[0].reading);
    if (request->repeats)
        put_runs(json, result);
    stat_json_functions(json, result);
    put_texts(json, "notes", result->notes, result->note_count);
    anp_json_end(json);
}
