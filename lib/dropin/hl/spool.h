/* An array of records of which only the latest are in memory. The rest are in a nameless file. */
#ifndef ANPD_SPOOL_H
#define ANPD_SPOOL_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct anpd_spool {
    char *window;
    const char *directory;
    size_t record_size;
    int64_t capacity, first, count; /* the window holds the records from `first` on */
    int descriptor;
    dev_t device;
    ino64_t inode;
    off64_t size;
    int error; /* the errno of the first failure, after which records are dropped */
};

bool anpd_spool_init(struct anpd_spool *spool, size_t record_size, const char *directory);

/* Makes room for the record that the next append returns, which may mean writing to the file. */
void anpd_spool_make_room(struct anpd_spool *spool);
void *anpd_spool_append(struct anpd_spool *spool);

/* The record itself or, in `buffer`, a copy, which is all zeros after a failure. */
void *anpd_spool_load(struct anpd_spool *spool, int64_t index, void *buffer);

/* Keeps the changes to what a load returned. */
void anpd_spool_store(struct anpd_spool *spool, int64_t index, const void *record);

/* Frees what only an append would need. */
void anpd_spool_shrink(struct anpd_spool *spool);

/* For a forked child, which shares the file with its parent. */
void anpd_spool_disown(struct anpd_spool *spool);

#endif
