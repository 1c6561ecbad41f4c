#include "lib/report/output.h"
#include "lib/base/array.h"
#include "lib/report/escape.h"
#include "lib/report/launcher.h"
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdarg.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { MOST_ATTEMPTS = 10000, NO_REPLACE = 1 };
enum { MOST_MOVES = 16, CHILD_STACK_BYTES = 1 << 20 };

/* Made beforehand for the one thread that writes at the end, since making them allocates. */
static struct {
    FILE *stream;
    int descriptor; /* where the stream goes */
    bool is_open;
    _Atomic(locale_t) locale;
    char buffer[1 << 14];
} spare;

static const int write_signals[] = {SIGPIPE, SIGXFSZ};

void anp_quiet_begin(struct anp_quiet *quiet)
{
    sigset_t signals;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &quiet->cancel_state);
    sigemptyset(&signals);
    for (size_t i = 0; i < sizeof write_signals / sizeof *write_signals; i++)
        sigaddset(&signals, write_signals[i]);
    pthread_sigmask(SIG_BLOCK, &signals, &quiet->mask);
    sigpending(&quiet->pending);
}

void anp_quiet_end(const struct anp_quiet *quiet)
{
    const struct timespec no_wait = {0};
    const int error = errno;
    sigset_t ours;

    sigemptyset(&ours);
    for (size_t i = 0; i < sizeof write_signals / sizeof *write_signals; i++)
        if (!sigismember(&quiet->pending, write_signals[i]))
            sigaddset(&ours, write_signals[i]);
    while (sigtimedwait(&ours, NULL, &no_wait) > 0)
        continue;
    pthread_sigmask(SIG_SETMASK, &quiet->mask, NULL);
    pthread_setcancelstate(quiet->cancel_state, NULL);
    errno = error;
}

int anp_write_stream(FILE *stream, anp_writer *writer, const void *data)
{
    const locale_t ready = spare.locale;
    const locale_t plain = ready ? ready : newlocale(LC_ALL_MASK, "C", (locale_t)0);
    struct anp_quiet quiet;

    if (!plain)
        return ENOMEM;
    anp_quiet_begin(&quiet);
    flockfile(stream);

    const locale_t earlier = uselocale(plain);
    errno = 0;
    int error = writer(stream, data);
    if ((fflush(stream) != 0 || ferror(stream)) && !error)
        error = errno ? errno : EIO;
    uselocale(earlier);
    funlockfile(stream);
    anp_quiet_end(&quiet);
    if (!ready)
        freelocale(plain);
    return error;
}

static ssize_t write_spare(void *unused, const char *bytes, size_t size)
{
    (void)unused;
    for (size_t done = 0; spare.is_open && done < size;) {
        const ssize_t written = write(spare.descriptor, bytes + done, size - done);

        if (written <= 0)
            return -1;
        done += (size_t)written;
    }
    return (ssize_t)size;
}

static void prepare_spare(void)
{
    if (!spare.locale)
        spare.locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (spare.stream)
        return;

    FILE *stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_spare});
    if (stream)
        (void)setvbuf(stream, spare.buffer, _IOFBF, sizeof spare.buffer);
    spare.stream = stream;
}

void anp_forget_draft(void)
{
    if (spare.is_open)
        spare.stream = NULL;
    spare.is_open = false;
}

static int write_by_spare(int descriptor, anp_writer *writer, const void *data)
{
    spare.descriptor = descriptor;
    spare.is_open = true;

    const int error = anp_write_stream(spare.stream, writer, data);
    __fpurge(spare.stream);
    clearerr(spare.stream);
    spare.is_open = false;
    return error;
}

