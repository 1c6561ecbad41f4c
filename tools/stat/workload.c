#include "tools/stat/workload.h"
#include "lib/base/platform.h"
#include "lib/base/tasks.h"
#include "lib/regions/clock.h"
#include "tools/cli.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct stat_task stat_task_with_id(pid_t id, bool is_process)
{
    struct anp_task now;

    return (struct stat_task){id, is_process, anp_read_task(id, &now) == 0 ? now.start_time : 0};
}

bool stat_task_has_ended(const struct stat_task *task)
{
    struct anp_task now;

    if (anp_read_task(task->id, &now) < 0)
        return !anp_task_exists(task->id);
    if (task->start_time && task->start_time != now.start_time)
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

enum { POLL_NS = 50000000 };

static bool is_ignored(int number)
{
    struct sigaction action;

    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static int take_signals(sigset_t *earlier)
{
    sigset_t taken;

    sigemptyset(&taken);
    sigaddset(&taken, SIGCHLD);
    sigaddset(&taken, SIGINT);
    sigaddset(&taken, SIGQUIT);
    sigaddset(&taken, SIGTERM);
    if (!is_ignored(SIGHUP))
        sigaddset(&taken, SIGHUP);
    sigprocmask(SIG_BLOCK, &taken, earlier);
    return signalfd(-1, &taken, SFD_CLOEXEC | SFD_NONBLOCK);
}

__attribute__((noreturn)) static void exec_when_released(char **command, int channel)
{
    char go;

    if (read(channel, &go, 1) == 1) {
        execvp(command[0], command);

        const int error = errno;
        (void)send(channel, &error, sizeof error, MSG_NOSIGNAL);
    }
    _exit(CLI_EXIT_NOT_RUN);
}

static bool fork_command(struct workload *workload, const char **environment)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;

    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        if (workload->input.feeder)
            dup2(workload->input.of_run, STDIN_FILENO);
        (void)signal(SIGCHLD, workload->inherited.on_child);
        sigprocmask(SIG_SETMASK, &workload->inherited.mask, NULL);
        environ = environment ? (char **)environment : environ;
        exec_when_released(workload->command, ends[1]);
    }
    close(ends[1]);
    workload->channel = ends[0];
    workload->child = child > 0 ? child : 0;
    return child > 0;
}

bool workload_prepare(struct workload *workload, char **command, const char **environment)
{
    struct workload_inheritance *inherited = &workload->inherited;
    const int signals = take_signals(inherited->is_known ? NULL : &inherited->mask);

    /* With SIGCHLD ignored, the kernel would discard the exit status. */
    if (!inherited->is_known)
        inherited->on_child = signal(SIGCHLD, SIG_DFL);
    inherited->is_known = true;
    *workload = (struct workload){command,
                                  .channel = -1,
                                  .signals = signals,
                                  .control = -1,
                                  .process = -1,
                                  .usage = WORKLOAD_NO_USAGE,
                                  .inherited = *inherited,
                                  .input = workload->input};
    if (signals < 0 || (command && !(workload_prepare_input(&workload->input) &&
                                     fork_command(workload, environment))))
        return cli_fail("cannot prepare the run: %s.", strerror(errno));
    return true;
}

void workload_forward_more_signals(struct workload *workload)
{
    static const int more[] = {SIGUSR1, SIGUSR2, SIGALRM, SIGABRT, SIGURG, SIGWINCH};
    sigset_t taken;

    sigprocmask(SIG_BLOCK, NULL, &taken);
    for (size_t i = 0; i < ANP_LENGTH(more); i++)
        sigaddset(&taken, more[i]);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        sigaddset(&taken, number);
    sigprocmask(SIG_BLOCK, &taken, NULL);
    (void)signalfd(workload->signals, &taken, 0);
}

int workload_release(struct workload *workload)
{
    int error;

    /* A child that a signal has already ended is reported by the wait. */
    if (!workload->child || send(workload->channel, "", 1, MSG_NOSIGNAL) != 1 ||
        recv(workload->channel, &error, sizeof error, MSG_WAITALL) != sizeof error)
        return 0;
    (void)cli_fail("cannot run \"%s\": %s.", workload->command[0], strerror(error));
    return error == ENOENT ? CLI_EXIT_NOT_FOUND : CLI_EXIT_CANNOT_EXECUTE;
}

