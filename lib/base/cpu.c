#include "lib/base/cpu.h"
#include "lib/base/platform.h"
#include "lib/base/text.h"
#include <stdlib.h>

enum { HIGHEST_CPU = 1 << 16 };

void anp_cpuinfo_field(const char *field, char *value, size_t size)
{
    anp_read_field("/proc/cpuinfo", field, value, size);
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
