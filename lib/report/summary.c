#include "lib/report/summary.h"
#include "lib/base/array.h"
#include "lib/base/terms.h"
#include <math.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

void anp_summary_init(struct anp_summary *summary)
{
    *summary = (struct anp_summary){.last_started = "", .root = {.name = ""}};
    anp_model_init(&summary->about);
}

static void free_node(void *node)
{
    free(((struct anp_node *)node)->cells);
    free(((struct anp_node *)node)->runs);
    free(node);
}

void anp_summary_clear(struct anp_summary *summary)
{
    tdestroy(summary->index, free_node);
    free(summary->labels);
    anp_model_clear(&summary->about);
    anp_summary_init(summary);
}

static int compare_nodes(const void *left, const void *right)
{
    const struct anp_node *a = left;
    const struct anp_node *b = right;

    if (a->parent != b->parent)
        return (uintptr_t)a->parent < (uintptr_t)b->parent ? -1 : 1;
    return strcmp(a->name, b->name);
}

struct anp_node *anp_summary_child(struct anp_summary *summary, struct anp_node *parent,
                                   const char *name)
{
    const struct anp_node key = {name, parent, .depth = parent->depth + 1};
    struct anp_node *const *found = tfind(&key, &summary->index, compare_nodes);

    if (found)
        return *found;

    struct anp_node *node = malloc(sizeof *node);
    if (node) {
        *node = key;
        node->name = anp_model_keep(&summary->about, name);
    }
    if (!node || summary->about.failed || !tsearch(node, &summary->index, compare_nodes)) {
        summary->about.failed = true;
        free(node);
        return NULL;
    }
    *(parent->last_child ? &parent->last_child->sibling : &parent->first_child) = node;
    parent->last_child = node;
    return node;
}

struct anp_node *anp_node_next(const struct anp_node *node)
{
    if (node->first_child)
        return node->first_child;
    while (node && !node->sibling)
        node = node->parent;
    return node ? node->sibling : NULL;
}

static void widen(struct anp_spread *spread, struct anp_range range)
{
    spread->lowest = spread->members ? anp_lower(spread->lowest, range.lowest) : range.lowest;
    spread->highest = spread->members ? anp_higher(spread->highest, range.highest) : range.highest;
    spread->members++;
}

static void add_pending_to_spread(struct anp_node *node, enum anp_level level)
{
    for (size_t i = 0; node->latest[level] && i < node->cell_count; i++) {
        struct anp_spread *spread = &node->cells[i].spread[level];

        if (!spread->members || spread->pending > spread->highest)
            spread->highest_rank = node->latest_rank;
        widen(spread, (struct anp_range){spread->pending, spread->pending});
        spread->pending = 0;
    }
    node->latest[level] = 0;
}

static void add_to_cell(struct anp_cell *cell, const struct anp_totals *totals, int64_t calls)
{
    cell->totals = cell->calls ? anp_merge_totals(&cell->totals, totals) : *totals;
    cell->calls = anp_plus(cell->calls, calls);
}

static bool ensure_cells(struct anp_node *node, size_t count)
{
    if (node->cell_count >= count)
        return true;

    struct anp_cell *cells = reallocarray(node->cells, count, sizeof *cells);
    if (!cells)
        return false;
    memset(cells + node->cell_count, 0, (count - node->cell_count) * sizeof *cells);
    node->cells = cells;
    node->cell_count = count;
    return true;
}

static bool ensure_run(struct anp_node *node, size_t number)
{
    return (node->run_count && node->runs[node->run_count - 1].number == number) ||
           anp_grow(&node->runs, node->run_count, sizeof *node->runs) == 0;
}

/* Finds the run's entry, or makes one in the room that anp_summary_place() has left. */
static struct anp_node_run *run_of(struct anp_node *node, size_t number)
{
    size_t place = node->run_count;

    while (place > 0 && node->runs[place - 1].number > number)
        place--;
    if (place > 0 && node->runs[place - 1].number == number)
        return &node->runs[place - 1];
    memmove(&node->runs[place + 1], &node->runs[place],
            (node->run_count++ - place) * sizeof *node->runs);
    node->runs[place] = (struct anp_node_run){.number = number};
    return &node->runs[place];
}

static void extend(struct anp_lifetime *all, struct anp_lifetime one)
{
    if (one.first)
        *all = (struct anp_lifetime){all->first ? anp_lower(all->first, one.first) : one.first,
                                     anp_higher(all->last, one.last)};
}

