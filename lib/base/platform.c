#include "lib/base/platform.h"
#include "lib/base/cpu.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Enough for the first CPU in /proc/cpuinfo, which repeats itself for the others. */
enum { FILE_BYTES = 8192 };
enum { LONG_FILE_BYTES = 1 << 20 };

int32_t anp_read_number(const char *path)
{
    char text[32];
    char *end = NULL;

    if (anp_read_text(path, text, sizeof text) < 0)
        return ANYPAPI_UNKNOWN;

    const long value = strtol(text, &end, 10);
    return end == text || value > INT32_MAX || value < -INT32_MAX ? ANYPAPI_UNKNOWN
                                                                  : (int32_t)value;
}

/* musl's sysconf() counts only the CPUs that the thread may run on. */
int anp_online_cpus(void)
{
    char list[4096];
    int count = 0;

    if (anp_read_text("/sys/devices/system/cpu/online", list, sizeof list) == 0)
        for (int cpu = anp_next_cpu(list, -1); cpu >= 0; cpu = anp_next_cpu(list, cpu))
            count++;
    return count ? count : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

int32_t anp_paranoid_level(void)
{
    return anp_read_number("/proc/sys/kernel/perf_event_paranoid");
}

int32_t anp_watchdog_setting(void)
{
    return anp_read_number("/proc/sys/kernel/nmi_watchdog");
}

static bool file_mentions(const char *path, const char *word)
{
    char text[FILE_BYTES];

    return anp_read_text(path, text, sizeof text) == 0 && strstr(text, word);
}

static bool file_exists(const char *path)
{
    char text[2];

    return anp_read_text(path, text, sizeof text) == 0;
}

static bool has_signs_of_hypervisor(void)
{
    return file_mentions("/proc/cpuinfo", " hypervisor") ||
           file_mentions("/proc/device-tree/compatible", "virt") ||
           file_mentions("/sys/class/dmi/id/sys_vendor", "QEMU") ||
           file_mentions("/sys/class/dmi/id/product_name", "Virtual") ||
           file_exists("/sys/hypervisor/type");
}

/* Each refused hardware event asks. Only a yes is kept, as a no may come from a lack of files. */
bool anp_in_virtual_machine(void)
{
    static atomic_bool is_virtual;

    if (!is_virtual)
        is_virtual = has_signs_of_hypervisor();
    return is_virtual;
}

bool anp_in_container(void)
{
    return file_exists("/.dockerenv") || file_exists("/run/.containerenv") ||
           file_exists("/run/systemd/container") || secure_getenv("KUBERNETES_SERVICE_HOST") ||
           secure_getenv("APPTAINER_CONTAINER") || secure_getenv("SINGULARITY_CONTAINER");
}

void anp_read_fields(const char *path, const struct anp_field *fields, size_t count)
{
    char text[FILE_BYTES];
    uint64_t missing = (UINT64_C(1) << count) - 1;

    for (size_t i = 0; i < count; i++)
        fields[i].value[0] = '\0';
    (void)anp_read_text(path, text, sizeof text);

    /* In /proc/self/status, a user's groups can fill the buffer. An empty line ends a CPU. */
    const bool is_cut = strlen(text) + 2 >= sizeof text && !strstr(text, "\n\n");
    char *whole = is_cut ? malloc(LONG_FILE_BYTES) : NULL;
    char *rest = whole && anp_read_text(path, whole, LONG_FILE_BYTES) == 0 ? whole : text;
    while (rest && missing) {
        char *line = strsep(&rest, "\n");
        const char *key = anp_trim(strsep(&line, ":"));

        for (size_t i = 0; line && i < count; i++) {
            if ((missing >> i & 1) && strcmp(key, fields[i].name) == 0) {
                (void)snprintf(fields[i].value, fields[i].size, "%s", anp_trim(line));
                missing &= ~(UINT64_C(1) << i);
            }
        }
    }
    free(whole);
}

void anp_read_field(const char *path, const char *field, char *value, size_t size)
{
    anp_read_fields(path, &(struct anp_field){field, value, size}, 1);
}
