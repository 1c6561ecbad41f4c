#include "lib/base/tasks.h"
#include "lib/base/sysfile.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Numbered as in proc(5). */
enum { STATE = 3, FLAGS = 9, THREADS = 20, START_TIME = 22, PROCESSOR = 39 };
enum { PF_EXITING = 4 };

static int read_file(pid_t id, const char *file, char *text, size_t size)
{
    char path[64];

    (void)snprintf(path, sizeof path, "/proc/%d/task/%d/%s", id, id, file);
    return anp_read_text(path, text, size);
}

int anp_read_task(pid_t id, struct anp_task *task)
{
    uint64_t fields[PROCESSOR + 1] = {0};
    char text[1024];
    const int result = read_file(id, "stat", text, sizeof text);
    /* The field before the state is the command's name, which may hold anything. */
    char *at = result < 0 ? NULL : strrchr(text, ')');
    const char *name = strchr(text, '(');

    if (!at || !name || strlen(at) < sizeof ") S")
        return result < 0 ? result : -ESRCH;
    *at = '\0';
    (void)snprintf(task->name, sizeof task->name, "%s", name + 1);
    task->state = at[2];
    at += strlen(") S");
    for (int field = STATE + 1; field <= PROCESSOR; field++)
        fields[field] = strtoull(at, &at, 10);
    task->exiting = fields[FLAGS] & PF_EXITING;
    task->threads = (int32_t)fields[THREADS];
    task->cpu = (int32_t)fields[PROCESSOR];
    task->start_time = fields[START_TIME];
    return 0;
}

/* musl's sched_getscheduler() never asks the kernel. */
bool anp_task_exists(pid_t id)
{
    return syscall(SYS_sched_getscheduler, id) >= 0 || errno != ESRCH;
}

pid_t anp_caller_id(void)
{
    return (pid_t)syscall(SYS_gettid);
}

int anp_list_threads(pid_t process, pid_t **ids)
{
    char path[32];
    struct dirent **entries;

    (void)snprintf(path, sizeof path, "/proc/%d/task", process);

    const int count = anp_list_directory(path, &entries);
    *ids = count > 0 ? calloc((size_t)count, sizeof **ids) : NULL;
    for (int i = 0; *ids && i < count; i++)
        (*ids)[i] = (pid_t)strtol(entries[i]->d_name, NULL, 10);
    anp_free_entries(entries, count);
    return count > 0 && !*ids ? -ENOMEM : count;
}

enum { POLL_NS = 100000, CREATOR_POLLS = 600 };

/* More CPU time than it takes to create a thread. */
enum { CREATION_NS = 500000 };

/* Equal pauses can fall into step with a loop that keeps making threads, and then every poll meets
 * one. */
void anp_pause_between_polls(int polls)
{
    const long nanoseconds = POLL_NS / 50 * (1 + polls * 61L % 100);

    (void)nanosleep(&(struct timespec){.tv_nsec = nanoseconds}, NULL);
}

/* The CPU time that it has had, as of the last timer tick; 0 if the kernel does not tell. */
static uint64_t run_ns(pid_t id)
{
    char text[32];

    return read_file(id, "schedstat", text, sizeof text) == 0 ? strtoull(text, NULL, 10) : 0;
}

static bool shows_no_run(pid_t id)
{
    char text[32];

    return read_file(id, "schedstat", text, sizeof text) == 0 && strcmp(text, "0 0 0") == 0;
}

/* A kernel that keeps no such figures shows the same for the caller. */
static bool awaits_first_run(pid_t id)
{
    return shows_no_run(id) && !shows_no_run(anp_caller_id());
}

static bool is_busy(pid_t id)
{
    struct anp_task task;

    return anp_read_task(id, &task) == 0 && anp_task_is_busy(&task);
}

/* A creation is complete by the time that its thread sleeps or has run on. To wait for a thread
 * that has yet to run would only give the next one time to begin. */
int anp_wait_for_creations(const pid_t *threads, size_t count)
{
    const pid_t caller = anp_caller_id();
    uint64_t *done_at = calloc(count + 1, sizeof *done_at);
    int polls = 0;

    if (!done_at)
        return -ENOMEM;
    for (size_t i = 0; i < count; i++)
        if (threads[i] != caller && is_busy(threads[i]) && !awaits_first_run(threads[i]))
            done_at[i] = run_ns(threads[i]) + CREATION_NS;
    for (size_t i = 0; i < count; i++)
        while (done_at[i] && is_busy(threads[i]) && run_ns(threads[i]) < done_at[i] &&
               polls++ < CREATOR_POLLS)
            anp_pause_between_polls(polls);
    free(done_at);
    return 0;
}
