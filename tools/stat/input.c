/*
 * The same standard input for every run. A file is rewound. What the runs take from a pipe or a
 * socket is kept, and a *feeder* process gives it to each later run before anything new. The feeder
 * takes nothing that no run has read, as that may be meant for a later command.
 */
#include "tools/cli.h"
#include "tools/stat/workload.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* The smallest pipe holds one such piece, and so can be written only once it is empty. */
enum { PIECE_BYTES = 4096 };

struct feeder {
    int kept, to_run, stop;
    bool from_socket;
};

/* False if the run is over, or has closed its input. */
static bool wait_until(const struct feeder *feeder, int fd, short event)
{
    struct pollfd watched[] = {{fd, event, 0}, {feeder->stop, POLLIN, 0}, {feeder->to_run, 0, 0}};

    return poll(watched, ANP_LENGTH(watched), -1) > 0 && !watched[1].revents && !watched[2].revents;
}

/* These two return whether there may be more to give, and end the feeder if they fail. */

static bool give_kept(const struct feeder *feeder)
{
    for (off_t offset = 0; wait_until(feeder, feeder->to_run, POLLOUT);) {
        const ssize_t sent = sendfile(feeder->to_run, feeder->kept, &offset, INT32_MAX);

        if (sent == 0)
            return true;
        if (sent < 0 && errno != EAGAIN && errno != EPIPE)
            _exit(errno);
    }
    return false;
}

static ssize_t give_copy(const struct feeder *feeder)
{
    char piece[PIECE_BYTES];

    if (!feeder->from_socket)
        return tee(STDIN_FILENO, feeder->to_run, sizeof piece, 0);

    const ssize_t size = recv(STDIN_FILENO, piece, sizeof piece, MSG_PEEK);
    return size > 0 ? write(feeder->to_run, piece, (size_t)size) : size;
}

static bool give_new_piece(const struct feeder *feeder)
{
    char piece[PIECE_BYTES];
    int unread = 0;

    if (!wait_until(feeder, STDIN_FILENO, POLLIN))
        return false;

    const ssize_t given = give_copy(feeder);
    if (given < 0 && errno != EAGAIN && errno != EPIPE)
        _exit(errno);
    if (given <= 0)
        return given < 0;

    const bool goes_on = wait_until(feeder, feeder->to_run, POLLOUT);
    (void)ioctl(feeder->to_run, FIONREAD, &unread);

    const ssize_t taken = read(STDIN_FILENO, piece, (size_t)(given - unread));
    if (taken < 0 || write(feeder->kept, piece, (size_t)taken) != taken)
        _exit(errno ? errno : ENOSPC);
    return goes_on;
}

/* The pipe can shrink only once the run has read what is in it. */
static bool shrink_pipe(const struct feeder *feeder)
{
    struct pollfd watched[] = {{feeder->stop, POLLIN, 0}, {feeder->to_run, 0, 0}};

    while (fcntl(feeder->to_run, F_SETPIPE_SZ, PIECE_BYTES) < 0) {
        if (errno != EBUSY)
            _exit(errno);
        if (poll(watched, ANP_LENGTH(watched), 1) != 0)
            return false;
    }
    return wait_until(feeder, feeder->to_run, POLLOUT);
}

/* A run whose input has ended need not wait for the pipe to shrink. */
static bool has_ended(void)
{
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};

    return poll(&input, 1, 0) > 0 && !(input.revents & POLLIN);
}

__attribute__((noreturn)) static void feed(const struct feeder *feeder)
{
    (void)signal(SIGPIPE, SIG_IGN);
    (void)fcntl(feeder->to_run, F_SETFL, O_NONBLOCK);
    if (give_kept(feeder) && !has_ended() && shrink_pipe(feeder))
        while (give_new_piece(feeder))
            continue;
    _exit(0);
}

static bool start_feeder(struct workload_input *input, bool from_socket)
{
    int data[2], stop[2];

    if (!input->has_begun && (input->kept = memfd_create("input", MFD_CLOEXEC)) < 0)
        return false;
    if (pipe2(data, O_CLOEXEC) < 0 || pipe2(stop, O_CLOEXEC) < 0)
        return false;

    const pid_t feeder = fork();
    if (feeder == 0) {
        close(data[0]);
        close(stop[1]);
        feed(&(struct feeder){input->kept, data[1], stop[0], from_socket});
    }
    close(data[1]);
    close(stop[0]);
    input->feeder = feeder > 0 ? feeder : 0;
    input->of_run = data[0];
    input->stop = stop[1];
    return feeder > 0;
}

bool workload_prepare_input(struct workload_input *input)
{
    struct stat status;
    bool is_ready = true;

    if (!input->repeats || fstat(STDIN_FILENO, &status) != 0)
        return true;
    if (S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode))
        is_ready = (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY ||
                   start_feeder(input, S_ISSOCK(status.st_mode));
    else if (!input->has_begun)
        input->start = lseek(STDIN_FILENO, 0, SEEK_CUR);
    else if (input->start >= 0)
        (void)lseek(STDIN_FILENO, input->start, SEEK_SET);
    input->has_begun = true;
    return is_ready;
}

bool workload_finish_input(struct workload_input *input)
{
    int status = 0;

    if (!input->feeder)
        return true;
    close(input->stop);
    close(input->of_run);
    waitpid(input->feeder, &status, 0);
    input->feeder = 0;
    return status == 0 ||
           cli_fail("cannot give every run the same input: %s. Redirect it from a file.",
                    WIFEXITED(status) ? strerror(WEXITSTATUS(status))
                                      : strsignal(WTERMSIG(status)));
}
