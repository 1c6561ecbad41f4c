#include "lib/host.h"
#include "lib/sysfile.h"
#include "lib/text.h"
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { CPUINFO_BYTES = 4096, SPARE_DESCRIPTORS = 3, HIGHEST_CPU = 1 << 16 };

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
    char text[CPUINFO_BYTES];

    return anp_read_text(path, text, sizeof text) == 0 && strstr(text, word);
}

static bool file_exists(const char *path)
{
    char text[2];

    return anp_read_text(path, text, sizeof text) == 0;
}

bool anp_in_virtual_machine(void)
{
    return file_mentions("/proc/cpuinfo", " hypervisor") ||
           file_mentions("/proc/device-tree/compatible", "virt") ||
           file_mentions("/sys/class/dmi/id/sys_vendor", "QEMU") ||
           file_mentions("/sys/class/dmi/id/product_name", "Virtual") ||
           file_exists("/sys/hypervisor/type");
}

bool anp_in_container(void)
{
    return file_exists("/.dockerenv") || file_exists("/run/.containerenv") ||
           file_exists("/run/systemd/container") || secure_getenv("KUBERNETES_SERVICE_HOST") ||
           secure_getenv("APPTAINER_CONTAINER") || secure_getenv("SINGULARITY_CONTAINER");
}

void anp_cpuinfo_field(const char *field, char *value, size_t size)
{
    char text[CPUINFO_BYTES];
    char *rest = text;

    value[0] = '\0';
    (void)anp_read_text("/proc/cpuinfo", text, sizeof text);
    while (rest) {
        char *line = strsep(&rest, "\n");
        char *key = strsep(&line, ":");

        if (line && strcmp(anp_trim(key), field) == 0) {
            (void)snprintf(value, size, "%s", anp_trim(line));
            return;
        }
    }
}

uint64_t anp_cpu_hertz(void)
{
    const int32_t kilohertz =
        anp_read_number("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq");
    char text[32];
    double megahertz = 0;

    if (kilohertz > 0)
        return (uint64_t)kilohertz * 1000;
    anp_cpuinfo_field("cpu MHz", text, sizeof text);
    return anp_parse_double(text, &megahertz) ? (uint64_t)megahertz * 1000000 : 0;
}

int anp_require_descriptors(const char *library)
{
    int fds[SPARE_DESCRIPTORS];
    int opened = 0;

    while (opened < SPARE_DESCRIPTORS && (fds[opened] = open("/", O_PATH | O_CLOEXEC)) >= 0)
        opened++;

    const int error = opened < SPARE_DESCRIPTORS ? errno : 0;
    while (opened > 0)
        close(fds[--opened]);
    return anp_lacks_resources(-error) ? anp_fail_system(error, "start", library) : 0;
}

int anp_next_cpu(const char *list, int after)
{
    while (anp_is_digit(*list)) {
        char *end = NULL;
        const long first = strtol(list, &end, 10);
        const long last = *end == '-' ? strtol(end + 1, &end, 10) : first;

        if (first > last || last > HIGHEST_CPU)
            break;
        if (last > after)
            return first > after ? (int)first : after + 1;
        list = end + (*end == ',');
    }
    return -1;
}
