/* The order of one run. */
#include "lib/base/terms.h"
#include "lib/regions/clock.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"

struct progress {
    struct stat_result *result;
    struct workload *workload;
    struct stat_counters counters;
    const struct simulation *simulation; /* or NULL */
    int64_t start, interval_ns;
    int64_t interval_end, delay_end; /* when each is due, or 0 */
    int64_t read_at;
    struct stat_reading earlier; /* at the end of the latest interval */
    anypapi_set *reference; /* the CPU time and faults of the command and its children, or NULL */
    int64_t cpu_before_exec;
};

/*
 * The kernel stops counting a child that runs a setuid program, or one that its user may not read,
 * and says nothing. But that child's CPU time and faults are still in the command's resource usage.
 */

/*
 * Ordinary processes leave gaps too. Counting ends before a process frees its memory, which is
 * system time, or passes for user time in one that is too short to be sampled. And the faults of
 * MAP_POPULATE are not counted, but their time is, and exceeds that of freeing the pages.
 */
static bool is_more_than_exits(const struct workload *workload, int64_t used_ns, int64_t counted_ns,
                               int64_t counted_faults)
{
    enum { NOISE_NS = 2000000, EXIT_NS_PER_FAULT = 4000 };
    const int64_t missing_ns = used_ns - counted_ns;

    if (missing_ns > NOISE_NS + workload->usage.system_ns + EXIT_NS_PER_FAULT * workload->faults)
        return true;
    return missing_ns > NOISE_NS && missing_ns > counted_ns &&
           workload->faults - counted_faults > workload->faults / 4;
}

static void start_reference(struct progress *progress)
{
    const struct stat_request *request = progress->result->request;
    const anypapi_options options = {
        sizeof options, ANYPAPI_BACKEND_PERF, .flags = ANYPAPI_INHERIT | ANYPAPI_START_ON_EXEC,
        .target = ANYPAPI_TARGET_THREAD, .target_id = progress->workload->child};
    struct timespec used = {0};
    clockid_t clock;

    if (!stat_counts_command(request) || request->no_inherit || sim_is_wanted(request->backend))
        return;
    progress->reference = anypapi_open("task-clock,page-faults", &options);
    if (progress->reference)
        (void)anypapi_start(progress->reference);
    if (clock_getcpuclockid(options.target_id, &clock) == 0)
        (void)clock_gettime(clock, &used);
    progress->cpu_before_exec = (int64_t)used.tv_sec * 1000000000 + used.tv_nsec;
}

static const char uncounted_child[] =
    "the kernel stopped counting a child, as it does for a program that is setuid or that its user "
    "may not read. Count it as that program's owner.";

static void mark_partial(anypapi_results *counts, const char *reason)
{
    for (size_t i = 0; i < counts->event_count; i++) {
        anypapi_count_info *event = &counts->events[i];

        if (stat_count(counts, i) == ANP_MISSING || anp_time_of_run(event->name))
            continue;
        if (!anp_is_estimate(event))
            event->status = ANYPAPI_PARTIAL;
        event->reason = reason;
    }
}

static void check_against_usage(const struct progress *progress, struct stat_run *run)
{
    int64_t counted[2];

    if (!progress->reference || run->usage.user_ns < 0 ||
        anypapi_stop(progress->reference, counted) < 0)
        return;

    const int64_t used = run->usage.user_ns + run->usage.system_ns - progress->cpu_before_exec;
    if (!is_more_than_exits(progress->workload, used, counted[0], counted[1]))
        return;
    mark_partial(&run->reading.total, uncounted_child);
    for (size_t i = 0; i < run->reading.part_count; i++)
        mark_partial(&run->reading.parts[i].counts, uncounted_child);
}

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
        stat_report_interval(progress->result, &interval, progress->read_at - progress->start);

    stat_free_reading(&interval);
    return reported;
}

/* The time that a reading covers, if it is taken now. */
static int64_t time_reading(struct progress *progress)
{
    progress->read_at = anp_system_now();
    return stat_may_pause(progress->result->request) ? stat_counted_time(&progress->counters)
                                                     : progress->read_at - progress->start;
}

