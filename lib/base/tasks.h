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

bool anp_task_exists(pid_t id);
pid_t anp_caller_id(void);

/* Returns how many threads the process has. The caller frees *ids. */
int anp_list_threads(pid_t process, pid_t **ids);

/* A thread that was creating another when it got counters has passed none on, and the new one is
 * not listed until it is complete. This waits until those of the given threads are. */
int anp_wait_for_creations(const pid_t *threads, size_t count);

/* Sleeps for 0.1 ms on average. */
void anp_pause_between_polls(int polls);

#endif
