/* Whether an event can be counted here and now, found by counting it. */
#ifndef TOOLS_TRIAL_H
#define TOOLS_TRIAL_H

#include <stdbool.h>
#include <stdint.h>

struct trial {
    int error; /* 0 if it counted */
    int backend; /* that counted it */
    bool approximate;
    char *reason; /* "" if it counted; the caller frees it */
};

struct trial trial_run(const char *event, uint32_t backend);

/* The same for all the events of a built-in metric. */
struct trial trial_run_metric(const char *metric, uint32_t backend);

/* The library's latest explanation, without the event's name in front. The caller frees it. */
char *trial_last_reason(const char *event);

#endif
