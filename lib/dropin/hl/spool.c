/* The file may outgrow 2 GB on a 32-bit machine too. */

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#define _FILE_OFFSET_BITS 64

#include "spool.h"
#include "lib/base/array.h"
#include "lib/report/output.h"
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAPPING_BYTES = 256 * ANPD_CHUNK_BYTES };

static struct {
    int descriptor;
    unsigned number;
    dev_t device;
    ino_t inode;
    off_t size;
    char *newest_mapping; /* or NULL */
} file = {.descriptor = -1};

/* Those of earlier files too. They take no memory until they are used. */
static char **mappings;
static size_t mapping_count;
static unsigned dropped_up_to;

/* A program that closes every descriptor may since have opened a file of its own in our place. */
static bool owns_file(void)
{
    struct stat status;

    if (file.descriptor >= 0 &&
        (fstat(file.descriptor, &status) != 0 || status.st_dev != file.device ||
         status.st_ino != file.inode || status.st_size != file.size))
        file.descriptor = -1;
    return file.descriptor >= 0;
}

/* Beside the output, which needs more room still. /tmp is often memory. */
static int open_file(const char *directory)
{
    char path[PATH_MAX];
    struct stat status;
    int error = anp_make_directories(directory);

    if (error)
        return error;
    if (snprintf(path, sizeof path, "%s/.papi_hl_XXXXXX", directory) >= PATH_MAX)
        return ENAMETOOLONG;

    const int first = mkostemp(path, O_CLOEXEC);
    if (first < 0)
        return errno;
    /* A daemon may have closed its standard streams, and still print. */
    if (unlink(path) != 0 || fstat(first, &status) != 0 ||
        (file.descriptor = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1)) < 0) {
        error = errno;
    } else {
        file.number++;
        file.device = status.st_dev;
        file.inode = status.st_ino;
        file.size = 0;
    }
    close(first);
    return error;
}

static int write_at(off_t offset, const char *bytes, size_t size)
{
    struct anp_quiet quiet;
    int error = 0;

    anp_quiet_begin(&quiet);
    while (!error && size > 0) {
        const ssize_t written = pwrite(file.descriptor, bytes, size, offset);

        if (written > 0) {
            bytes += written;
            offset += written;
            file.size = offset > file.size ? offset : file.size;
            size -= (size_t)written;
        } else if (written == 0 || errno != EINTR) {
            error = written ? errno : ENOSPC;
        }
    }
    anp_quiet_end(&quiet);
    return error;
}

/* Private, so that a change to a record cannot fail on a full disk. */
static char *map_from(off_t offset)
{
    if (anp_grow(&mappings, mapping_count, sizeof *mappings) < 0)
        return NULL;

    char *mapping = mmap(NULL, MAPPING_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE,
                         file.descriptor, offset);
    if (mapping == MAP_FAILED)
        return NULL;
    mappings[mapping_count++] = mapping;
    return mapping;
}

