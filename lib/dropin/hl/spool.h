/*
 * An array of records of which only the latest are in memory. The rest are in a nameless file.
 * One thread adds to it, without the lock while there is room. Others read it under the lock.
 */
#ifndef ANPD_SPOOL_H
#define ANPD_SPOOL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The nameless file that all spools share, so that the process needs one descriptor. If the program
 * closes that, a mapping keeps what was written, and a new file takes the rest. Everything here
 * needs the lock, and returns 0 or an errno value.
 */

enum { ANPD_CHUNK_BYTES = 64 << 10 };

struct anpd_chunk {
    char *mapped; /* NULL if the file could not be mapped */
    int64_t offset;
    unsigned file; /* numbers the files */
};

/* In a forked child, which must not add to its parent's file. */
void anpd_spool_file_close(void);

struct anpd_spool {
    char *window;
    const char *directory;
    size_t record_size;
    int64_t capacity, first; /* the window holds the records from `first` on */
    _Atomic int64_t count;
    struct anpd_chunk *chunks; /* the earlier windows */
    int error; /* the errno of the first failure, after which records are dropped */
};

bool anpd_spool_init(struct anpd_spool *spool, size_t record_size, const char *directory);
void anpd_spool_free(struct anpd_spool *spool);

static inline int64_t anpd_spool_count(const struct anpd_spool *spool)
{
    return atomic_load_explicit(&spool->count, memory_order_acquire);
}

static inline bool anpd_spool_is_full(const struct anpd_spool *spool)
{
    return anpd_spool_count(spool) - spool->first == spool->capacity;
}

/* For an index from `first` on. That of the next record is the count, unless the spool is full. */
static inline void *anpd_spool_in_window(const struct anpd_spool *spool, int64_t index)
{
    return spool->window + (size_t)(index - spool->first) * spool->record_size;
}

/* Adds the next record, once it has been filled in. */
static inline void anpd_spool_publish(struct anpd_spool *spool, int64_t index)
{
    atomic_store_explicit(&spool->count, index + 1, memory_order_release);
}

/* The rest need the lock. */

/* Moves a full window to the file. */
void anpd_spool_make_room(struct anpd_spool *spool);

void anpd_spool_append(struct anpd_spool *spool, const void *record);

/* The record itself or, in `buffer`, a copy, which is all zeros after a failure. */
void *anpd_spool_load(struct anpd_spool *spool, int64_t index, void *buffer);

/* Keeps the changes to what a load returned. */
void anpd_spool_store(struct anpd_spool *spool, int64_t index, const void *record);

/* Frees what only an append would need. */
void anpd_spool_shrink(struct anpd_spool *spool);

#endif
