/* -D and --control: counting only a part of the run. */
#include "lib/regions/clock.h"
#include "tools/stat/stat.h"
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

bool stat_parse_descriptor(const char *text, const char *option, int direction, int *descriptor)
{
    uint64_t number;

    if (!anp_parse_unsigned(text, 10, &number) || number > INT32_MAX)
        return cli_fail("%s takes the number of a descriptor, not \"%s\".", option, text);
    *descriptor = (int)number;

    const int flags = fcntl(*descriptor, F_GETFL);
    if (flags >= 0 && ((flags & O_ACCMODE) == O_RDWR || (flags & O_ACCMODE) == direction))
        return true;
    return cli_fail("%s: descriptor %d is not open for %s.", option, *descriptor,
                    direction == O_RDONLY ? "reading" : "writing");
}

/* For reading and writing, so that the open does not wait, and a writer may come and go. */
static bool open_fifo(const char *path, int *descriptor)
{
    struct stat status;

    *descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (*descriptor < 0 || fstat(*descriptor, &status) < 0)
        return cli_fail("--control: cannot open %s: %s. Make it with mkfifo.", path,
                        strerror(errno));
    return S_ISFIFO(status.st_mode) ||
           cli_fail("--control: %s is not a FIFO. Make it with mkfifo.", path);
}

bool stat_parse_control(struct stat_request *request, const char *text)
{
    const bool is_fifo = anp_starts_with(text, "fifo:");

    if (!is_fifo && !anp_starts_with(text, "fd:"))
        return cli_fail("--control takes fifo:PATH[,PATH] or fd:NUMBER[,NUMBER], not \"%s\".",
                        text);

    char *first = cli_format("%s", strchr(text, ':') + 1), *second = first;
    (void)strsep(&second, ",");

    const bool is_valid =
        is_fifo ? open_fifo(first, &request->control) &&
                      (!second || open_fifo(second, &request->acknowledge))
                : stat_parse_descriptor(first, "--control", O_RDONLY, &request->control) &&
                      (!second ||
                       stat_parse_descriptor(second, "--control", O_WRONLY, &request->acknowledge));
    free(first);
    return is_valid;
}

int64_t stat_counted_time(const struct stat_counters *counters)
{
    return counters->counted_ns + (counters->is_paused ? 0 : anp_system_now() - counters->since);
}

bool stat_pause(struct stat_counters *counters, bool pauses)
{
    if (counters->is_paused == pauses)
        return true;
    counters->counted_ns = stat_counted_time(counters);
    counters->since = anp_system_now();
    counters->is_paused = pauses;
    for (size_t i = 0; i < counters->target_count; i++) {
        anypapi_set *set = counters->targets[i].set;
        const int result = !set ? 0 : pauses ? anypapi_stop(set, NULL) : anypapi_resume(set);

        /* Each event of a set that lost its counters says so itself. */
        if (result < 0 && result != ANYPAPI_ELOST)
            return cli_fail_library();
    }
    return true;
}

/* With the final 0, as perf writes it. Whoever gave the order may be gone. */
static void acknowledge(int descriptor)
{
    static const char answer[] = "ack\n";
    const sighandler_t earlier = signal(SIGPIPE, SIG_IGN);

    if (descriptor >= 0 && write(descriptor, answer, sizeof answer) < 0)
        (void)cli_fail("--control: cannot acknowledge: %s.", strerror(errno));
    (void)signal(SIGPIPE, earlier);
}

/* An order that we know needs no line break after it. */
static bool take_letter(struct stat_counters *counters, char letter)
{
    char *order = counters->order;
    const size_t length = strlen(order);
    const bool is_end = strchr(ANP_SPACES, letter) != NULL;

    if (!is_end && length + 1 < sizeof counters->order)
        order[length] = letter;

    const bool pauses = strcmp(order, "disable") == 0;
    const bool is_known = pauses || strcmp(order, "enable") == 0;
    if (!is_known && !(is_end && length))
        return true;

    const bool obeyed = is_known ? stat_pause(counters, pauses)
                                 : cli_fail("--control: the order \"%s\" is neither enable nor "
                                            "disable.",
                                            order);
    memset(order, 0, sizeof counters->order);
    acknowledge(counters->request->acknowledge);
    return obeyed;
}

bool stat_obey_control(struct stat_counters *counters, struct workload *workload)
{
    char letters[256];
    bool obeyed = true;

    if (poll(&(struct pollfd){workload->control, POLLIN, 0}, 1, 0) <= 0)
        return true;

    const ssize_t length = read(workload->control, letters, sizeof letters);
    if (length == 0 || (length < 0 && errno != EAGAIN && errno != EINTR))
        workload->control = -1;
    for (ssize_t i = 0; i < length; i++)
        obeyed &= take_letter(counters, letters[i]);
    return obeyed;
}
