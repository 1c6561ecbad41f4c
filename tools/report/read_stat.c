/* Reads the JSON of anypapi stat. Each run becomes one call of a region. */
#include "lib/base/text.h"
#include "tools/cli.h"
#include "tools/report/report.h"
#include <math.h>

#define USUAL_NAME "command"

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

static void read_origin(const json_t *root, struct report_file *file, anypapi_results *results)
{
    const json_t *words = json_object_get(root, "command");
    const char *command = json_string_value(json_array_get(words, 0));
    char *family = cli_format("%s %zu", file->path, file->count);

    results->program = anp_model_keep(results, command ? anp_file_name(command) : NULL);
    results->family = anp_model_keep(results, family);
    free(family);
    report_read_origin(root, results);
    *(char **)cli_need(anp_append(&file->commands, &file->command_count, sizeof(char *))) =
        cli_need(json_dumps(words ? words : json_null(), JSON_ENCODE_ANY));
}

/* Earlier releases gave such counts no status of their own. */
static bool leaves_out_processes(const json_t *notes)
{
    for (size_t i = 0; i < json_array_size(notes); i++)
        if (anp_starts_with(anp_or_empty(json_string_value(json_array_get(notes, i))),
                            "The counts leave out processes"))
            return true;
    return false;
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
        /* A count with a reason is partial, also if its status says only that it is an estimate. */
        file->failures.leaves_out_processes |=
            json_is_number(json_object_get(event, "value")) && *report_text(event, "reason");
    }
    /* Release 0.1 wrote no formulas. */
    for (size_t i = 0; valid && i < json_array_size(metrics); i++)
        if (*report_text(json_array_get(metrics, i), "formula"))
            valid = report_read_metric(json_array_get(metrics, i), results);
    if (valid)
        anp_model_add_call(results, report_text(root, "name"), (int)report_backend_of(root),
                           values);
    if (valid)
        report_note_status(file, status);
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
    /* A series that was interrupted holds only the runs before that. */
    if (valid && !file->failures.count)
        report_note_status(file, json_integer_value(json_object_get(root, "exit_status")));
    file->failures.leaves_out_processes |= leaves_out_processes(json_object_get(root, "notes"));
    return valid || problem ? problem : "its \"events\", \"metrics\" or \"runs\" are damaged";
}

/* Naming the commands. The ranks of one job may each have arguments of their own. */

/* False if this name has stood for another command in this rank. */
static bool claim_name(void **seen, const anypapi_results *results, const char *command)
{
    const char *name = results->rows[0].name;
    size_t *uses = report_number(seen, cli_format("use %d %s\n%s", results->rank, command, name));
    size_t *commands = report_number(seen, cli_format("name %d %s", results->rank, name));

    if (*uses == 0)
        *uses = ++*commands;
    return *uses == 1;
}

/* After the first file that has the command, as its arguments may hold secrets. */
static const char *name_by_file(void **seen, const struct report_file *file, size_t run,
                                char ***names, size_t *name_count)
{
    size_t *place = report_number(seen, cli_format("command %s", file->commands[run]));

    if (*place && *place <= *name_count)
        return (*names)[*place - 1];

    const char *base = anp_file_name(file->path), *dot = strrchr(base, '.');
    const int length = (int)(dot && dot != base ? (size_t)(dot - base) : strlen(base));
    const size_t number = ++*report_number(seen, cli_format("file %.*s", length, base));
    char **name = cli_need(anp_append(names, name_count, sizeof *name));

    *place = *name_count;
    *name = cli_format(number > 1 ? "%.*s #%zu" : "%.*s", length, base, number);
    return *name;
}

/* True if the commands that have no name differ. */
static bool claim_names(void **seen, struct report_file *file)
{
    bool differ = false;

    for (size_t i = 0; i < file->count; i++) {
        const char *name = file->all[i].rows[0].name;

        /* A name that is made from a file's must not be one that the user gave. */
        if (*name)
            *report_number(seen, cli_format("file %s", name)) = 1;
        if (claim_name(seen, &file->all[i], file->commands[i]))
            continue;
        differ |= !*name;
        if (*name) {
            report_say("skipped %s: an earlier file has the name \"%s\" for another command. Give "
                       "each command its own --name.",
                       file->path, name);
            file->is_refused = true;
            break;
        }
    }
    return differ;
}

void report_name_commands(struct report_file *files, size_t count)
{
    void *seen = NULL;
    char **names = NULL;
    size_t name_count = 0;
    bool differ = false;

    for (size_t i = 0; i < count; i++)
        differ |= claim_names(&seen, &files[i]);
    differ |= *report_number(&seen, cli_format("file " USUAL_NAME)) > 0;
    for (size_t index = 0; index < count; index++) {
        struct report_file *file = &files[index];

        for (size_t i = 0; i < file->count; i++) {
            struct anp_row *row = file->all[i].rows;

            if (!*row->name)
                row->name = anp_model_keep(
                    &file->all[i],
                    differ ? name_by_file(&seen, file, i, &names, &name_count) : USUAL_NAME);
        }
    }
    while (name_count)
        free(names[--name_count]);
    free(names);
    report_free_numbers(seen);
}
