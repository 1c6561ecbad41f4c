/* Following a set's target: its threads and its kinds of core. */
#include "lib/base/cpu.h"
#include "lib/base/new_threads.h"
#include "lib/base/pin.h"
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/tasks.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include "lib/set/options.h"
#include "lib/set/set.h"
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The kernel visits every enabled counter of a thread at each switch and each fault. */
enum { MOST_PARKED_SETS = 64 };

static int fail_gone(const anypapi_options *options)
{
    return anp_fail(ANYPAPI_ETARGET, "there is no %s %d. Check the id, and that it has not exited.",
                    options->target == ANYPAPI_TARGET_PROCESS ? "process" : "thread",
                    options->target_id);
}

static int check_cpu(int cpu)
{
    char online[1024];

    if (anp_read_text("/sys/devices/system/cpu/online", online, sizeof online) < 0 ||
        anp_next_cpu(online, cpu - 1) == cpu)
        return 0;
    return anp_fail(ANYPAPI_ETARGET, "CPU %d is not online. Choose one of %s.", cpu, online);
}

/* Sets *start_time, or if that is not 0 requires the same. Without /proc, only the id can be
 * checked. */
static bool target_lives(const anypapi_options *options, uint64_t *start_time)
{
    struct anp_task task;

    if (anp_read_task(options->target_id, &task) < 0)
        return anp_task_exists(options->target_id);
    if (*start_time && *start_time != task.start_time)
        return false;
    *start_time = task.start_time;
    /* A process outlives its first thread. */
    return !task.exiting || (options->target == ANYPAPI_TARGET_PROCESS && task.threads > 1);
}

static bool is_first_thread(pid_t thread)
{
    return syscall(SYS_tgkill, thread, thread, 0) == 0 || errno != ESRCH;
}

int anp_check_target(const anypapi_options *options, const struct anp_watch *watch,
                     uint64_t *start_time)
{
    const pid_t id = options->target_id;
    const bool is_watched = watch && options->target == ANYPAPI_TARGET_THREAD;

    if (options->target == ANYPAPI_TARGET_CPU)
        return check_cpu(id);
    if (options->target == ANYPAPI_TARGET_SELF)
        return 0;
    /* A loss at an exec looks like an exit, and has a message of its own. */
    if (is_watched && !anp_watch_shows_life(watch))
        return anp_watch_shows_loss_at_exec(watch) ? 0 : fail_gone(options);
    /* The program's prctl() may have disabled the watch. Reading /proc is slow, and only a
     * process's first thread keeps its id after its exit. */
    if (is_watched && !is_first_thread(id))
        return anp_task_exists(id) ? 0 : fail_gone(options);
    return target_lives(options, start_time) ? 0 : fail_gone(options);
}

static int list_threads(const anypapi_options *options, struct anp_request *request)
{
    pid_t *threads = NULL;
    const int found = anp_list_threads(options->target_id, &threads);

    if (found == 0 || (found < 0 && !anp_task_exists(options->target_id)))
        return fail_gone(options);
    if (found < 0)
        return anp_fail_system(-found, "list", "the threads of the process");
    request->threads = threads;
    request->thread_count = (size_t)found;
    return 0;
}

static enum anp_parking parking_for(const anypapi_options *options, const struct anp_thread *self)
{
    const char *setting = anp_or_empty(secure_getenv("ANYPAPI_PARK"));

    if (strcmp(setting, "0") == 0 || (options->flags & ANYPAPI_NO_PARK) ||
        (self && self->set_count >= MOST_PARKED_SETS))
        return ANP_PARK_NOTHING;
    if (strcmp(setting, "1") == 0 || (options->flags & ANYPAPI_PARK))
        return ANP_PARK_EVERYTHING;
    return ANP_PARK_SOFTWARE;
}

static bool is_in_this_process(pid_t thread)
{
    return syscall(SYS_tgkill, getpid(), thread, 0) == 0;
}

