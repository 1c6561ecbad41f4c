/* Structs that begin with their size, as callers of any version lay them out. */
#ifndef ANP_SIZED_H
#define ANP_SIZED_H

#include <stddef.h>

/* Copies the caller's fields over a zeroed struct of ours. Fails on set fields that we lack. */
int anp_sized_import(void *ours, size_t our_size, const void *theirs, const char *type);

/* Copies as much as the caller has room for, and zeroes the fields that we lack. */
int anp_sized_export(void *theirs, const void *ours, size_t our_size, const char *type);

#endif
