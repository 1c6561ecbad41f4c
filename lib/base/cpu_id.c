/* A CPU's identity as text. */
#include "lib/base/array.h"
#include "lib/base/cpu.h"
#include "lib/base/text.h"
#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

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
