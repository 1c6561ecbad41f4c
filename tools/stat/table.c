/* The result as a table. */
#include "lib/report/escape.h"
#include "lib/report/grid.h"
#include "tools/stat/stat.h"

enum { NUMBER_SIZE = sizeof(anp_cell_text), VALUE_WIDTH = 20, THREAD_WIDTH = 24 };

struct table {
    FILE *out;
    const struct stat_result *result;
    const struct stat_sheet *sheet;
    int unit_width;
};

static void format_real(char *text, double value)
{
    const double size = value < 0 ? -value : value;

    (void)snprintf(text, NUMBER_SIZE, size >= 0.1 && size < 1e15 ? "%.3f" : "%.3g", value);
}

static void print_ids(FILE *out, const char *one, const char *many, const struct stat_ids *ids)
{
    for (size_t i = 0; i < ids->count; i++)
        anp_print(out, "%s%d", i ? "," : ids->count == 1 ? one : many, ids->all[i]);
}

static void print_command(FILE *out, char **command)
{
    (void)fputc('\'', out);
    for (char **word = command; *word; word++) {
        cli_print_plain(out, *word);
        (void)fputc(word[1] ? ' ' : '\'', out);
    }
}

void stat_table_heading(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;

    (void)fputs("\n Counts for ", out);
    if (request->name) {
        cli_print_plain(out, request->name);
        (void)fputs(": ", out);
    }
    if (stat_counts_command(request))
        print_command(out, request->command);
    if (request->all_cpus && !request->cpus.count)
        (void)fputs("all CPUs", out);
    print_ids(out, "CPU ", "CPUs ", &request->cpus);
    print_ids(out, "process ", "processes ", &request->processes);
    if (request->processes.count && request->threads.count)
        (void)fputs(" and ", out);
    print_ids(out, "thread ", "threads ", &request->threads);
    anp_print(out, " (backend: %s)", anypapi_backend_name(result->method.backend));
    if (result->run_count > 1)
        anp_print(out, ", mean of %zu runs", result->run_count);
    (void)fputs("\n\n", out);
}

static void print_part(FILE *out, const struct stat_part *part)
{
    char *name = stat_part_label(part);
    const int width = anp_put_text(NULL, name);

    anp_print(out, "%*s", width < THREAD_WIDTH ? THREAD_WIDTH - width : 1, "");
    (void)anp_put_text(out, name);
    free(name);
}

static void print_row(const struct table *table, const char *value, const char *unit,
                      const char *name)
{
    if (table->sheet->time_ns != ANP_MISSING)
        anp_print(table->out, "%14.6f", (double)table->sheet->time_ns / 1e9);
    if (table->sheet->part)
        print_part(table->out, table->sheet->part);
    anp_print(table->out, "%*s %-*s ", VALUE_WIDTH, value, table->unit_width, unit);
    cli_print_plain(table->out, name);
}

static void end_row(const struct table *table, double spread)
{
    if (!isnan(spread))
        anp_print(table->out, "  ( +- %.2f%% )", spread);
    (void)fputc('\n', table->out);
}

static void print_count_row(const struct table *table, size_t index)
{
    const struct stat_result *result = table->result;
    const anypapi_results *counts = table->sheet->counts;
    const anypapi_count_info *info = &counts->events[index];
    const bool has_count = stat_count(counts, index) != ANP_MISSING;
    const int64_t whole = stat_whole_count(result, counts, index);
    char value[NUMBER_SIZE] = STAT_NOT_COUNTED;
    stat_label_text label;

    if (whole != ANP_MISSING)
        anp_format_count(value, whole, NULL);
    else if (has_count)
        format_real(value, stat_value(counts, index));
    print_row(table, value, info->unit, stat_label(info, result->method.user_only, label));
    if (info->status == ANYPAPI_SCALED)
        anp_print(table->out, "  (scaled from %.2f%% of the time)", 100 * info->coverage);
    else if (info->status == ANYPAPI_COVERAGE_UNKNOWN)
        (void)fputs("  (PAPI's estimate, from an unknown part of the time)", table->out);
    else if (info->status != ANYPAPI_COUNTED)
        anp_print(table->out, "  (%s)", anypapi_status_name((int)info->status));
    if (info->approximate && has_count)
        (void)fputs("  (approximate)", table->out);
    /* The notes explain only what the total lacks. */
    if (!has_count && info->reason[0] && counts != &result->total && !info->error) {
        (void)fputs("  ", table->out);
        cli_print_plain(table->out, info->reason);
    }
    end_row(table, counts == &result->total ? result->spreads[index] : NAN);
}

