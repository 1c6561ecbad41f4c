/* Opening and starting a set on each target, while threads come and go. */
#include "lib/base/tasks.h"
#include "tools/stat/stat.h"

/* --require */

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

enum { ATTEMPTS = 20 };
enum outcome { FAILED, DONE, TRY_AGAIN };

/* A process needs a descriptor for each event in each thread. The command keeps the old limit. */
static void allow_more_descriptors(struct stat_counters *counters)
{
    const struct rlimit *old = &counters->descriptors;

    if (getrlimit(RLIMIT_NOFILE, &counters->descriptors) == 0)
        (void)setrlimit(RLIMIT_NOFILE, &(struct rlimit){old->rlim_max, old->rlim_max});
}

/* Notes a thread's name and state. False if it was found in a process, and has ended since. */
static bool look_at_thread(const struct stat_counters *counters, struct stat_target *target)
{
    struct anp_task task;

    if (target->kind != ANYPAPI_TARGET_THREAD || stat_counts_command(counters->request))
        return true;
    if (anp_read_task(target->id, &task) < 0)
        return !target->process || anp_task_exists(target->id);
    memcpy(target->name, task.name, sizeof target->name);
    target->was_busy = anp_task_is_busy(&task);
    return !target->process || !task.exiting;
}

static void remove_target(struct stat_counters *counters, size_t index)
{
    struct stat_target *target = &counters->targets[index];

    anypapi_close(target->set);
    memmove(target, target + 1, (--counters->target_count - index) * sizeof *target);
}

static bool finish_set(struct stat_counters *counters, struct stat_target *target)
{
    if (!target->set)
        return cli_fail_library();
    return (counters->events.event_count || stat_study_events(counters, target->set)) &&
           stat_omit_shared_events(counters, target) &&
           (!target->set || stat_check_permitted(target->set));
}

static enum outcome open_sets(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->target_count;) {
        struct stat_target *target = &counters->targets[i];

        target->set = stat_open_set(counters, target);
        if (!look_at_thread(counters, target))
            remove_target(counters, i);
        else if (finish_set(counters, target))
            i++;
        else
            return FAILED;
        /* A choice of backend that was made on an ending thread says nothing of the others. */
        if (i == 0)
            counters->options.size = 0;
    }
    return counters->target_count && stat_has_every_thread(counters) ? DONE : TRY_AGAIN;
}

static bool meets_requirement(struct stat_counters *counters)
{
    struct stat_reading reading = {0};
    const bool met =
        !counters->request->require ||
        (stat_read(counters, STAT_BEFORE_START, 0, &(struct workload_usage){0}, &reading) &&
         stat_require(&reading.total));

    stat_free_reading(&reading);
    return met;
}

/* A thread that has ended cannot be left out now, as its counters may live on in threads that it
 * created. Each start takes a while, so the newest threads, which often end soon, come first. */
static enum outcome start_sets(struct stat_counters *counters)
{
    anypapi_set **sets = cli_need(calloc(counters->target_count, sizeof(anypapi_set *)));
    size_t count = 0;

    for (size_t i = counters->target_count; i-- > 0;)
        if (counters->targets[i].set)
            sets[count++] = counters->targets[i].set;

    const int result = anypapi_start_all(sets, count);
    free(sets);
    for (size_t i = counters->target_count; result < 0 && i-- > 0;) {
        struct stat_target *target = &counters->targets[i];

        if (!target->set || anypapi_is_running(target->set))
            continue;
        if (!look_at_thread(counters, target))
            return TRY_AGAIN;
        (void)cli_fail_library();
        return FAILED;
    }
    return DONE;
}

static void close_sets(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->target_count; i++)
        anypapi_close(counters->targets[i].set);
    for (size_t i = 0; i < counters->events.event_count; i++)
        free(counters->shares[i].cpus);
    free(counters->targets);
    anp_model_clear(&counters->events);
    *counters = (struct stat_counters){counters->request, .descriptors = counters->descriptors};
}

bool stat_start_counters(struct stat_counters *counters, pid_t command)
{
    allow_more_descriptors(counters);
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        enum outcome outcome = stat_find_targets(counters, command) ? open_sets(counters) : FAILED;

        if (outcome == DONE)
            outcome = meets_requirement(counters) ? start_sets(counters) : FAILED;
        if (outcome != TRY_AGAIN)
            return outcome == DONE;
        close_sets(counters);
    }
    return cli_fail("threads begin and end too often for each to get counters of its own. Leave "
                    "out --per-thread and -i, or name the threads with -t.");
}

bool stat_reset_counters(struct stat_counters *counters)
{
    for (size_t i = 0; i < counters->target_count; i++)
        if (counters->targets[i].set && anypapi_reset(counters->targets[i].set) < 0)
            return cli_fail_library();
    return true;
}

void stat_close_counters(struct stat_counters *counters)
{
    close_sets(counters);
    if (counters->descriptors.rlim_max)
        (void)setrlimit(RLIMIT_NOFILE, &counters->descriptors);
}
