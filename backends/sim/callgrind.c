/*
 * The monitor command "status internal", which callgrind_control uses, makes Callgrind print each
 * thread's costs into its log. A read opens that file anew, so it does not matter what the program
 * does with its descriptors, nor whether it has forked.
 */
#include "backends/sim/callgrind.h"
#include "backends/sim/request.h"
#include "lib/base/lock.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { VALGRINDS_DESCRIPTORS = 16, CHUNK = 1024, MOST_KEPT_BYTES = 1 << 18 };

/* Valgrind takes the name of a log up to 900 bytes. */
enum { PATH_ROOM = 1024, NAME_ROOM = 32 };

/* The run's directory with its last slash, or "". Written once, under the lock. */
static char directory[PATH_ROOM - NAME_ROOM];

/* The latest stretch of the log that holds nothing but replies. Under the log's file lock. */
static off_t replies_start, replies_end;

/* Valgrind keeps its descriptors just above the limit that it shows to the program. Unlike a
 * variable, its log is still there after the program has replaced its environment. */
static void find_directory(void)
{
    struct rlimit files = {0, 0};

    (void)getrlimit(RLIMIT_NOFILE, &files);
    for (rlim_t fd = files.rlim_max; fd < files.rlim_max + VALGRINDS_DESCRIPTORS; fd++) {
        char link[64];
        char path[sizeof directory] = "";

        (void)snprintf(link, sizeof link, "/proc/self/fd/%llu", (unsigned long long)fd);

        char *name = readlink(link, path, sizeof path - 1) > 0 ? strrchr(path, '/') : NULL;
        if (name && anp_starts_with(name, "/" ANP_SIM_LOG) && strstr(path, "/" ANP_SIM_DIRECTORY)) {
            name[1] = '\0';
            memcpy(directory, path, sizeof directory);
            return;
        }
    }
}

bool anp_callgrind_surrounds(void)
{
    if (!anp_ask_valgrind(ANP_IS_VALGRIND_THERE, NULL))
        return false;
    anp_lock();
    if (!directory[0])
        find_directory();

    const bool found = directory[0];
    anp_unlock();
    return found;
}

static int read_geometry(char *text, size_t size)
{
    char path[PATH_ROOM];

    (void)snprintf(path, sizeof path, "%s" ANP_SIM_GEOMETRY, directory);
    return anp_read_text(path, text, size);
}

int anp_callgrind_geometry(struct anp_sim_geometry *geometry)
{
    char text[sizeof geometry->text];
    const int result = anp_callgrind_surrounds() ? read_geometry(text, sizeof text) : -ENOENT;

    if (result < 0 && result != -ENOENT)
        return anp_fail_system(-result, "read", "the simulated caches' geometry");
    return anp_sim_parse_geometry(result < 0 ? NULL : text, geometry);
}

int anp_callgrind_require(void)
{
    char text[2];

    if (!anp_callgrind_surrounds())
        return anp_fail(ANYPAPI_EBACKEND,
                        "the sim backend works only in a program that runs under the simulator. "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    if (read_geometry(text, sizeof text) == -ENOENT)
        return anp_fail(ANYPAPI_EBACKEND,
                        "a program cannot read its own counts under \"anypapi stat -b sim\". "
                        "Start it with \"anypapi run -b sim -- PROGRAM\".");
    return 0;
}

/* A signal handler may not use snprintf(). Returns the end. */
static char *append_number(char *text, uint64_t number)
{
    char *end = text + 1;

    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *at = end; at > text; number /= 10)
        *--at = (char)('0' + number % 10);
    *end = '\0';
    return end;
}

struct reply {
    int log;
    off_t position, end;
    char text[CHUNK + 1]; /* what is at `position` */
    size_t length;
};