/* Not mkstemp, whose mode would keep the results from the user's group. */
static int open_draft(const char *path, char draft[PATH_MAX])
{
    const char *slash = strrchr(path, '/');
    int descriptor = -1;

    errno = EEXIST;
    for (int attempt = 0; descriptor < 0 && errno == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        if (snprintf(draft, PATH_MAX, "%.*s.draft_%ld-%d", slash ? (int)(slash + 1 - path) : 0,
                     path, (long)getpid(), attempt) >= PATH_MAX)
            errno = ENAMETOOLONG;
        else
            descriptor = open(draft, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    return descriptor;
}

struct draft {
    const char *path;
    char *name;
    anp_writer *writer;
    const void *data;
    int error;
};

static int fill_draft(const struct draft *draft)
{
    const int descriptor = open_draft(draft->path, draft->name);
    const bool by_spare = anp_uses_scratch() && spare.stream;
    struct anp_quiet quiet;

    if (descriptor < 0)
        return errno;
    anp_quiet_begin(&quiet);

    FILE *stream = by_spare ? NULL : fdopen(descriptor, "w");
    int error = stream ? anp_write_stream(stream, draft->writer, draft->data) : ENOMEM;
    if (by_spare)
        error = write_by_spare(descriptor, draft->writer, draft->data);
    if ((stream ? fclose(stream) : close(descriptor)) != 0 && !error)
        error = errno;
    if (error)
        unlink(draft->name);
    anp_quiet_end(&quiet);
    return error;
}

static int fill_draft_in_child(void *data)
{
    struct draft *draft = data;

    close(STDIN_FILENO);
    draft->error = fill_draft(draft);
    return 0;
}

/* With no descriptor free, a child does it while this thread waits. The child shares our memory,
 * but has copies of the descriptors, and so can close one. */
static int write_draft(const char *path, char name[PATH_MAX], anp_writer *writer, const void *data)
{
    struct draft draft = {path, name, writer, data, 0};

    draft.error = fill_draft(&draft);

    char *stack =
        draft.error == EMFILE && anp_uses_scratch() ? anp_allocate(CHILD_STACK_BYTES) : NULL;
    const pid_t child = stack ? clone(fill_draft_in_child, stack + CHILD_STACK_BYTES,
                                      CLONE_VM | CLONE_VFORK, &draft)
                              : -1;
    if (child > 0)
        (void)waitpid(child, NULL, (int)__WALL);
    return draft.error;
}

/* NFS cannot rename without replacing, and FAT cannot link. */
static int publish(const char *draft, const char *path)
{
    if (syscall(SYS_renameat2, AT_FDCWD, draft, AT_FDCWD, path, NO_REPLACE) == 0)
        return 0;
    if (errno == EEXIST || link(draft, path) != 0)
        return errno;
    unlink(draft);
    return 0;
}

int anp_write_file(const char *path, anp_writer *writer, const void *data)
{
    char draft[PATH_MAX];
    int error = write_draft(path, draft, writer, data);

    if (error)
        return error;
    error = publish(draft, path);
    if (error)
        unlink(draft);
    return error;
}

/* A mapping keeps the lock until the process ends, where a descriptor could be closed. */
static void hold_marker(struct anp_output *output)
{
    const int descriptor = open(output->marker, O_RDWR | O_CLOEXEC);

    if (descriptor < 0)
        return;

    void *hold = flock(descriptor, LOCK_EX | LOCK_NB) == 0
                     ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, descriptor, 0)
                     : MAP_FAILED;
    close(descriptor);
    if (hold == MAP_FAILED)
        return;
    (void)madvise(hold, 1, MADV_DONTFORK);
    output->hold = hold;
}

static void release_marker(struct anp_output *output)
{
    if (output->hold)
        munmap(output->hold, 1);
    output->hold = NULL;
}

static bool is_still_at(int descriptor, const char *path)
{
    struct stat opened;
    struct stat named;

    return fstat(descriptor, &opened) == 0 && stat(path, &named) == 0 &&
           opened.st_ino == named.st_ino && opened.st_dev == named.st_dev;
}

int anp_lock_directory(const char *directory, int operation, int *descriptor)
{
    *descriptor = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*descriptor < 0)
        return errno;
    if (flock(*descriptor, operation | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return EWOULDBLOCK;
    return is_still_at(*descriptor, directory) ? 0 : ENOENT;
}

/* A forked child may have a copy of the descriptor, so closing alone would not do. */
void anp_unlock_directory(int descriptor)
{
    if (descriptor < 0)
        return;
    (void)flock(descriptor, LOCK_UN);
    close(descriptor);
}

/* For the moments in which no held marker keeps it from being moved aside. A move takes an instant,
 * so a lock that lasts is somebody else's business, and is not waited for. */
static int keep_in_place(const char *directory)
{
    enum { MOST_POLLS = 500, POLL_NS = 1000000 };
    int descriptor = -1;

    for (int polls = 0; polls < MOST_POLLS && anp_make_directories(directory) == 0; polls++) {
        const int error = anp_lock_directory(directory, LOCK_SH, &descriptor);

        if (error != EWOULDBLOCK && error != ENOENT)
            return descriptor;
        anp_unlock_directory(descriptor);
        (void)nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    }
    return -1;
}

void anp_leave_marker(struct anp_output *output, const char *directory, anp_writer *writer,
                      const void *data)
{
    static unsigned markers;
    char family[64];

    prepare_spare();
    anp_process_family(family, sizeof family);

    const int lock = keep_in_place(directory);
    if (snprintf(output->marker, PATH_MAX, "%s/" ANP_MARKER_PREFIX "%ld_%s-%u", directory,
                 (long)getpid(), family, markers++) >= PATH_MAX ||
        anp_write_file(output->marker, writer, data) != 0)
        output->marker[0] = '\0';
    else
        hold_marker(output);
    anp_unlock_directory(lock);
}

void anp_remove_marker(struct anp_output *output)
{
    release_marker(output);
    if (*output->marker)
        unlink(output->marker);
    output->marker[0] = '\0';
}

int anp_probe_marker(const char *path)
{
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    if (descriptor < 0)
        return errno;

    const int error = flock(descriptor, LOCK_SH | LOCK_NB) == 0 ? 0 : errno;
    close(descriptor);
    return error;
}

bool anp_claim_marker(struct anp_output *output)
{
    char claimed[PATH_MAX];

    if (snprintf(claimed, sizeof claimed, "%s_", output->marker) >= PATH_MAX ||
        rename(output->marker, claimed) != 0)
        return false;
    memcpy(output->marker, claimed, sizeof claimed);
    return true;
}

static int write_new_json(const char *directory, const char *stem, anp_writer *writer,
                          const void *data, struct anp_output *output)
{
    char path[PATH_MAX];
    char draft[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s.json", directory, stem);

    if (length >= PATH_MAX - (int)sizeof "_10000")
        return ENAMETOOLONG;

    int error = anp_make_directories(directory);
    if (!error)
        error = write_draft(path, draft, writer, data);
    if (error)
        return error;
    if (*output->written && rename(draft, output->written) == 0)
        return 0;

    const int lock = keep_in_place(directory);
    release_marker(output);

    /* By way of the marker's name, so that there is never both a marker and a file, or neither. */
    const char *whole =
        *output->marker && rename(draft, output->marker) == 0 ? output->marker : draft;
    const size_t ending = (size_t)length - strlen(".json");
    error = publish(whole, path);
    for (int attempt = 1; error == EEXIST && attempt < MOST_ATTEMPTS; attempt++) {
        (void)snprintf(path + ending, sizeof path - ending, "_%d.json", attempt);
        error = publish(whole, path);
    }
    anp_unlock_directory(lock);
    if (error) {
        unlink(draft);
        return error;
    }
    memcpy(output->written, path, strlen(path) + 1);
    anp_remove_marker(output);
    return 0;
}

/* Another program may move the directory aside at any moment, as PAPI's high-level API does. */
int anp_write_new_json(const char *directory, const char *stem, anp_writer *writer,
                       const void *data, struct anp_output *output)
{
    int error = ENOENT;

    for (int moves = 0; error == ENOENT && moves < MOST_MOVES; moves++)
        error = write_new_json(directory, stem, writer, data, output);
    return error;
}

int anp_make_directories(const char *path)
{
    char part[PATH_MAX];

    if (snprintf(part, sizeof part, "%s/", path) >= PATH_MAX)
        return ENAMETOOLONG;
    for (char *slash = strchr(part + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (access(part, F_OK) != 0 && mkdir(part, 0777) != 0 && errno != EEXIST)
            return errno;
        *slash = '/';
    }
    return 0;
}

char *anp_absolute_path(const char *path)
{
    char here[PATH_MAX];
    char *whole = NULL;

    if (path[0] == '/' || !getcwd(here, sizeof here))
        return strdup(path);
    if (strcmp(path, ".") == 0)
        return strdup(here);
    return asprintf(&whole, "%s/%s", here, path) < 0 ? NULL : whole;
}

/* In one write, so that the lines of several ranks do not mix. */
void anp_say(const char *format, ...)
{
    char message[2048];
    char line[4 * sizeof message] = "";
    struct anp_quiet quiet;
    va_list arguments;

    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    /* A failure has a line for each backend. */
    for (char *newline = message; (newline = strchr(newline, '\n'));)
        *newline = ' ';
    anp_quiet_begin(&quiet);

    FILE *stream = fmemopen(line, sizeof line - 1, "w");
    if (stream) {
        anp_put_text(stream, message);
        (void)fclose(stream);
    }
    (void)fprintf(stderr, "anypapi: %s\n", stream ? line : strerror(ENOMEM));
    (void)fflush(stderr);
    anp_quiet_end(&quiet);
}

void anp_say_unwritten(const char *results, const char *directory, const char *variable, int error)
{
    char remedy[128] = "";

    if (error != ENOMEM && error != EMFILE && error != ENFILE)
        (void)snprintf(remedy, sizeof remedy, " Set %s to another directory.", variable);
    anp_say("cannot write %s to %s: %s.%s", results, directory, strerror(error), remedy);
}
