/* From a table's fields to the config and config1 that the kernel takes. The layouts are those
 * that the kernel's drivers publish in sysfs. */
#include "lib/base/text.h"
#include "tools/import/import.h"
#include <inttypes.h>
#include <jansson.h>

enum vendor { INTEL = 1 << 0, AMD = 1 << 1, ARM = 1 << 2 };

#define BITS(low, high) (UINT64_MAX >> (63 - (high)) & UINT64_MAX << (low))

/* A field's value fills its bits from the lowest up. */
static const struct {
    const char *key;
    unsigned vendors;
    uint64_t bits;
} layout[] = {
    {"EventCode", INTEL, BITS(0, 7)},
    {"EventCode", AMD, BITS(0, 7) | BITS(32, 35)},
    {"EventCode", ARM, BITS(0, 15)},
    {"UMask", INTEL, BITS(8, 15) | BITS(40, 47)}, /* perf's tables fold UMaskExt into it */
    {"UMask", AMD, BITS(8, 15)},
    {"UMaskExt", INTEL, BITS(40, 47)},
    {"EdgeDetect", INTEL | AMD, BITS(18, 18)},
    {"AnyThread", INTEL, BITS(21, 21)},
    {"Invert", INTEL | AMD, BITS(23, 23)},
    {"CounterMask", INTEL | AMD, BITS(24, 31)},
    {"Equal", INTEL, BITS(36, 36)},
    /* These go to no bit of the config, but show whose table it is. */
    {"MSRIndex", INTEL, 0},
    {"MSRValue", INTEL, 0},
    {"Counter", INTEL, 0},
    {"PEBS", INTEL, 0},
};

/* Fields that say how an event can be sampled, or describe it. */
static const char *const remarks[] = {
    "BriefDescription",
    "CollectPEBSRecord",
    "CounterHTOff",
    "CounterType",
    "Data_LA",
    "Deprecated",
    "ELLC",
    "Errata",
    "EventName",
    "Experimental",
    "L1_Hit_Indication",
    "Offcore",
    "PDISTCounter",
    "PDIR_COUNTER",
    "PEBScounters",
    "PRECISE_STORE",
    "Precise",
    "PublicDescription",
    "RetirementLatencyMax",
    "RetirementLatencyMean",
    "RetirementLatencyMin",
    "SampleAfterValue",
    "Speculative",
    "TakenAlone",
};

/* The tables give the fixed counters made-up codes. These are the ones that the kernel takes. */
static const struct {
    const char *name;
    uint64_t config;
} fixed_events[] = {
    {"INST_RETIRED.ANY", 0xc0},
    {"INST_RETIRED.PREC_DIST", 0x100},
    {"CPU_CLK_UNHALTED.CORE", 0x3c},
    {"CPU_CLK_UNHALTED.THREAD", 0x3c},
    {"CPU_CLK_UNHALTED.THREAD_ANY", 0x20003c},
    {"CPU_CLK_UNHALTED.REF", 0x300},
    {"CPU_CLK_UNHALTED.REF_TSC", 0x300},
    {"TOPDOWN.SLOTS", 0x400},
    {"TOPDOWN_BAD_SPECULATION.ALL", 0x73},
    {"TOPDOWN_FE_BOUND.ALL", 0x19c},
    {"TOPDOWN_RETIRING.ALL", 0x2c2},
};

enum { MSR_OFFCORE = 0x1a6, MSR_LOAD_LATENCY = 0x3f6, MSR_FRONT_END = 0x3f7 };

static unsigned vendor_of(const struct anp_cpu_id *cpu)
{
    if (cpu->midr)
        return ARM;
    if (anp_same_letters(cpu->vendor, "GenuineIntel"))
        return INTEL;
    return anp_same_letters(cpu->vendor, "AuthenticAMD") ||
                   anp_same_letters(cpu->vendor, "HygonGenuine")
               ? AMD
               : 0;
}

/* An absent field is 0. Of a pair such as "0x2A,0x2B" the kernel takes the first, and itself moves
 * to the second when the first one's register is in use. */
static bool parse_number(const json_t *field, uint64_t *number)
{
    char first[32];
    const char *text = json_string_value(field);

    *number = (uint64_t)json_integer_value(field);
    if (!text)
        return !field || json_is_null(field) ||
               (json_is_integer(field) && json_integer_value(field) >= 0);
    return (size_t)snprintf(first, sizeof first, "%.*s", (int)strcspn(text, ","), text) <
               sizeof first &&
           anp_parse_unsigned(anp_trim(first), 0, number);
}

