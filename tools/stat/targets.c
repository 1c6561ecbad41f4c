/* From -p, -t, -a and -C to a list of targets. */
#include "lib/base/sysfile.h"
#include "lib/base/tasks.h"
#include "tools/stat/stat.h"

#define ONLINE_CPUS "/sys/devices/system/cpu/online"

/* New threads may be short-lived, so their end is waited for. */
enum { NEW_THREAD_POLLS = 20 };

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

static void add_thread(struct stat_counters *counters, pid_t id, bool is_listed)
{
    add_target(counters, ANYPAPI_TARGET_THREAD, id)->is_listed = is_listed;
}

/* A set on a process has one count for all its threads, and always includes the later ones. */
static bool add_process(struct stat_counters *counters, pid_t id)
{
    pid_t *threads = NULL;

    if (!counters->request->per_thread && !counters->request->no_inherit)
        return add_target(counters, ANYPAPI_TARGET_PROCESS, id);

    const struct stat_task process = stat_task_with_id(id, true);
    const int count = anp_list_threads(id, &threads);
    for (int i = 0; i < count; i++)
        add_thread(counters, threads[i], true);
    free(threads);
    if (stat_task_has_ended(&process))
        return cli_fail("there is no process %d. Check the id, and that it has not exited.", id);
    return count > 0 ||
           cli_fail("cannot list the threads of process %d: %s.", id, strerror(-count));
}

static bool is_among(pid_t id, const pid_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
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
        added = is_among(leaders[i], leaders, i) || add_process(counters, processes->all[i]);
    }
    for (size_t i = 0; i < threads->count; i++)
        if (!is_among(stat_process_of(threads->all[i]), leaders, processes->count))
            add_thread(counters, threads->all[i], false);
    free(leaders);
    return added;
}

bool stat_find_targets(struct stat_counters *counters, pid_t command)
{
    if (stat_counts_command(counters->request))
        return add_target(counters, ANYPAPI_TARGET_THREAD, command);
    return stat_counts_cpus(counters->request) ? add_cpus(counters) : add_tasks(counters);
}

static bool is_target_or_exiting(const struct stat_counters *counters, pid_t thread)
{
    struct anp_task task;

    for (size_t i = 0; i < counters->target_count; i++)
        if (counters->targets[i].id == thread)
            return true;
    return anp_read_task(thread, &task) == 0 && task.exiting;
}

/* A thread may make another and end before it is looked at, so a listing proves nothing. The
 * kernel's count is of one instant, at which those that outlast it existed. */
static bool has_other_threads(const struct stat_counters *counters, pid_t process)
{
    pid_t *threads = NULL;
    const int count = anp_list_threads(process, &threads);
    struct anp_task task = {0};
    int known = 0;

    for (int i = 0; i < count; i++)
        if (is_target_or_exiting(counters, threads[i]))
            threads[known++] = threads[i];

    const int result = anp_read_task(process, &task);
    for (int i = 0; i < known; i++)
        task.threads -= anp_task_exists(threads[i]);
    free(threads);
    return anp_lacks_resources(result) || task.threads > 0;
}

static void wait_for_busy_threads(const struct stat_counters *counters)
{
    pid_t *busy = cli_need(calloc(counters->target_count, sizeof *busy));
    size_t count = 0;

    for (size_t i = 0; i < counters->target_count; i++)
        if (counters->targets[i].was_busy)
            busy[count++] = counters->targets[i].id;
    (void)cli_need(anp_wait_for_creations(busy, count) == 0 ? busy : NULL);
    free(busy);
}

bool stat_has_every_thread(const struct stat_counters *counters)
{
    const struct stat_request *request = counters->request;
    int polls = 0;

    if (!request->per_thread || request->no_inherit)
        return true;
    wait_for_busy_threads(counters);
    for (size_t i = 0; i < request->processes.count; i++) {
        while (has_other_threads(counters, request->processes.all[i])) {
            if (++polls == NEW_THREAD_POLLS)
                return false;
            anp_pause_between_polls(polls);
        }
    }
    return true;
}
