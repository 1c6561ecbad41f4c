/* The result as a table, or as separated fields. */
#include "lib/report/escape.h"
#include "lib/report/grid.h"
#include "tools/stat/stat.h"
#include <inttypes.h>
#include <string.h>

#define NOT_COUNTED "<not counted>"
#define NOT_AVAILABLE "<not available>"

enum { NUMBER_SIZE = sizeof(anp_cell_text), VALUE_WIDTH = 20 };

static void format_real(char *text, double value)
{
    const double size = value < 0 ? -value : value;

    (void)snprintf(text, NUMBER_SIZE, size >= 0.1 && size < 1e15 ? "%.3f" : "%.3g", value);
}

/* A default event that this machine cannot count gets only a note. */
static bool is_shown(const struct stat_result *result, size_t event)
{
    return !result->default_events || result->model.events[event].status != ANYPAPI_UNAVAILABLE;
}

static void print_heading(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;

    if (request->pid) {
        (void)fprintf(out, "\n Counts for process %d", request->pid);
    } else {
        (void)fputs("\n Counts for '", out);
        for (char **word = request->command; *word; word++) {
            cli_print_plain(out, *word);
            (void)fputc(word[1] ? ' ' : '\'', out);
        }
    }
    (void)fprintf(out, " (backend: %s)\n\n", anypapi_backend_name(anypapi_backend_of(result->set)));
}

static void print_row(FILE *out, const char *value, const char *unit, int unit_width,
                      const char *name)
{
    (void)fprintf(out, "%*s %-*s ", VALUE_WIDTH, value, unit_width, unit);
    cli_print_plain(out, name);
}

static void print_count_row(FILE *out, const struct stat_result *result, size_t index,
                            int unit_width)
{
    const anypapi_count_info *info = &result->model.events[index];
    const int64_t count = stat_count(result, index);
    char value[NUMBER_SIZE] = NOT_COUNTED;

    if (count != ANP_MISSING && stat_is_whole(info))
        anp_format_count(value, count, NULL);
    else if (count != ANP_MISSING)
        format_real(value, (double)count * info->scale);
    print_row(out, value, info->unit, unit_width, result->labels[index]);
    if (info->status == ANYPAPI_SCALED)
        (void)fprintf(out, "  (scaled from %.2f%% of the time)", 100 * info->coverage);
    else if (info->status == ANYPAPI_COVERAGE_UNKNOWN)
        (void)fputs("  (PAPI's estimate, from an unknown part of the time)", out);
    else if (info->status != ANYPAPI_COUNTED)
        (void)fprintf(out, "  (%s)", anypapi_status_name((int)info->status));
    (void)fputs(info->approximate && count != ANP_MISSING ? "  (approximate)\n" : "\n", out);
}

static void print_metric_row(FILE *out, const struct stat_result *result, size_t index,
                             int unit_width)
{
    const anypapi_metric_info metric = anp_metric_info(result->model.metrics[index], 0);
    char text[NUMBER_SIZE] = NOT_AVAILABLE;
    double value = 0;
    const int outcome = stat_metric(result, index, &value);

    if (outcome != ANYPAPI_METRIC_NOT_AVAILABLE)
        format_real(text, value);
    print_row(out, text, metric.unit, unit_width, metric.name);
    if (outcome == ANYPAPI_METRIC_ESTIMATED || outcome == ANYPAPI_METRIC_SIMULATED)
        (void)fprintf(out, "  (%s)", anp_result_name(outcome));
    (void)fputc('\n', out);
}

static int widest_unit(const struct stat_result *result)
{
    size_t width = 1;

    for (size_t i = 0; i < result->model.event_count; i++)
        if (strlen(result->model.events[i].unit) > width)
            width = strlen(result->model.events[i].unit);
    return (int)width;
}

static void print_notes(FILE *out, const struct stat_result *result, const char *prefix)
{
    for (size_t i = 0; i < result->note_count; i++) {
        (void)fputs(prefix, out);
        cli_print_plain(out, result->notes[i]);
        (void)fputc('\n', out);
    }
}

void stat_print_table(FILE *out, const struct stat_result *result)
{
    const int unit_width = widest_unit(result);
    char value[NUMBER_SIZE];

    print_heading(out, result);
    for (size_t i = 0; i < result->model.event_count; i++)
        if (is_shown(result, i))
            print_count_row(out, result, i, unit_width);
    (void)fputc('\n', out);
    for (size_t i = 0; i < result->model.metric_count; i++)
        print_metric_row(out, result, i, unit_width);
    (void)snprintf(value, sizeof value, "%.6f", (double)result->elapsed_ns / 1e9);
    if (result->elapsed_ns != ANP_MISSING) {
        print_row(out, value, "s", unit_width, "elapsed");
        (void)fputc('\n', out);
    }
    (void)fputc('\n', out);
    print_notes(out, result, " ");
}

struct record {
    char value[NUMBER_SIZE];
    const char *unit, *name, *status;
    char coverage[NUMBER_SIZE];
    const char *remark;
};

static void print_record(FILE *out, const struct record *record, const struct stat_result *result)
{
    const char *separator = result->request->separator;
    const char *backend = anypapi_backend_name(anypapi_backend_of(result->set));
    const char *fields[] = {record->value,    record->unit, record->name,  record->status,
                            record->coverage, backend,      record->remark};

    for (size_t i = 0; i < ANP_LENGTH(fields); i++) {
        anp_put_csv_plain(out, fields[i], separator);
        (void)fputs(i + 1 < ANP_LENGTH(fields) ? separator : "\n", out);
    }
}

static struct record count_record(const struct stat_result *result, size_t index)
{
    const anypapi_count_info *info = &result->model.events[index];
    const int64_t count = stat_count(result, index);
    struct record record = {
        .value = NOT_COUNTED,
        .unit = info->unit,
        .name = result->labels[index],
        .status = anypapi_status_name((int)info->status),
        .remark = info->approximate && count != ANP_MISSING ? "approximate" : info->reason,
    };

    if (count != ANP_MISSING && stat_is_whole(info))
        (void)snprintf(record.value, sizeof record.value, "%" PRId64, count);
    else if (count != ANP_MISSING)
        (void)snprintf(record.value, sizeof record.value, "%.15g", (double)count * info->scale);
    if (count != ANP_MISSING && info->coverage >= 0)
        (void)snprintf(record.coverage, sizeof record.coverage, "%.2f", 100 * info->coverage);
    return record;
}

void stat_print_fields(FILE *out, const struct stat_result *result)
{
    for (size_t i = 0; i < result->model.event_count; i++) {
        const struct record record = count_record(result, i);

        if (is_shown(result, i))
            print_record(out, &record, result);
    }
    for (size_t i = 0; i < result->model.metric_count; i++) {
        const anypapi_metric_info metric = anp_metric_info(result->model.metrics[i], 0);
        double value = 0;
        const int outcome = stat_metric(result, i, &value);
        const char *status = outcome == ANYPAPI_METRIC_ESTIMATED   ? "estimated metric"
                             : outcome == ANYPAPI_METRIC_SIMULATED ? "simulated metric"
                                                                   : "metric";
        struct record record = {NOT_AVAILABLE, metric.unit, metric.name, status, "", ""};

        if (outcome != ANYPAPI_METRIC_NOT_AVAILABLE)
            (void)snprintf(record.value, sizeof record.value, "%.15g", value);
        print_record(out, &record, result);
    }
    print_notes(out, result, "# ");
}
