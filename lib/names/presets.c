#include "lib/names/forms.h"
#include "lib/names/resolve.h"

enum { PREFIX_LENGTH = sizeof "PAPI_" - 1 };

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
    for (size_t i = 0; i < ANP_PRESETS; i++)
        if (anp_presets[i].name[PREFIX_LENGTH] == upper[0] &&
            memcmp(anp_presets[i].name + PREFIX_LENGTH, upper, sizeof upper) == 0)
            return (int)i;
    return -1;
}

static const struct anp_preset_entry *entry_in(const struct anp_preset_table *table, int preset)
{
    return table && table->presets[preset] ? &anp_preset_entries[table->presets[preset]] : NULL;
}

static int fail_undefined(const struct anp_core_table *core, const struct anp_preset_entry *entry)
{
    const struct anp_preset_table *own = core->own;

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

static void borrow_note(struct anp_event *event, const char *note)
{
    event->approximate = event->borrows_note = note != NULL;
    event->note = (char *)note;
}

/* The kernel chooses the hardware event on each kind of core. */
static int resolve_generically(const struct anp_core_table *core,
                               const struct anp_preset_entry *entry,
                               const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup inside = *lookup;

    if (!entry || !entry->formula)
        return fail_undefined(core, entry);
    inside.in_definition = true;
    inside.earlier_definitions = 0;
    inside.describe = false;

    const int result = anp_resolve_formula(entry->formula, ANYPAPI_KIND_PRESET, &inside, event);
    if (result == 0)
        borrow_note(*event, entry->note);
    return result;
}

static int add_notes(const struct anp_core_sums *sums, int preset, struct anp_event *event)
{
    const char *first = entry_in(sums->all[0].core->own, preset)->note;
    struct anp_text notes = {0};
    bool alike = true;

    for (size_t i = 1; i < sums->count; i++)
        alike &= strcmp(anp_or_empty(entry_in(sums->all[i].core->own, preset)->note),
                        anp_or_empty(first)) == 0;
    if (alike) {
        borrow_note(event, first);
        return 0;
    }
    for (size_t i = 0; i < sums->count; i++) {
        const struct anp_core_table *core = sums->all[i].core;
        const char *note = entry_in(core->own, preset)->note;

        if (note)
            anp_text_add(&notes, "%sOn %s: %s", notes.length ? " " : "", core->kind, note);
    }
    event->approximate = true;
    return anp_text_finish(&notes, &event->note);
}

/* Adds to the failure how to count the preset on a kind of core that has it. */
static int offer_other_kind(const struct anp_core_sums *sums, int preset, int result)
{
    for (size_t i = 0; result == ANYPAPI_EUNAVAILABLE && i < sums->count; i++) {
        const struct anp_core_table *core = sums->all[i].core;
        const struct anp_preset_entry *entry = entry_in(core->own, preset);

        if (core->kind && entry && entry->formula)
            return anp_fail(
                result,
                "%s It can be counted if the thread is kept to the cores of %s before "
                "the set is opened, by ANYPAPI_PIN or with taskset in front of the whole "
                "command line, and %s/%s/ counts on those alone.",
                anypapi_last_error(), core->kind, core->kind, anp_presets[preset].name);
    }
    return result;
}

/* A sum that left out one kind of core would be too low, so each must have a definition. */
static int resolve_by_table(int preset, const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct anp_core_table *lacking = NULL;
    struct anp_core_sums sums;
    int result = anp_core_sums_start(lookup, &sums);

    for (size_t i = 0; result == 0 && i < sums.count; i++) {
        const struct anp_core_table *core = sums.all[i].core;
        const struct anp_preset_entry *entry = entry_in(core->own, preset);

        if (!entry)
            lacking = core;
        else if (!entry->formula)
            return offer_other_kind(&sums, preset, fail_undefined(core, entry));
        else if ((result = anp_core_sum_parse(entry->formula, &sums.all[i])) == ANP_OTHER_FORM)
            return resolve_generically(core, entry, lookup, event);
    }
    if (result == 0 && lacking)
        return offer_other_kind(
            &sums, preset,
            resolve_generically(lacking, entry_in(lacking->generic, preset), lookup, event));
    if (result == 0)
        result = anp_core_sums_event(&sums, ANYPAPI_KIND_PRESET, lookup, event);
    return result == 0 ? add_notes(&sums, preset, *event) : result;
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

    for (size_t i = 0; result == 0 && i < ANP_PRESETS; i++) {
        const struct anp_preset *preset = &anp_presets[i];

        result = visit(&(anypapi_entry){sizeof(anypapi_entry), ANYPAPI_KIND_PRESET, preset->name,
                                        preset->description, "", preset->label, preset->categories},
                       data);
    }
    return result;
}
