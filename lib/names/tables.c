#include "lib/names/tables.h"
#include "lib/base/pmus.h"
#include "lib/names/libpfm.h"
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

static bool covers(const struct anp_table_cpus *cpus, const struct anp_cpu_id *id)
{
    const uint32_t model =
        (id->midr ? id->midr : ANP_X86_MODEL(id->family, id->model)) & cpus->mask;

    return model >= cpus->first && model <= cpus->last &&
           strcmp(cpus->vendor, id->midr ? "Arm" : id->vendor) == 0;
}

/* `kind` is the name of the core's PMU. A table for some revisions wins over one for all. */
static struct anp_core_table table_for(const struct anp_cpu_id *id, const char *kind,
                                       const struct anp_pmu *pmu)
{
    struct anp_core_table core = {NULL, anp_generic_table, pmu, kind,
                                  pmu ? pmu->type : PERF_TYPE_RAW};
    uint32_t best_mask = 0;

    for (size_t i = 0; i < anp_table_cpus_count; i++) {
        const struct anp_table_cpus *cpus = &anp_table_cpus[i];

        if (!covers(cpus, id) || (cpus->kind[0] && strcmp(cpus->kind, kind) != 0))
            continue;
        if (cpus->mask == 0) {
            core.generic = &anp_preset_tables[cpus->table];
        } else if (cpus->mask > best_mask) {
            core.own = &anp_preset_tables[cpus->table];
            best_mask = cpus->mask;
        }
    }
    return core;
}

static void choose_by_pmus(const struct anp_core_kinds *kinds, struct anp_core_tables *tables)
{
    for (size_t i = 0; i < kinds->count; i++) {
        const struct anp_core_kind *kind = &kinds->all[i];

        tables->all[tables->count++] = table_for(&kind->id, kind->pmu->name, kind->pmu);
    }
    /* Arm's PMUs have types that change from boot to boot, and the only one takes this too. */
    if (kinds->count == 1 && kinds->all[0].id.midr)
        tables->all[0].type = PERF_TYPE_RAW;
}

/* With no PMUs to go by, a hybrid CPU has every kind of core that has a table. */
static int choose_by_identity(const struct anp_cpu_id *id, struct anp_core_tables *tables)
{
    const struct anp_pmus *cores = NULL;
    const int result = anp_core_pmus(&cores);

    for (size_t i = 0; result == 0 && i < anp_table_cpus_count; i++) {
        const struct anp_table_cpus *cpus = &anp_table_cpus[i];
        const struct anp_pmu *pmu = NULL;

        if (!cpus->kind[0] || !covers(cpus, id))
            continue;
        for (size_t k = 0; k < cores->count; k++)
            if (strcmp(cores->all[k].name, cpus->kind) == 0)
                pmu = &cores->all[k];
        tables->all[tables->count++] = table_for(id, cpus->kind, pmu);
    }
    if (tables->count == 0)
        tables->all[tables->count++] = table_for(id, "", NULL);
    return result;
}

static void choose_by_libpfm(const struct anp_libpfm_core *core, struct anp_core_tables *tables)
{
    const char *vendor = anp_starts_with(core->description, "Intel") ? "GenuineIntel"
                         : anp_starts_with(core->name, "amd64")      ? "AuthenticAMD"
                         : anp_starts_with(core->name, "arm_")       ? "Arm"
                                                                     : "";
    const struct anp_cpu_id of_vendor = anp_x86_id(vendor, 0, 0, 0);
    char padded[80];

    (void)snprintf(padded, sizeof padded, " %s ", core->name);
    tables->all[tables->count++] = table_for(&of_vendor, "", NULL);
    for (size_t i = 0; i < anp_table_cpus_count; i++)
        if (strstr(anp_preset_tables[anp_table_cpus[i].table].pmus, padded))
            tables->all[0].own = &anp_preset_tables[anp_table_cpus[i].table];
    tables->stands_in = true;
}

static int choose(struct anp_core_tables *tables)
{
    const struct anp_core_kinds *kinds = NULL;
    struct anp_libpfm_core forced = {"", "", 0};
    int result = anp_core_kinds(&kinds);

    if (result == 0 && !kinds->stands_in && secure_getenv("LIBPFM_FORCE_PMU"))
        result = anp_libpfm_core(&forced);
    if (result != 0)
        return result;
    *tables = (struct anp_core_tables){.stands_in = kinds->stands_in};
    if (forced.name[0])
        choose_by_libpfm(&forced, tables);
    else if (kinds->all[0].pmu)
        choose_by_pmus(kinds, tables);
    else
        result = choose_by_identity(&kinds->all[0].id, tables);
    if (tables->count == 1)
        tables->all[0].kind = NULL;
    return result;
}

int anp_core_tables(const struct anp_core_tables **tables)
{
    static struct anp_core_tables known;
    static bool is_known;
    const int result = is_known ? 0 : choose(&known);

    is_known = result == 0;
    *tables = &known;
    return result;
}

bool anp_is_intel(const struct anp_core_table *core)
{
    const struct anp_cpu_id any_intel = anp_x86_id("GenuineIntel", 0, 0, 0);

    return core->generic == table_for(&any_intel, "", NULL).generic;
}

bool anp_tables_know_pmu(const char *name, size_t length)
{
    char padded[80];

    (void)snprintf(padded, sizeof padded, " %.*s ", (int)length, name);
    for (size_t i = 0; length > 0 && i < anp_table_cpus_count; i++)
        if (strcasestr(anp_preset_tables[anp_table_cpus[i].table].pmus, padded))
            return true;
    return false;
}

int anp_table_families(char *text, size_t size)
{
    const struct anp_core_tables *tables = NULL;
    const struct anp_preset_table *previous = NULL;
    const int result = anp_core_tables(&tables);

    text[0] = '\0';
    for (size_t i = 0; result == 0 && i < tables->count; i++) {
        const struct anp_core_table *core = &tables->all[i];
        const struct anp_preset_table *table = core->own ? core->own : core->generic;
        const size_t used = strlen(text);

        if (table != previous)
            (void)snprintf(text + used, size - used, "%s%s", used ? "; " : "", table->family);
        previous = table;
    }
    return result;
}

int anp_stand_in_prefix(char *prefix, size_t size)
{
    const struct anp_core_kinds *kinds = NULL;
    const struct anp_core_tables *tables = NULL;
    int result = anp_core_kinds(&kinds);

    prefix[0] = '\0';
    if (result != 0 || !kinds->stands_in)
        return result;
    result = anp_core_tables(&tables);
    if (result != 0)
        return result;

    const char *pmus = tables->count == 1 && tables->all[0].own ? tables->all[0].own->pmus + 1 : "";
    (void)snprintf(prefix, size, "%.*s::", (int)strcspn(pmus, " "), pmus);
    return !pmus[0];
}