static bool end_interval(struct progress *progress)
{
    struct stat_reading reading = {0};
    const bool reported = stat_read(&progress->counters, STAT_WHILE_RUNNING, time_reading(progress),
                                    &WORKLOAD_NO_USAGE, &reading) &&
                          report_interval(progress, &reading);

    stat_free_reading(&progress->earlier);
    progress->earlier = reading;
    return reported;
}

/* Intervals end at multiples of their length, so that delays do not add up. */
static int64_t next_interval_end(const struct progress *progress)
{
    const int64_t now = anp_system_now(), length = progress->interval_ns;

    return length ? now + length - (now - progress->start) % length : 0;
}

static int64_t next_deadline(const struct progress *progress)
{
    const int64_t interval = progress->interval_end, delay = progress->delay_end;

    return delay && (!interval || delay < interval) ? delay : interval;
}

static bool do_what_is_due(struct progress *progress)
{
    const int64_t now = anp_system_now();
    bool done = stat_obey_control(&progress->counters, progress->workload);

    if (done && progress->delay_end && now >= progress->delay_end) {
        progress->delay_end = 0;
        done = stat_pause(&progress->counters, false);
    }
    if (done && progress->interval_end && now >= progress->interval_end) {
        done = end_interval(progress);
        progress->interval_end = next_interval_end(progress);
    }
    return done;
}

/* After a failure, a command is still waited for, and its orders are answered. */
static bool wait_for_end(struct progress *progress, int *status)
{
    const struct stat_request *request = progress->result->request;
    bool succeeded = true;

    progress->interval_end = next_interval_end(progress);
    if (request->delay_ms > 0)
        progress->delay_end = progress->start + request->delay_ms * INT64_C(1000000);
    progress->workload->control = request->control;
    while ((*status = workload_wait(progress->workload, next_deadline(progress))) ==
           WORKLOAD_RUNS) {
        succeeded &= do_what_is_due(progress);
        if (!succeeded && !progress->workload->child) {
            *status = 0;
            break;
        }
        if (!succeeded)
            progress->interval_end = 0;
    }
    return succeeded;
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

static bool collect(struct progress *progress, struct stat_run *run)
{
    const struct stat_request *request = progress->result->request;
    const bool simulates = sim_is_wanted(request->backend);
    const int64_t elapsed_ns = simulates ? ANP_MISSING : time_reading(progress);

    run->usage =
        stat_counts_command(request) && !simulates ? progress->workload->usage : WORKLOAD_NO_USAGE;
    run->fatal_signal = progress->workload->fatal_signal;
    run->unfinished = progress->simulation ? take_simulated_counts(progress) : 0;
    if (!stat_read(&progress->counters, STAT_AT_END, elapsed_ns, &run->usage, &run->reading))
        return false;
    if (run->unfinished)
        mark_partial(&run->reading.total, ANP_SIM_UNFINISHED);
    check_against_usage(progress, run);
    /* The kernel tells only the times of the whole run. */
    if (stat_may_pause(request))
        run->usage.user_ns = run->usage.system_ns = -1;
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
    if (!stat_pause(&progress->counters, result->request->delay_ms != 0) ||
        ((!stat_counts_command(result->request) || result->request->delay_ms) &&
         !stat_reset_counters(&progress->counters)))
        return CLI_EXIT_NOT_RUN;
    start_reference(progress);
    progress->start = progress->counters.since = anp_system_now();
    progress->counters.counted_ns = 0;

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
    const char **environment = stat_make_environment(request);
    struct stat_task *tasks = NULL;
    int status = CLI_EXIT_NOT_RUN;

    progress->simulation = simulation;
    if (workload_prepare(workload, simulation ? simulation->command : request->command,
                         environment) &&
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
    if (!workload_finish_input(&workload->input) && status == 0)
        status = CLI_EXIT_NOT_RUN;
    anypapi_close(progress->reference);
    free(tasks);
    free(environment);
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
