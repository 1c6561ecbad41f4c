/* Reading the kernel's small text files. */
#include "hardware.h"
#include <stdarg.h>
#include <stdlib.h>

void anpd_read_line(char *line, size_t size, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;

    va_start(arguments, path_format);
    (void)vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);

    FILE *file = fopen(path, "re");
    if (!file || !fgets(line, (int)size, file))
        line[0] = '\0';
    line[strcspn(line, "\n")] = '\0';
    if (file)
        (void)fclose(file);
}

void anpd_read_field(char *value, size_t size, const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    const size_t length = strlen(key);
    char *line = NULL;
    size_t room = 0;

    value[0] = '\0';
    while (file && getline(&line, &room, file) > 0) {
        if (strncmp(line, key, length) != 0)
            continue;

        const char *rest = line + length + strspn(line + length, " \t");
        if (rest[0] == ':') {
            anpd_copy(value, size, rest + 1 + strspn(rest + 1, " \t"));
            value[strcspn(value, "\n")] = '\0';
            break;
        }
    }
    free(line);
    if (file)
        (void)fclose(file);
}

long long anpd_read_number(const char *path, const char *key)
{
    char value[32];

    anpd_read_field(value, sizeof value, path, key);
    return strtoll(value, NULL, 0);
}

static bool next_range(const char **list, long *first, long *last)
{
    char *end;

    *first = *last = strtol(*list, &end, 10);
    if (end == *list)
        return false;
    if (*end == '-')
        *last = strtol(end + 1, &end, 10);
    *list = end + (*end == ',');
    return true;
}

int anpd_list_size(const char *list)
{
    long size = 0;

    for (long first, last; next_range(&list, &first, &last);)
        size += last - first + 1;
    return (int)size;
}

bool anpd_list_has(const char *list, long number)
{
    for (long first, last; next_range(&list, &first, &last);)
        if (number >= first && number <= last)
            return true;
    return false;
}
