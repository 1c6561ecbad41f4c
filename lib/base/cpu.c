#include "lib/base/cpu.h"
#include "lib/base/platform.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include <stdlib.h>

enum { HIGHEST_CPU = 1 << 16 };

static int find_core_kinds(struct anp_core_kinds *kinds)
{
    const struct anp_pmus *cores = NULL;
    int result = anp_core_pmus(&cores);

    if (result < 0)
        return result;
    if (cores->count > ANP_MAX_CORE_KINDS)
        return anp_fail(ANYPAPI_ELIMIT, "this machine is past the limit of %d kinds of core.",
                        ANP_MAX_CORE_KINDS);
    kinds->count = cores->count ? cores->count : 1;
    for (size_t i = 0; result == 0 && i < kinds->count; i++) {
        const struct anp_pmu *pmu = cores->count ? &cores->all[i] : NULL;

        kinds->all[i].pmu = pmu;
        result =
            anp_identify_cpu(pmu && pmu->cpus ? anp_next_cpu(pmu->cpus, -1) : 0, &kinds->all[i].id);
    }
    return result;
}

static int stand_in(const char *identity, struct anp_core_kinds *kinds)
{
    *kinds = (struct anp_core_kinds){.count = 1, .stands_in = true};
    if (anp_parse_cpu_id(identity, &kinds->all[0].id) < 0)
        return anp_fail(ANYPAPI_EINVAL, "in ANYPAPI_CPU, %s", anypapi_last_error());
    return 0;
}

int anp_core_kinds(const struct anp_core_kinds **kinds)
{
    static struct anp_core_kinds known;
    static bool is_known;

    *kinds = &known;
    if (is_known)
        return 0;

    const char *named = anp_or_empty(secure_getenv("ANYPAPI_CPU"));
    const int result = named[0] ? stand_in(named, &known) : find_core_kinds(&known);
    is_known = result == 0;
    return result;
}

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
    if (!ANP_CPUINFO_HAS_CLOCK)
        return 0;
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
