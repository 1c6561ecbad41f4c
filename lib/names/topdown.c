#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"

enum { ALL_SLOTS = 0 };

static const struct anp_preset_entry *part_of(const struct anp_core_table *core, size_t part)
{
    return &anp_preset_entries[core->own ? core->own->topdown[part] : 0];
}

/* On a hybrid CPU each event is named inside the slashes of its kind's PMU. */
static void add_for_kind(struct anp_text *text, const char *formula, const char *kind)
{
    while (*formula) {
        const size_t word = strcspn(formula, " ()");
        const int length = word ? (int)word : 1;

        if (kind && anp_upper(*formula) >= 'A' && anp_upper(*formula) <= 'Z')
            anp_text_add(text, "%s/%.*s/", kind, length, formula);
        else
            anp_text_add(text, "%.*s", length, formula);
        formula += length;
    }
}

static void add_part(struct anp_text *text, const struct anp_core_tables *tables, size_t part)
{
    const bool is_compound =
        tables->count > 1 || strchr(part_of(&tables->all[0], part)->formula, ' ');

    anp_text_add(text, "%s", is_compound ? "(" : "");
    for (size_t i = 0; i < tables->count; i++) {
        anp_text_add(text, "%s", i ? " + " : "");
        add_for_kind(text, part_of(&tables->all[i], part)->formula, tables->all[i].kind);
    }
    anp_text_add(text, "%s", is_compound ? ")" : "");
}

int anp_topdown_formula(size_t share, char **formula, const char **note)
{
    const struct anp_core_tables *tables = NULL;
    struct anp_text text = {0};
    const int result = anp_core_tables(&tables);

    if (result != 0)
        return result;
    for (size_t i = 0; i < tables->count; i++) {
        const struct anp_core_table *core = &tables->all[i];

        if (!part_of(core, ALL_SLOTS)->formula)
            return anp_fail(ANYPAPI_EUNAVAILABLE,
                            "there are no top-down formulas for %s. PAPI_STL_ICY and PAPI_RES_STL "
                            "count stalled cycles on many CPUs.",
                            core->own ? core->own->family : "a CPU without a table of presets");
    }
    *note = part_of(&tables->all[0], ALL_SLOTS)->note;
    anp_text_add(&text, "100 * ");
    add_part(&text, tables, share + 1);
    anp_text_add(&text, " / ");
    add_part(&text, tables, ALL_SLOTS);
    return anp_text_finish(&text, formula);
}