int anp_request_for(const anypapi_options *options, struct anp_request *request,
                    uint64_t *start_time)
{
    const struct anp_thread *self = anp_thread_self();

    *request = (struct anp_request){
        .cpu = options->target == ANYPAPI_TARGET_CPU ? options->target_id : -1,
        .domain = options->domain,
        .parking = parking_for(options, self),
        .by_id = options->target == ANYPAPI_TARGET_THREAD,
        .whole_process = options->target == ANYPAPI_TARGET_PROCESS,
        .inherit = options->flags & ANYPAPI_INHERIT,
        .multiplex = options->flags & ANYPAPI_MULTIPLEX,
        .start_on_exec = options->flags & ANYPAPI_START_ON_EXEC,
        .on_interrupt = anp_overflow_check,
    };
    if (!self)
        return anp_fail_memory();
    request->counts_caller = options->target == ANYPAPI_TARGET_SELF ||
                             (request->by_id && options->target_id == self->id);
    if (request->cpu < 0 && (request->inherit || !request->counts_caller))
        request->process = request->counts_caller || is_in_this_process(options->target_id)
                               ? getpid()
                               : options->target_id;
    if (request->counts_caller)
        return 0;
    if (request->process && request->process != getpid())
        request->watch = anp_watch_open(request->process);

    int result = anp_check_target(options, request->watch, start_time);
    if (result == 0 && request->whole_process) {
        result = list_threads(options, request);
    } else if (request->by_id) {
        request->threads = &options->target_id;
        request->thread_count = 1;
    }
    return result;
}

void anp_request_release(struct anp_request *request)
{
    if (request->whole_process)
        free((pid_t *)request->threads);
}

static bool may_run_on(const anypapi_options *options, const struct anp_pmu *kind)
{
    const char *cpus = anp_or_empty(kind->cpus);
    pid_t *threads = NULL;
    bool may = false;

    if (options->flags & ANYPAPI_PIN_TO_CPU)
        return anp_next_cpu(cpus, options->pin_cpu - 1) == options->pin_cpu;
    if (options->target != ANYPAPI_TARGET_PROCESS)
        return anp_cpu_among(options->target_id, cpus) >= 0;

    const int count = anp_list_threads(options->target_id, &threads);
    for (int i = 0; !may && i < count; i++)
        may = anp_cpu_among(threads[i], cpus) >= 0;
    free(threads);
    return may;
}

uint32_t anp_kinds_for(const anypapi_options *options)
{
    const struct anp_pmus *cores = NULL;
    uint32_t kinds = 0;

    if (options->target == ANYPAPI_TARGET_CPU || anp_core_pmus(&cores) < 0 || cores->count < 2)
        return 0;
    for (size_t i = 0; i < cores->count; i++)
        if (may_run_on(options, &cores->all[i]))
            kinds |= 1U << i;
    return kinds;
}

bool anp_next_kind_for(const anypapi_options *options, const struct anp_pmu **kind)
{
    const struct anp_pmus *cores = NULL;
    const uint32_t kinds = anp_kinds_for(options);
    const struct anp_pmu *previous = *kind;

    *kind = NULL;
    if (kinds == 0 || (__builtin_popcount(kinds) > 1 && !(options->flags & ANYPAPI_PIN)) ||
        anp_core_pmus(&cores) < 0)
        return false;
    for (size_t i = previous ? (size_t)(previous - cores->all) + 1 : 0; !*kind && i < cores->count;
         i++)
        if (kinds & 1U << i)
            *kind = &cores->all[i];
    return *kind != NULL;
}

int anp_request_is_stale(const anypapi_options *options, const struct anp_request *request,
                         bool *stale)
{
    int unknown = anp_wait_for_creations(request->threads, request->thread_count);

    if (unknown == 0)
        unknown =
            anp_count_unknown_threads(options->target_id, request->threads, request->thread_count);
    *stale = unknown > 0;
    if (unknown >= 0)
        return 0;
    return anp_task_exists(options->target_id)
               ? anp_fail_system(-unknown, "count", "the threads of the process")
               : fail_gone(options);
}
