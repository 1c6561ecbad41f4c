/* --require */
#include "tools/stat/counters.h"

static bool is_in_full(const anypapi_count_info *info)
{
    if (info->status == ANYPAPI_COUNTED || info->status == ANYPAPI_SIMULATED ||
        info->status == ANYPAPI_NOT_STARTED)
        return true;
    if (info->reason[0])
        return cli_fail("--require: \"%s\" is not counted: %s", info->name, info->reason);
    return cli_fail(
        "--require: \"%s\" took turns with other events, and so missed part of the run. "
        "Count fewer events at once.",
        info->name);
}

bool stat_require(const anypapi_results *counts)
{
    bool met = true;

    for (size_t i = 0; i < counts->event_count; i++)
        met &= is_in_full(&counts->events[i]);
    return met;
}
