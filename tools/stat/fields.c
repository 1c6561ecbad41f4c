/* The result as separated fields. */
#include "lib/report/escape.h"
#include "tools/stat/stat.h"
#include <inttypes.h>

enum { NUMBER_SIZE = 40 };

struct record {
    char value[NUMBER_SIZE];
    const char *unit, *name, *status;
    char coverage[NUMBER_SIZE];
    const char *remark;
    char spread[NUMBER_SIZE];
};

static void print_record(FILE *out, const struct record *record, const struct stat_result *result,
                         const struct stat_sheet *sheet)
{
    const char *separator = result->request->separator;
    char *time =
        sheet->time_ns == ANP_MISSING ? NULL : cli_format("%.9f", (double)sheet->time_ns / 1e9);
    char *part = sheet->part ? stat_part_label(sheet->part) : NULL;
    char *cpus = sheet->part && result->request->cpu_group >= STAT_PER_CORE
                     ? cli_format("%d", sheet->part->cpu_count)
                     : NULL;
    const char *fields[] = {time,
                            part,
                            cpus,
                            record->value,
                            record->unit,
                            record->name,
                            record->status,
                            record->coverage,
                            anypapi_backend_name(result->method.backend),
                            record->remark,
                            result->request->repeats ? record->spread : NULL};
    const char *gap = "";

    for (size_t i = 0; i < ANP_LENGTH(fields); i++) {
        if (!fields[i])
            continue;
        (void)fputs(gap, out);
        anp_put_csv_plain(out, fields[i], separator);
        gap = separator;
    }
    (void)fputc('\n', out);
    free(time);
    free(part);
    free(cpus);
}

static struct record count_record(const struct stat_result *result, const anypapi_results *counts,
                                  size_t index, stat_label_text label)
{
    const anypapi_count_info *info = &counts->events[index];
    const bool has_count = stat_count(counts, index) != ANP_MISSING;
    const int64_t whole = stat_whole_count(result, counts, index);
    struct record record = {
        .value = STAT_NOT_COUNTED,
        .unit = info->unit,
        .name = stat_label(info, result->method.user_only, label),
        .status = anypapi_status_name((int)info->status),
        .remark = info->approximate && has_count ? "approximate" : info->reason,
    };

    if (whole != ANP_MISSING)
        (void)snprintf(record.value, sizeof record.value, "%" PRId64, whole);
    else if (has_count)
        (void)snprintf(record.value, sizeof record.value, "%.15g", stat_value(counts, index));
    if (has_count && info->coverage >= 0)
        (void)snprintf(record.coverage, sizeof record.coverage, "%.2f", 100 * info->coverage);
    if (counts == &result->total && !isnan(result->spreads[index]))
        (void)snprintf(record.spread, sizeof record.spread, "%.2f%%", result->spreads[index]);
    return record;
}

static struct record metric_record(const anypapi_results *counts, size_t index)
{
    const anypapi_metric_info metric = anp_metric_info(counts->metrics[index], 0);
    double value = 0;
    const int outcome = stat_metric(counts, index, &value);
    const char *status = outcome == ANYPAPI_METRIC_ESTIMATED   ? "estimated metric"
                         : outcome == ANYPAPI_METRIC_SIMULATED ? "simulated metric"
                                                               : "metric";
    struct record record = {STAT_NOT_AVAILABLE, metric.unit, metric.name, status, "", "", ""};

    if (outcome != ANYPAPI_METRIC_NOT_AVAILABLE)
        (void)snprintf(record.value, sizeof record.value, "%.15g", value);
    return record;
}

void stat_fields_sheet(FILE *out, const struct stat_result *result, const struct stat_sheet *sheet)
{
    stat_label_text label;

    for (size_t i = 0; i < sheet->counts->event_count; i++) {
        const struct record record = count_record(result, sheet->counts, i, label);

        if (stat_is_shown(result, sheet->counts, i))
            print_record(out, &record, result, sheet);
    }
    for (size_t i = 0; i < sheet->counts->metric_count; i++) {
        const struct record record = metric_record(sheet->counts, i);

        print_record(out, &record, result, sheet);
    }
}
