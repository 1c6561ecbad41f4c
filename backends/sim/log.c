/*
 * Each conversation opens the log anew, so it does not matter what the program does with its
 * descriptors. Valgrind sends every reply to where it sent the first, also after a fork. So a
 * process shares that log with the children that it forks later, until they exec.
 */
#include "backends/sim/log.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/simulator.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/base/valgrind.h"
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { VALGRINDS_DESCRIPTORS = 16, MOST_KEPT_BYTES = 1 << 18, NAME_ROOM = 48 };

/* The run's directory with its last slash, or "". Written once, under the lock. */
static char directory[ANP_SIM_LONGEST_DIRECTORY + NAME_ROOM];

/* The log that gets the replies, or "". Written once, under the lock. */
static char log_path[sizeof directory + NAME_ROOM];

/* The latest stretch of that log which holds nothing but replies. Shared with forked children, and
 * guarded by the log's file lock. */
static struct stretch {
    off_t start, end;
} * replies;

/* The process that last sent the rest of Valgrind's output there too. Some replies are part of it.
 */
static pid_t redirected;

#define REDIRECT_OUTPUT "v.set log_output"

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

bool anp_sim_locate_log(void)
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

/* After an exec Valgrind empties the file that has the log's old name, which children still use. */
static int claim_log(void)
{
    char old_path[sizeof log_path];
    char new_path[sizeof log_path];
    struct stat status;

    (void)anp_append_number(stpcpy(stpcpy(old_path, directory), ANP_SIM_LOG), (uint64_t)getpid());
    if (stat(old_path, &status) < 0)
        return anp_fail_system(errno, "find", old_path);
    (void)anp_append_number(stpcpy(stpcpy(new_path, old_path), ANP_SIM_LOG_RENAMED), status.st_ino);

    void *shared =
        mmap(NULL, sizeof *replies, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED)
        return anp_fail_memory();
    if (rename(old_path, new_path) < 0) {
        const int result = anp_fail_system(errno, "rename", old_path);

        (void)munmap(shared, sizeof *replies);
        return result;
    }
    replies = shared;
    memcpy(log_path, new_path, sizeof log_path);
    (void)anp_ask_valgrind(ANP_MONITOR_COMMAND, REDIRECT_OUTPUT);
    redirected = getpid();
    return 0;
}

int anp_sim_claim_log(void)
{
    anp_lock();

    const int result = log_path[0] ? 0 : claim_log();
    anp_unlock();
    return result;
}

int anp_sim_read_file(const char *name, char *text, size_t size)
{
    char path[sizeof directory + NAME_ROOM];

    (void)snprintf(path, sizeof path, "%s%s", directory, name);
    return anp_read_text(path, text, size);
}

char *anp_append_number(char *text, uint64_t number)
{
    char *end = text + 1;

    for (uint64_t rest = number; rest >= 10; rest /= 10)
        end++;
    for (char *at = end; at > text; number /= 10)
        *--at = (char)('0' + number % 10);
    *end = '\0';
    return end;
}

/* Valgrind goes on writing at its own offset, so old replies become a hole that takes no room. */
static void discard_replies(int log)
{
    const off_t length = replies->end - replies->start;

    /* The holes overlap, because a block that one covers only in part stays on the disk. */
    if (length > MOST_KEPT_BYTES &&
        syscall(SYS_fallocate, log, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, replies->start,
                length) == 0)
        replies->start = replies->end - MOST_KEPT_BYTES / 2;
}

void anp_reply_ask(struct anp_reply *reply, const char *command)
{
    reply->position = lseek(reply->log, 0, SEEK_END);
    (void)anp_ask_valgrind(ANP_MONITOR_COMMAND, command);
    reply->end = lseek(reply->log, 0, SEEK_END);
    reply->length = reply->searched = 0;
    reply->text[0] = '\0';
    if (reply->position != replies->end)
        replies->start = reply->position;
    replies->end = reply->end;
}

/* System calls are made directly where the C library's would let the thread be cancelled. */
const char *anp_reply_find(struct anp_reply *reply, const char *key)
{
    for (;;) {
        const char *found = strstr(reply->text + reply->searched, key);

        if (found && strchr(found + 1, '\n')) {
            reply->searched = (size_t)(found + 1 - reply->text);
            return found + strlen(key);
        }
        if (reply->position + (off_t)reply->length >= reply->end)
            return NULL;

        /* Chunks overlap by half, so that a line of costs is whole in one of them. */
        const size_t half = reply->length / 2;
        reply->position += (off_t)(reply->searched > half ? reply->searched : half);

        const long length =
            syscall(SYS_pread64, reply->log, reply->text, ANP_REPLY_CHUNK, reply->position);
        if (length <= 0)
            return NULL;
        reply->length = (size_t)length;
        reply->searched = 0;
        reply->text[length] = '\0';
    }
}

int anp_sim_converse(int (*talk)(struct anp_reply *reply, void *data), void *data)
{
    const int earlier_errno = errno;
    struct anp_reply reply;
    int result;

    reply.log = (int)syscall(SYS_openat, AT_FDCWD, log_path, O_RDWR | O_CLOEXEC);
    if (reply.log >= 0 && flock(reply.log, LOCK_EX) == 0) {
        if (redirected != getpid())
            anp_reply_ask(&reply, REDIRECT_OUTPUT);
        redirected = getpid();
        result = talk(&reply, data);
        discard_replies(reply.log);
        /* Closing would not unlock it if another thread has forked meanwhile. */
        (void)flock(reply.log, LOCK_UN);
    } else {
        result =
            anp_fail_signal_safe(ANYPAPI_ELOST, NULL,
                                 "the simulator's log cannot be opened and locked. The program "
                                 "must keep a descriptor free, and keep its user and its root "
                                 "directory. TMPDIR must allow locks.");
    }
    if (reply.log >= 0)
        (void)syscall(SYS_close, reply.log);
    errno = earlier_errno;
    return result;
}
