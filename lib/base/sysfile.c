#include "lib/base/sysfile.h"
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int anp_read_text(const char *path, char *text, size_t size)
{
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t length = 0;
    ssize_t got = 1;

    text[0] = '\0';
    if (fd < 0)
        return -errno;
    while (length + 1 < size && got != 0) {
        got = read(fd, text + length, size - 1 - length);
        if (got > 0)
            length += (size_t)got;
        else if (got < 0 && errno != EINTR)
            break;
    }

    const int result = got < 0 ? -errno : 0;
    close(fd);
    if (length > 0 && text[length - 1] == '\n')
        length--;
    text[length] = '\0';
    return result;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b)
{
    return strverscmp((*a)->d_name, (*b)->d_name);
}

int anp_list_directory(const char *path, struct dirent ***entries)
{
    *entries = NULL;

    const int count = scandir(path, entries, is_visible, by_name);
    return count < 0 ? -errno : count;
}

void anp_free_entries(struct dirent **entries, int count)
{
    for (int i = 0; i < count; i++)
        free(entries[i]);
    free(entries);
}
