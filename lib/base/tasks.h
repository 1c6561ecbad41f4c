/* What /proc says of threads, which the kernel calls tasks. Failures are a negative errno. */
#ifndef ANP_TASKS_H
#define ANP_TASKS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct anp_task {
    char name[64];
    char state; /* as ps(1) shows it: R if it can run, S or D if it waits, and so on */
    bool exiting; /* or has exited, and not been waited for */
    int32_t threads; /* in its process */
    int32_t cpu; /* where it last ran */
    uint64_t
        start_time; /* in clock ticks since boot, which tells it from a later task with its id */
};

int anp_read_task(pid_t id, struct anp_task *task);

static inline bool anp_task_is_busy(const struct anp_task *task)
{
    return !task->exiting && (task->state == 'R' || task->state == 'D');
}

static inline bool anp_is_among(pid_t id, const pid_t *ids, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

bool anp_task_exists(pid_t id);
pid_t anp_caller_id(void);

/* Returns how many threads the process has. The caller frees *ids. */
int anp_list_threads(pid_t process, pid_t **ids);

/* The CPU time that it has had, as of the last timer tick; 0 if the kernel does not tell. */
uint64_t anp_task_run_ns(pid_t id);

/* True only if it is known never to have been on a CPU. */
bool anp_task_awaits_first_run(pid_t id);

#endif
