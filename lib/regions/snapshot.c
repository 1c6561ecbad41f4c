/* Copies the threads' totals while they go on counting. */
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/regions/recorder.h"
#include "lib/report/model.h"
#include "lib/set/options.h"
#include <sched.h>
#include <unistd.h>

/* Other threads' CPU time is worth a note from this much on, and this part of a region's time. */
enum { NOTABLE_NS = 1000000, NOTABLE_PART = 20 };

/* Returns the number of calls. The thread may end another meanwhile, and then it starts over. */
static int64_t copy_columns(const struct anp_recorder *recorder, const struct anp_path *path,
                            struct anp_totals *totals, int64_t *items)
{
    for (;; sched_yield()) {
        const int64_t version = atomic_load_explicit(&path->version, memory_order_acquire);

        for (size_t i = 0; i < recorder->column_count; i++) {
            const struct anp_path_column *column = &path->columns[i];
            const struct anp_path_sums *sums = &column->sums[anp_sums_at(version)];

            totals[i] =
                (struct anp_totals){ANP_GET(sums->inclusive),
                                    version & ANP_BROKEN_OFF ? ANP_MISSING : ANP_GET(sums->self),
                                    ANP_GET(column->minimum), ANP_GET(column->maximum)};
        }
        *items = anp_items_of_ended_calls(path, version);
        atomic_thread_fence(memory_order_acquire);
        if (version / ANP_ONE_CALL == ANP_GET(path->version) / ANP_ONE_CALL)
            return version / ANP_ONE_CALL;
    }
}

/* Calls in which the event was never scheduled have no count, so the extremes are not known. */
static struct anp_totals fill_gaps(struct anp_totals counts, const struct anp_totals *enabled,
                                   const struct anp_totals *gaps)
{
    if (gaps->inclusive == 0)
        return counts;
    return (struct anp_totals){anp_fill_gap(counts.inclusive, enabled->inclusive, gaps->inclusive),
                               anp_fill_gap(counts.self, enabled->self, gaps->self), ANP_MISSING,
                               ANP_MISSING};
}

static void fill_row(const struct anp_recorder *recorder, const struct anp_path *path,
                     struct anp_row *row)
{
    const anypapi_profile *profile = recorder->profile;
    struct anp_totals columns[recorder->column_count];
    const int64_t begun = atomic_load(&path->begun);
    const int64_t calls = copy_columns(recorder, path, columns, &row->items);

    row->calls = calls;
    row->unfinished = begun > row->calls ? begun - row->calls : 0;
    if (calls <= 0)
        return;
    if (!profile->about.untimed)
        row->totals[0] = columns[0];
    row->unmarked_ns = ANP_GET(path->others_ns);
    for (size_t i = 0, column = 0; i < profile->about.event_count; i++) {
        if (profile->about.events[i].status == ANYPAPI_UNAVAILABLE ||
            columns[++column].inclusive == ANP_MISSING)
            continue;
        row->totals[i + 1] =
            anp_profile_multiplexes(profile)
                ? fill_gaps(columns[column], &columns[anp_enabled_column(recorder)],
                            &columns[column + profile->countable_count])
                : columns[column];
    }
}

static void add_statuses(const struct anp_recorder *recorder, anypapi_results *results)
{
    const anypapi_profile *profile = recorder->profile;
    const int64_t span = ANP_GET(recorder->span);

    for (size_t i = 0, countable = 0; i < results->event_count; i++) {
        anypapi_count_info *event = &results->events[i];

        if (profile->about.events[i].status == ANYPAPI_UNAVAILABLE)
            continue;

        const double covered = (double)ANP_GET(recorder->covered[countable++]);
        if (span > 0 && anp_backend_with_id((int)recorder->backend)->hides_coverage)
            anp_model_worsen(results, i, ANYPAPI_COVERAGE_UNKNOWN, -1, "");
        else if (span > 0)
            anp_model_worsen(results, i, covered > 0 ? ANYPAPI_SCALED : ANYPAPI_NEVER_SCHEDULED,
                             covered < (double)span ? covered / (double)span : 1, "");
        anp_model_worsen(results, i, recorder->status, recorder->status == ANYPAPI_COUNTED,
                         recorder->reason);
        if (recorder->backend == ANYPAPI_BACKEND_SIM && recorder->status == ANYPAPI_COUNTED)
            anp_model_worsen(results, i, ANYPAPI_SIMULATED, 1, "");
        if (recorder->backend && recorder->backend != event->backend && !event->approximate) {
            event->approximate = 1;
            event->note = "Some threads used the other backend, whose definition may differ.";
        }
    }
}