bool workload_is_interrupted(struct workload *workload)
{
    struct signalfd_siginfo info;

    while (read(workload->signals, &info, sizeof info) == sizeof info) {
        if (info.ssi_signo == SIGCHLD)
            continue;
        workload->interruption = (int)info.ssi_signo;
        /* What the terminal sends has reached the command already. */
        if (workload->child && info.ssi_code != SI_KERNEL)
            kill(workload->child, workload->interruption);
    }
    return workload->interruption != 0;
}

static int64_t nanoseconds_of(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

/* Unlike the C library's waitid(), the system call gives the usage of a child that it leaves. */
static void read_usage(struct workload *workload)
{
    siginfo_t info;
    struct rusage usage;

    if (syscall(SYS_waitid, P_PID, workload->child, &info, WEXITED | WNOHANG | WNOWAIT, &usage) !=
        0)
        return;
    workload->usage =
        (struct workload_usage){nanoseconds_of(usage.ru_utime), nanoseconds_of(usage.ru_stime),
                                (int64_t)usage.ru_maxrss * 1024};
    workload->faults = (int64_t)usage.ru_minflt + usage.ru_majflt;
}

/* Leaves the child unreaped, so that its id stays valid until the set has stopped. */
static int status_of_command(struct workload *workload)
{
    siginfo_t info = {0};
    const bool runs =
        waitid(P_PID, (id_t)workload->child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
        info.si_pid == 0;

    if (runs)
        return WORKLOAD_RUNS;
    read_usage(workload);
    if (info.si_code == CLD_EXITED)
        return info.si_status;
    workload->fatal_signal = info.si_status;
    return WORKLOAD_SIGNAL_STATUS + info.si_status;
}

/* Before Linux 5.3 there is no descriptor for a process, and it is polled as a thread is. */
static int open_process(const struct stat_task *task)
{
#ifdef SYS_pidfd_open
    return task->is_process ? (int)syscall(SYS_pidfd_open, task->id, 0) : -1;
#else
    (void)task;
    return -1;
#endif
}

static void close_process(struct workload *workload)
{
    if (workload->process >= 0)
        close(workload->process);
    workload->process = -1;
}

/* All have to end, so it is enough to watch the first that has not. */
static int status_of_tasks(struct workload *workload)
{
    if (workload->interruption)
        return WORKLOAD_SIGNAL_STATUS + workload->interruption;
    for (; workload->ended_count < workload->task_count; workload->ended_count++) {
        const struct stat_task *task = &workload->tasks[workload->ended_count];

        close_process(workload);
        workload->process = open_process(task);
        if (!stat_task_has_ended(task))
            return WORKLOAD_RUNS;
    }
    return workload->task_count ? 0 : WORKLOAD_RUNS;
}

/* True if the news is input on `control`. */
static bool sleep_until_news(struct workload *workload, int64_t longest_ns)
{
    struct pollfd watched[] = {{workload->signals, POLLIN, 0},
                               {workload->process, POLLIN, 0},
                               {workload->control, POLLIN, 0}};
    const bool must_poll = !workload->child && workload->task_count && workload->process < 0;
    const int64_t wait_ns = must_poll && longest_ns > POLL_NS ? POLL_NS : longest_ns;
    const struct timespec wait = {(time_t)(wait_ns / 1000000000), (long)(wait_ns % 1000000000)};

    (void)ppoll(watched, ANP_LENGTH(watched), wait_ns == INT64_MAX ? NULL : &wait, NULL);
    workload->ended_count += watched[1].revents != 0;
    return watched[2].revents != 0;
}

int workload_wait(struct workload *workload, int64_t deadline)
{
    for (;;) {
        (void)workload_is_interrupted(workload);

        const int status =
            workload->child ? status_of_command(workload) : status_of_tasks(workload);
        const int64_t left = deadline ? deadline - anp_system_now() : INT64_MAX;
        if (status != WORKLOAD_RUNS || left <= 0 || sleep_until_news(workload, left))
            return status;
    }
}

void workload_finish(struct workload *workload)
{
    close_process(workload);
    if (workload->channel >= 0)
        close(workload->channel);
    if (workload->child)
        waitpid(workload->child, NULL, 0);
    if (workload->signals >= 0)
        close(workload->signals);
}

void workload_pass_on_interruption(const struct workload *workload, int status)
{
    sigset_t only;

    /* Dying of SIGQUIT would overwrite the command's core file. */
    if (!workload->interruption || workload->interruption == SIGQUIT ||
        status != WORKLOAD_SIGNAL_STATUS + workload->interruption)
        return;
    sigemptyset(&only);
    sigaddset(&only, workload->interruption);
    (void)raise(workload->interruption);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}
