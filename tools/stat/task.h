/* A running process or thread, which is not mistaken for a later one with its id. */
#ifndef TOOLS_STAT_TASK_H
#define TOOLS_STAT_TASK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct stat_task {
    pid_t id;
    bool is_process;
    uint64_t born; /* 0 if unknown */
};

struct stat_task stat_task_with_id(pid_t id, bool is_process);
bool stat_task_has_ended(const struct stat_task *task);

/* The process that a thread belongs to, or the same id if that is unknown. */
pid_t stat_process_of(pid_t thread);

#endif
