/* From -p, -t, -a and -C to a list of targets. */
#include "lib/base/new_threads.h"
#include "lib/base/sysfile.h"
#include "lib/base/tasks.h"
#include "tools/stat/stat.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

static struct stat_target *add_target(struct stat_counters *counters, uint32_t kind, int32_t id)
{
    struct stat_target *target =
        cli_need(anp_append(&counters->targets, &counters->target_count, sizeof *target));

    target->kind = kind;
    target->id = id;
    return target;
}

static bool read_online_cpus(struct stat_ids *cpus)
{
    char list[8192];

    return anp_read_text(ONLINE_CPUS, list, sizeof list) == 0 && stat_add_ids(cpus, list, true);
}

static bool add_cpus(struct stat_counters *counters)
{
    const struct stat_ids *named = &counters->request->cpus;
    struct stat_ids online = {0};
    const bool are_known = named->count || read_online_cpus(&online);
    const struct stat_ids *cpus = named->count ? named : &online;

    for (size_t i = 0; i < cpus->count; i++)
        (void)add_target(counters, ANYPAPI_TARGET_CPU, cpus->all[i]);
    free(online.all);
    return are_known || cli_fail("cannot read " ONLINE_CPUS ". Name the CPUs with -C.");
}

bool stat_has_every_cpu(const struct stat_counters *counters)
{
    struct stat_ids online = {0};
    bool has_all = true;

    if (stat_counts_cpus(counters->request) && read_online_cpus(&online)) {
        has_all = counters->request->cpus.count || online.count == counters->target_count;
        for (size_t i = 0; i < counters->target_count; i++)
            has_all &= stat_has_id(&online, counters->targets[i].id);
    }
    free(online.all);
    return has_all;
}

/* A set on a process has one count for all its threads, and always includes the later ones. */
static bool add_process(struct stat_counters *counters, pid_t id, pid_t leader)
{
    pid_t *threads = NULL;

    if (!counters->request->per_thread && !counters->request->no_inherit)
        return add_target(counters, ANYPAPI_TARGET_PROCESS, id);

    const struct stat_task process = stat_task_with_id(id, true);
    const int count = anp_list_threads(id, &threads);
    for (int i = 0; i < count; i++)
        add_target(counters, ANYPAPI_TARGET_THREAD, threads[i])->process = leader;
    free(threads);
    if (stat_task_has_ended(&process))
        return cli_fail("there is no process %d. Check the id, and that it has not exited.", id);
    return count > 0 ||
           cli_fail("cannot list the threads of process %d: %s.", id, strerror(-count));
}

/* The id of any of its threads stands for a process, so different ids may overlap. */
static bool add_tasks(struct stat_counters *counters)
{
    const struct stat_ids *processes = &counters->request->processes;
    const struct stat_ids *threads = &counters->request->threads;
    pid_t *leaders = cli_need(calloc(processes->count + 1, sizeof *leaders));
    bool added = true;

    for (size_t i = 0; added && i < processes->count; i++) {
        leaders[i] = stat_process_of(processes->all[i]);
        added = anp_is_among(leaders[i], leaders, i) ||
                add_process(counters, processes->all[i], leaders[i]);
    }
    for (size_t i = 0; i < threads->count; i++)
        if (!anp_is_among(stat_process_of(threads->all[i]), leaders, processes->count))
            (void)add_target(counters, ANYPAPI_TARGET_THREAD, threads->all[i]);
    free(leaders);
    return added;
}

bool stat_find_targets(struct stat_counters *counters, pid_t command)
{
    if (stat_counts_command(counters->request))
        return add_target(counters, ANYPAPI_TARGET_THREAD, command);
    return stat_counts_cpus(counters->request) ? add_cpus(counters) : add_tasks(counters);
}

/* Gives how many ids it has put into `threads`. */
static size_t gather_threads(const struct stat_counters *counters, pid_t process, bool only_busy,
                             pid_t *threads)
{
    size_t count = 0;

    for (size_t i = 0; i < counters->target_count; i++)
        if (counters->targets[i].process == process &&
            (!only_busy || counters->targets[i].was_busy))
            threads[count++] = counters->targets[i].id;
    return count;
}

bool stat_has_every_thread(const struct stat_counters *counters)
{
    const struct stat_request *request = counters->request;
    bool has_all = true;

    if (!request->per_thread || request->no_inherit)
        return true;

    pid_t *threads = cli_need(calloc(counters->target_count, sizeof *threads));
    for (size_t i = 0; has_all && i < request->processes.count; i++) {
        const pid_t process = stat_process_of(request->processes.all[i]);
        int unknown =
            anp_wait_for_creations(threads, gather_threads(counters, process, true, threads));

        if (unknown == 0)
            unknown = anp_count_unknown_threads(process, threads,
                                                gather_threads(counters, process, false, threads));
        has_all = unknown <= 0 && !anp_lacks_resources(unknown);
    }
    free(threads);
    return has_all;
}
