/* Results added up by call path, over threads and processes. Memory grows with the paths only. */
#ifndef ANP_SUMMARY_H
#define ANP_SUMMARY_H

#include "lib/report/model.h"

enum anp_level { ANP_THREADS, ANP_PROCESSES, ANP_LEVELS };

/* How the inclusive count varies among threads, or among processes. */
struct anp_spread {
    int64_t lowest, highest;
    int64_t pending; /* the sum so far for the thread or process that is being added */
    int64_t members;
    int32_t highest_rank; /* of the process that had the most, or -1 */
};

struct anp_cell {
    struct anp_totals totals;
    struct anp_spread spread[ANP_LEVELS];
    int64_t calls; /* fewer than the node's if some files lack the event */
};

/* Threads that finished a call of a region, as far as its elapsed time needs them. */
struct anp_team {
    struct anp_lifetime all; /* from the first thread's start to the last one's end */
    double lived, any_lived; /* the sum of their lifetimes, and the part that is not overlap */
    int64_t busy_ns, longest_ns; /* their time in the region: the sum, and the most that one had */
};

/* A region in one run. A main thread lives through all the phases of its program, which says little
 * of when it was in the region. So main threads are kept apart from the others. */
struct anp_node_run {
    size_t number;
    struct anp_team main_threads, other_threads;
};

struct anp_node {
    const char *name;
    struct anp_node *parent, *first_child, *last_child, *sibling;
    struct anp_cell *cells; /* by column: time, then the events */
    size_t cell_count;
    size_t number; /* in tree order, from 0 */
    int depth;
    int64_t calls, unfinished, items;
    struct anp_node_run *runs; /* that had it, by their numbers */
    size_t run_count;
    int32_t latest_rank;
    bool is_hidden; /* tables leave it out */
    int64_t unmarked_ns;
    int64_t members[ANP_LEVELS]; /* how many threads, and processes, finished a call of it */
    int64_t latest[ANP_LEVELS]; /* the number of the one that did so last, from 1 */
};

struct anp_summary {
    anypapi_results about; /* the events and metrics, and no rows */
    const char *last_started;
    bool several_hosts, ranked;
    bool is_split; /* the command has given each rank or thread its own nodes */
    size_t run; /* the number of the run that the next results belong to */
    struct anp_lifetime lifetime; /* of all threads together */
    struct anp_node root;
    void *index; /* for tsearch(3) */
    int64_t members[ANP_LEVELS];
    int64_t stray_ends, refused;
    int64_t mark_ns; /* the least of any thread */
    int64_t missing_processes; /* that began regions and left no counts; the command sets it */
    int64_t runs; /* 0 unless the command has told them apart */
    const char *
        *labels; /* by column, once it is finished: the name, with :u or :k for one mode alone */
};

void anp_summary_init(struct anp_summary *summary);
void anp_summary_clear(struct anp_summary *summary);

/* A thread may have several rows for one path. Failure shows in `about.failed`, and leaves
 * the totals as they were. */
void anp_summary_add(struct anp_summary *summary, const anypapi_results *results);

/* Finds or makes a column for the time and for each event, and returns the node of each row, in an
 * array that the caller frees. NULL without memory. */
struct anp_node **anp_summary_place(struct anp_summary *summary, const anypapi_results *results,
                                    size_t *columns);

/* Adds the summary to `results`, which has the same events, as one thread row of folded threads. */
void anp_summary_export(struct anp_summary *summary, anypapi_results *results);

/* After the last add. It brings in the built-in metrics that the events allow. */
void anp_summary_finish(struct anp_summary *summary);

/* Finds or makes a node. NULL without memory. */
struct anp_node *anp_summary_child(struct anp_summary *summary, struct anp_node *parent,
                                   const char *name);

/* The next in tree order; start from the root. */
struct anp_node *anp_node_next(const struct anp_node *node);

/* Every figure is ANP_MISSING unless all the node's calls were measured. */
struct anp_cell anp_node_cell(const struct anp_node *node, size_t column);

/* The time that passed while some thread was in the region. */
int64_t anp_elapsed_in_run(const struct anp_node_run *run);

/* By how many per cent the highest rank's total is above the mean of the ranks, or NaN. */
double anp_node_imbalance(const struct anp_node *node, size_t column);

static inline bool anp_summary_has_ranks(const struct anp_summary *summary)
{
    return summary->ranked && !summary->is_split && summary->members[ANP_PROCESSES] > 1;
}

bool anp_summary_has_items(const struct anp_summary *summary);

/* A table leaves a column with no count anywhere to its notes. */
bool anp_summary_has_counts(const struct anp_summary *summary, size_t column);

/* The names from the outermost region down; returns how many. */
size_t anp_node_path(const struct anp_node *node, const char *names[ANYPAPI_MAX_REGION_DEPTH]);

int anp_node_metric(const struct anp_summary *summary, const struct anp_node *node, size_t metric,
                    double *value);

/* Why that is not available. */
const char *anp_node_metric_lack(const struct anp_summary *summary, const struct anp_node *node,
                                 size_t metric);

/* Whether the metric would have a value if every event of the summary had a count. */
bool anp_summary_serves(const struct anp_summary *summary, const anypapi_metrics *metrics,
                        size_t index);

/* Whether one of the summary's own metrics is computed from a column. */
bool anp_summary_metric_uses(const struct anp_summary *summary, size_t metric, size_t column);

/* What describes a column, time included. */
const anypapi_count_info *anp_summary_column(const struct anp_summary *summary, size_t column);

/* The region that threads without regions worked most during, or NULL; and what to do about it. */
const struct anp_node *anp_summary_most_unmarked(const struct anp_summary *summary);

#define ANP_UNMARKED_ADVICE                                                                        \
    "Their work is left out. Set ANYPAPI_SCOPE=process to count all threads, or mark regions in "  \
    "each."

/* Each is an anp_writer of a finished summary. */
int anp_write_table(FILE *stream, const void *data);
int anp_write_csv(FILE *stream, const void *data);

#endif
