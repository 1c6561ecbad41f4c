/* From the sets of all targets to one reading. */
#include "lib/base/terms.h"
#include "lib/metrics/counts.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"

/* All sets are read before anything slower is done, so that they cover the same time. */
static bool take_values(struct stat_counters *counters, enum stat_moment moment, int64_t *values)
{
    for (size_t i = 0; moment != STAT_BEFORE_START && i < counters->target_count; i++) {
        anypapi_set *set = counters->targets[i].set;
        int64_t *own = values + i * counters->events.event_count;
        const int result = !set                    ? 0
                           : moment == STAT_AT_END ? anypapi_stop(set, own)
                                                   : anypapi_read(set, own);

        /* Each event of a set that lost its counters says so itself. */
        if (result < 0 && result != ANYPAPI_ELOST)
            return cli_fail_library();
    }
    return true;
}

static bool describe_target(const struct stat_counters *counters, const struct stat_target *target,
                            const int64_t *own, anypapi_results *counts)
{
    int64_t values[1 + ANYPAPI_MAX_EVENTS] = {0};
    size_t place = 0;

    for (size_t i = 0; i < counters->events.event_count; i++) {
        anypapi_count_info info = counters->events.events[i];

        values[i + 1] = ANP_MISSING;
        if (target->omits[i]) {
            info.status = ANYPAPI_NOT_STARTED;
        } else {
            if (anypapi_describe(target->set, place, &info) < 0)
                return cli_fail_library();
            if (anp_status_has_count(info.status)) {
                values[i + 1] = own[place];
                anp_unpack_double(&info, &values[i + 1], &info.scale);
            }
            place++;
        }
        cli_need(anp_model_add_event(counts, &info));
    }
    stat_counts_finish(counts, counters->method.backend, values);
    return true;
}

static void add_up(const struct stat_counters *counters, struct stat_reading *reading, size_t event)
{
    const struct stat_share *share = &counters->shares[event];
    anypapi_results *total = &reading->total;
    size_t parts = 0;

    for (size_t i = 0; i < counters->target_count; i++) {
        const anypapi_results *part = &reading->threads[i].counts;

        if (counters->targets[i].omits[event])
            continue;
        if (parts++ == 0)
            stat_take_count(total, event, part);
        else if (stat_merge_status(total, event, part))
            stat_set_count(total, event,
                           anp_plus(stat_count(total, event), stat_count(part, event)));
    }
    if (parts > 1 && !share->is_additive)
        stat_drop_count(total, event, ANYPAPI_UNAVAILABLE,
                        "it cannot be added up over several threads, processes or CPUs. Count one "
                        "of them, or write its formula as a metric with -M.");
    if (parts == 0) {
        char *reason = cli_format(
            "it counts whole packages, on the CPUs %s. Add one of those to -C.", share->cpus);

        stat_drop_count(total, event, ANYPAPI_UNAVAILABLE, reason);
        free(reason);
    }
}

static const char *why_time_is_unknown(const struct stat_request *request,
                                       enum anp_time_of_run time, int64_t value)
{
    if (sim_is_wanted(request->backend))
        return "in a simulation it would measure Valgrind, and not the program.";
    if (time != ANP_DURATION_TIME && !stat_counts_command(request))
        return "it is known only for a command that anypapi starts.";
    return value < 0 ? "it is known only when the command has ended." : "";
}

/* No counter gives duration_time and its kin, so the sets have skipped them. */
static void take_times(const struct stat_request *request, anypapi_results *counts,
                       int64_t elapsed_ns, const struct workload_usage *usage)
{
    const int64_t times[] = {0, elapsed_ns, usage->user_ns, usage->system_ns};
    const uint32_t domains[] = {0, ANYPAPI_USER | ANYPAPI_KERNEL, ANYPAPI_USER, ANYPAPI_KERNEL};

    stat_set_elapsed(counts, elapsed_ns);
    for (size_t i = 0; i < counts->event_count; i++) {
        anypapi_count_info *info = &counts->events[i];
        const enum anp_time_of_run time = anp_time_of_run(info->name);

        if (!time || info->error != ANYPAPI_EUNAVAILABLE)
            continue;
        info->unit = "ns";
        info->reason = why_time_is_unknown(request, time, times[time]);
        if (info->reason[0])
            continue;
        info->status = ANYPAPI_COUNTED;
        info->error = 0;
        info->coverage = 1;
        info->domain = domains[time];
        stat_set_count(counts, i, times[time]);
    }
}

static void make_total(const struct stat_counters *counters, struct stat_reading *reading)
{
    const bool has_every_cpu = stat_has_every_cpu(counters);

    stat_counts_copy(&reading->total, &reading->threads[0].counts);
    for (size_t i = 0; i < counters->events.event_count; i++) {
        add_up(counters, reading, i);
        if (!has_every_cpu)
            stat_drop_count(&reading->total, i, ANYPAPI_LOST,
                            "a CPU went offline or came online during the run.");
        for (size_t k = 0; counters->shares[i].cpus && k < reading->thread_count; k++)
            stat_drop_count(&reading->threads[k].counts, i, ANYPAPI_UNAVAILABLE,
                            "it counts whole packages, and not threads.");
    }
}

static bool describe_targets(const struct stat_counters *counters, const int64_t *values,
                             struct stat_reading *reading)
{
    reading->threads = cli_need(calloc(counters->target_count, sizeof *reading->threads));
    for (size_t i = 0; i < counters->target_count; i++) {
        const struct stat_target *target = &counters->targets[i];
        struct stat_thread *part = &reading->threads[reading->thread_count++];

        part->id = target->id;
        memcpy(part->name, target->name, sizeof part->name);
        anp_model_init(&part->counts);
        if (!describe_target(counters, target, values + i * counters->events.event_count,
                             &part->counts))
            return false;
    }
    return true;
}

bool stat_read(struct stat_counters *counters, enum stat_moment moment, int64_t elapsed_ns,
               const struct workload_usage *usage, struct stat_reading *reading)
{
    const struct stat_request *request = counters->request;
    int64_t *values =
        cli_need(calloc(counters->target_count, counters->events.event_count * sizeof *values));
    const bool has_read =
        take_values(counters, moment, values) && describe_targets(counters, values, reading);

    free(values);
    if (!has_read)
        return false;
    make_total(counters, reading);
    take_times(request, &reading->total, elapsed_ns, usage);
    while (!request->per_thread && reading->thread_count)
        anp_model_clear(&reading->threads[--reading->thread_count].counts);
    for (size_t i = 0; i < reading->thread_count; i++)
        take_times(request, &reading->threads[i].counts, elapsed_ns, usage);
    return true;
}
