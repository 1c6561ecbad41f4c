#include "lib/base/tasks.h"
#include "lib/base/sysfile.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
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

uint64_t anp_task_run_ns(pid_t id)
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
bool anp_task_awaits_first_run(pid_t id)
{
    return shows_no_run(id) && !shows_no_run(anp_caller_id());
}
