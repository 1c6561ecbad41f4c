#include "lib/base/cpu.h"
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "tests/fake_kernel/kernel.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const *tree;

void use_sysfs(const char *const *files)
{
    tree = files;
    unsetenv("ANYPAPI_CPU");
}

static const char *const *cpu_ids;

void use_cpu_ids(const char *const *identities)
{
    cpu_ids = identities;
}

int __wrap_anp_identify_cpu(int cpu, struct anp_cpu_id *id);

int __wrap_anp_identify_cpu(int cpu, struct anp_cpu_id *id)
{
    const char *const *identity = cpu_ids;

    *id = (struct anp_cpu_id){0};
    while (identity && cpu-- > 0 && identity[1])
        identity++;
    return identity ? anp_parse_cpu_id(*identity, id) : 0;
}

int __real_anp_read_text(const char *path, char *text, size_t size);
int __wrap_anp_read_text(const char *path, char *text, size_t size);
int __real_anp_list_directory(const char *path, struct dirent ***entries);
int __wrap_anp_list_directory(const char *path, struct dirent ***entries);

/* The path as the tree has it, or false if it is none of the tree's business. */
static bool translate(const char *path, char *inside, size_t size)
{
    static const char sysctls[] = "/proc/sys/kernel/";

    if (strncmp(path, sysctls, strlen(sysctls)) == 0)
        (void)snprintf(inside, size, "sysctl/%s", path + strlen(sysctls));
    else if (strstr(path, "/topology/physical_package_id"))
        (void)snprintf(inside, size, "package/%ld", strtol(strpbrk(path, "0123456789"), NULL, 10));
    else if (strncmp(path, ANP_PMU_ROOT, strlen(ANP_PMU_ROOT)) == 0)
        (void)snprintf(inside, size, "%s",
                       path + strlen(ANP_PMU_ROOT) + (path[strlen(ANP_PMU_ROOT)] == '/'));
    else
        return false;
    return true;
}

int __wrap_anp_read_text(const char *path, char *text, size_t size)
{
    char inside[2048];

    if (!translate(path, inside, sizeof inside))
        return __real_anp_read_text(path, text, size);
    text[0] = '\0';
    for (const char *const *file = tree; *file; file++) {
        if (strncmp(*file, inside, strlen(inside)) == 0 && (*file)[strlen(inside)] == '=') {
            (void)snprintf(text, size, "%s", *file + strlen(inside) + 1);
            return 0;
        }
    }
    return -ENOENT;
}

int __wrap_anp_list_directory(const char *path, struct dirent ***entries)
{
    enum { MOST_ENTRIES = 64 };
    char inside[2048];
    int count = 0;

    if (!translate(path, inside, sizeof inside))
        return __real_anp_list_directory(path, entries);

    const size_t length = strlen(inside);
    *entries = calloc(MOST_ENTRIES, sizeof(struct dirent *));
    for (const char *const *file = tree; *file && *entries; file++) {
        if (strncmp(*file, inside, length) != 0 || (length && (*file)[length] != '/'))
            continue;

        const char *name = *file + length + (length > 0);
        struct dirent *entry = calloc(1, sizeof *entry);
        if (!entry)
            abort();
        memcpy(entry->d_name, name, strcspn(name, "/="));
        if (count > 0 && strcmp((*entries)[count - 1]->d_name, entry->d_name) == 0)
            free(entry);
        else
            (*entries)[count++] = entry;
    }
    return count;
}
