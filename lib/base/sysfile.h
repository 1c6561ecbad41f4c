/* The kernel's small text files. These return a negative errno and record no failure. */
#ifndef ANP_SYSFILE_H
#define ANP_SYSFILE_H

#include <dirent.h>
#include <errno.h>
#include <stdbool.h>
#include <stddef.h>

/* The start of the file, as far as it fits, without its last newline. */
int anp_read_text(const char *path, char *text, size_t size);

/* The number of entries, sorted and without those that start with a dot. */
int anp_list_directory(const char *path, struct dirent ***entries);
void anp_free_entries(struct dirent **entries, int count);

/* A failure to read that does not show the file to be absent. */
static inline bool anp_lacks_resources(int result)
{
    return result == -EMFILE || result == -ENFILE || result == -ENOMEM;
}

#endif