/* Negative if there is a gap between the two. */
static int64_t overlap_of(struct anp_lifetime a, struct anp_lifetime b)
{
    return anp_lower(a.last, b.last) - anp_higher(a.first, b.first);
}

static void add_lifetime(struct anp_team *team, struct anp_lifetime lifetime)
{
    const int64_t length = lifetime.last - lifetime.first;
    const int64_t overlap = overlap_of(team->all, lifetime);

    team->lived += (double)length;
    team->any_lived += (double)(overlap > 0 ? length - overlap : length);
    extend(&team->all, lifetime);
}

/* Results do not tell when each call was made. So the threads' times are taken to overlap as much
 * as their lives do, which gives the longest for threads side by side, and the sum for those in
 * turn. */
static int64_t elapsed_in_team(const struct anp_team *team)
{
    if (team->busy_ns == ANP_MISSING || team->lived <= 0)
        return team->longest_ns;

    const double overlapping = (double)team->busy_ns * (1 - team->any_lived / team->lived);
    return anp_higher(team->longest_ns,
                      fabs(overlapping) < 0x1p63 ? team->busy_ns - (int64_t)overlapping : 0);
}

int64_t anp_elapsed_in_run(const struct anp_node_run *run)
{
    const struct anp_team *first = &run->main_threads, *second = &run->other_threads;
    const bool are_in_turn =
        first->all.first && second->all.first && overlap_of(first->all, second->all) <= 0;

    return are_in_turn ? anp_plus(elapsed_in_team(first), elapsed_in_team(second))
                       : anp_higher(elapsed_in_team(first), elapsed_in_team(second));
}

static int64_t elapsed_of(const struct anp_node *node)
{
    int64_t sum = 0;

    for (size_t i = 0; i < node->run_count; i++)
        sum = anp_plus(sum, anp_elapsed_in_run(&node->runs[i]));
    return sum;
}

/* Before the row is added to the node. */
static void add_to_run(struct anp_node_run *run, const struct anp_node *node,
                       const anypapi_results *results, const struct anp_row *row,
                       bool is_same_thread)
{
    const struct anp_thread_row *thread = &results->threads[row->thread];
    struct anp_team *team =
        thread->id == results->process ? &run->main_threads : &run->other_threads;
    const int64_t time = row->elapsed_ns ? row->elapsed_ns : row->totals[0].inclusive;
    const int64_t earlier = is_same_thread ? node->cells[0].spread[ANP_THREADS].pending : 0;

    if (!is_same_thread)
        add_lifetime(team, thread->lifetime);
    team->busy_ns = anp_plus(team->busy_ns, time);
    team->longest_ns = anp_higher(team->longest_ns, anp_plus(earlier, time));
}

static void add_row(const struct anp_summary *summary, struct anp_node *node,
                    const anypapi_results *results, const struct anp_row *row,
                    const size_t *columns)
{
    const int64_t source[ANP_LEVELS] = {anp_plus(summary->members[ANP_THREADS], row->thread + 1LL),
                                        summary->members[ANP_PROCESSES] + 1};
    const enum anp_level first_level = row->ranges ? ANP_PROCESSES : ANP_THREADS;

    node->unfinished = anp_plus(node->unfinished, row->unfinished);
    node->unmarked_ns = anp_plus(node->unmarked_ns, row->unmarked_ns);
    if (row->calls == 0 && row->unfinished == 0)
        return;

    struct anp_node_run *run = run_of(node, summary->run);
    if (row->calls == 0)
        return;
    add_to_run(run, node, results, row, node->latest[ANP_THREADS] == source[ANP_THREADS]);
    for (enum anp_level level = first_level; level < ANP_LEVELS; level++) {
        if (node->latest[level] != source[level]) {
            add_pending_to_spread(node, level);
            node->latest[level] = source[level];
            node->members[level] = anp_plus(node->members[level], 1);
        }
    }
    node->members[ANP_THREADS] = anp_plus(node->members[ANP_THREADS], row->members);
    node->calls = anp_plus(node->calls, row->calls);
    node->items = anp_plus(node->items, row->items);
    node->latest_rank = results->rank;
    for (size_t i = 0; i <= results->event_count; i++) {
        struct anp_spread *spread = node->cells[columns[i]].spread;

        add_to_cell(&node->cells[columns[i]], &row->totals[i], row->calls);
        for (enum anp_level level = first_level; level < ANP_LEVELS; level++)
            spread[level].pending = anp_plus(spread[level].pending, row->totals[i].inclusive);
        if (row->ranges)
            widen(&spread[ANP_THREADS], row->ranges[i]);
    }
}

