#include "spool.h"
#include "lib/report/output.h"
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WINDOW_BYTES = 64 << 10 };

bool anpd_spool_init(struct anpd_spool *spool, size_t record_size, const char *directory)
{
    *spool = (struct anpd_spool){malloc(WINDOW_BYTES), directory, record_size,
                                 (int64_t)(WINDOW_BYTES / record_size), .descriptor = -1};
    /* Touched now, so that its page faults fall in no region. */
    if (spool->window)
        explicit_bzero(spool->window, WINDOW_BYTES);
    return spool->window != NULL;
}

/* Beside the output, which needs more room still. /tmp is often memory. */
static int open_file(struct anpd_spool *spool)
{
    char path[PATH_MAX];
    struct stat64 status;
    const int error = anp_make_directories(spool->directory);

    if (error)
        return error;
    if (snprintf(path, sizeof path, "%s/.papi_hl_XXXXXX", spool->directory) >= PATH_MAX)
        return ENAMETOOLONG;
    spool->descriptor = mkostemp(path, O_CLOEXEC);
    if (spool->descriptor < 0 || unlink(path) != 0 || fstat64(spool->descriptor, &status) != 0)
        return errno;
    spool->device = status.st_dev;
    spool->inode = status.st_ino;
    return 0;
}

/* A program that closes every descriptor may since have opened a file of its own in our place. */
static bool owns_file(const struct anpd_spool *spool)
{
    struct stat64 status;

    return spool->descriptor >= 0 && fstat64(spool->descriptor, &status) == 0 &&
           status.st_dev == spool->device && status.st_ino == spool->inode &&
           status.st_size == spool->size;
}

static void write_records(struct anpd_spool *spool, int64_t index, const char *records,
                          int64_t count)
{
    off64_t offset = index * (off64_t)spool->record_size;
    size_t left = (size_t)count * spool->record_size;
    const int programs_errno = errno;
    struct anp_quiet quiet;

    if (spool->error)
        return;
    anp_quiet_begin(&quiet);
    if (spool->descriptor < 0)
        spool->error = open_file(spool);
    else if (!owns_file(spool))
        spool->error = EBADF;
    while (!spool->error && left > 0) {
        const ssize_t written = pwrite64(spool->descriptor, records, left, offset);

        if (written > 0) {
            records += written;
            offset += written;
            spool->size = offset > spool->size ? offset : spool->size;
            left -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            spool->error = written ? errno : ENOSPC;
        }
    }
    /* The records are of no use now, and the program may need the room. */
    if (spool->error)
        anpd_spool_disown(spool);
    anp_quiet_end(&quiet);
    errno = programs_errno;
}

void anpd_spool_make_room(struct anpd_spool *spool)
{
    if (spool->count - spool->first < spool->capacity)
        return;
    write_records(spool, spool->first, spool->window, spool->capacity);
    spool->first = spool->count;
}

static void *in_window(const struct anpd_spool *spool, int64_t index)
{
    return spool->window + (size_t)(index - spool->first) * spool->record_size;
}

void *anpd_spool_append(struct anpd_spool *spool)
{
    return in_window(spool, spool->count++);
}

void *anpd_spool_load(struct anpd_spool *spool, int64_t index, void *buffer)
{
    int cancel_state;

    if (index >= spool->first)
        return in_window(spool, index);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    if (!spool->error && !owns_file(spool))
        spool->error = EBADF;
    if (!spool->error &&
        pread64(spool->descriptor, buffer, spool->record_size,
                index * (off64_t)spool->record_size) != (ssize_t)spool->record_size)
        spool->error = EIO;
    pthread_setcancelstate(cancel_state, NULL);
    return spool->error ? memset(buffer, 0, spool->record_size) : buffer;
}

void anpd_spool_store(struct anpd_spool *spool, int64_t index, const void *record)
{
    if (index < spool->first)
        write_records(spool, index, record, 1);
}

void anpd_spool_shrink(struct anpd_spool *spool)
{
    char *smaller =
        realloc(spool->window, (size_t)(spool->count - spool->first) * spool->record_size + 1);

    if (smaller)
        spool->window = smaller;
}

void anpd_spool_disown(struct anpd_spool *spool)
{
    if (owns_file(spool))
        close(spool->descriptor);
    spool->descriptor = -1;
}
