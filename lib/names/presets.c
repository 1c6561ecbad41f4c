#include "lib/names/presets.h"
#include "lib/base/cpu.h"
#include "lib/base/descriptors.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include <stdio.h>

enum { PREFIX_LENGTH = sizeof "PAPI_" - 1 };

enum rank { OF_CPU, OF_VENDOR, GENERIC, RANKS };

struct ranking {
    const struct anp_preset_table *tables[RANKS];
    const char *pmu;
};

int anp_preset_index(const char *name)
{
    char upper[sizeof anp_presets[0].name - PREFIX_LENGTH] = {0};

    if (anp_starts_with_letters(name, "PAPI_"))
        name += PREFIX_LENGTH;
    for (size_t i = 0; name[i]; i++) {
        if (i + 1 == sizeof upper)
            return -1;
        upper[i] = anp_upper(name[i]);
    }
    for (size_t i = 0; i < anp_preset_count; i++)
        if (anp_presets[i].name[PREFIX_LENGTH] == upper[0] &&
            memcmp(anp_presets[i].name + PREFIX_LENGTH, upper, sizeof upper) == 0)
            return (int)i;
    return -1;
}

/* libpfm4's word comes first, as it may have been told to stand in for another CPU. */
static void find_vendor(const struct anp_libpfm_core *core, char *vendor, size_t size)
{
    if (core->name[0])
        (void)snprintf(vendor, size, "%s",
                       anp_starts_with(core->description, "Intel") ? "GenuineIntel" : "");
    else
        anp_cpuinfo_field("vendor_id", vendor, size);
}

static int rank_tables(const struct ranking **result)
{
    static struct ranking ranking;
    const struct anp_pmus *cores = NULL;
    struct anp_libpfm_core core;
    char vendor[32];
    char padded[80];

    *result = &ranking;
    if (ranking.pmu)
        return 0;

    int error = anp_libpfm_core(&core);
    if (error == 0)
        error = anp_core_pmus(&cores);
    if (error == 0 && !core.name[0])
        error = anp_require_descriptors("the search for this CPU's presets");
    if (error != 0)
        return error;
    find_vendor(&core, vendor, sizeof vendor);
    (void)snprintf(padded, sizeof padded, " %s ", core.name);
    for (size_t i = 0; i < anp_preset_table_count; i++) {
        const struct anp_preset_table *table = &anp_preset_tables[i];

        /* A CPU's table describes one kind of core, and would be wrong on the other. */
        if (table->pmus && cores->count < 2 && strstr(table->pmus, padded))
            ranking.tables[OF_CPU] = table;
        else if (table->vendor && strcmp(table->vendor, vendor) == 0)
            ranking.tables[OF_VENDOR] = table;
        else if (!table->pmus && !table->vendor)
            ranking.tables[GENERIC] = table;
    }
    ranking.pmu = core.name;
    return 0;
}

int anp_preset_family(const char **family)
{
    const struct ranking *ranking = NULL;
    const int result = rank_tables(&ranking);

    *family = "";
    for (int rank = GENERIC; result == 0 && rank >= 0; rank--)
        if (ranking->tables[rank])
            *family = ranking->tables[rank]->family;
    return result;
}

static const struct anp_preset_entry *find_entry(const struct anp_preset_table *table, int preset)
{
    for (size_t i = 0; table && i < table->count; i++)
        if (table->entries[i].preset == preset)
            return &table->entries[i];
    return NULL;
}

static int fail_undefined(const struct ranking *ranking, const struct anp_preset_entry *entry)
{
    const struct anp_preset_table *own = ranking->tables[OF_CPU];

    if (!entry)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "%s%s. \"anypapi list\" shows what can be counted, and "
                        "PAPI_USER_EVENTS_FILE takes definitions of your own.",
                        own ? "no event is known to measure it on "
                            : "this CPU has no table of presets, and no generic event measures it",
                        own ? own->family : "");
    return anp_fail(ANYPAPI_EUNAVAILABLE, "no event measures it on %s. %s%s%s%s",
                    own ? own->family : "a CPU without a table of presets", entry->note,
                    entry->nearest ? " The nearest event is " : "", anp_or_empty(entry->nearest),
                    entry->nearest ? "." : "");
}

static int resolve_by_table(int preset, const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct ranking *ranking = NULL;
    const struct anp_preset_entry *entry = NULL;
    struct anp_lookup inside = *lookup;
    int result = rank_tables(&ranking);

    for (int rank = 0; result == 0 && !entry && rank < RANKS; rank++)
        entry = find_entry(ranking->tables[rank], preset);
    if (result < 0)
        return result;
    if (!entry || !entry->formula)
        return fail_undefined(ranking, entry);
    inside.pmu = ranking->tables[OF_CPU] ? ranking->pmu : NULL;
    inside.in_definition = true;
    inside.earlier_definitions = 0;
    inside.describe = false;
    result = anp_resolve_formula(entry->formula, ANYPAPI_KIND_PRESET, &inside, event);
    if (result < 0 || !entry->note)
        return result;
    (*event)->approximate = (*event)->borrows_note = true;
    (*event)->note = (char *)entry->note;
    return 0;
}

int anp_resolve_preset(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    const int preset = anp_preset_index(name);

    if (preset < 0)
        return ANP_OTHER_FORM;

    int result = anp_ask_backend(ANYPAPI_KIND_PRESET, anp_presets[preset].name, lookup, event);
    if (result == ANP_OTHER_FORM)
        result = resolve_by_table(preset, lookup, event);
    return result < 0 ? result : anp_describe_as(*event, lookup, anp_presets[preset].description);
}

int anp_list_presets(anypapi_visitor visit, void *data)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < anp_preset_count; i++) {
        const struct anp_preset *preset = &anp_presets[i];

        result = visit(&(anypapi_entry){sizeof(anypapi_entry), ANYPAPI_KIND_PRESET, preset->name,
                                        preset->description, "", preset->label, preset->categories},
                       data);
    }
    return result;
}
