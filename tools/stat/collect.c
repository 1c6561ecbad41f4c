/* From a stopped set to what is reported. */
#include "lib/base/terms.h"
#include "lib/metrics/counts.h"
#include "tools/stat/stat.h"
#include <string.h>

static void add_note(struct stat_result *result, char *note)
{
    *(char **)cli_need(anp_append(&result->notes, &result->note_count, sizeof note)) = note;
}

/* Whether the name has perf's :u or /u, or libpfm4's :u or :u=1. */
static bool says_user_mode(const char *name)
{
    for (const char *at = strpbrk(name, ":/"); at; at = strpbrk(at + 1, ":/"))
        if (at[1] == 'u' && (at[2] == '\0' || at[2] == ':' || at[2] == '='))
            return true;
    return false;
}

static char *make_label(const anypapi_count_info *info, bool user_only)
{
    anp_name_buffer label;
    const char *name = anp_event_label(info->name, label) ? label : info->name;

    if (!user_only || info->error || (info->domain & ~(uint32_t)ANYPAPI_IDLE) != ANYPAPI_USER ||
        says_user_mode(info->name) || anp_time_of_run(info->name))
        return cli_format("%s", name);
    return cli_format("%s%s", name, name[strlen(name) - 1] == '/' ? "u" : ":u");
}

/* One note for all the events that are missing for the same reason as the one at `index`. */
static void note_missing(struct stat_result *result, size_t index)
{
    const anypapi_count_info *events = result->model.events;
    char *names = NULL;

    for (size_t i = 0; i < index; i++)
        if (strcmp(events[i].reason, events[index].reason) == 0)
            return;
    for (size_t i = index; i < result->model.event_count; i++)
        if (strcmp(events[i].reason, events[index].reason) == 0)
            cli_append(&names, ", ", result->labels[i]);
    add_note(result, cli_format("Not counted: %s: %s", names, events[index].reason));
    free(names);
}

static bool started_before_exec(const struct stat_result *result)
{
    anypapi_options options = {.size = sizeof options};

    return !result->request->pid && anypapi_get_options(result->set, &options) == 0 &&
           !(options.flags & ANYPAPI_START_ON_EXEC);
}

static void note_simulation(struct stat_result *result)
{
    add_note(result, cli_format("Simulated, in user mode, with the caches %s. \"anypapi explain "
                                "EVENT\" says how that differs from hardware.",
                                result->simulation->geometry.text));
    if (result->totals.unfinished)
        add_note(result, cli_format("The counts leave out processes that SIGKILL ended, or that "
                                    "still run: %zu.",
                                    result->totals.unfinished));
}

static void add_notes(struct stat_result *result)
{
    if (result->simulation)
        note_simulation(result);
    for (size_t i = 0; i < result->model.event_count; i++) {
        const anypapi_count_info *event = &result->model.events[i];

        if (event->reason[0])
            note_missing(result, i);
        else if (event->approximate)
            add_note(result, cli_format("%s is approximate: %s", result->labels[i], event->note));
    }
    if (started_before_exec(result))
        add_note(result, cli_format("PAPI cannot wait for an exec, so counting started just "
                                    "before the command did."));
    if (result->fatal_signal)
        add_note(result, cli_format("Signal %d (%s) ended the command.", result->fatal_signal,
                                    strsignal(result->fatal_signal)));
}

/* No counter gives duration_time and its kin, so the set has skipped them. */
static void take_time_of_run(const struct stat_result *result, anypapi_count_info *info,
                             int64_t *count)
{
    const enum anp_time_of_run time = anp_time_of_run(info->name);
    const int64_t times[] = {0, result->elapsed_ns, result->user_ns, result->system_ns};
    const uint32_t domains[] = {0, ANYPAPI_USER | ANYPAPI_KERNEL, ANYPAPI_USER, ANYPAPI_KERNEL};

    if (!time || info->error != ANYPAPI_EUNAVAILABLE)
        return;
    info->unit = "ns";
    if (result->simulation) {
        info->reason = "in a simulation it would measure Valgrind, and not the program.";
        return;
    }
    info->reason = times[time] < 0 ? "it is known only for a command that anypapi starts." : "";
    if (times[time] < 0)
        return;
    info->status = ANYPAPI_COUNTED;
    info->error = 0;
    info->coverage = 1;
    info->domain = domains[time];
    *count = times[time];
}

static bool add_event(struct stat_result *result, size_t index, int64_t *count)
{
    anypapi_count_info info = {.size = sizeof info};

    if (anypapi_describe(result->set, index, &info) < 0)
        return cli_fail_library();
    take_time_of_run(result, &info, count);
    if (anp_status_has_count(info.status))
        anp_unpack_double(&info, count, &info.scale);
    else
        *count = ANP_MISSING;
    cli_need(anp_model_add_event(&result->model, &info));

    char *label = make_label(&info, result->user_only);
    result->labels[index] = anp_model_keep(&result->model, label);
    free(label);
    return true;
}

/* The metrics that were asked for, and the built-in ones that the counts allow. */
static void add_metrics(anypapi_results *model, const anypapi_metrics *asked_for)
{
    anypapi_metrics *builtin = cli_need(anypapi_metrics_builtin());
    double value;

    anp_model_add_metrics(model, asked_for);
    for (size_t i = 0; !model->failed && i < anypapi_metrics_size(builtin); i++) {
        const anypapi_metric_info metric = anp_metric_info(builtin, i);

        if (anp_model_evaluate(model, builtin, i, model->rows, &value) !=
            ANYPAPI_METRIC_NOT_AVAILABLE)
            model->failed |= !anp_model_add_metric(model, &metric);
    }
    anypapi_metrics_free(builtin);
}

bool stat_collect(struct stat_result *result)
{
    int64_t values[1 + ANYPAPI_MAX_EVENTS] = {result->elapsed_ns};
    const int stopped = anypapi_stop(result->set, values + 1);

    /* Each event of a set that lost its counters says so itself. */
    if (stopped < 0 && stopped != ANYPAPI_ELOST)
        return cli_fail_library();
    anp_model_init(&result->model);
    for (size_t i = 0; i < anypapi_size(result->set); i++)
        if (!add_event(result, i, &values[i + 1]))
            return false;
    anp_model_add_call(&result->model, "", anypapi_backend_of(result->set), values);
    add_metrics(&result->model, result->request->metrics);
    if (result->model.failed)
        cli_need(NULL);
    add_notes(result);
    return true;
}

void stat_free_result(struct stat_result *result)
{
    for (size_t i = 0; i < result->note_count; i++)
        free(result->notes[i]);
    free(result->notes);
    anp_model_clear(&result->model);
    anypapi_close(result->set);
}
