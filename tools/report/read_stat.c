/* Reads the JSON of anypapi stat. Each run becomes one call of a region. */
#include "lib/base/text.h"
#include "tools/cli.h"
#include "tools/report/report.h"
#include <math.h>

#define REGION "command"

/* Results hold whole numbers, so a value with a fraction, such as energy, is kept in millionths. */
#define FRACTION 1e-6

static int64_t to_whole(const json_t *value, double unit)
{
    const double whole = round(json_number_value(value) / unit);

    if (json_is_integer(value) && unit == 1)
        return json_integer_value(value);
    return json_is_number(value) && fabs(whole) < 0x1p63 ? (int64_t)whole : ANP_MISSING;
}

static uint32_t domain_of(const json_t *event)
{
    const json_t *names = json_object_get(event, "domain");
    uint32_t domain = 0;

    for (size_t i = 0; i < json_array_size(names); i++) {
        const char *name = anp_or_empty(json_string_value(json_array_get(names, i)));

        for (size_t mode = 0; mode < ANP_LENGTH(cli_json_modes); mode++)
            if (strcmp(name, cli_json_modes[mode]) == 0)
                domain |= 1U << mode;
    }
    return domain;
}

static bool read_event(const json_t *event, const json_t *value, anypapi_results *results,
                       int64_t *count)
{
    const char *label = report_text(event, "label");
    anypapi_count_info info;

    if (!report_read_event(event, &info) || !(json_is_number(value) || json_is_null(value)))
        return false;
    /* A label that does more than add :u is one that the user gave with "name=". */
    if (*label && !anp_starts_with(label, info.name))
        info.name = label;
    info.domain = domain_of(event);
    info.scale = json_is_real(value) || (*info.unit && strcmp(info.unit, "ns") != 0) ? FRACTION : 1;
    *count = to_whole(value, info.scale);
    cli_need(anp_model_add_event(results, &info));
    return true;
}

static void read_origin(const json_t *root, const struct report_file *file,
                        anypapi_results *results)
{
    const char *command = json_string_value(json_array_get(json_object_get(root, "command"), 0));
    char *family = cli_format("%s %zu", file->path, file->count);

    results->program = anp_model_keep(results, command ? anp_file_name(command) : NULL);
    results->family = anp_model_keep(results, family);
    free(family);
}

/* `run` is the root itself, unless the command was repeated. */
static bool read_run(const json_t *root, const json_t *run, struct report_file *file)
{
    anypapi_results *results = report_add_results(file);
    const json_t *events = json_object_get(root, "events");
    const json_t *metrics = json_object_get(root, "metrics");
    const json_int_t status = json_integer_value(json_object_get(run, "exit_status"));
    int64_t values[1 + ANYPAPI_MAX_EVENTS] = {
        to_whole(json_object_get(run, "elapsed_seconds"), 1e-9)};
    bool valid = json_is_array(events) && json_array_size(events) <= ANYPAPI_MAX_EVENTS;

    read_origin(root, file, results);
    for (size_t i = 0; valid && i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        const json_t *value = run == root ? json_object_get(event, "value")
                                          : json_array_get(json_object_get(run, "values"), i);

        valid = read_event(event, value, results, &values[i + 1]);
    }
    /* Release 0.1 wrote no formulas. */
    for (size_t i = 0; valid && i < json_array_size(metrics); i++)
        if (*report_text(json_array_get(metrics, i), "formula"))
            valid = report_read_metric(json_array_get(metrics, i), results);
    if (valid)
        anp_model_add_call(results, REGION, (int)report_backend_of(root), values);
    file->exit_status = anp_higher(file->exit_status, status);
    if (valid && status != 0)
        report_say("%s: the command exited with %lld, so it may have done less than it should.",
                   file->path, (long long)status);
    return valid;
}

const char *report_read_stat(json_t *root, struct report_file *file)
{
    report_note_functions(root);

    const json_t *runs = json_object_get(root, "runs");
    const char *problem = report_check_version(root);
    bool valid = !problem && (runs ? json_array_size(runs) > 0 : read_run(root, root, file));

    for (size_t i = 0; valid && i < json_array_size(runs); i++)
        valid = read_run(root, json_array_get(runs, i), file);
    return valid || problem ? problem : "its \"events\", \"metrics\" or \"runs\" are damaged";
}
