/* Which names mean the same event. This goes by spelling, as counts may be another machine's. */
#include "lib/base/terms.h"
#include "lib/base/text.h"

static const struct {
    const char *other, *usual; /* the first in upper case */
} synonyms[] = {
    {"CPU-CYCLES", "cycles"},
    {"TOT_CYC", "cycles"},
    {"PERF_COUNT_HW_CPU_CYCLES", "cycles"},
    {"TOT_INS", "instructions"},
    {"PERF_COUNT_HW_INSTRUCTIONS", "instructions"},
    {"BRANCH-INSTRUCTIONS", "branches"},
    {"BR_INS", "branches"},
    {"PERF_COUNT_HW_BRANCH_INSTRUCTIONS", "branches"},
    {"BR_MSP", "branch-misses"},
    {"PERF_COUNT_HW_BRANCH_MISSES", "branch-misses"},
    {"FAULTS", "page-faults"},
    {"PERF_COUNT_SW_PAGE_FAULTS", "page-faults"},
    {"PERF_COUNT_SW_TASK_CLOCK", "task-clock"},
    {"CS", "context-switches"},
    {"MIGRATIONS", "cpu-migrations"},
};

/* Each metric asks for each of its events, so most entries are passed over by their first letter.
 */
static const char *usual_spelling(const char *name)
{
    static const char *const prefixes[] = {"perf_event:::", "perf::", "PAPI_"};

    for (size_t i = 0; anp_upper(*name) == 'P' && i < ANP_LENGTH(prefixes); i++)
        if (anp_starts_with_letters(name, prefixes[i]))
            name += strlen(prefixes[i]);

    const char first = anp_upper(*name);
    for (size_t i = 0; i < ANP_LENGTH(synonyms); i++)
        if (synonyms[i].other[0] == first && anp_same_letters(name, synonyms[i].other))
            return synonyms[i].usual;
    return name;
}

size_t anp_name_without_modifiers(const char *name)
{
    const char *colon = strrchr(name, ':');

    if (colon && colon[1] && !colon[1 + strspn(colon + 1, "ukhGHI")])
        return (size_t)(colon - name);
    return strlen(name);
}

bool anp_name_means(const char *name, const char *wanted, const char *modifiers)
{
    const size_t length = anp_name_without_modifiers(name);
    const size_t wanted_length = anp_name_without_modifiers(wanted);
    anp_name_buffer base;
    anp_name_buffer wanted_base;

    if (length >= sizeof base || wanted_length >= sizeof base ||
        strcmp(name + length, wanted[wanted_length] ? wanted + wanted_length : modifiers) != 0)
        return false;
    *(char *)mempcpy(base, name, length) = '\0';
    *(char *)mempcpy(wanted_base, wanted, wanted_length) = '\0';
    return anp_same_letters(usual_spelling(base), usual_spelling(wanted_base));
}
