/* anypapi stat: the series of runs, and its exit status. */
#include "tools/cli.h"
#include "tools/stat/stat.h"

static void forget_runs(struct stat_result *result)
{
    for (size_t i = 0; i < result->run_count; i++)
        stat_free_reading(&result->runs[i].reading);
    for (size_t i = 0; i < result->note_count; i++)
        free(result->notes[i]);
    stat_free_functions(result);
    free(result->runs);
    free(result->notes);
    anp_model_clear(&result->total);
    *result = (struct stat_result){result->request, .output = result->output};
}

static int status_of_interruption(const struct workload *workload)
{
    return workload->interruption ? WORKLOAD_SIGNAL_STATUS + workload->interruption : 0;
}

/* Returns 0, or the exit status. */
static int warm_up(struct stat_result *result, struct workload *workload)
{
    int status = 0;

    for (int32_t i = 0; status == 0 && i < result->request->warmups; i++) {
        struct stat_run run = {0};

        status = stat_run_once(result, workload, true, &run);
        stat_free_reading(&run.reading);
        result->failed_warmups += run.exit_status != 0;
        if (workload->interruption) {
            (void)cli_fail("the warm-up was interrupted, so nothing was counted.");
            status = status_of_interruption(workload);
        }
    }
    return status;
}

/* A run that was cut short would spoil the mean, so it is kept only if there is no other. */
static void make_runs(struct stat_result *result, struct workload *workload, size_t wanted)
{
    int failure = 0;

    while (!failure && !workload->interruption && result->run_count < wanted) {
        struct stat_run run = {0};

        failure = stat_run_once(result, workload, false, &run);
        if (failure || (workload->interruption && result->run_count))
            stat_free_reading(&run.reading);
        else
            *(struct stat_run *)cli_need(
                anp_append(&result->runs, &result->run_count, sizeof run)) = run;
        if (failure || run.exit_status)
            result->exit_status = failure ? failure : run.exit_status;
    }
    result->ended_early = result->run_count < wanted;
    if (result->ended_early && workload->interruption)
        result->exit_status = status_of_interruption(workload);
}

static bool meets_requirement(const struct stat_result *result)
{
    if (!result->request->require)
        return true;
    for (size_t i = 0; i < result->run_count; i++)
        if (result->runs[i].unfinished)
            return cli_fail("--require: the counts leave out processes that SIGKILL ended, or that "
                            "still run.");
    return stat_require(&result->total);
}

/* False if the runs were not made or reported as they should be, whatever the command's status. */
static bool run_and_report(struct stat_result *result, struct workload *workload, int *status)
{
    const int32_t runs = result->request->runs;
    bool succeeded = false;

    make_runs(result, workload, runs ? (size_t)runs : 1);
    if (result->run_count) {
        stat_summarise(result);
        stat_add_notes(result);
        succeeded = stat_report(result) && meets_requirement(result);
    }
    *status = result->exit_status || succeeded ? result->exit_status : CLI_EXIT_NOT_RUN;
    forget_runs(result);
    return succeeded;
}

static int run(const struct stat_request *request)
{
    struct stat_result result = {.request = request};
    struct workload workload = {.input.repeats = request->runs > 1 || request->warmups > 0 ||
                                                 (request->repeats && request->runs == 0)};
    int status = warm_up(&result, &workload);
    bool goes_on = status == 0;

    while (goes_on) {
        goes_on = run_and_report(&result, &workload, &status) && request->runs == 0;
        if (goes_on && workload.interruption) {
            status = status_of_interruption(&workload);
            goes_on = false;
        }
    }
    stat_close_output(&result);
    workload_pass_on_interruption(&workload, status);
    return status;
}

int command_stat(int argc, char **argv)
{
    struct stat_request request;
    int status;

    /* Whole lines keep the report apart from what other processes write there. */
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    if (stat_parse_request(&request, argc, argv, &status))
        status = run(&request);
    stat_free_request(&request);
    return status;
}