static void add_thread(const struct anp_recorder *recorder, anypapi_results *results)
{
    struct anp_thread_row *thread = anp_model_add_thread(results);
    struct anp_path *path = recorder->root;

    if (!thread)
        return;
    *thread = (struct anp_thread_row){recorder->thread_id,
                                      recorder->backend,
                                      ANP_GET(recorder->stray_ends),
                                      .refused = ANP_GET(recorder->refused),
                                      .mark_ns = ANP_GET(recorder->mark_ns),
                                      .lifetime = recorder->lifetime};
    if (!recorder->exited)
        thread->lifetime.last = anp_microseconds_since_1970();
    path->row = -1;
    while ((path = atomic_load_explicit(&path->next, memory_order_acquire))) {
        /* A path that has not been begun since a reset is left out. */
        const bool is_idle = !ANP_GET(path->begun) || (path->depth > 1 && path->parent->row < 0);

        path->row = is_idle ? -1 : (int32_t)results->row_count;
        if (is_idle)
            continue;

        struct anp_row *row = anp_model_add_row(results, path->name, path->parent->row);
        if (!row)
            return;
        fill_row(recorder, path, row);
    }
    add_statuses(recorder, results);
}

static void start_with_events(const anypapi_profile *profile, anypapi_results *results)
{
    anp_model_init(results);
    for (size_t i = 0; i < profile->about.event_count; i++)
        anp_model_add_event(results, &profile->about.events[i]);
}

bool anp_fold_thread(anypapi_profile *profile, struct anp_recorder *recorder)
{
    struct anp_summary *folded = &profile->folded;
    anypapi_results results;

    start_with_events(profile, &results);
    if (!results.failed)
        add_thread(recorder, &results);
    recorder->folded_as = folded->members[ANP_PROCESSES] + 1;
    if (!results.failed)
        anp_summary_add(folded, &results);

    const bool done = !results.failed && !folded->about.failed;
    if (!done)
        recorder->folded_as = 0;
    anp_model_clear(&results);
    folded->about.failed = false;
    /* The first thread brings the events, which may now be incomplete. */
    if (folded->members[ANP_THREADS] == 0)
        anp_summary_clear(folded);
    return done;
}

/* A thread stays in the list until its folding has freed what it used. */
static bool is_folded(const anypapi_profile *profile, const struct anp_recorder *recorder)
{
    return recorder->folded_as && recorder->folded_as <= profile->folded.members[ANP_PROCESSES];
}

/* The rows have the CPU time of all other threads. Those with regions of their own are no loss. */
static void keep_unmarked_time(const anypapi_profile *profile, anypapi_results *results)
{
    int64_t unmarked = results->process == getpid()
                           ? anp_cpu_time(CLOCK_PROCESS_CPUTIME_ID) - profile->exited_cpu_ns
                           : 0;

    for (const struct anp_recorder *each = profile->recorders; each; each = each->next)
        if (!each->exited)
            unmarked -= anp_cpu_time(each->cpu_clock);
    for (struct anp_row *row = results->rows; row < results->rows + results->row_count; row++) {
        row->unmarked_ns = anp_lower(row->unmarked_ns, unmarked);
        if (row->unmarked_ns < NOTABLE_NS ||
            row->unmarked_ns < row->totals[0].inclusive / NOTABLE_PART)
            row->unmarked_ns = 0;
    }
}

void anp_snapshot(anypapi_profile *profile, anypapi_results *results)
{
    const anypapi_results *about = &profile->about;

    start_with_events(profile, results);
    results->host = anp_model_keep(results, about->host);
    results->cpu = anp_model_keep(results, about->cpu);
    results->program = anp_model_keep(results, about->program);
    results->started = anp_model_keep(results, about->started);
    results->job = anp_model_keep(results, about->job);
    results->family = anp_model_keep(results, about->family);
    results->rank = about->rank;
    results->untimed = about->untimed;
    results->process = about->process;
    results->process_scope = about->process_scope;
    for (const struct anp_recorder *each = profile->recorders; each && !results->failed;
         each = each->next)
        if (!each->is_outdated && !is_folded(profile, each))
            add_thread(each, results);
    if (profile->folded.members[ANP_THREADS] > 0)
        anp_summary_export(&profile->folded, results);
    if (results->row_count > 0)
        keep_unmarked_time(profile, results);
}

void anp_snapshot_with_metrics(anypapi_profile *profile, anypapi_results *results)
{
    sigset_t mask;

    /* It numbers the paths, as the writer does. */
    anp_begin_change(&mask);
    anp_snapshot(profile, results);
    anp_end_change(&mask);
    for (size_t i = 0; i < profile->about.metric_count; i++)
        anp_model_add_metrics(results, profile->about.metrics[i]);
}

anypapi_results *anypapi_results_of_regions(anypapi_profile *profile)
{
    const struct anp_failure earlier = anp_enter();
    anypapi_results model;
    anypapi_results *results = NULL;

    profile = anp_profile_or_default(profile);
    if (profile) {
        anp_snapshot_with_metrics(profile, &model);
        results = anp_results_from(&model);
    }
    (void)anp_leave(earlier, results ? 0 : anypapi_last_code());
    return results;
}
