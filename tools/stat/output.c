/* Where the report goes, and which parts each format has. */
#include "tools/stat/stat.h"
#include <errno.h>
#include <fcntl.h>

static const char *destination(const struct stat_request *request)
{
    if (request->output)
        return request->output;
    return request->log >= 0 ? "the descriptor of --log-fd" : "the standard error";
}

bool stat_open_output(struct stat_result *result)
{
    const struct stat_request *request = result->request;
    struct stat_output *output = &result->output;

    if (output->file)
        return true;
    if (request->log >= 0)
        output->file = fdopen(fcntl(request->log, F_DUPFD_CLOEXEC, 0), request->append ? "a" : "w");
    else
        output->file =
            request->output ? fopen(request->output, request->append ? "ae" : "we") : stderr;
    if (!output->file)
        return cli_fail("cannot write to %s: %s.", destination(request), strerror(errno));
    /* A piece is then one write, and stays whole when several commands append at once. */
    if (output->file != stderr)
        (void)setvbuf(output->file, NULL, _IONBF, 0);
    return true;
}

static FILE *begin_piece(struct stat_output *output)
{
    if (!output->piece)
        output->piece = cli_need(open_memstream(&output->text, &output->length));
    return output->piece;
}

static void drop_piece(struct stat_output *output)
{
    if (output->piece)
        (void)fclose(output->piece);
    free(output->text);
    output->piece = NULL;
    output->text = NULL;
}

static bool write_piece(struct stat_result *result)
{
    struct stat_output *output = &result->output;

    if (fflush(output->piece) != 0 || ferror(output->piece))
        cli_need(NULL);

    const bool written =
        (fwrite(output->text, 1, output->length, output->file) == output->length &&
         fflush(output->file) == 0 && !ferror(output->file)) ||
        cli_fail("cannot write to %s: %s.", destination(result->request), strerror(errno));
    drop_piece(output);
    return written;
}

void stat_close_output(struct stat_result *result)
{
    drop_piece(&result->output);
    if (result->output.file && result->output.file != stderr)
        (void)fclose(result->output.file);
}

static void add_metrics_of_parts(const struct stat_result *result, struct stat_reading *reading)
{
    for (size_t i = 0; i < reading->part_count; i++)
        stat_add_metrics(&reading->parts[i].counts, result->request->metrics);
}

static void print_sheet(FILE *out, const struct stat_result *result, struct stat_sheet sheet)
{
    if (result->request->separator)
        stat_fields_sheet(out, result, &sheet);
    else
        stat_table_sheet(out, result, &sheet);
}

static void print_parts(FILE *out, const struct stat_result *result,
                        const struct stat_reading *reading, int64_t time_ns)
{
    for (size_t i = 0; i < reading->part_count; i++)
        print_sheet(out, result,
                    (struct stat_sheet){&reading->parts[i].counts, time_ns, &reading->parts[i]});
}

bool stat_report_interval(struct stat_result *result, struct stat_reading *interval,
                          int64_t time_ns)
{
    const struct stat_request *request = result->request;
    FILE *out = begin_piece(&result->output);

    stat_add_metrics(&interval->total, request->metrics);
    add_metrics_of_parts(result, interval);
    if (request->json)
        stat_json_interval(result, interval, time_ns);
    else if (stat_shows_parts(request))
        print_parts(out, result, interval, time_ns);
    else
        print_sheet(out, result, (struct stat_sheet){&interval->total, time_ns, NULL});
    result->output.has_intervals = true;
    /* A document is written only when it is whole. */
    return request->json || write_piece(result);
}

/* Separated fields have no total beside its parts, so that a column can be added up. */
static void print_fields(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;

    if (!request->interval_ms)
        print_parts(out, result, &result->runs[0].reading, ANP_MISSING);
    if (!request->interval_ms && !stat_shows_parts(request))
        print_sheet(out, result, (struct stat_sheet){&result->total, ANP_MISSING, NULL});
    stat_print_notes(out, result, "# ");
}

static void print_table(FILE *out, const struct stat_result *result)
{
    stat_table_heading(out, result);
    print_parts(out, result, &result->runs[0].reading, ANP_MISSING);
    if (stat_shows_parts(result->request))
        (void)fputs("\n In all:\n\n", out);
    stat_table_total(out, result);
    stat_print_notes(out, result, " ");
}

bool stat_report(struct stat_result *result)
{
    FILE *out = begin_piece(&result->output);

    stat_add_metrics(&result->total, result->request->metrics);
    add_metrics_of_parts(result, &result->runs[0].reading);
    if (result->request->json)
        stat_json_total(result);
    else if (result->request->separator)
        print_fields(out, result);
    else
        print_table(out, result);
    return write_piece(result);
}
