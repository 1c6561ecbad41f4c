#include "tools/stat/workload.h"
#include "tools/cli.h"
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS = 128, POLL_MS = 50 };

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
    return signalfd(-1, &taken, SFD_CLOEXEC);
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

static bool fork_command(struct workload *workload, const sigset_t *mask)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return false;

    /* With SIGCHLD ignored, the kernel would discard the exit status. */
    const sighandler_t on_child = signal(SIGCHLD, SIG_DFL);
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        (void)signal(SIGCHLD, on_child);
        sigprocmask(SIG_SETMASK, mask, NULL);
        exec_when_released(workload->command, ends[1]);
    }
    close(ends[1]);
    workload->channel = ends[0];
    workload->child = child > 0 ? child : 0;
    return child > 0;
}

bool workload_prepare(struct workload *workload, char **command)
{
    sigset_t mask;

    *workload = (struct workload){command, .channel = -1, .signals = take_signals(&mask)};
    if (workload->signals < 0 || (command && !fork_command(workload, &mask)))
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

static void receive_signal(struct workload *workload)
{
    struct signalfd_siginfo info;

    if (read(workload->signals, &info, sizeof info) != sizeof info || info.ssi_signo == SIGCHLD)
        return;
    workload->interruption = (int)info.ssi_signo;
    /* What the terminal sends has reached the command already. */
    if (workload->child && info.ssi_code != SI_KERNEL)
        kill(workload->child, workload->interruption);
}

static int64_t nanoseconds_of(struct timeval time)
{
    return (int64_t)time.tv_sec * 1000000000 + (int64_t)time.tv_usec * 1000;
}

/* Unlike the C library's waitid(), the system call gives the times of a child that it leaves. */
static void read_times(struct workload *workload)
{
    siginfo_t info;
    struct rusage usage;
    const bool known = syscall(SYS_waitid, P_PID, workload->child, &info,
                               WEXITED | WNOHANG | WNOWAIT, &usage) == 0;

    workload->user_ns = known ? nanoseconds_of(usage.ru_utime) : -1;
    workload->system_ns = known ? nanoseconds_of(usage.ru_stime) : -1;
}

/* Leaves the child unreaped, so that its id stays valid until the set has stopped. */
static int wait_for_command(struct workload *workload)
{
    siginfo_t info = {0};

    while (waitid(P_PID, (id_t)workload->child, &info, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           info.si_pid == 0)
        receive_signal(workload);
    read_times(workload);
    if (info.si_code == CLD_EXITED)
        return info.si_status;
    workload->fatal_signal = info.si_status;
    return SIGNAL_STATUS + info.si_status;
}

static int open_process(pid_t process)
{
#ifdef SYS_pidfd_open
    return (int)syscall(SYS_pidfd_open, process, 0);
#else
    (void)process;
    return -1;
#endif
}

/* Before Linux 5.3 there is no descriptor for a process, and it has to be polled. */
static int wait_for_process(struct workload *workload, pid_t process)
{
    struct pollfd watched[] = {{workload->signals, POLLIN, 0}, {open_process(process), POLLIN, 0}};

    while (!workload->interruption && !watched[1].revents &&
           (kill(process, 0) == 0 || errno != ESRCH)) {
        if (poll(watched, ANP_LENGTH(watched), watched[1].fd < 0 ? POLL_MS : -1) > 0 &&
            watched[0].revents)
            receive_signal(workload);
    }
    if (watched[1].fd >= 0)
        close(watched[1].fd);
    return workload->interruption ? SIGNAL_STATUS + workload->interruption : 0;
}

int workload_wait(struct workload *workload, pid_t process)
{
    return workload->child ? wait_for_command(workload) : wait_for_process(workload, process);
}

void workload_finish(struct workload *workload)
{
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
        status != SIGNAL_STATUS + workload->interruption)
        return;
    sigemptyset(&only);
    sigaddset(&only, workload->interruption);
    (void)raise(workload->interruption);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}
