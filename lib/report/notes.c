#include "lib/report/notes.h"
#include "lib/report/escape.h"
#include "lib/report/grid.h"
#include <inttypes.h>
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

void anp_write_origin(FILE *stream, const struct anp_summary *summary)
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

    if (time <= 0 || !summary->mark_ns)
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

void anp_write_notes(FILE *stream, const struct anp_summary *summary)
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
    if (summary->stray_ends)
        anp_print(stream, "\nEnds that matched no open region: %" PRId64 "\n", summary->stray_ends);
    if (summary->refused)
        anp_print(stream, "\nBegins that failed, as past a limit: %" PRId64 "\n", summary->refused);
}
