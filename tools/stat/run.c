/* The order of one run. */
#include "lib/regions/clock.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"

struct progress {
    struct stat_result *result;
    struct workload *workload;
    struct stat_counters counters;
    const struct simulation *simulation; /* or NULL */
    int64_t start, interval_ns;
    struct stat_reading earlier; /* at the end of the latest interval */
};

static struct stat_task *list_tasks(const struct stat_request *request, size_t *count)
{
    const struct stat_ids *processes = &request->processes, *threads = &request->threads;
    struct stat_task *tasks =
        cli_need(calloc(processes->count + threads->count + 1, sizeof *tasks));

    for (size_t i = 0; i < processes->count; i++)
        tasks[(*count)++] = stat_task_with_id(processes->all[i], true);
    for (size_t i = 0; i < threads->count; i++)
        tasks[(*count)++] = stat_task_with_id(threads->all[i], false);
    return tasks;
}

static bool report_interval(struct progress *progress, const struct stat_reading *reading)
{
    struct stat_reading interval = stat_interval(&progress->counters, &progress->earlier, reading);
    const bool reported =
        stat_report_interval(progress->result, &interval, stat_elapsed(&reading->total));

    stat_free_reading(&interval);
    return reported;
}

static bool end_interval(struct progress *progress)
{
    struct stat_reading reading = {0};
    const bool reported =
        stat_read(&progress->counters, STAT_WHILE_RUNNING, anp_system_now() - progress->start,
                  &WORKLOAD_NO_USAGE, &reading) &&
        report_interval(progress, &reading);

    stat_free_reading(&progress->earlier);
    progress->earlier = reading;
    return reported;
}

/* Intervals end at multiples of their length, so that delays do not add up. */
static int64_t next_deadline(const struct progress *progress)
{
    const int64_t now = anp_system_now(), length = progress->interval_ns;

    return length ? now + length - (now - progress->start) % length : 0;
}

/* After a failure, a command is still waited for. */
static bool wait_for_end(struct progress *progress, int *status)
{
    while ((*status = workload_wait(progress->workload, next_deadline(progress))) ==
           WORKLOAD_RUNS) {
        if (!end_interval(progress)) {
            *status = progress->workload->child ? workload_wait(progress->workload, 0) : 0;
            return false;
        }
    }
    return true;
}

/* Gives the number of processes that have not handed in all of their counts. */
static size_t take_simulated_counts(struct progress *progress)
{
    struct anp_sim_shared *shared = progress->simulation->shared;
    const size_t unfinished = __atomic_load_n(&shared->unfinished, __ATOMIC_SEQ_CST);

    if (shared->counts_functions)
        stat_read_functions(progress->result, &progress->counters, progress->simulation);
    memcpy(shared->shown, shared->total.counts, sizeof shared->shown);
    return unfinished;
}

static void mark_partial(anypapi_results *counts)
{
    for (size_t i = 0; i < counts->event_count; i++) {
        if (counts->events[i].status == ANYPAPI_SIMULATED) {
            counts->events[i].status = ANYPAPI_PARTIAL;
            counts->events[i].reason =
                "a process was killed or still runs, so some of its work is missing.";
        }
    }
}

static bool collect(struct progress *progress, struct stat_run *run)
{
    const struct stat_request *request = progress->result->request;
    const bool simulates = sim_is_wanted(request->backend);
    const int64_t elapsed_ns = simulates ? ANP_MISSING : anp_system_now() - progress->start;

    run->usage =
        stat_counts_command(request) && !simulates ? progress->workload->usage : WORKLOAD_NO_USAGE;
    run->fatal_signal = progress->workload->fatal_signal;
    run->unfinished = progress->simulation ? take_simulated_counts(progress) : 0;
    if (!stat_read(&progress->counters, STAT_AT_END, elapsed_ns, &run->usage, &run->reading))
        return false;
    if (run->unfinished)
        mark_partial(&run->reading.total);
    return !progress->interval_ns || report_interval(progress, &run->reading);
}

static int measure(struct progress *progress, struct stat_run *run)
{
    struct stat_result *result = progress->result;
    const bool is_first = !result->output.file;

    /* The file is opened last, so that a mistake in the other options does not empty it. */
    if (!stat_start_counters(&progress->counters, progress->workload->child) ||
        !stat_open_output(result))
        return CLI_EXIT_NOT_RUN;
    if (!is_first && workload_is_interrupted(progress->workload))
        return WORKLOAD_SIGNAL_STATUS + progress->workload->interruption;
    result->method = progress->counters.method;
    /* Starting takes a while for each target. */
    if (!stat_counts_command(result->request) && !stat_reset_counters(&progress->counters))
        return CLI_EXIT_NOT_RUN;
    progress->start = anp_system_now();

    const int refusal = workload_release(progress->workload);
    if (refusal)
        return refusal;
    if (wait_for_end(progress, &run->exit_status) && collect(progress, run))
        return 0;
    return run->exit_status ? run->exit_status : CLI_EXIT_NOT_RUN;
}

static int run_workload(struct progress *progress, const struct simulation *simulation,
                        struct stat_run *run)
{
    const struct stat_request *request = progress->result->request;
    struct workload *workload = progress->workload;
    struct stat_task *tasks = NULL;
    int status = CLI_EXIT_NOT_RUN;

    progress->simulation = simulation;
    if (workload_prepare(workload, simulation ? simulation->command : request->command) &&
        (!simulation || sim_show_to_backend(simulation))) {
        workload->tasks = tasks = list_tasks(request, &workload->task_count);
        status = measure(progress, run);
    }
    /* The next run's command must have the same environment as the first. */
    if (simulation)
        (void)unsetenv(ANP_SIM_TOTALS_VARIABLE);
    stat_free_reading(&progress->earlier);
    stat_close_counters(&progress->counters);
    (void)workload_is_interrupted(workload);
    workload_finish(workload);
    free(tasks);
    return status;
}

int stat_run_once(struct stat_result *result, struct workload *workload, bool is_warmup,
                  struct stat_run *run)
{
    const struct stat_request *request = result->request;
    const bool simulates = sim_is_wanted(request->backend);
    struct progress progress = {result, workload, .counters.request = request,
                                .interval_ns =
                                    is_warmup ? 0 : request->interval_ms * INT64_C(1000000)};
    struct simulation simulation = {0};
    int status = simulates ? sim_prepare(&simulation, request->command,
                                         request->functions ? SIM_FOR_FUNCTIONS : SIM_FOR_TOTALS)
                           : 0;

    result->geometry = simulation.geometry;
    if (status == 0)
        status = run_workload(&progress, simulates ? &simulation : NULL, run);
    sim_finish(&simulation);
    return status;
}
