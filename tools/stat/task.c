#include "tools/stat/task.h"
#include "lib/base/platform.h"
#include "lib/base/tasks.h"
#include <stdio.h>
#include <stdlib.h>

struct stat_task stat_task_with_id(pid_t id, bool is_process)
{
    struct anp_task now;

    return (struct stat_task){id, is_process, anp_read_task(id, &now) == 0 ? now.born : 0};
}

bool stat_task_has_ended(const struct stat_task *task)
{
    struct anp_task now;

    if (anp_read_task(task->id, &now) < 0)
        return !anp_task_exists(task->id);
    if (task->born && task->born != now.born)
        return true;
    /* A process outlives its first thread. */
    return (now.state == 'Z' || now.state == 'X') && (!task->is_process || now.threads <= 1);
}

pid_t stat_process_of(pid_t thread)
{
    char path[32], value[32];

    (void)snprintf(path, sizeof path, "/proc/%d/status", thread);
    anp_read_field(path, "Tgid", value, sizeof value);
    return value[0] ? (pid_t)strtol(value, NULL, 10) : thread;
}
