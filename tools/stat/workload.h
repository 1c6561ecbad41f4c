/* What is waited for: a command, which is held before its exec, or a running process. */
#ifndef TOOLS_STAT_WORKLOAD_H
#define TOOLS_STAT_WORKLOAD_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct workload {
    char **command;
    pid_t child; /* 0 without a command */
    int channel; /* releases the child, and brings back the errno of a failed exec */
    int signals;
    int fatal_signal; /* that ended the command, or 0 */
    int64_t user_ns, system_ns; /* the ended command's CPU time, or -1 */
    int interruption; /* the latest signal that asked us to end, or 0 */
};

/* Takes over the signals that end a run, and forks the command if there is one. */
bool workload_prepare(struct workload *workload, char **command);

/* Also passes on the signals that programs give meanings of their own, such as SIGUSR1. */
void workload_forward_more_signals(struct workload *workload);

/* Lets the command exec. Returns 0, or the exit status for a command that cannot be run. */
int workload_release(struct workload *workload);

/*
 * Waits for the command, or without one for `process` or a signal. Returns the exit status, as a
 * shell gives it.
 */
int workload_wait(struct workload *workload, pid_t process);

/* Reaps the command. One that was never released does not run. */
void workload_finish(struct workload *workload);

/* Dies of the signal that ended the run, if one did, so that a shell's loop ends too. */
void workload_pass_on_interruption(const struct workload *workload, int status);

#endif
