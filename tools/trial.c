#include "tools/cli.h"
#include <string.h>

char *trial_last_reason(const char *event)
{
    const char *message = anypapi_last_error();
    char *subject = cli_format("cannot count \"%s\": ", event);

    if (anp_starts_with(message, subject))
        message += strlen(subject);
    free(subject);
    return cli_format("%s", message);
}

/* Starts and stops a set whose events were `added`, and closes it. */
static struct trial try_set(anypapi_set *set, bool added, const char *name, int expected_error)
{
    anypapi_count_info info = {.size = sizeof info};
    struct trial trial = {0};
    int64_t counts[ANYPAPI_MAX_EVENTS];

    if (added && anypapi_start(set) == 0 && anypapi_stop(set, counts) == 0 &&
        anypapi_describe(set, 0, &info) == 0) {
        trial.backend = (int)info.backend;
        trial.approximate = info.approximate;
    } else {
        trial.error = anypapi_last_code();
    }
    trial.reason = trial.error && trial.error != expected_error ? trial_last_reason(name)
                                                                : cli_format("%s", "");
    anypapi_close(set);
    return trial;
}

struct trial trial_run_expecting(const char *event, uint32_t backend, int expected_error)
{
    const anypapi_options options = {sizeof options, backend, .flags = ANYPAPI_NO_PARK};
    anypapi_set *set = anypapi_create(&options);

    return try_set(set, set && anypapi_add_event(set, event) == 0, event, expected_error);
}

struct trial trial_run(const char *event, uint32_t backend)
{
    return trial_run_expecting(event, backend, 0);
}

/* Its events may take turns on the counters, as they do in "anypapi stat". */
struct trial trial_run_metric(const char *metric, uint32_t backend)
{
    const anypapi_options options = {sizeof options, backend,
                                     .flags = ANYPAPI_NO_PARK | ANYPAPI_MULTIPLEX};
    anypapi_metrics *parsed = anypapi_metrics_parse(metric);
    anypapi_set *set = parsed ? anypapi_create(&options) : NULL;
    const struct trial trial =
        try_set(set, set && anypapi_metrics_add_events(parsed, set) == 0, metric, 0);

    anypapi_metrics_free(parsed);
    return trial;
}
