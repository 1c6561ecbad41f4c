/* The kernel's files, served from memory through the linker's --wrap. */
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "tests/fuzz/fuzz.h"
#include <stdio.h>

int __wrap_anp_read_text(const char *path, char *text, size_t size);
int __wrap_anp_list_directory(const char *path, struct dirent ***entries);

enum { MOST_ENTRIES = 64 };

static const char machine[] = "cpu/type 4\n"
                              "cpu/format/event config:0-7,32-35\n"
                              "cpu/format/umask config:8-15\n"
                              "cpu/format/edge config:18\n"
                              "cpu/format/ldlat config1:0-15\n"
                              "cpu/events/mem-loads event=0xcd,umask=0x1,ldlat=3\n"
                              "msr/type 9\n"
                              "msr/format/event config:0-63\n"
                              "msr/events/tsc event=0x00\n"
                              "power/type 10\n"
                              "power/cpumask 0,2\n"
                              "power/format/event config:0-7\n"
                              "power/events/energy-pkg event=0x02\n"
                              "power/events/energy-pkg.scale 2.5e-10\n"
                              "power/events/energy-pkg.unit Joules\n"
                              "/sys/kernel/tracing/events/header_page field\n"
                              "/sys/kernel/tracing/events/sched/sched_switch/id 316\n"
                              "/sys/devices/system/cpu/online 0-3\n"
                              "/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq 2000000\n";

static const char *served = "";

void fuzz_serve_files(const char *lines)
{
    const struct anp_pmus *cores = NULL;

    /* The library reads the core PMUs once, and no input may decide them for later ones. */
    REQUIRE(anp_core_pmus(&cores) == 0);
    served = lines;
}

static const char *next_line(const char *line)
{
    line = strchrnul(line, '\n');
    return *line ? line + 1 : line;
}

/* What follows `path` and `separator` in the first line that starts with them, or NULL. */
static const char *find(const char *line, const char *path, char separator)
{
    const size_t root = strlen(ANP_PMU_ROOT);

    REQUIRE(!strstr(path, "/../"));
    if (strcmp(path, ANP_PMU_ROOT) == 0)
        return *line ? line : NULL;
    if (strncmp(path, ANP_PMU_ROOT "/", root + 1) == 0)
        path += root + 1;
    if (strpbrk(path, " \n"))
        return NULL;
    for (const size_t length = strlen(path); *line; line = next_line(line))
        if (strncmp(line, path, length) == 0 && line[length] == separator)
            return line + length + 1;
    return NULL;
}

int __wrap_anp_read_text(const char *path, char *text, size_t size)
{
    const char *content = find(served, path, ' ');

    content = content ? content : find(machine, path, ' ');
    text[0] = '\0';
    if (!content)
        return -ENOENT;
    (void)snprintf(text, size, "%.*s", (int)strcspn(content, "\n"), content);
    return 0;
}

static int add_entries(const char *lines, const char *path, struct dirent **entries, int count)
{
    for (const char *name; count < MOST_ENTRIES && (name = find(lines, path, '/'));) {
        const size_t length = strcspn(name, "/ \n");
        struct dirent entry = {.d_type = name[length] == '/' ? DT_DIR : DT_REG};
        bool wanted = length > 0 && name[0] != '.';

        (void)snprintf(entry.d_name, sizeof entry.d_name, "%.*s", (int)length, name);
        for (int i = 0; wanted && i < count; i++)
            wanted = strcmp(entries[i]->d_name, entry.d_name) != 0;
        if (wanted) {
            entries[count] = malloc(sizeof entry);
            REQUIRE(entries[count]);
            *entries[count++] = entry;
        }
        lines = next_line(name);
    }
    return count;
}

int __wrap_anp_list_directory(const char *path, struct dirent ***entries)
{
    *entries = calloc(MOST_ENTRIES, sizeof(struct dirent *));
    REQUIRE(*entries);
    return add_entries(machine, path, *entries, add_entries(served, path, *entries, 0));
}
