/*
 * The account of what each side ran. A limit never passes because work went missing, and this file
 * is the one place that decides whether any did.
 */
#include "tools/report/report.h"

static const anypapi_count_info *find_partial_event(const anypapi_results *about)
{
    for (size_t i = 0; i < about->event_count; i++)
        if (about->events[i].status == ANYPAPI_PARTIAL)
            return &about->events[i];
    return NULL;
}

/* These spoil a comparison on either side, and also on both. */
static char *find_loss(const struct report *side, const char *when)
{
    const struct report_failures *failures = &side->failures;
    const anypapi_count_info *partial = find_partial_event(&side->summary.about);
    const long long missing = side->summary.missing_processes;

    if (side->lacks_files)
        return cli_format("a file was skipped %s", when);
    if (failures->count)
        return cli_format("the command exited with %lld %s, %zu time%s",
                          (long long)failures->exit_status, when, failures->count,
                          failures->count == 1 ? "" : "s");
    if (missing)
        return cli_format("%lld process%s began and left no counts %s", missing,
                          missing == 1 ? "" : "es", when);
    if (failures->leaves_out_processes)
        return cli_format("the counts %s are partial: they leave out a process", when);
    if (partial)
        return cli_format("the count of %s is partial %s", partial->name, when);
    return NULL;
}

static double per_run(int64_t total, size_t runs)
{
    return runs ? (double)total / (double)runs : 0;
}

/* A program that ends early leaves calls open, and then does less in other regions too. */
static const struct anp_node *find_unfinished(const struct comparison *comparison)
{
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));) {
        const struct anp_node *later = comparison->partners[node->number];

        if (per_run(later->unfinished, later->run_count) >
            per_run(node->unfinished, node->run_count))
            return node;
    }
    return NULL;
}

char *report_find_missing_work(const struct comparison *comparison, const struct anp_node **node)
{
    const struct report *before = comparison->sides[BEFORE], *after = comparison->sides[AFTER];
    char *loss = find_loss(after, "after");

    if (loss || (loss = find_loss(before, "before")))
        return loss;
    if (per_run(after->summary.refused, after->runs.count) >
        per_run(before->summary.refused, before->runs.count))
        return cli_format("more begins failed after, so that their calls are in no total");
    *node = find_unfinished(comparison);
    return *node ? cli_format("a call is unfinished after, and so in no total") : NULL;
}

void report_find_lone_runs(struct comparison *comparison)
{
    for (enum side side = BEFORE; side < SIDES; side++)
        comparison->is_lone[side] =
            cli_need(calloc(comparison->sides[side]->runs.count + 1, sizeof(bool)));
    for (const struct anp_node *node = report_root(comparison); (node = anp_node_next(node));) {
        const struct anp_node *pair[SIDES] = {node, comparison->partners[node->number]};
        const enum side side = node->run_count ? BEFORE : AFTER;

        for (size_t i = 0; !pair[!side]->run_count && i < pair[side]->run_count; i++) {
            bool *is_lone = &comparison->is_lone[side][pair[side]->runs[i].number];

            comparison->lone_runs[side] += !*is_lone;
            *is_lone = true;
        }
    }
}

/* A benchmark that only this side has brings runs of its own, which the others are not missing
 * from.
 */
static size_t runs_that_could_have(const struct comparison *comparison, enum side side,
                                   const struct anp_node *node)
{
    const size_t runs = comparison->sides[side]->runs.count;
    const size_t others = comparison->sides[!side]->runs.count;
    const size_t without_lone = runs - comparison->lone_runs[side];

    for (size_t i = 0; i < node->run_count; i++)
        if (comparison->is_lone[side][node->runs[i].number])
            return runs;
    if (runs <= others)
        return runs;
    return without_lone > others ? without_lone : others;
}

/* A mean hides in how many runs the region was. Each run of stat's has only its own command. */
static char *compare_shares(const struct comparison *comparison, const struct anp_node *earlier,
                            const struct anp_node *later)
{
    const struct report_runs *first = &comparison->sides[BEFORE]->runs;
    const struct report_runs *second = &comparison->sides[AFTER]->runs;

    if (!first->has_regions && !second->has_regions)
        return NULL;
    if (earlier->run_count * runs_that_could_have(comparison, AFTER, later) ==
        later->run_count * runs_that_could_have(comparison, BEFORE, earlier))
        return NULL;
    return cli_format("it ran in %zu of %zu runs before, and in %zu of %zu after",
                      earlier->run_count, first->count, later->run_count, second->count);
}

char *report_find_missing_work_in(const struct comparison *comparison, const struct anp_node *node)
{
    const struct anp_node *later = comparison->partners[node->number];
    const double processes[SIDES] = {per_run(node->members[ANP_PROCESSES], node->run_count),
                                     per_run(later->members[ANP_PROCESSES], later->run_count)};
    const double threads[SIDES] = {per_run(node->members[ANP_THREADS], node->run_count),
                                   per_run(later->members[ANP_THREADS], later->run_count)};

    if (later->calls == 0)
        return cli_format("no calls after");
    if (node->calls == 0)
        return comparison->allows_new && !node->run_count
                   ? NULL
                   : cli_format("no calls before; --allow-new lets a new region pass");
    if (processes[AFTER] < processes[BEFORE])
        return cli_format("the %s per run fell from %g to %g",
                          comparison->sides[BEFORE]->summary.ranked ? "ranks" : "processes",
                          processes[BEFORE], processes[AFTER]);
    if (node->items && !later->items)
        return cli_format("it handled items before, and none after");
    /* Fewer threads of a pool may make the same calls, and a harness chooses how many items. */
    if (threads[AFTER] < threads[BEFORE] && !node->items &&
        per_run(later->calls, later->run_count) < per_run(node->calls, node->run_count))
        return cli_format("the threads per run fell from %g to %g, and the calls with them",
                          threads[BEFORE], threads[AFTER]);
    return compare_shares(comparison, node, later);
}