static void merge_event(anypapi_results *about, size_t index, const anypapi_count_info *event)
{
    anypapi_count_info *known = &about->events[index];

    /* An event that was unavailable in the earlier results came with no definition. */
    if (known->status == ANYPAPI_UNAVAILABLE && !*known->formula && *event->formula) {
        known->formula = anp_model_keep(about, event->formula);
        known->unit = anp_model_keep(about, event->unit);
        known->domain = event->domain;
        known->scale = event->scale;
    }
    anp_model_worsen(about, index, event->status, event->coverage, event->reason);
    if (event->approximate && !known->approximate) {
        known->approximate = 1;
        known->note = anp_model_keep(about, event->note);
    }
}

/* A set may hold one name twice. The second then gets a column of its own. */
static size_t column_for(anypapi_results *about, const anypapi_count_info *event,
                         const size_t *taken, size_t taken_count)
{
    for (size_t i = 0; i < about->event_count; i++) {
        bool usable = strcmp(about->events[i].name, event->name) == 0;

        for (size_t k = 0; usable && k < taken_count; k++)
            usable = taken[k] != i + 1;
        if (!usable)
            continue;
        merge_event(about, i, event);
        return i + 1;
    }
    anp_model_add_event(about, event);
    return about->event_count;
}

static void add_origin(struct anp_summary *summary, const anypapi_results *results)
{
    anypapi_results *about = &summary->about;

    if (summary->members[ANP_PROCESSES] == 0) {
        about->host = anp_model_keep(about, results->host);
        about->cpu = anp_model_keep(about, results->cpu);
        about->program = anp_model_keep(about, results->program);
        about->process_scope = results->process_scope;
    }
    summary->several_hosts |= strcmp(about->host, results->host) != 0;
    summary->ranked |= results->rank >= 0;
    if (*results->started && (!*about->started || strcmp(results->started, about->started) < 0))
        about->started = anp_model_keep(about, results->started);
    if (strcmp(results->started, summary->last_started) > 0)
        summary->last_started = anp_model_keep(about, results->started);
    for (size_t i = 0; i < results->metric_count; i++)
        anp_model_add_metrics(about, results->metrics[i]);
}

static void add_threads(struct anp_summary *summary, const anypapi_results *results)
{
    for (size_t i = 0; i < results->thread_count; i++) {
        const int64_t folded = results->threads[i].folded;
        const int64_t mark_ns = results->threads[i].mark_ns;

        if (mark_ns && (!summary->mark_ns || mark_ns < summary->mark_ns))
            summary->mark_ns = mark_ns;
        summary->members[ANP_THREADS] =
            anp_plus(summary->members[ANP_THREADS], folded ? folded : 1);
        extend(&summary->lifetime, results->threads[i].lifetime);
        summary->stray_ends = anp_plus(summary->stray_ends, results->threads[i].stray_ends);
        summary->refused = anp_plus(summary->refused, results->threads[i].refused);
    }
}

struct anp_node **anp_summary_place(struct anp_summary *summary, const anypapi_results *results,
                                    size_t *columns)
{
    struct anp_node **nodes = calloc(results->row_count + 1, sizeof(void *));

    summary->about.failed |= !nodes;
    columns[0] = 0;
    for (size_t i = 0; i < results->event_count; i++)
        columns[i + 1] = column_for(&summary->about, &results->events[i], columns, i + 1);
    for (size_t i = 0; nodes && !summary->about.failed && i < results->row_count; i++) {
        const struct anp_row *row = &results->rows[i];
        struct anp_node *parent = row->parent < 0 ? &summary->root : nodes[row->parent];

        nodes[i] = parent ? anp_summary_child(summary, parent, row->name) : NULL;
        summary->about.failed |=
            !nodes[i] || !ensure_run(nodes[i], summary->run) ||
            (row->calls && !ensure_cells(nodes[i], summary->about.event_count + 1));
    }
    if (!summary->about.failed)
        return nodes;
    free(nodes);
    return NULL;
}

