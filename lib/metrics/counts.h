/* How to take the counts that a set gives. Inline, so that the command can use it too. */
#ifndef ANP_METRICS_COUNTS_H
#define ANP_METRICS_COUNTS_H

#include <anypapi.h>
#include <stdbool.h>
#include <string.h>

/* What a formula over regions may use besides events: the numbers of calls and of items, and the
 * seconds that all threads together spent in the region. */
#define ANP_CALLS "calls"
#define ANP_ITEMS "items"
#define ANP_THREAD_TIME "thread-time"

enum { ANP_REGION_INPUTS = 3 };

static inline const char *anp_region_input(size_t index)
{
    static const char *const names[ANP_REGION_INPUTS] = {ANP_CALLS, ANP_ITEMS, ANP_THREAD_TIME};

    return names[index];
}

static inline bool anp_status_has_count(uint32_t status)
{
    return status == ANYPAPI_COUNTED || status == ANYPAPI_SIMULATED || status == ANYPAPI_SCALED ||
           status == ANYPAPI_COVERAGE_UNKNOWN;
}

/* The status decides, but a caller may also put ANYPAPI_NO_COUNT where -1 cannot be a count. */
static inline bool anp_is_count(const anypapi_count_info *info, int64_t count)
{
    const bool may_be_negative = info->terms > 1 || info->formula[0] == '-' ||
                                 strchr(info->formula, ' ') || strstr(info->formula, ":::");

    return anp_status_has_count(info->status) && (count != ANYPAPI_NO_COUNT || may_be_negative);
}

/* A count's value is count * scale. One that holds a double becomes 1, and *scale takes it in. */
static inline void anp_unpack_double(const anypapi_count_info *info, int64_t *count, double *scale)
{
    double value;

    if (!info->holds_double)
        return;
    memcpy(&value, count, sizeof value);
    *scale = info->scale * value;
    *count = 1;
}

#endif