static bool read_number(const json_t *fields, const char *key, const struct import_event *event,
                        uint64_t *number)
{
    return parse_number(json_object_get(fields, key), number) ||
           import_fail("%s: %s is no number. Write it as \"0x2e\" or \"46\".", event->place, key);
}

static void leave_out(struct import_event *event, char *reason)
{
    free(event->left_out);
    event->left_out = reason;
}

/* A field that is new to us may be a part of the encoding, as UMaskExt once was. */
static void check_unknown_field(const char *key, const json_t *value, struct import_event *event)
{
    const char *text = anp_or_empty(json_string_value(value));
    uint64_t number = 0;

    for (size_t i = 0; i < ANP_LENGTH(remarks); i++)
        if (strcmp(key, remarks[i]) == 0)
            return;
    if (parse_number(value, &number)
            ? number != 0
            : !json_is_string(value) || (strcmp(key, "Filter") == 0 && text[0] &&
                                         strcmp(text, "null") != 0 && strcmp(text, "na") != 0))
        leave_out(event, cli_format("the meaning of its field %.32s is not known", key));
}

static bool take_field(const struct anp_cpu_id *cpu, const json_t *fields, const char *key,
                       struct import_event *event)
{
    bool known = false;
    uint64_t value = 0;

    for (size_t i = 0; i < ANP_LENGTH(layout); i++) {
        known |= strcmp(key, layout[i].key) == 0;
        if (strcmp(key, layout[i].key) != 0 || !(layout[i].vendors & vendor_of(cpu)))
            continue;
        if (layout[i].bits && !read_number(fields, key, event, &value))
            return false;
        for (uint64_t bits = layout[i].bits; bits; bits &= bits - 1, value >>= 1)
            event->config |= value & 1 ? bits & -bits : 0;
        return value == 0 || import_fail("%s: %s is too big for %s. Is the table for another CPU?",
                                         event->place, key, cpu->text);
    }
    if (known)
        return import_fail("%s: %s has no %s, so the table is for another vendor's CPU.",
                           event->place, cpu->text, key);
    check_unknown_field(key, json_object_get(fields, key), event);
    return true;
}

static bool take_extra_register(const json_t *fields, struct import_event *event)
{
    uint64_t address = 0;

    if (!read_number(fields, "MSRIndex", event, &address) ||
        !read_number(fields, "MSRValue", event, &event->config1))
        return false;
    event->needs_sampling = address == MSR_LOAD_LATENCY;
    if ((address || event->config1) && address != MSR_OFFCORE && address != MSR_LOAD_LATENCY &&
        address != MSR_FRONT_END)
        leave_out(event, cli_format("it needs the register %#" PRIx64 ", which cannot be chosen",
                                    address));
    return true;
}

static void take_fixed_counter(const json_t *fields, struct import_event *event)
{
    const char *name = json_string_value(json_object_get(fields, "EventName"));
    const char *counter = anp_or_empty(json_string_value(json_object_get(fields, "Counter")));

    if ((event->config & 0xff) != 0 && !anp_starts_with_letters(counter, "Fixed"))
        return;
    for (size_t i = 0; i < ANP_LENGTH(fixed_events); i++) {
        if (anp_same_letters(name, fixed_events[i].name)) {
            event->config = fixed_events[i].config;
            return;
        }
    }
    leave_out(event, cli_format("the kernel's code for its fixed counter is not known"));
}

bool import_encode(const struct anp_cpu_id *cpu, json_t *fields, struct import_event *event)
{
    const unsigned vendor = vendor_of(cpu);

    if (!vendor)
        return import_fail("%s: only the events of Intel, AMD and Arm can be encoded, and the CPU "
                           "is %s.",
                           event->place, cpu->text);
    for (void *at = json_object_iter(fields); at; at = json_object_iter_next(fields, at))
        if (!take_field(cpu, fields, json_object_iter_key(at), event))
            return false;
    /* perf's tables leave out a code of 0, but such an event has a mask or a counter. */
    if (!event->left_out && !json_object_get(fields, "EventCode") &&
        !json_object_get(fields, "UMask") && !json_object_get(fields, "Counter"))
        return import_fail("%s: it has no EventCode.", event->place);
    if (vendor != INTEL)
        return true;
    take_fixed_counter(fields, event);
    return take_extra_register(fields, event);
}
