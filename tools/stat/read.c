/* From the sets of all targets to one reading. */
#include "lib/base/sysfile.h"
#include "lib/base/terms.h"
#include "lib/metrics/counts.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"

/* All sets are read before anything slower is done, so that they cover the same time. */
static bool take_values(struct stat_counters *counters, enum stat_moment moment, int64_t *values)
{
    const bool stops = moment == STAT_AT_END && !counters->is_paused;

    for (size_t i = 0; moment != STAT_BEFORE_START && i < counters->target_count; i++) {
        anypapi_set *set = counters->targets[i].set;
        int64_t *own = values + i * counters->events.event_count;
        const int result = !set ? 0 : stops ? anypapi_stop(set, own) : anypapi_read(set, own);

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

/* `targets` has the counts of each. With a `name`, only the targets of that name are added. */
static void add_up(const struct stat_counters *counters, const struct stat_part *targets,
                   const char *name, anypapi_results *total, size_t event)
{
    const struct stat_share *share = &counters->shares[event];
    size_t parts = 0;

    for (size_t i = 0; i < counters->target_count; i++) {
        const anypapi_results *part = &targets[i].counts;

        if (counters->targets[i].omits[event] || (name && strcmp(name, targets[i].name) != 0))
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
        char *reason = cli_format("it counts whole packages, on the CPUs %s.%s", share->cpus,
                                  name ? "" : " Add one of those to -C.");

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
    if (time != ANP_DURATION_TIME && stat_may_pause(request))
        return "it is known only for the whole run. Leave out -D and --control.";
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

    stat_counts_copy(&reading->total, &reading->parts[0].counts);
    for (size_t i = 0; i < counters->events.event_count; i++) {
        add_up(counters, reading->parts, NULL, &reading->total, i);
        if (!has_every_cpu)
            stat_drop_count(&reading->total, i, ANYPAPI_LOST,
                            "a CPU went offline or came online during the run.");
        for (size_t k = 0;
             counters->request->per_thread && counters->shares[i].cpus && k < reading->part_count;
             k++)
            stat_drop_count(&reading->parts[k].counts, i, ANYPAPI_UNAVAILABLE,
                            "it counts whole packages, and not threads.");
    }
}

/* Older kernels, and some CPUs, have no number for a die or a socket. */
static uint64_t place_of_cpu(int32_t cpu, const char *file)
{
    char *path = cli_format("/sys/devices/system/cpu/cpu%d/topology/%s", cpu, file);
    char text[32];
    uint64_t number;
    const bool is_known =
        anp_read_text(path, text, sizeof text) == 0 && anp_parse_unsigned(text, 10, &number);

    free(path);
    return is_known ? number : 0;
}

static void name_by_group(struct stat_part *cpu, enum stat_cpu_group group)
{
    if (group == STAT_PER_CPU)
        (void)snprintf(cpu->name, sizeof cpu->name, "CPU%d", cpu->id);
    else if (group == STAT_PER_SOCKET)
        (void)snprintf(cpu->name, sizeof cpu->name, "S%d",
                       (int)place_of_cpu(cpu->id, "physical_package_id"));
    else
        (void)snprintf(cpu->name, sizeof cpu->name, "S%d-D%d-C%d",
                       (int)place_of_cpu(cpu->id, "physical_package_id"),
                       (int)place_of_cpu(cpu->id, "die_id"), (int)place_of_cpu(cpu->id, "core_id"));
}

/* Replaces the CPUs by their groups, in the order of each group's first CPU. */
static void group_cpus(const struct stat_counters *counters, struct stat_reading *reading)
{
    struct stat_reading cpus = {.parts = reading->parts, .part_count = reading->part_count};

    reading->parts = cli_need(calloc(cpus.part_count + 1, sizeof *reading->parts));
    reading->part_count = 0;
    for (size_t i = 0; i < cpus.part_count; i++)
        name_by_group(&cpus.parts[i], counters->request->cpu_group);
    for (const struct stat_part *cpu = cpus.parts; cpu < cpus.parts + cpus.part_count; cpu++) {
        struct stat_part *group = reading->parts;

        while (group->cpu_count && strcmp(group->name, cpu->name) != 0)
            group++;
        if (group->cpu_count++)
            continue;
        reading->part_count++;
        memcpy(group->name, cpu->name, sizeof group->name);
        stat_counts_copy(&group->counts, &cpu->counts);
        for (size_t i = 0; i < counters->events.event_count; i++)
            add_up(counters, cpus.parts, group->name, &group->counts, i);
    }
    stat_free_reading(&cpus);
}

static void drop_uncounted(anypapi_results *counts)
{
    for (size_t i = 0; i < counts->event_count; i++)
        stat_drop_count(counts, i, ANYPAPI_NEVER_SCHEDULED,
                        "the run ended before -D or --control let counting begin.");
}

static bool describe_targets(const struct stat_counters *counters, const int64_t *values,
                             struct stat_reading *reading)
{
    reading->parts = cli_need(calloc(counters->target_count, sizeof *reading->parts));
    for (size_t i = 0; i < counters->target_count; i++) {
        const struct stat_target *target = &counters->targets[i];
        struct stat_part *part = &reading->parts[reading->part_count++];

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
    if (moment == STAT_AT_END && counters->is_paused && elapsed_ns == 0)
        for (size_t i = 0; i < reading->part_count; i++)
            drop_uncounted(&reading->parts[i].counts);
    make_total(counters, reading);
    if (request->cpu_group != STAT_ALL_TOGETHER)
        group_cpus(counters, reading);
    take_times(request, &reading->total, elapsed_ns, usage);
    while (!stat_shows_parts(request) && reading->part_count)
        anp_model_clear(&reading->parts[--reading->part_count].counts);
    for (size_t i = 0; i < reading->part_count; i++)
        take_times(request, &reading->parts[i].counts, elapsed_ns, usage);
    return true;
}
