/* Which of this machine's kinds of core a CPU line of the user's definitions stands for. */
#include "lib/base/cpu.h"
#include "lib/base/pmus.h"
#include "lib/names/libpfm.h"
#include "lib/names/user_events.h"
#include <linux/perf_event.h>

/* Without a PMU these stand in for Intel's kinds of core, so that names can still be explained. */
static const struct anp_pmu absent_pmus[] = {
    {.name = "cpu_core", .type = PERF_TYPE_RAW, .core = true},
    {.name = "cpu_atom", .type = PERF_TYPE_RAW, .core = true},
    {.name = "cpu_lowpower", .type = PERF_TYPE_RAW, .core = true},
};

const struct anp_pmu *anp_user_kind(unsigned index)
{
    const struct anp_core_kinds *kinds = NULL;

    if (anp_core_kinds(&kinds) == 0 && kinds->all[0].pmu)
        return kinds->all[index].pmu;
    return &absent_pmus[index];
}

static bool is_same_cpu(const struct anp_cpu_id *named, const struct anp_cpu_id *ours)
{
    return anp_same_letters(named->text, ours->text) &&
           (named->midr || named->stepping == ANP_ANY_STEPPING ||
            ours->stepping == ANP_ANY_STEPPING || named->stepping == ours->stepping);
}

static int add_identity(struct anp_user_events *events, struct anp_user_section *section,
                        const struct anp_cpu_id *id, const char *pmu)
{
    const struct anp_core_kinds *kinds = NULL;
    const int result = anp_core_kinds(&kinds);

    if (result < 0)
        return result;

    const bool has_pmu = kinds->all[0].pmu;
    const unsigned count = has_pmu ? (unsigned)kinds->count : (unsigned)ANP_LENGTH(absent_pmus);
    const uint16_t every = (uint16_t)((1U << count) - 1);
    uint16_t matching = 0;
    for (unsigned i = 0; i < count; i++)
        if (is_same_cpu(id, &kinds->all[has_pmu ? i : 0].id) &&
            (!pmu || anp_same_letters(pmu, anp_user_kind(i)->name)))
            matching |= (uint16_t)(1U << i);
    section->kinds |= matching;
    section->by_identity |= matching != 0;
    if (!pmu && section->kinds == every)
        section->kinds = ANP_EVERY_KIND;
    else
        events->kinds |= has_pmu ? every : matching;
    return 0;
}

int anp_user_section_add(struct anp_user_events *events, struct anp_user_section *section,
                         char *word)
{
    const char *cpu = strsep(&word, "/");
    struct anp_cpu_id id;

    if (anp_parse_cpu_id(cpu, &id) == 0)
        return add_identity(events, section, &id, word);
    if (word || anp_starts_with_letters(cpu, "0x") || strcasestr(cpu, "Intel-") ||
        strcasestr(cpu, "AMD-"))
        return ANYPAPI_EINVAL;
    if (anp_libpfm_has_pmu(cpu))
        section->kinds = ANP_EVERY_KIND;
    return 0;
}