static void print_count_rows(const struct table *table)
{
    for (size_t i = 0; i < table->sheet->counts->event_count; i++)
        if (stat_is_shown(table->result, table->sheet->counts, i))
            print_count_row(table, i);
}

static void print_metric_rows(const struct table *table)
{
    const anypapi_results *counts = table->sheet->counts;

    for (size_t i = 0; i < counts->metric_count; i++) {
        const anypapi_metric_info metric = anp_metric_info(counts->metrics[i], 0);
        char text[NUMBER_SIZE] = STAT_NOT_AVAILABLE;
        double value = 0;
        const int outcome = stat_metric(counts, i, &value);

        if (outcome != ANYPAPI_METRIC_NOT_AVAILABLE)
            format_real(text, value);
        print_row(table, text, metric.unit, metric.name);
        if (outcome == ANYPAPI_METRIC_ESTIMATED || outcome == ANYPAPI_METRIC_SIMULATED)
            anp_print(table->out, "  (%s)", anp_result_name(outcome));
        end_row(table, NAN);
    }
}

static void print_seconds(const struct table *table, const char *name, int64_t ns, double spread)
{
    char value[NUMBER_SIZE];

    if (ns < 0)
        return;
    (void)snprintf(value, sizeof value, "%.6f", (double)ns / 1e9);
    print_row(table, value, "s", name);
    end_row(table, spread);
}

static void print_usage(const struct table *table)
{
    const struct stat_result *result = table->result;
    const double cpus = stat_cpus_utilised(result);
    char value[NUMBER_SIZE];

    print_seconds(table, "elapsed", stat_elapsed(&result->total), result->elapsed_spread);
    print_seconds(table, "user", result->usage.user_ns, NAN);
    print_seconds(table, "system", result->usage.system_ns, NAN);
    if (!isnan(cpus)) {
        (void)snprintf(value, sizeof value, "%.3f", cpus);
        print_row(table, value, "", "CPUs utilised");
        end_row(table, NAN);
    }
    /* The unit goes with the name, as a wider column would move every event's. */
    if (result->usage.peak_bytes >= 0) {
        anp_format_count(value, result->usage.peak_bytes / 1024, NULL);
        print_row(table, value, "", "KiB peak memory");
        end_row(table, NAN);
    }
}

static int widest_unit(const anypapi_results *counts)
{
    size_t width = 1;

    for (size_t i = 0; i < counts->event_count; i++)
        if (strlen(counts->events[i].unit) > width)
            width = strlen(counts->events[i].unit);
    return (int)width;
}

void stat_table_sheet(FILE *out, const struct stat_result *result, const struct stat_sheet *sheet)
{
    const struct table table = {out, result, sheet, widest_unit(sheet->counts)};

    print_count_rows(&table);
    print_metric_rows(&table);
}

void stat_table_total(FILE *out, const struct stat_result *result)
{
    const struct stat_sheet sheet = {&result->total, ANP_MISSING, NULL};
    const struct table table = {out, result, &sheet, widest_unit(sheet.counts)};

    print_count_rows(&table);
    (void)fputc('\n', out);
    print_metric_rows(&table);
    print_usage(&table);
    (void)fputc('\n', out);
    stat_table_functions(out, result);
}