/* For a program that has left no descriptor free. No file has this number. */
static int keep_in_memory(struct anpd_chunk *chunk, const char *bytes)
{
    char *copy =
        mmap(NULL, ANPD_CHUNK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (copy == MAP_FAILED)
        return ENOMEM;
    *chunk = (struct anpd_chunk){memcpy(copy, bytes, ANPD_CHUNK_BYTES), 0, UINT_MAX};
    return 0;
}

/* Adds ANPD_CHUNK_BYTES to the file, which is made in `directory` if there is none. */
static int chunk_add(struct anpd_chunk *chunk, const char *directory, const char *bytes)
{
    const int error = owns_file() ? 0 : open_file(directory);
    const off_t within = file.size % MAPPING_BYTES;

    if (error == EMFILE || error == ENFILE)
        return keep_in_memory(chunk, bytes);
    if (error)
        return error;
    if (within == 0)
        file.newest_mapping = map_from(file.size);
    *chunk = (struct anpd_chunk){file.newest_mapping ? file.newest_mapping + within : NULL,
                                 file.size, file.number};
    return write_at(chunk->offset, bytes, ANPD_CHUNK_BYTES);
}

static bool has_descriptor(const struct anpd_chunk *chunk)
{
    return chunk->file == file.number && owns_file();
}

static bool has_mapping(const struct anpd_chunk *chunk)
{
    return chunk->mapped && chunk->file > dropped_up_to;
}

static int chunk_read(const struct anpd_chunk *chunk, size_t at, void *bytes, size_t size)
{
    if (has_descriptor(chunk))
        return pread(file.descriptor, bytes, size, chunk->offset + (off_t)at) == (ssize_t)size
                   ? 0
                   : EIO;
    if (!has_mapping(chunk))
        return EBADF;
    memcpy(bytes, chunk->mapped + at, size);
    return 0;
}

static int chunk_write(const struct anpd_chunk *chunk, size_t at, const void *bytes, size_t size)
{
    if (has_descriptor(chunk))
        return write_at(chunk->offset + (off_t)at, bytes, size);
    if (!has_mapping(chunk))
        return EBADF;
    memcpy(chunk->mapped + at, bytes, size);
    return 0;
}

void anpd_spool_file_close(void)
{
    if (owns_file())
        close(file.descriptor);
    file.descriptor = -1;
}

static void drop_file(void)
{
    anpd_spool_file_close();
    dropped_up_to = file.number;
    while (mapping_count > 0)
        munmap(mappings[--mapping_count], MAPPING_BYTES);
}

bool anpd_spool_init(struct anpd_spool *spool, size_t record_size, const char *directory)
{
    *spool = (struct anpd_spool){malloc(ANPD_CHUNK_BYTES), directory, record_size,
                                 .capacity = (int64_t)(ANPD_CHUNK_BYTES / record_size)};
    /* Touched now, so that its page faults fall in no region. */
    if (spool->window)
        explicit_bzero(spool->window, ANPD_CHUNK_BYTES);
    return spool->window != NULL;
}

void anpd_spool_free(struct anpd_spool *spool)
{
    free(spool->window);
    free(spool->chunks);
}

/* No file can be written now, and the program may need the room. The first cause is everybody's. */
static void note_result(struct anpd_spool *spool, int error)
{
    static int cause;

    if (!error)
        return;
    cause = error == EBADF && cause ? cause : error;
    spool->error = cause;
    drop_file();
}

void anpd_spool_make_room(struct anpd_spool *spool)
{
    const size_t chunk = (size_t)(spool->first / spool->capacity);

    if (!anpd_spool_is_full(spool))
        return;
    if (!spool->error)
        note_result(spool, anp_grow(&spool->chunks, chunk, sizeof *spool->chunks) < 0
                               ? ENOMEM
                               : chunk_add(&spool->chunks[chunk], spool->directory, spool->window));
    spool->first += spool->capacity;
}

void anpd_spool_append(struct anpd_spool *spool, const void *record)
{
    const int64_t index = anpd_spool_count(spool);

    anpd_spool_make_room(spool);
    memcpy(anpd_spool_in_window(spool, index), record, spool->record_size);
    anpd_spool_publish(spool, index);
}

static size_t place_in_chunk(const struct anpd_spool *spool, int64_t index)
{
    return (size_t)(index % spool->capacity) * spool->record_size;
}

void *anpd_spool_load(struct anpd_spool *spool, int64_t index, void *buffer)
{
    if (index >= spool->first)
        return anpd_spool_in_window(spool, index);
    if (!spool->error)
        note_result(spool, chunk_read(&spool->chunks[index / spool->capacity],
                                      place_in_chunk(spool, index), buffer, spool->record_size));
    return spool->error ? memset(buffer, 0, spool->record_size) : buffer;
}

void anpd_spool_store(struct anpd_spool *spool, int64_t index, const void *record)
{
    if (index < spool->first && !spool->error)
        note_result(spool, chunk_write(&spool->chunks[index / spool->capacity],
                                       place_in_chunk(spool, index), record, spool->record_size));
}

void anpd_spool_shrink(struct anpd_spool *spool)
{
    const size_t used = (size_t)(anpd_spool_count(spool) - spool->first) * spool->record_size;
    char *smaller = realloc(spool->window, used + 1);

    if (smaller)
        spool->window = smaller;
}
