/*
 * The nameless file that all spools share, so that the process needs one descriptor. If the program
 * closes that, a mapping keeps what was written, and a new file takes the rest. Everything here
 * needs the lock, and returns 0 or an errno value.
 */
#ifndef ANPD_SPOOL_FILE_H
#define ANPD_SPOOL_FILE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { ANPD_CHUNK_BYTES = 64 << 10 };

struct anpd_chunk {
    char *mapped; /* NULL if the file could not be mapped */
    int64_t offset;
    unsigned file; /* numbers the files */
};

/* Adds ANPD_CHUNK_BYTES to the file, which is made in `directory` if there is none. */
int anpd_chunk_add(struct anpd_chunk *chunk, const char *directory, const char *bytes);

int anpd_chunk_read(const struct anpd_chunk *chunk, size_t at, void *bytes, size_t size);
int anpd_chunk_write(const struct anpd_chunk *chunk, size_t at, const void *bytes, size_t size);

/* Gives up the file and its chunks: after a failure, and in a forked child. */
void anpd_spool_file_drop(void);

#endif
