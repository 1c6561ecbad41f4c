/* A summary for people. */
#include "lib/report/escape.h"
#include "lib/report/grid.h"
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REASONS = 3, NOTABLE_PERCENT = 5 };

static void put_if_any(FILE *stream, const char *before, const char *text, const char *after)
{
    if (!*text)
        return;
    anp_print(stream, "%s", before);
    anp_put_text(stream, text);
    anp_print(stream, "%s", after);
}

static void write_origin(FILE *stream, const struct anp_summary *summary)
{
    const int64_t threads = summary->members[ANP_THREADS];
    const int64_t processes = summary->members[ANP_PROCESSES];

    put_if_any(stream, "", summary->about.program, ": ");
    anp_print(stream, "%" PRId64 " thread%s in %" PRId64 " process%s", threads,
              threads == 1 ? "" : "s", processes, processes == 1 ? "" : "es");
    put_if_any(stream, " on ", summary->about.host, summary->several_hosts ? " and others" : "");
    put_if_any(stream, " (", summary->about.cpu, ")");
    put_if_any(stream, ", started ", summary->about.started, "");
    if (strcmp(summary->about.started, summary->last_started) != 0)
        put_if_any(stream, " to ", summary->last_started, "");
    anp_print(stream, "\n");
    if (summary->runs > 1 || (summary->runs == 1 && processes > 1))
        anp_print(stream, "The totals are those of %" PRId64 " run%s.\n", summary->runs,
                  summary->runs == 1 ? "" : "s, added up");
    if (summary->about.process_scope)
        anp_print(stream, "Each count is of all the threads of its process.\n");
    if (summary->missing_processes)
        anp_print(stream, "Processes that began and left no counts: %" PRId64 "\n",
                  summary->missing_processes);
    if (anp_model_is_simulated(&summary->about))
        anp_print(stream, "All counts are simulated. There are no times, which would measure the "
                          "simulator.\n");
}

static void write_event_notes(FILE *stream, const anypapi_count_info *event)
{
    if (event->status > ANYPAPI_COUNTED || *event->reason) {
        put_if_any(stream, "\n", event->name, ": ");
        anp_print(stream, "%s", anypapi_status_name((int)event->status));
        if (event->status == ANYPAPI_SCALED && event->coverage >= 0)
            anp_print(stream, " (~) from %.0f%% of the time", 100 * event->coverage);
        put_if_any(stream, ": ", event->reason, "");
        if (anp_is_simulated(event) && !event->approximate)
            put_if_any(stream, *event->reason ? " " : ": ", event->note, "");
        anp_print(stream, "\n");
    }
    if (event->approximate) {
        put_if_any(stream, "\n", event->name, " is approximate");
        put_if_any(stream, ": ", event->note, "");
        anp_print(stream, "\n");
    }
}

/* Why a figure of a node that has calls is missing; NULL if it is not, or another note says why. */
typedef const char *lack(const struct anp_summary *summary, const struct anp_node *node,
                         size_t index);

static const char *count_lack(const struct anp_summary *summary, const struct anp_node *node,
                              size_t column)
{
    const anypapi_count_info *event = anp_summary_column(summary, column);
    const struct anp_cell cell = anp_node_cell(node, column);

    if (cell.totals.inclusive != ANP_MISSING || *event->reason)
        return NULL;
    if (cell.calls == 0)
        return "some of the files do not have it";
    return anp_is_estimate(event) ? "it had no turn on a counter"
                                  : "the results have none for a call";
}

static const char *self_lack(const struct anp_summary *summary, const struct anp_node *node,
                             size_t column)
{
    const struct anp_totals totals = anp_node_cell(node, column).totals;

    (void)summary;
    return totals.self == ANP_MISSING && totals.inclusive != ANP_MISSING
               ? "a region inside has no time"
               : NULL;
}

static const char *metric_lack(const struct anp_summary *summary, const struct anp_node *node,
                               size_t metric)
{
    return anp_node_metric(summary, node, metric, &(double){0}) == ANYPAPI_METRIC_NOT_AVAILABLE
               ? anp_node_metric_lack(summary, node, metric)
               : NULL;
}

/* Gives each reason once. */
static void explain_gaps(FILE *stream, const struct anp_summary *summary, const char *title,
                         size_t index, lack *find_lack)
{
    const char *given[MOST_REASONS] = {0};

    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        const char *reason = node->calls > 0 ? find_lack(summary, node, index) : NULL;
        size_t i = 0;

        while (reason && i < MOST_REASONS && given[i] && given[i] != reason)
            i++;
        if (!reason || i == MOST_REASONS || given[i])
            continue;
        given[i] = reason;
        put_if_any(stream, "\n", title, " is " ANP_NOT_AVAILABLE " where ");
        anp_print(stream, "%s.\n", reason);
    }
}

static double calls_inside(const struct anp_node *node)
{
    double calls = 0;

    for (const struct anp_node *inner = node;
         (inner = anp_node_next(inner)) && inner->depth > node->depth;)
        calls += (double)inner->calls;
    return calls;
}

/* A call holds half of its own two marks, and both of each call inside it. */
static void write_overhead(FILE *stream, const struct anp_summary *summary,
                           const struct anp_node *node)
{
    const int64_t time = anp_node_cell(node, 0).totals.inclusive;

    if (time <= 0 || !summary->mark_ns || node->is_hidden)
        return;

    const double marks = (double)node->calls + 2 * calls_inside(node);
    const double percent = 100 * marks * (double)summary->mark_ns / (double)time;
    if (percent <= NOTABLE_PERCENT)
        return;
    put_if_any(stream, "\n", node->name, ": ");
    anp_print(stream,
              "the marks themselves take about %.0f%% of its time, at %" PRId64 " ns each\n",
              percent < 100 ? percent : 100, summary->mark_ns);
}

