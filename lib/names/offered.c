#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"
#include <limits.h>
#include <linux/perf_event.h>
#include <stdio.h>

/* The event select and the unit mask on x86, and the whole code on Arm. */
#define CODE_BITS UINT64_C(0xffff)

/* Arm's architecture defines 64 common events from 0, and 64 more from here. */
enum { ARM_COMMON_EVENTS = 64, ARM_EXTENDED_EVENTS = 0x4000 };

/* By their places in anp_presets, which are PAPI's codes. */
enum { BR_CN = 0x2b, BR_TKN = 0x2c, TOT_INS = 0x32, LD_INS = 0x35, SR_INS = 0x36, BR_INS = 0x37 };
enum { TOT_CYC = 0x3b, LST_INS = 0x3c, REF_CYC = 0x6b };

static const uint8_t certain_presets[] = {TOT_CYC, TOT_INS, REF_CYC, BR_INS, BR_CN,
                                          BR_TKN,  LD_INS,  SR_INS,  LST_INS};

enum { CERTAIN_GENERIC_EVENTS = 5 };

/* The events that any code causes: the kernel's, and then those of the CPU's table. */
static struct certain_event {
    uint32_t type;
    bool has_counted;
    uint64_t config;
} certain_events[CERTAIN_GENERIC_EVENTS + ANP_LENGTH(certain_presets)] = {
    {PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_CPU_CYCLES},
    {PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_INSTRUCTIONS},
    {PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {PERF_TYPE_HARDWARE, .config = PERF_COUNT_HW_REF_CPU_CYCLES},
    {PERF_TYPE_HW_CACHE, .config = PERF_COUNT_HW_CACHE_L1D}, /* its loads */
};
static size_t certain_count = CERTAIN_GENERIC_EVENTS;

static bool is_architectural_on_intel(uint64_t config)
{
    static const uint16_t codes[] = {0x3c, 0xc0, 0x13c, 0x300, 0x4f2e, 0x412e, 0xc4, 0xc5};

    for (size_t i = 0; i < ANP_LENGTH(codes); i++)
        if ((config & CODE_BITS) == codes[i])
            return true;
    return false;
}

/* Many of Intel's events work on only some counters. A kernel that does not know the model puts
 * them on any, where they count something else. */
int anp_require_known_to_kernel(uint64_t config)
{
    static char driver[32];
    static bool is_read;
    const struct anp_core_kinds *kinds = NULL;
    int result = anp_core_kinds(&kinds);

    if (result < 0 || !kinds->all[0].pmu || strcmp(kinds->all[0].id.vendor, "GenuineIntel") != 0)
        return result;
    if (!is_read)
        result =
            anp_read_pmu_file(driver, sizeof driver, "%s/caps/pmu_name", kinds->all[0].pmu->name);
    if (result < 0)
        return result;
    is_read = true;
    if (!anp_starts_with(driver, "generic_arch") || is_architectural_on_intel(config))
        return 0;
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "this kernel does not know the CPU, and could put the event on a counter "
                    "that miscounts it. Use a newer kernel. Until then only Intel's architectural "
                    "events count: cycles, instructions, branches and the last level of cache.");
}

/* Its place among Arm's common events, or -1. */
static int common_event_of(uint64_t code)
{
    if (code < ARM_COMMON_EVENTS)
        return (int)code;
    if (code >= ARM_EXTENDED_EVENTS && code < ARM_EXTENDED_EVENTS + ARM_COMMON_EVENTS)
        return (int)(code - ARM_EXTENDED_EVENTS) + ARM_COMMON_EVENTS;
    return -1;
}

struct advertised {
    bool is_read, has_list;
    bool events[2 * ARM_COMMON_EVENTS];
};

