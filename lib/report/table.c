/* A summary for people. */
#include "lib/report/grid.h"
#include "lib/report/notes.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { BAR_WIDTH = 20, FIXED_COLUMNS = 5 };
enum variant { INCLUSIVE, SELF, LONGEST };

static void fill_calls(const struct anp_grid_column *column, const struct anp_node *node,
                       anp_cell_text text)
{
    (void)column;
    anp_format_count(text, node->calls, NULL);
}

static void fill_count(const struct anp_grid_column *column, const struct anp_node *node,
                       anp_cell_text text)
{
    const struct anp_totals totals = anp_node_cell(node, column->index).totals;
    const int64_t counts[] = {totals.inclusive, totals.self, totals.maximum};

    anp_format_count(text, counts[column->variant],
                     anp_summary_column(column->source, column->index));
}

static void fill_share(const struct anp_grid_column *column, const struct anp_node *node,
                       anp_cell_text text)
{
    static const char marks[] = "####################....................";
    const double whole = *(const double *)column->source;
    const int64_t time = anp_node_cell(node, 0).totals.inclusive;
    const double share = time < 0 || whole <= 0 ? -1 : (double)time / whole;
    const int filled = share < 0 ? 0 : share > 1 ? BAR_WIDTH : (int)(share * BAR_WIDTH + 0.5);

    if (share < 0)
        anp_format_count(text, ANP_MISSING, NULL);
    else
        (void)snprintf(text, sizeof(anp_cell_text), "%.1f%% %.*s", 100 * share, BAR_WIDTH,
                       marks + BAR_WIDTH - filled);
}

static void fill_metric(const struct anp_grid_column *column, const struct anp_node *node,
                        anp_cell_text text)
{
    const struct anp_summary *summary = column->source;
    double value = 0;
    const int result = anp_node_metric(summary, node, column->index, &value);

    anp_format_metric(text, result, value,
                      anp_metric_info(summary->about.metrics[column->index], 0).unit);
}

static void fill_members(const struct anp_grid_column *column, const struct anp_node *node,
                         anp_cell_text text)
{
    anp_format_count(text, node->members[column->variant], NULL);
}

static void fill_spread(const struct anp_grid_column *column, const struct anp_node *node,
                        anp_cell_text text)
{
    const struct anp_spread spread = anp_node_cell(node, column->index).spread[column->variant];
    const anypapi_count_info *event = anp_summary_column(column->source, column->index);
    anp_cell_text highest;

    anp_format_count(text, spread.lowest, event);
    anp_format_count(highest, spread.highest, event);
    if (spread.lowest != ANP_MISSING)
        (void)snprintf(text + strlen(text), sizeof(anp_cell_text) - strlen(text), " .. %.36s",
                       highest);
}

static bool has_repeated_calls(const struct anp_summary *summary)
{
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        if (node->calls > 1)
            return true;
    return false;
}

static void write_totals(FILE *stream, const struct anp_summary *summary,
                         struct anp_grid_column *columns)
{
    const anypapi_results *about = &summary->about;
    double all_time = 0;
    size_t count = 0;

    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        if (anp_node_cell(node, 0).totals.self > 0)
            all_time += (double)anp_node_cell(node, 0).totals.self;
    columns[count++] = (struct anp_grid_column){"calls", .fill = fill_calls};
    if (anp_summary_has_counts(summary, 0)) {
        columns[count++] = (struct anp_grid_column){"time", fill_count, .source = summary};
        columns[count++] = (struct anp_grid_column){"self", fill_count, summary, .variant = SELF};
        columns[count++] =
            (struct anp_grid_column){"share of time", fill_share, .source = &all_time};
    }
    for (size_t i = 1; i <= about->event_count; i++)
        if (anp_summary_has_counts(summary, i))
            columns[count++] =
                (struct anp_grid_column){summary->labels[i], fill_count, summary, .index = i};
    for (size_t i = 0; i < about->metric_count; i++)
        columns[count++] = (struct anp_grid_column){anp_metric_info(about->metrics[i], 0).name,
                                                    fill_metric, summary, .index = i};
    if (anp_summary_has_counts(summary, 0) && has_repeated_calls(summary))
        columns[count++] =
            (struct anp_grid_column){"longest call", fill_count, summary, .variant = LONGEST};
    anp_write_grid(stream, "region", &summary->root, columns, count);
}

static void write_spread(FILE *stream, const struct anp_summary *summary, int level,
                         struct anp_grid_column *columns)
{
    static const char *const words[][2] = {
        {"per thread", "threads"}, {"per process", "processes"}, {"per rank", "ranks"}};
    const char *const *word = words[level + (level == ANP_PROCESSES && summary->ranked)];
    size_t count = 0;

    columns[count++] = (struct anp_grid_column){word[1], fill_members, .variant = level};
    for (size_t i = 0; i <= summary->about.event_count; i++)
        if (anp_summary_has_counts(summary, i))
            columns[count++] = (struct anp_grid_column){summary->labels[i], fill_spread, summary, i,
                                                        .variant = level};
    anp_write_grid(stream, word[0], &summary->root, columns, count);
}

int anp_write_table(FILE *stream, const void *data)
{
    const struct anp_summary *summary = data;
    struct anp_grid_column *columns = calloc(
        FIXED_COLUMNS + summary->about.event_count + summary->about.metric_count, sizeof *columns);

    if (!columns)
        return ENOMEM;
    anp_write_origin(stream, summary);
    write_totals(stream, summary, columns);
    if (summary->members[ANP_THREADS] > summary->members[ANP_PROCESSES])
        write_spread(stream, summary, ANP_THREADS, columns);
    if (summary->members[ANP_PROCESSES] > 1)
        write_spread(stream, summary, ANP_PROCESSES, columns);
    anp_write_notes(stream, summary);
    free(columns);
    return 0;
}
