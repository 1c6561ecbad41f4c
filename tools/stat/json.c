/* The result as JSON. */
#include "tools/json.h"
#include "tools/stat/stat.h"
#include <math.h>

#ifdef HAVE_JANSSON

static json_t *real_or_null(bool known, double value)
{
    return known && isfinite(value) ? json_real(value) : json_null();
}

static json_t *describe_count(const struct stat_count *count)
{
    const anypapi_count_info *info = &count->info;
    json_t *object = json_object();

    cli_json_set(object, "name", cli_json_text(info->name));
    cli_json_set(object, "label", cli_json_text(count->label));
    cli_json_set(object, "value",
                 count->measured && count->whole ? json_integer(count->count)
                                                 : real_or_null(count->measured, count->value));
    cli_json_set(object, "unit", cli_json_text(info->unit));
    cli_json_set(object, "status", json_string(anypapi_status_name((int)info->status)));
    cli_json_set(object, "coverage",
                 real_or_null(!info->error && info->coverage >= 0, info->coverage));
    cli_json_set(object, "domain", cli_json_domain(info->error ? 0 : info->domain));
    cli_json_set(object, "formula", cli_json_optional(info->formula));
    cli_json_set(object, "approximate", json_boolean(info->approximate));
    cli_json_set(object, "note", cli_json_optional(info->note));
    cli_json_set(object, "reason", cli_json_optional(info->reason));
    return object;
}

static json_t *describe_figure(const struct stat_figure *figure)
{
    json_t *object = json_object();

    cli_json_set(object, "name", cli_json_text(figure->name));
    cli_json_set(object, "value", real_or_null(figure->available, figure->value));
    cli_json_set(object, "unit", cli_json_text(figure->unit));
    cli_json_set(object, "estimated", json_boolean(figure->estimated));
    return object;
}

void stat_print_json(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;
    json_t *document = cli_json_document("anypapi-stat");
    json_t *command = request->command ? json_array() : json_null();
    json_t *events = json_array();
    json_t *metrics = json_array();
    json_t *notes = json_array();

    for (char **word = request->command; word && *word; word++)
        cli_json_append(command, cli_json_text(*word));
    for (size_t i = 0; i < result->count; i++)
        cli_json_append(events, describe_count(&result->counts[i]));
    for (size_t i = 0; i < result->figure_count; i++)
        cli_json_append(metrics, describe_figure(&result->figures[i]));
    for (size_t i = 0; i < result->note_count; i++)
        cli_json_append(notes, cli_json_text(result->notes[i]));
    cli_json_set(document, "command", command);
    cli_json_set(document, "pid", request->pid ? json_integer(request->pid) : json_null());
    cli_json_set(document, "exit_status", json_integer(result->exit_status));
    cli_json_set(document, "backend",
                 json_string(anypapi_backend_name(anypapi_backend_of(result->set))));
    cli_json_set(document, "elapsed_seconds", json_real((double)result->elapsed_ns / 1e9));
    cli_json_set(document, "events", events);
    cli_json_set(document, "metrics", metrics);
    cli_json_set(document, "notes", notes);
    cli_json_print(out, document);
}

#endif