/* The driver shows a common event in sysfs only if the core says that it has it. */
static int read_advertised(const char *pmu, struct advertised *advertised)
{
    struct dirent **entries;
    char text[PATH_MAX];

    (void)snprintf(text, sizeof text, ANP_PMU_ROOT "/%s/events", pmu);

    const int count = anp_list_directory(text, &entries);
    int result = anp_lacks_resources(count) ? anp_fail_system(-count, "list", text) : 0;
    for (int i = 0; result >= 0 && i < count; i++) {
        uint64_t code = 0;

        result = anp_read_pmu_file(text, sizeof text, "%s/events/%s", pmu, entries[i]->d_name);
        if (anp_starts_with(text, "event=") &&
            anp_parse_unsigned(text + strlen("event="), 0, &code) && common_event_of(code) >= 0)
            advertised->events[common_event_of(code)] = true;
    }
    anp_free_entries(entries, count);
    advertised->has_list = count > 0;
    advertised->is_read = result >= 0;
    return result < 0 ? result : 0;
}

/* Apple's cores have codes of their own, and a driver that lists two events. */
static bool has_common_events(const struct anp_core_kind *kind)
{
    return kind->pmu && kind->id.midr && !anp_starts_with(kind->pmu->name, "apple_");
}

static void add_certain_presets(const struct anp_preset_table *table)
{
    for (size_t i = 0; table && i < ANP_LENGTH(certain_presets); i++) {
        const char *formula = anp_preset_entries[table->presets[certain_presets[i]]].formula;
        const uint16_t *index = table->events;

        while (formula && *index && strcmp(anp_table_events[*index].name, formula) != 0)
            index++;
        if (formula && *index)
            certain_events[certain_count++] =
                (struct certain_event){PERF_TYPE_RAW, .config = anp_table_events[*index].config};
    }
}

/* NULL if some code does not cause it. */
static struct certain_event *find_certain(const struct anp_term *term)
{
    static bool has_presets;
    const struct anp_core_tables *tables = NULL;
    const uint32_t type = term->type < PERF_TYPE_RAW ? term->type : PERF_TYPE_RAW;

    if (type == PERF_TYPE_RAW && !has_presets && anp_core_tables(&tables) == 0) {
        add_certain_presets(tables->all[0].own);
        has_presets = true;
    }
    for (size_t i = 0; i < certain_count; i++)
        if (certain_events[i].config == term->config && certain_events[i].type == type)
            return &certain_events[i];
    return NULL;
}

static bool has_counted(const struct anp_term *term)
{
    const struct certain_event *event = find_certain(term);

    return event && event->has_counted;
}

int anp_require_advertised(const struct anp_term *term)
{
    static struct advertised advertised[ANP_MAX_CORE_KINDS];
    const struct anp_core_kinds *kinds = NULL;
    const int event = term->type >= PERF_TYPE_RAW ? common_event_of(term->config & CODE_BITS) : -1;
    int result = event < 0 || has_counted(term) ? 0 : anp_core_kinds(&kinds);

    for (size_t i = 0; kinds && result == 0 && i < kinds->count; i++) {
        const struct anp_core_kind *kind = &kinds->all[i];

        if (!has_common_events(kind) ||
            (kinds->count > 1 && !term->every_core && term->type != kind->pmu->type))
            continue;
        if (!advertised[i].is_read)
            result = read_advertised(kind->pmu->name, &advertised[i]);
        if (result == 0 && advertised[i].has_list && !advertised[i].events[event])
            result = anp_fail(ANYPAPI_EUNAVAILABLE,
                              "the core does not advertise Arm's event %#x, which would read 0. It "
                              "lacks it, a hypervisor hides it, or the kernel is too old to list "
                              "it in " ANP_PMU_ROOT "/%s/events.",
                              (unsigned)(term->config & CODE_BITS), kind->pmu->name);
    }
    return result;
}

bool anp_is_certain_preset(int preset)
{
    return memchr(certain_presets, preset, sizeof certain_presets) != NULL;
}

bool anp_awaits_proof(const struct anp_term *term)
{
    const struct certain_event *event = find_certain(term);

    return event && !event->has_counted && !term->only_cpu;
}

void anp_note_counted(const struct anp_term *term)
{
    struct certain_event *event = term->source == ANP_CORE ? find_certain(term) : NULL;

    if (event)
        event->has_counted = true;
}
