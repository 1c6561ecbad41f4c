/* The CPU's identity as text, the kinds of core, and the clock rate. */
#include "lib/base/cpu.h"
#include "lib/base/array.h"
#include "lib/base/platform.h"
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>

/* A CPU's identity as text. */

struct anp_cpu_id anp_x86_id(const char *vendor, uint32_t family, uint32_t model, int32_t stepping)
{
    struct anp_cpu_id id = {.family = family, .model = model, .stepping = stepping};

    (void)snprintf(id.vendor, sizeof id.vendor, "%s", vendor);
    (void)snprintf(id.text, sizeof id.text, "%.12s-%" PRIu16 "-%" PRIX16, vendor, (uint16_t)family,
                   (uint16_t)model);
    return id;
}

struct anp_cpu_id anp_arm_id(uint32_t midr)
{
    struct anp_cpu_id id = {.midr = midr};

    (void)snprintf(id.text, sizeof id.text, "0x%08" PRIx32, midr & ANP_MIDR_PART);
    return id;
}

struct anp_cpu_id anp_power_id(uint32_t pvr)
{
    struct anp_cpu_id id = {.model = pvr >> 16};

    (void)snprintf(id.text, sizeof id.text, "0x%04" PRIx32 "0000", id.model);
    return id;
}

/* The top byte is the implementer in a MIDR, and never 0. In a POWER CPU's PVR it is 0. */
static bool parse_register(const char *text, struct anp_cpu_id *id)
{
    uint64_t value = 0;

    if (!anp_starts_with_letters(text, "0x") || !anp_parse_unsigned(text, 16, &value) ||
        value > UINT32_MAX || value >> 16 == 0)
        return false;
    *id = value >> 24 ? anp_arm_id((uint32_t)value) : anp_power_id((uint32_t)value);
    return true;
}

static const char *usual_spelling(const char *vendor)
{
    static const char *const vendors[] = {"GenuineIntel", "AuthenticAMD"};

    for (size_t i = 0; i < ANP_LENGTH(vendors); i++)
        if (anp_same_letters(vendor, vendors[i]))
            return vendors[i];
    return vendor;
}

static bool parse_field(char **rest, int base, uint64_t highest, uint64_t *value)
{
    return *rest && anp_parse_unsigned(strsep(rest, "-"), base, value) && *value <= highest;
}

static bool parse_x86(const char *text, struct anp_cpu_id *id)
{
    char copy[sizeof id->text];
    char *rest = copy;
    uint64_t family = 0;
    uint64_t model = 0;
    uint64_t stepping = 0;

    if ((size_t)snprintf(copy, sizeof copy, "%s", text) >= sizeof copy)
        return false;

    const char *vendor = strsep(&rest, "-");
    if (strlen(vendor) != sizeof id->vendor - 1 || !parse_field(&rest, 10, 0xf + 0xff, &family) ||
        !parse_field(&rest, 16, 0xff, &model))
        return false;

    const bool has_stepping = rest != NULL;
    if (has_stepping && (!parse_field(&rest, 16, 0xf, &stepping) || rest))
        return false;
    *id = anp_x86_id(usual_spelling(vendor), (uint32_t)family, (uint32_t)model,
                     has_stepping ? (int32_t)stepping : ANP_ANY_STEPPING);
    return true;
}

int anp_parse_cpu_id(const char *text, struct anp_cpu_id *id)
{
    if (parse_register(text, id) || parse_x86(text, id))
        return 0;
    return anp_fail(ANYPAPI_EINVAL,
                    "\"%.64s\" is no CPU's identity. Write the vendor, the family in decimal and "
                    "the model in hexadecimal, as in GenuineIntel-6-CF or AuthenticAMD-26-2, "
                    "an Arm core's MIDR, as in 0x410fd840, or a POWER CPU's PVR, as in 0x004e0000.",
                    text);
}

static bool matches_whole(const regex_t *pattern, const char *text)
{
    regmatch_t match;

    return regexec(pattern, text, 1, &match, 0) == 0 && match.rm_so == 0 && !text[match.rm_eo];
}

static bool matches_x86(const regex_t *pattern, const struct anp_cpu_id *id)
{
    bool found = matches_whole(pattern, id->text);

    for (int32_t stepping = 0; !found && stepping <= 0xf; stepping++) {
        char text[sizeof id->text + 16];

        (void)snprintf(text, sizeof text, "%s-%" PRIX32, id->text, (uint32_t)stepping);
        found = (id->stepping == stepping || id->stepping == ANP_ANY_STEPPING) &&
                matches_whole(pattern, text);
    }
    return found;
}

int anp_cpu_id_matches(const struct anp_cpu_id *id, const char *pattern)
{
    struct anp_cpu_id named;
    regex_t compiled;

    if (parse_register(pattern, &named))
        return strcmp(named.text, id->text) == 0;

    const int error = regcomp(&compiled, pattern, REG_EXTENDED | REG_ICASE);
    if (error == REG_ESPACE)
        return anp_fail_memory();
    if (error != 0)
        return anp_fail(ANYPAPI_EINVAL, "\"%.64s\" is no pattern of CPUs.", pattern);

    const bool found = id->vendor[0] && matches_x86(&compiled, id);
    regfree(&compiled);
    return found;
}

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
