/* Arithmetic on counts, in which whatever is missing stays missing. */
#include "lib/base/terms.h"
#include "tools/stat/stat.h"

void stat_counts_finish(anypapi_results *counts, int backend, const int64_t *values)
{
    anp_model_add_call(counts, "", backend, values);
    if (counts->failed)
        cli_need(NULL);
}

void stat_counts_copy(anypapi_results *copy, const anypapi_results *counts)
{
    int64_t values[1 + ANYPAPI_MAX_EVENTS] = {stat_elapsed(counts)};

    anp_model_init(copy);
    for (size_t i = 0; i < counts->event_count; i++) {
        cli_need(anp_model_add_event(copy, &counts->events[i]));
        values[i + 1] = stat_count(counts, i);
    }
    stat_counts_finish(copy, (int)counts->threads[0].backend, values);
}

void stat_take_count(anypapi_results *counts, size_t event, const anypapi_results *source)
{
    const anypapi_count_info *from = &source->events[event];
    anypapi_count_info *info = &counts->events[event];
    const char *name = info->name;

    *info = *from;
    info->name = name;
    info->formula = anp_model_keep(counts, from->formula);
    info->note = anp_model_keep(counts, from->note);
    info->unit = anp_model_keep(counts, from->unit);
    info->reason = anp_model_keep(counts, from->reason);
    stat_set_count(counts, event, stat_count(source, event));
}

void stat_drop_count(anypapi_results *counts, size_t event, uint32_t status, const char *reason)
{
    if (stat_count(counts, event) == ANP_MISSING &&
        counts->events[event].status != ANYPAPI_NOT_STARTED)
        return;
    counts->events[event].status = status;
    counts->events[event].coverage = 0;
    counts->events[event].reason = anp_model_keep(counts, reason);
    stat_set_count(counts, event, ANP_MISSING);
}

bool stat_merge_status(anypapi_results *counts, size_t event, const anypapi_results *other)
{
    const anypapi_count_info *info = &other->events[event];

    if (stat_count(counts, event) == ANP_MISSING &&
        counts->events[event].status != ANYPAPI_NOT_STARTED)
        return false;
    if (stat_count(other, event) == ANP_MISSING) {
        stat_take_count(counts, event, other);
        return false;
    }
    anp_model_worsen(counts, event, info->status, info->coverage, info->reason);
    return true;
}

void stat_add_metrics(anypapi_results *counts, const anypapi_metrics *asked_for)
{
    static anypapi_metrics *builtin; /* kept, as each thread and interval needs them */
    double value;

    if (!builtin)
        builtin = cli_need(anypapi_metrics_builtin());
    anp_model_add_metrics(counts, asked_for);
    for (size_t i = 0; !counts->failed && i < anypapi_metrics_size(builtin); i++) {
        const anypapi_metric_info metric = anp_metric_info(builtin, i);

        if (stat_evaluate(counts, builtin, i, &value) != ANYPAPI_METRIC_NOT_AVAILABLE)
            counts->failed |= !anp_model_add_metric(counts, &metric);
    }
    if (counts->failed)
        cli_need(NULL);
}

const char *stat_label(const anypapi_count_info *info, bool user_only, stat_label_text label)
{
    anp_name_buffer given;
    const char *name = anp_event_label(info->name, given) ? given : info->name;
    const char *mark = "";

    if (user_only && !info->error && !(info->domain & ANYPAPI_KERNEL) &&
        *anp_mode_suffix(info->name, info->domain) && !anp_time_of_run(info->name))
        mark = anp_mode_suffix(name, info->domain);
    (void)snprintf(label, sizeof(stat_label_text), "%s%s", name, mark);
    return label;
}

char *stat_part_label(const struct stat_part *part)
{
    return part->cpu_count ? cli_format("%s", part->name)
                           : cli_format("%s-%d", part->name, part->id);
}

void stat_free_reading(struct stat_reading *reading)
{
    for (size_t i = 0; i < reading->part_count; i++)
        anp_model_clear(&reading->parts[i].counts);
    free(reading->parts);
    anp_model_clear(&reading->total);
    *reading = (struct stat_reading){0};
}

/* An interval is the difference of two readings, so that the intervals add up to the total. */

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
    struct stat_reading interval = {.part_count = later->part_count};

    subtract(counters, is_first ? NULL : &earlier->total, &later->total, &interval.total);
    interval.parts = cli_need(calloc(later->part_count + 1, sizeof *interval.parts));
    for (size_t i = 0; i < later->part_count; i++) {
        interval.parts[i] = later->parts[i];
        subtract(counters, is_first ? NULL : &earlier->parts[i].counts, &later->parts[i].counts,
                 &interval.parts[i].counts);
    }
    return interval;
}

/* The mean of the runs, and its spread. */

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
