/* What is waited for: a command, which is held before its exec, or running processes and threads.
 */
#ifndef TOOLS_STAT_WORKLOAD_H
#define TOOLS_STAT_WORKLOAD_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A running process or thread, which is not mistaken for a later one with its id. */

struct stat_task {
    pid_t id;
    bool is_process;
    uint64_t start_time; /* 0 if unknown */
};

struct stat_task stat_task_with_id(pid_t id, bool is_process);
bool stat_task_has_ended(const struct stat_task *task);

/* The process that a thread belongs to, or the same id if that is unknown. */
pid_t stat_process_of(pid_t thread);

enum { WORKLOAD_RUNS = -1, WORKLOAD_SIGNAL_STATUS = 128 };

/* Of an ended command and the children that it waited for. Each is -1 if unknown. */
struct workload_usage {
    int64_t user_ns, system_ns;
    int64_t peak_bytes; /* the resident memory of the largest process */
};

#define WORKLOAD_NO_USAGE ((struct workload_usage){-1, -1, -1})

/* input.c: the same standard input for every run. */
struct workload_input {
    bool repeats, has_begun;
    off_t start; /* in a file */
    int kept; /* what the runs have read from a pipe */
    pid_t feeder; /* or 0; and with it, the next two */
    int of_run, stop;
};

/* False with errno. */
bool workload_prepare_input(struct workload_input *input);

/* False, with a message, if the run did not get its input. */
bool workload_finish_input(struct workload_input *input);

/* Starts zeroed, and may be prepared again after it is finished. */
struct workload {
    char **command;
    pid_t child; /* 0 without a command */
    int channel; /* releases the child, and brings back the errno of a failed exec */
    int signals;
    int control; /* the caller's: a descriptor whose input ends a wait early, or -1 */
    const struct stat_task *tasks; /* the caller's: what to wait for without a command */
    size_t task_count, ended_count;
    int process; /* a descriptor for the first of them that has not ended, or -1 */
    int fatal_signal; /* that ended the command, or 0 */
    struct workload_usage usage;
    int64_t faults; /* known when the usage is */
    int interruption; /* the latest signal that asked us to end, or 0 */
    /* How signals were handled before the first run, which is what every command gets. */
    struct workload_inheritance {
        bool is_known;
        sigset_t mask;
        sighandler_t on_child;
    } inherited;
    struct workload_input input;
};

/* Takes over the signals that end a run, and forks the command if there is one. It gets our
 * environment if `environment` is NULL. */
bool workload_prepare(struct workload *workload, char **command, const char **environment);

/* Also passes on the signals that programs give meanings of their own, such as SIGUSR1. */
void workload_forward_more_signals(struct workload *workload);

/* Lets the command exec. Returns 0, or the exit status for a command that cannot be run. */
int workload_release(struct workload *workload);

/* Passes on the signals that have come, and tells whether any has asked us to end. */
bool workload_is_interrupted(struct workload *workload);

/*
 * Waits for the command, or without one for all the tasks or a signal. Returns the exit status, as
 * a shell gives it, or WORKLOAD_RUNS at the deadline, which is a time of anp_system_now() or 0.
 * It also returns that when `control` has input.
 */
int workload_wait(struct workload *workload, int64_t deadline);

/* Reaps the command. One that was never released does not run. */
void workload_finish(struct workload *workload);

/* Dies of the signal that ended the run, if one did, so that a shell's loop ends too. */
void workload_pass_on_interruption(const struct workload *workload, int status);

#endif
