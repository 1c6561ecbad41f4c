/* The result as a table, or as separated fields. */
#include "lib/report/escape.h"
#include "tools/stat/stat.h"
#include <inttypes.h>
#include <string.h>

#define NOT_COUNTED "<not counted>"
#define NOT_AVAILABLE "<not available>"

enum { NUMBER_SIZE = 40, VALUE_WIDTH = 20 };

static void format_real(char *text, double value)
{
    const double size = value < 0 ? -value : value;

    (void)snprintf(text, NUMBER_SIZE, size >= 0.1 && size < 1e15 ? "%.3f" : "%.3g", value);
}

static void format_grouped(char *text, int64_t count)
{
    char digits[NUMBER_SIZE];
    const int length = snprintf(digits, sizeof digits, "%" PRId64, count);

    for (int i = 0; i < length; i++) {
        if (i > (count < 0) && (length - i) % 3 == 0)
            *text++ = ',';
        *text++ = digits[i];
    }
    *text = '\0';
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

static void print_count_row(FILE *out, const struct stat_count *count, int unit_width)
{
    const anypapi_count_info *info = &count->info;
    char value[NUMBER_SIZE] = NOT_COUNTED;

    if (count->measured && count->whole)
        format_grouped(value, count->count);
    else if (count->measured)
        format_real(value, count->value);
    print_row(out, value, info->unit, unit_width, count->label);
    if (info->status == ANYPAPI_SCALED)
        (void)fprintf(out, "  (scaled from %.2f%% of the time)", 100 * info->coverage);
    else if (info->status == ANYPAPI_COVERAGE_UNKNOWN)
        (void)fputs("  (PAPI's estimate, from an unknown part of the time)", out);
    else if (info->status != ANYPAPI_COUNTED)
        (void)fprintf(out, "  (%s)", anypapi_status_name((int)info->status));
    (void)fputs(info->approximate && count->measured ? "  (approximate)\n" : "\n", out);
}

static void print_figure_row(FILE *out, const struct stat_figure *figure, int unit_width)
{
    char value[NUMBER_SIZE] = NOT_AVAILABLE;

    if (figure->available)
        format_real(value, figure->value);
    print_row(out, value, figure->unit, unit_width, figure->name);
    (void)fputs(figure->estimated ? "  (estimated)\n" : "\n", out);
}

static int widest_unit(const struct stat_result *result)
{
    size_t width = 1;

    for (size_t i = 0; i < result->count; i++)
        if (strlen(result->counts[i].info.unit) > width)
            width = strlen(result->counts[i].info.unit);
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
    for (size_t i = 0; i < result->count; i++)
        if (!result->counts[i].left_out)
            print_count_row(out, &result->counts[i], unit_width);
    (void)fputc('\n', out);
    for (size_t i = 0; i < result->figure_count; i++)
        print_figure_row(out, &result->figures[i], unit_width);
    (void)snprintf(value, sizeof value, "%.6f", (double)result->elapsed_ns / 1e9);
    print_row(out, value, "s", unit_width, "elapsed");
    (void)fputs("\n\n", out);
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

    for (size_t i = 0; i < LENGTH(fields); i++) {
        anp_put_csv_plain(out, fields[i], separator);
        (void)fputs(i + 1 < LENGTH(fields) ? separator : "\n", out);
    }
}

static struct record count_record(const struct stat_count *count)
{
    const anypapi_count_info *info = &count->info;
    struct record record = {
        .value = NOT_COUNTED,
        .unit = info->unit,
        .name = count->label,
        .status = anypapi_status_name((int)info->status),
        .remark = info->approximate && count->measured ? "approximate" : info->reason,
    };

    if (count->measured && count->whole)
        (void)snprintf(record.value, sizeof record.value, "%" PRId64, count->count);
    else if (count->measured)
        (void)snprintf(record.value, sizeof record.value, "%.15g", count->value);
    if (count->measured && info->coverage >= 0)
        (void)snprintf(record.coverage, sizeof record.coverage, "%.2f", 100 * info->coverage);
    return record;
}

void stat_print_fields(FILE *out, const struct stat_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        const struct record record = count_record(&result->counts[i]);

        if (!result->counts[i].left_out)
            print_record(out, &record, result);
    }
    for (size_t i = 0; i < result->figure_count; i++) {
        const struct stat_figure *figure = &result->figures[i];
        const char *status = figure->estimated ? "estimated metric" : "metric";
        struct record record = {NOT_AVAILABLE, figure->unit, figure->name, status, "", ""};

        if (figure->available)
            (void)snprintf(record.value, sizeof record.value, "%.15g", figure->value);
        print_record(out, &record, result);
    }
    print_notes(out, result, "# ");
}