/* What follows the next `key`, up to the end of its line at least; or NULL. */
static const char *find(struct reply *reply, const char *key)
{
    for (;;) {
        const char *found = strstr(reply->text, key);

        if (found && strchr(found + 1, '\n'))
            return found + strlen(key);
        if (reply->position + (off_t)reply->length >= reply->end)
            return NULL;
        /* The halves overlap, so that a line of costs is whole in one of them. */
        reply->position += (off_t)reply->length / 2;

        const long length = syscall(SYS_pread64, reply->log, reply->text, CHUNK, reply->position);
        if (length <= 0)
            return NULL;
        reply->length = (size_t)length;
        reply->text[length] = '\0';
    }
}

static bool find_number(struct reply *reply, const char *key, uint64_t *number)
{
    const char *text = find(reply, key);

    for (*number = 0; text && anp_is_digit(*text); text++)
        *number = *number * 10 + (uint64_t)(*text - '0');
    return text != NULL;
}

static bool parse(struct reply *reply, uint64_t thread, struct anp_sim_reading *reading)
{
    char key[NAME_ROOM] = "\nevents-";

    if (!find(reply, "\nevents: " ANP_SIM_COST_NAMES "\n") ||
        !find_number(reply, "\npart: ", &reading->dumps) ||
        !find_number(reply, "\ncurrent-tid: ", &reading->thread))
        return false;
    if (thread)
        reading->thread = thread;
    memcpy(append_number(key + strlen(key), reading->thread), ":", 2);

    const char *costs = find(reply, key);
    if (costs)
        anp_sim_parse_costs(costs, reading->costs);
    return costs != NULL;
}

/* Valgrind goes on writing at its own offset, so old replies become a hole that takes no room. */
static void discard_replies(int log, off_t start, off_t end)
{
    if (start != replies_end)
        replies_start = start;
    replies_end = end;
    if (end - replies_start > MOST_KEPT_BYTES && ftruncate(log, replies_start) == 0 &&
        ftruncate(log, end) == 0)
        replies_start = end;
}

static bool ask(int log, uint64_t thread, struct anp_sim_reading *reading)
{
    struct reply reply;
    const off_t start = lseek(log, 0, SEEK_END);

    (void)anp_ask_valgrind(ANP_MONITOR_COMMAND, "status internal");
    reply.log = log;
    reply.position = start;
    reply.end = lseek(log, 0, SEEK_END);
    reply.length = 0;
    reply.text[0] = '\0';

    const bool parsed = parse(&reply, thread, reading);
    discard_replies(log, start, reply.end);
    return parsed;
}

/* System calls are made directly where the C library's would let the thread be cancelled. */
static int read_under_file_lock(uint64_t thread, struct anp_sim_reading *reading)
{
    char path[PATH_ROOM];

    (void)append_number(stpcpy(stpcpy(path, directory), ANP_SIM_LOG), (uint64_t)getpid());

    const int log = (int)syscall(SYS_openat, AT_FDCWD, path, O_RDWR | O_CLOEXEC);
    if (log < 0)
        return anp_fail_briefly(ANYPAPI_ELOST, NULL,
                                "the simulator's log cannot be opened. The program must keep a "
                                "descriptor free, and keep its user and its root directory.");

    const bool answered = flock(log, LOCK_EX) == 0 && ask(log, thread, reading);
    /* Closing would not unlock it if another thread has forked meanwhile. */
    (void)flock(log, LOCK_UN);
    (void)syscall(SYS_close, log);
    return answered ? 0
                    : anp_fail_briefly(ANYPAPI_ELOST, NULL,
                                       "Callgrind gave no counts. Check that TMPDIR has room, and "
                                       "that the program does not turn its instrumentation off.");
}

int anp_callgrind_read(uint64_t thread, struct anp_sim_reading *reading)
{
    const int earlier_errno = errno;
    sigset_t all;
    sigset_t earlier;

    /* A handler that reads a set would wait for the lock that its own thread holds. */
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &earlier);

    const int result = read_under_file_lock(thread, reading);
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    errno = earlier_errno;
    return result;
}
