/* The mean of the runs, and its spread. */
#include "tools/stat/stat.h"

enum { ELAPSED = ANYPAPI_MAX_EVENTS };

static long double sample(const struct stat_result *result, size_t run, size_t event)
{
    const anypapi_results *counts = &result->runs[run].reading.total;

    if (event == ELAPSED)
        return (long double)stat_elapsed(counts);
    return (long double)stat_count(counts, event) * counts->events[event].scale;
}

/* As in perf, the spread is the standard error of the mean, in per cent of the mean. */
static long double find_mean(const struct stat_result *result, size_t event, double *spread)
{
    const long double count = (long double)result->run_count;
    long double sum = 0, squares = 0;

    for (size_t i = 0; i < result->run_count; i++)
        sum += sample(result, i, event);

    const long double mean = sum / count;
    for (size_t i = 0; i < result->run_count; i++)
        squares += (sample(result, i, event) - mean) * (sample(result, i, event) - mean);
    *spread =
        squares == 0 ? 0 : 100 * sqrt((double)(squares / (count - 1) / count)) / fabs((double)mean);
    return mean;
}

/* A mean of only some runs would not be comparable with the other events' means. */
static void explain_gap(struct stat_result *result, size_t event)
{
    anypapi_count_info *info = &result->total.events[event];
    size_t gaps = 0;

    for (size_t i = 0; i < result->run_count; i++)
        gaps += stat_count(&result->runs[i].reading.total, event) == ANP_MISSING;
    if (gaps == result->run_count)
        return;

    char *reason = cli_format("it has no count in %zu of %zu runs: %s", gaps, result->run_count,
                              info->reason[0] ? info->reason : "its turn never came.");
    info->reason = anp_model_keep(&result->total, reason);
    free(reason);
}

static void average_event(struct stat_result *result, size_t event)
{
    anypapi_results *total = &result->total;
    anypapi_count_info *info = &total->events[event];

    for (size_t i = 1; i < result->run_count; i++) {
        if (!stat_merge_status(total, event, &result->runs[i].reading.total)) {
            explain_gap(result, event);
            return;
        }
    }

    const long double mean = find_mean(result, event, &result->spreads[event]);
    if (stat_is_whole(info) && mean == (long double)(int64_t)mean) {
        stat_set_count(total, event, (int64_t)mean);
        return;
    }
    /* As for a count that holds a double, the scale takes in the value. */
    info->holds_double = 1;
    info->scale = (double)mean;
    stat_set_count(total, event, 1);
}

static struct workload_usage average_usage(const struct stat_result *result)
{
    struct workload_usage usage = {0};

    for (size_t i = 0; i < result->run_count; i++) {
        const struct workload_usage *own = &result->runs[i].usage;

        if (own->user_ns < 0)
            return WORKLOAD_NO_USAGE;
        usage.user_ns += own->user_ns;
        usage.system_ns += own->system_ns;
        if (own->peak_bytes > usage.peak_bytes)
            usage.peak_bytes = own->peak_bytes;
    }
    if (result->run_count > 1) {
        usage.user_ns /= (int64_t)result->run_count;
        usage.system_ns /= (int64_t)result->run_count;
    }
    return usage;
}

void stat_summarise(struct stat_result *result)
{
    anypapi_results *total = &result->total;

    stat_counts_copy(total, &result->runs[0].reading.total);
    result->usage = average_usage(result);
    result->elapsed_spread = NAN;
    for (size_t i = 0; i < total->event_count; i++) {
        result->spreads[i] = NAN;
        if (result->run_count > 1)
            average_event(result, i);
    }
    if (result->run_count > 1 && stat_elapsed(total) != ANP_MISSING)
        stat_set_elapsed(total, llroundl(find_mean(result, ELAPSED, &result->elapsed_spread)));
}

int64_t stat_whole_count(const struct stat_result *result, const anypapi_results *counts,
                         size_t event)
{
    if (stat_count(counts, event) == ANP_MISSING || stat_is_whole(&counts->events[event]))
        return stat_count(counts, event);
    if (counts == &result->total && stat_is_whole(&result->runs[0].reading.total.events[event]))
        return llround(stat_value(counts, event));
    return ANP_MISSING;
}

/* On a CPU the clocks also run while it is idle, and so say nothing of its use. */
double stat_cpus_utilised(const struct stat_result *result)
{
    const anypapi_results *total = &result->total;
    const int clock = anp_model_find_event(total, "task-clock");
    double busy_ns = clock < 0 ? NAN : stat_value(total, (size_t)clock);

    if (isnan(busy_ns) && result->usage.user_ns >= 0)
        busy_ns = (double)(result->usage.user_ns + result->usage.system_ns);
    if (stat_counts_cpus(result->request) || stat_elapsed(total) <= 0)
        return NAN;
    return busy_ns / (double)stat_elapsed(total);
}