static void write_unmarked(FILE *stream, const struct anp_summary *summary)
{
    const char *before = "\nOther threads, which marked no region, used CPU time during ";
    anp_cell_text time;

    if (!anp_summary_most_unmarked(summary))
        return;
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        if (node->unmarked_ns <= 0)
            continue;
        anp_format_count(time, node->unmarked_ns, anp_summary_column(summary, 0));
        put_if_any(stream, before, node->name, "");
        anp_print(stream, " (%s)", time);
        before = ", ";
    }
    anp_print(stream, ".\n" ANP_UNMARKED_ADVICE "\n");
}

static void write_notes(FILE *stream, const struct anp_summary *summary)
{
    for (size_t i = 0; i < summary->about.event_count; i++)
        write_event_notes(stream, &summary->about.events[i]);
    for (size_t i = !anp_summary_has_counts(summary, 0); i <= summary->about.event_count; i++)
        explain_gaps(stream, summary, summary->labels[i], i, count_lack);
    explain_gaps(stream, summary, "self", 0, self_lack);
    for (size_t i = 0; i < summary->about.metric_count; i++)
        explain_gaps(stream, summary, anp_metric_info(summary->about.metrics[i], 0).name, i,
                     metric_lack);
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        write_overhead(stream, summary, node);
        if (node->unfinished == 0)
            continue;
        put_if_any(stream, "\n", node->name, ": ");
        anp_print(stream, "%" PRId64 " unfinished, and in no total\n", node->unfinished);
    }
    write_unmarked(stream, summary);
    if (summary->stray_ends)
        anp_print(stream, "\nEnds that matched no open region: %" PRId64 "\n", summary->stray_ends);
    if (summary->refused)
        anp_print(stream, "\nBegins that failed, as past a limit: %" PRId64 "\n", summary->refused);
}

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

static void fill_items(const struct anp_grid_column *column, const struct anp_node *node,
                       anp_cell_text text)
{
    (void)column;
    anp_format_count(text, node->items ? node->items : ANP_MISSING, NULL);
}

static void fill_per_item(const struct anp_grid_column *column, const struct anp_node *node,
                          anp_cell_text text)
{
    const int64_t count = anp_node_cell(node, column->index).totals.inclusive;

    if (count == ANP_MISSING || node->items <= 0)
        anp_format_count(text, ANP_MISSING, NULL);
    else
        anp_format_mean(text, (double)count / (double)node->items,
                        anp_summary_column(column->source, column->index));
}

static void fill_imbalance(const struct anp_grid_column *column, const struct anp_node *node,
                           anp_cell_text text)
{
    const double percent = anp_node_imbalance(node, column->index);
    const int32_t rank = anp_node_cell(node, column->index).spread[ANP_PROCESSES].highest_rank;

    if (isnan(percent))
        anp_format_count(text, ANP_MISSING, NULL);
    else
        (void)snprintf(text, sizeof(anp_cell_text),
                       percent > 0 && rank >= 0 ? "%+.1f%% in rank %d" : "%+.1f%%", percent, rank);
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

/* Writes `columns[0]`, and after it a column like `each` for the time and for every event. */
static void write_by_column(FILE *stream, const struct anp_summary *summary, const char *heading,
                            struct anp_grid_column *columns, struct anp_grid_column each)
{
    size_t count = 1;

    for (size_t i = 0; i <= summary->about.event_count; i++)
        if (anp_summary_has_counts(summary, i))
            columns[count++] = (struct anp_grid_column){summary->labels[i], each.fill, summary, i,
                                                        .variant = each.variant};
    anp_write_grid(stream, heading, &summary->root, columns, count);
}

static void write_spread(FILE *stream, const struct anp_summary *summary, int level,
                         struct anp_grid_column *columns)
{
    static const char *const words[][2] = {
        {"per thread", "threads"}, {"per process", "processes"}, {"per rank", "ranks"}};
    const char *const *word = words[level + (level == ANP_PROCESSES && summary->ranked)];

    columns[0] = (struct anp_grid_column){word[1], fill_members, .variant = level};
    write_by_column(stream, summary, word[0], columns,
                    (struct anp_grid_column){.fill = fill_spread, .variant = level});
}

int anp_write_table(FILE *stream, const void *data)
{
    const struct anp_summary *summary = data;
    struct anp_grid_column *columns = calloc(
        FIXED_COLUMNS + summary->about.event_count + summary->about.metric_count, sizeof *columns);

    if (!columns)
        return ENOMEM;
    write_origin(stream, summary);
    write_totals(stream, summary, columns);
    if (anp_summary_has_items(summary)) {
        columns[0] = (struct anp_grid_column){"items", .fill = fill_items};
        write_by_column(stream, summary, "per item", columns,
                        (struct anp_grid_column){.fill = fill_per_item});
    }
    if (!summary->is_split && summary->members[ANP_THREADS] > summary->members[ANP_PROCESSES])
        write_spread(stream, summary, ANP_THREADS, columns);
    if (!summary->is_split && summary->members[ANP_PROCESSES] > 1)
        write_spread(stream, summary, ANP_PROCESSES, columns);
    if (anp_summary_has_ranks(summary))
        write_by_column(stream, summary, "imbalance", columns,
                        (struct anp_grid_column){.fill = fill_imbalance});
    write_notes(stream, summary);
    free(columns);
    return 0;
}