void anp_summary_add(struct anp_summary *summary, const anypapi_results *results)
{
    size_t columns[results->event_count + 1];

    add_origin(summary, results);

    struct anp_node **nodes = anp_summary_place(summary, results, columns);
    if (!nodes)
        return;
    for (size_t i = 0; i < results->row_count; i++)
        add_row(summary, nodes[i], results, &results->rows[i], columns);
    add_threads(summary, results);
    summary->members[ANP_PROCESSES]++;
    free(nodes);
}

struct anp_cell anp_node_cell(const struct anp_node *node, size_t column)
{
    const struct anp_spread none = {.lowest = ANP_MISSING, .highest = ANP_MISSING};

    if (node->calls > 0 && column < node->cell_count && node->cells[column].calls == node->calls)
        return node->cells[column];
    return (struct anp_cell){ANP_NO_TOTALS, {none, none}, 0};
}

static void export_node(struct anp_node *node, anypapi_results *results)
{
    const int32_t parent = node->depth > 1 ? (int32_t)node->parent->number : -1;

    node->number = results->row_count;
    add_pending_to_spread(node, ANP_THREADS);

    struct anp_row *row = anp_model_add_row(results, node->name, parent);
    if (!row || !anp_model_add_ranges(results, row))
        return;
    row->calls = node->calls;
    row->unfinished = node->unfinished;
    row->items = node->items;
    row->elapsed_ns = elapsed_of(node);
    row->unmarked_ns = node->unmarked_ns;
    row->members = node->members[ANP_THREADS];
    for (size_t i = 0; i <= results->event_count; i++) {
        const struct anp_cell cell = anp_node_cell(node, i);

        row->totals[i] = cell.totals;
        row->ranges[i] =
            (struct anp_range){cell.spread[ANP_THREADS].lowest, cell.spread[ANP_THREADS].highest};
    }
}

void anp_summary_export(struct anp_summary *summary, anypapi_results *results)
{
    struct anp_thread_row *thread = anp_model_add_thread(results);

    if (!thread || results->failed)
        return;
    *thread = (struct anp_thread_row){.stray_ends = summary->stray_ends,
                                      .refused = summary->refused,
                                      .mark_ns = summary->mark_ns,
                                      .lifetime = summary->lifetime,
                                      .folded = summary->members[ANP_THREADS]};
    for (size_t i = 0; i < results->event_count; i++)
        merge_event(results, i, &summary->about.events[i]);
    for (struct anp_node *node = &summary->root; !results->failed && (node = anp_node_next(node));)
        export_node(node, results);
}

static int evaluate(const struct anp_summary *summary, const struct anp_node *node,
                    const anypapi_metrics *metrics, size_t index, double *value)
{
    struct anp_totals totals[summary->about.event_count + 1];

    for (size_t i = 0; i <= summary->about.event_count; i++)
        totals[i] = anp_node_cell(node, i).totals;
    return anp_model_evaluate(&summary->about, metrics, index,
                              &(struct anp_row){.totals = totals,
                                                .calls = node->calls,
                                                .items = node->items,
                                                .elapsed_ns = elapsed_of(node)},
                              value);
}

/*
 * With made-up counts, none of which is 0 or another's equal. A NULL node has them all, but for the
 * column `left_out`.
 */
static bool has_inputs(const struct anp_summary *summary, const struct anp_node *node,
                       size_t left_out, const anypapi_metrics *metrics, size_t index)
{
    struct anp_totals totals[summary->about.event_count + 1];
    double value;

    for (size_t i = 0; i <= summary->about.event_count; i++) {
        const bool is_there =
            node ? anp_node_cell(node, i).totals.inclusive != ANP_MISSING : i != left_out;

        totals[i].inclusive = is_there ? (int64_t)(1009 + 31 * i * i * i) : ANP_MISSING;
    }
    return anp_model_evaluate(
               &summary->about, metrics, index,
               &(struct anp_row){.totals = totals, .calls = 997, .items = node ? node->items : 991},
               &value) != ANYPAPI_METRIC_NOT_AVAILABLE;
}

const char *anp_node_metric_lack(const struct anp_summary *summary, const struct anp_node *node,
                                 size_t metric)
{
    return has_inputs(summary, node, SIZE_MAX, summary->about.metrics[metric], 0)
               ? "a divisor is 0"
               : "a count that it needs is missing";
}

bool anp_summary_serves(const struct anp_summary *summary, const anypapi_metrics *metrics,
                        size_t index)
{
    return has_inputs(summary, NULL, SIZE_MAX, metrics, index);
}

