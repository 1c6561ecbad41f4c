/* The events of our own tables by name, which need no libpfm4 that knows the CPU. */
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/kinds.h"
#include "lib/names/libpfm.h"
#include "lib/names/sysfs_terms.h"
#include "lib/names/table_events.h"
#include <stdio.h>
#include <stdlib.h>

/* Takes attributes off the end of the name until at least `least` kinds of core have an event of
 * that name, which is left in `base`. */
static bool find_with_attributes(const char *name, const struct anp_lookup *lookup, size_t least,
                                 anp_name_buffer base, struct anp_core_sums *sums,
                                 struct anp_attributes *attributes)
{
    const bool libpfm_letters = anp_has_libpfm_letters(name, lookup);

    (void)snprintf(base, sizeof(anp_name_buffer), "%s", name);
    *attributes = (struct anp_attributes){*lookup, ""};
    attributes->lookup.has_modifiers = false;
    while (anp_core_sums_find(sums, base) < least) {
        char *colon = strrchr(base, ':');

        if (!colon || !anp_take_attribute(colon + 1, libpfm_letters, attributes))
            return false;
        *colon = '\0';
    }
    return true;
}

/* Arm's cores share many events, and a core's table has at most those that its presets use. So the
 * event also counts on each kind whose PMU lists it with the same code. Returns how many have it.
 */
static int add_listing_kinds(struct anp_core_sums *sums)
{
    const struct anp_table_event *event = NULL;
    int found = 0;

    for (size_t i = 0; !event; i++)
        event = sums->all[i].count ? sums->all[i].terms[0].event : NULL;
    for (size_t i = 0; i < sums->count; i++) {
        struct anp_core_sum *sum = &sums->all[i];
        const struct anp_pmu *pmu = sum->core->pmu;
        const int listed = pmu && !sum->count ? anp_sysfs_has_event(pmu->name, event->name) : 0;
        struct anp_sysfs_event theirs;
        const int result = listed > 0 ? anp_sysfs_encode(pmu->name, event->name, &theirs) : listed;

        if (anp_is_shortage(result))
            return result;
        if (listed > 0 && result == 0 && theirs.config[0] == event->config)
            sum->terms[sum->count++] = (struct anp_table_term){event, 1};
        found += sum->count > 0;
    }
    return found;
}

static int note_other_kinds(const struct anp_core_sums *sums, struct anp_event *event)
{
    struct anp_text note = {0};

    anp_text_add(&note, "It does not count while the thread is on");
    for (size_t i = 0, named = 0; i < sums->count; i++)
        if (sums->all[i].count == 0)
            anp_text_add(&note, "%s %s", named++ ? " or" : "", sums->all[i].core->kind);
    anp_text_add(&note, ", whose table has no event of this name.");
    event->approximate = true;
    return anp_text_finish(&note, &event->note);
}

/* The tables have no descriptions, and libpfm4 has one wherever it knows the CPU. */
static int describe(const char *name, const struct anp_lookup *lookup, struct anp_event *event)
{
    struct anp_event *theirs = NULL;
    const int result = lookup->describe ? anp_resolve_native(name, lookup, &theirs) : 0;

    if (result == 0 && theirs) {
        event->description = theirs->description;
        theirs->description = NULL;
    }
    anp_event_free(theirs);
    return anp_is_shortage(result) ? result : 0;
}

/* The name as it was typed may be libpfm4's, and PAPI then takes it. In a name that has changed the
 * event, an e or an I at the end may be part of that change. */
static int keep_spelling(const char *name, bool amended, struct anp_event *event)
{
    struct anp_lookup unused = {0};
    anp_name_buffer typed;

    (void)snprintf(typed, sizeof typed, "%.*s", (int)anp_strip_modifiers(name, &unused), name);
    return anp_copy_string(&event->terms[0].name,
                           amended && strpbrk(name + strlen(typed), "eI") ? name : typed);
}

int anp_resolve_table_event(const char *name, const struct anp_lookup *lookup,
                            struct anp_event **event)
{
    struct anp_attributes attributes;
    struct anp_core_sums sums;
    anp_name_buffer base;
    int result = anp_core_sums_start(lookup, &sums);

    if (result != 0)
        return result;
    /* One kind's table may have UOPS_ISSUED.ANY:c=6, where every kind has UOPS_ISSUED.ANY. */
    if (!find_with_attributes(name, lookup, sums.count, base, &sums, &attributes) &&
        (sums.count == 1 || !find_with_attributes(name, lookup, 1, base, &sums, &attributes)))
        return ANP_OTHER_FORM;

    const int found = add_listing_kinds(&sums);
    if (found < 0)
        return found;
    if (!(attributes.lookup.domain & ~ANYPAPI_IDLE))
        return anp_fail(ANYPAPI_EINVAL, "its modifiers leave no mode to count. Add u=1 or k=1.");
    result = anp_core_sums_event(&sums, ANYPAPI_KIND_NATIVE, &attributes.lookup, event);
    if (result == 0 && attributes.terms[0])
        result = anp_amend_event(*event, attributes.terms);
    if (result == 0 && !sums.all[0].core->kind)
        result = keep_spelling(name, attributes.terms[0], *event);
    if (result == 0 && (size_t)found < sums.count)
        result = note_other_kinds(&sums, *event);
    if (result == 0)
        result = describe(base, lookup, *event);
    return result < 0 ? result : anp_check_wishes(*event, &attributes.lookup);
}

static bool has_event(const struct anp_preset_table *table, const char *name)
{
    for (size_t i = 0; table->events[i]; i++)
        if (strcmp(anp_table_events[table->events[i]].name, name) == 0)
            return true;
    return false;
}

/* The events of the last of `count` tables that none of the others has. */
static int list_last(const struct anp_preset_table *const *tables, size_t count,
                     anypapi_visitor visit, void *data)
{
    const struct anp_preset_table *table = tables[count - 1];
    int result = 0;

    for (size_t i = 0; result == 0 && table->events[i]; i++) {
        const struct anp_table_event *event = &anp_table_events[table->events[i]];
        bool is_new = !event->from_kernel;

        for (size_t earlier = 0; is_new && earlier + 1 < count; earlier++)
            is_new = !has_event(tables[earlier], event->name);
        if (is_new)
            result = anp_visit(visit, data, ANYPAPI_KIND_NATIVE, event->name, "", "");
    }
    return result;
}

int anp_list_all_table_events(anypapi_visitor visit, void *data)
{
    const struct anp_preset_table *listed[ANP_MAX_CORE_KINDS + 1];
    const struct anp_core_tables *tables = NULL;
    size_t count = 0;
    int result = anp_core_tables(&tables);

    if (result != 0)
        return result;
    for (size_t i = 0; i < tables->count; i++)
        if (tables->all[i].own)
            listed[count++] = tables->all[i].own;
    listed[count++] = tables->all[0].generic;
    for (size_t i = 1; result == 0 && i <= count; i++)
        result = list_last(listed, i, visit, data);
    return result;
}

int anp_list_table_events(anypapi_visitor visit, void *data)
{
    struct anp_libpfm_core core;
    const int result = anp_libpfm_core(&core);

    /* Where libpfm4 knows the CPU, it has listed these events among all the others. */
    if (result != 0 || (core.name[0] && strcmp(core.name, "ix86arch") != 0))
        return result;
    return anp_list_all_table_events(visit, data);
}
