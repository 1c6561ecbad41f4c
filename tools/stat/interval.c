/* An interval is the difference of two readings, so that the intervals add up to the total. */
#include "lib/base/terms.h"
#include "tools/stat/counters.h"

static void subtract(const struct stat_counters *counters, const anypapi_results *earlier,
                     const anypapi_results *later, anypapi_results *interval)
{
    stat_counts_copy(interval, later);
    for (size_t i = 0; i < later->event_count; i++) {
        if (!counters->shares[i].is_additive && !anp_time_of_run(later->events[i].name))
            stat_drop_count(interval, i, ANYPAPI_UNAVAILABLE,
                            "it cannot be divided among intervals. Write its formula as a metric "
                            "with -M.");
        if (earlier && stat_merge_status(interval, i, earlier))
            stat_set_count(interval, i, anp_minus(stat_count(later, i), stat_count(earlier, i)));
    }
    if (earlier)
        stat_set_elapsed(interval, stat_elapsed(later) - stat_elapsed(earlier));
}

struct stat_reading stat_interval(const struct stat_counters *counters,
                                  const struct stat_reading *earlier,
                                  const struct stat_reading *later)
{
    const bool is_first = earlier->total.row_count == 0;
    struct stat_reading interval = {.thread_count = later->thread_count};

    subtract(counters, is_first ? NULL : &earlier->total, &later->total, &interval.total);
    interval.threads = cli_need(calloc(later->thread_count + 1, sizeof *interval.threads));
    for (size_t i = 0; i < later->thread_count; i++) {
        interval.threads[i] = later->threads[i];
        subtract(counters, is_first ? NULL : &earlier->threads[i].counts, &later->threads[i].counts,
                 &interval.threads[i].counts);
    }
    return interval;
}