bool anp_summary_metric_uses(const struct anp_summary *summary, size_t metric, size_t column)
{
    const anypapi_metrics *metrics = summary->about.metrics[metric];

    return anp_summary_serves(summary, metrics, 0) &&
           !has_inputs(summary, NULL, column, metrics, 0);
}

int anp_node_metric(const struct anp_summary *summary, const struct anp_node *node, size_t metric,
                    double *value)
{
    return evaluate(summary, node, summary->about.metrics[metric], 0, value);
}

static bool has_value(const struct anp_summary *summary, const anypapi_metrics *metrics,
                      size_t index)
{
    const struct anp_node *node = &summary->root;
    double value;

    while ((node = anp_node_next(node)))
        if (evaluate(summary, node, metrics, index, &value) != ANYPAPI_METRIC_NOT_AVAILABLE)
            return true;
    return false;
}

/* A clock runs in the kernel too, whatever its domain. */
static void add_labels(struct anp_summary *summary)
{
    anypapi_results *about = &summary->about;

    summary->labels = calloc(about->event_count + 1, sizeof *summary->labels);
    about->failed |= !summary->labels;
    for (size_t i = 0; summary->labels && i <= about->event_count; i++) {
        const anypapi_count_info *event = anp_summary_column(summary, i);
        const char *suffix =
            strcmp(event->unit, "ns") == 0 ? "" : anp_mode_suffix(event->name, event->domain);
        char *label;

        if (asprintf(&label, "%s%s", event->name, suffix) < 0)
            label = NULL;
        about->failed |= !label;
        summary->labels[i] = anp_model_keep(about, label);
        free(label);
    }
}

void anp_summary_finish(struct anp_summary *summary)
{
    anypapi_metrics *builtin = anypapi_metrics_builtin();
    size_t number = 0;

    for (struct anp_node *node = &summary->root; (node = anp_node_next(node));) {
        node->number = number++;
        add_pending_to_spread(node, ANP_THREADS);
        add_pending_to_spread(node, ANP_PROCESSES);
    }
    add_labels(summary);
    summary->about.failed |= !builtin;
    for (size_t i = 0; i < anypapi_metrics_size(builtin); i++) {
        const anypapi_metric_info metric = anp_metric_info(builtin, i);

        if (anp_summary_serves(summary, builtin, i) && has_value(summary, builtin, i))
            summary->about.failed |= !anp_model_add_metric(&summary->about, &metric);
    }
    anypapi_metrics_free(builtin);
}

bool anp_summary_has_counts(const struct anp_summary *summary, size_t column)
{
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        if (anp_node_cell(node, column).totals.inclusive != ANP_MISSING)
            return true;
    return false;
}

const struct anp_node *anp_summary_most_unmarked(const struct anp_summary *summary)
{
    const struct anp_node *most = NULL;

    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        if (node->unmarked_ns > (most ? most->unmarked_ns : 0))
            most = node;
    return most;
}

bool anp_summary_has_items(const struct anp_summary *summary)
{
    for (const struct anp_node *node = &summary->root; (node = anp_node_next(node));)
        if (node->items)
            return true;
    return false;
}

double anp_node_imbalance(const struct anp_node *node, size_t column)
{
    const struct anp_cell cell = anp_node_cell(node, column);

    if (cell.totals.inclusive <= 0)
        return cell.totals.inclusive == 0 ? 0 : NAN;

    const double mean = (double)cell.totals.inclusive / (double)node->members[ANP_PROCESSES];
    return 100 * ((double)cell.spread[ANP_PROCESSES].highest / mean - 1);
}

size_t anp_node_path(const struct anp_node *node, const char *names[ANYPAPI_MAX_REGION_DEPTH])
{
    for (const struct anp_node *step = node; step->parent; step = step->parent)
        names[step->depth - 1] = step->name;
    return (size_t)node->depth;
}

const anypapi_count_info *anp_summary_column(const struct anp_summary *summary, size_t column)
{
    static const anypapi_count_info time = {.status = ANYPAPI_COUNTED,
                                            .coverage = 1,
                                            .scale = 1,
                                            .name = "time",
                                            .formula = "",
                                            .note = "",
                                            .unit = "ns",
                                            .reason = ""};

    return column ? &summary->about.events[column - 1] : &time;
}
