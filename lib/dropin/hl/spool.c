#include "spool.h"
#include "lib/base/array.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>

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
    anpd_spool_file_drop();
}

void anpd_spool_make_room(struct anpd_spool *spool)
{
    const size_t chunk = (size_t)(spool->first / spool->capacity);

    if (!anpd_spool_is_full(spool))
        return;
    if (!spool->error)
        note_result(spool,
                    anp_grow(&spool->chunks, chunk, sizeof *spool->chunks) < 0
                        ? ENOMEM
                        : anpd_chunk_add(&spool->chunks[chunk], spool->directory, spool->window));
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
        note_result(spool,
                    anpd_chunk_read(&spool->chunks[index / spool->capacity],
                                    place_in_chunk(spool, index), buffer, spool->record_size));
    return spool->error ? memset(buffer, 0, spool->record_size) : buffer;
}

void anpd_spool_store(struct anpd_spool *spool, int64_t index, const void *record)
{
    if (index < spool->first && !spool->error)
        note_result(spool,
                    anpd_chunk_write(&spool->chunks[index / spool->capacity],
                                     place_in_chunk(spool, index), record, spool->record_size));
}

void anpd_spool_shrink(struct anpd_spool *spool)
{
    const size_t used = (size_t)(anpd_spool_count(spool) - spool->first) * spool->record_size;
    char *smaller = realloc(spool->window, used + 1);

    if (smaller)
        spool->window = smaller;
}
