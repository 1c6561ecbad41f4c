#include "lib/set/target.h"
#include "lib/base/cpu.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include "lib/set/overflow.h"
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { NEWCOMER_WAIT_MS = 20 };

static int fail_gone(const anypapi_options *options)
{
    return anp_fail(ANYPAPI_ETARGET, "there is no %s %d. Check the id, and that it has not exited.",
                    options->target == ANYPAPI_TARGET_PROCESS ? "process" : "thread",
                    options->target_id);
}

static bool thread_exists(pid_t id)
{
    return sched_getscheduler(id) >= 0 || errno != ESRCH;
}

static int check_cpu(int cpu)
{
    char online[1024];

    if (anp_read_text("/sys/devices/system/cpu/online", online, sizeof online) < 0 ||
        anp_next_cpu(online, cpu - 1) == cpu)
        return 0;
    return anp_fail(ANYPAPI_ETARGET, "CPU %d is not online. Choose one of %s.", cpu, online);
}

int anp_check_target(const anypapi_options *options)
{
    if (options->target == ANYPAPI_TARGET_CPU)
        return check_cpu(options->target_id);
    if (options->target == ANYPAPI_TARGET_SELF || thread_exists(options->target_id))
        return 0;
    return fail_gone(options);
}

static int list_threads(const anypapi_options *options, pid_t **threads, size_t *count)
{
    char path[32];
    struct dirent **entries;

    (void)snprintf(path, sizeof path, "/proc/%d/task", options->target_id);

    const int found = anp_list_directory(path, &entries);
    if (found <= 0) {
        free(entries);
        if (found == 0 || !thread_exists(options->target_id))
            return fail_gone(options);
        return anp_fail_system(-found, "list", path);
    }
    *threads = calloc((size_t)found, sizeof **threads);
    for (int i = 0; *threads && i < found; i++)
        (*threads)[i] = (pid_t)strtol(entries[i]->d_name, NULL, 10);
    anp_free_entries(entries, found);
    *count = (size_t)found;
    return *threads ? 0 : anp_fail_memory();
}

static enum anp_parking parking_for(const anypapi_options *options)
{
    const char *setting = anp_or_empty(secure_getenv("ANYPAPI_PARK"));

    if (strcmp(setting, "0") == 0 || (options->flags & ANYPAPI_NO_PARK))
        return ANP_PARK_NOTHING;
    if (strcmp(setting, "1") == 0 || (options->flags & ANYPAPI_PARK))
        return ANP_PARK_EVERYTHING;
    return ANP_PARK_SOFTWARE;
}

int anp_request_for(const anypapi_options *options, struct anp_request *request)
{
    const struct anp_thread *self = anp_thread_self();
    pid_t *threads = NULL;

    *request = (struct anp_request){
        .cpu = options->target == ANYPAPI_TARGET_CPU ? options->target_id : -1,
        .domain = options->domain,
        .parking = parking_for(options),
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
    if (request->counts_caller)
        return 0;

    int result = anp_check_target(options);
    if (result == 0 && request->whole_process) {
        result = list_threads(options, &threads, &request->thread_count);
        request->threads = threads;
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

static int by_id(const void *a, const void *b)
{
    return *(const pid_t *)a - *(const pid_t *)b;
}

/* A thread that began while the counters were being opened may have inherited all, some or none of
 * them. One that soon exits does no harm, as nothing counts before the start. */
int anp_request_is_stale(const anypapi_options *options, const struct anp_request *request,
                         bool *stale)
{
    const struct timespec millisecond = {.tv_nsec = 1000000};
    pid_t *threads = NULL;
    size_t count = 0;
    int waited = 0;
    const int result = list_threads(options, &threads, &count);

    for (size_t i = 0; result == 0 && i < count && !*stale; i++) {
        if (bsearch(&threads[i], request->threads, request->thread_count, sizeof(pid_t), by_id))
            continue;
        while ((*stale = thread_exists(threads[i])) && waited++ < NEWCOMER_WAIT_MS)
            nanosleep(&millisecond, NULL);
    }
    free(threads);
    return result;
}
