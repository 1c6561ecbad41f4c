#include "tools/trial.h"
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

struct trial trial_run(const char *event, uint32_t backend)
{
    const anypapi_options options = {sizeof options, backend, .flags = ANYPAPI_NO_PARK};
    anypapi_count_info info = {.size = sizeof info};
    anypapi_set *set = anypapi_create(&options);
    struct trial trial = {0};
    int64_t count;

    if (set && anypapi_add_event(set, event) == 0 && anypapi_start(set) == 0 &&
        anypapi_stop(set, &count) == 0 && anypapi_describe(set, 0, &info) == 0) {
        trial.backend = (int)info.backend;
        trial.approximate = info.approximate;
        trial.reason = cli_format("%s", "");
    } else {
        trial.error = anypapi_last_code();
        trial.reason = trial_last_reason(event);
    }
    anypapi_close(set);
    return trial;
}
