#include "lib/base/formula.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#define SECOND_UNIT_MASK (UINT64_C(0xff) << 40)

static bool is_asked_of(const struct anp_core_table *core, const struct anp_lookup *lookup)
{
    return !core->kind || anp_asks_for_kind(lookup, core->kind, core->pmu ? core->pmu->cpus : NULL);
}

int anp_core_sums_start(const struct anp_lookup *lookup, struct anp_core_sums *sums)
{
    const struct anp_core_tables *tables = NULL;
    const int result = anp_core_tables(&tables);

    if (result != 0)
        return result;
    sums->count = 0;
    for (size_t i = 0; i < tables->count; i++)
        if (is_asked_of(&tables->all[i], lookup))
            sums->all[sums->count++] = (struct anp_core_sum){.core = &tables->all[i]};
    sums->whole = sums->count == tables->count;
    if (sums->count == 0)
        return anp_fail(ANYPAPI_EUNAVAILABLE, "the cores that it is asked of were not online when "
                                              "this process first counted.");
    return 0;
}

/* Vendors put a dot between an event and its mask, and libpfm4 a colon. */
static char folded(char letter)
{
    return (char)(letter == '.' ? ':' : anp_upper(letter));
}

static inline bool same_name(const char *a, const char *b)
{
    /* Most names are told apart at once, by more than the bit that holds a letter's case. */
    if ((*a ^ *b) & ~0x20)
        return false;
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

static const struct anp_table_event *find_in(const struct anp_preset_table *table, const char *name)
{
    for (size_t i = 0; table && table->events[i]; i++) {
        const struct anp_table_event *event = &anp_table_events[table->events[i]];

        if (same_name(name, event->name) ||
            (event->other_name && same_name(name, event->other_name)))
            return event;
    }
    return NULL;
}

/* What the table says that libpfm4 calls the term, or NULL. */
static const char *other_name_of(const struct anp_term *term)
{
    const struct anp_core_tables *tables = NULL;
    const struct anp_table_event *event =
        anp_core_tables(&tables) == 0 ? find_in(tables->all[0].own, term->name) : NULL;

    return event ? event->other_name : NULL;
}

/* False if the core has no such event. */
static bool add_to_sum(struct anp_core_sum *sum, const char *name, int64_t weight)
{
    const struct anp_table_event *event = find_in(sum->core->own, name);

    if (!event)
        event = find_in(sum->core->generic, name);
    if (!event || (event->from_kernel && sum->core->pmu))
        return false;
    sum->terms[sum->count++] = (struct anp_table_term){event, weight};
    return true;
}

int anp_core_sum_parse(const char *formula, struct anp_core_sum *sum)
{
    struct anp_formula *compiled = NULL;
    int64_t weights[ANP_MAX_TABLE_TERMS];

    if (!strchr(formula, ' '))
        return add_to_sum(sum, formula, 1) ? 0 : ANP_OTHER_FORM;

    int result = anp_formula_compile(formula, &compiled);
    if (result == 0 &&
        (compiled->input_count > ANP_MAX_TABLE_TERMS || !anp_formula_weights(compiled, weights)))
        result = anp_fail(ANYPAPI_ELIMIT, "its table's formula is no sum of at most %d events.",
                          ANP_MAX_TABLE_TERMS);
    for (size_t i = 0; result == 0 && i < compiled->input_count; i++)
        if (!add_to_sum(sum, compiled->inputs[i], weights[i]))
            result = ANP_OTHER_FORM;
    anp_formula_free(compiled);
    return result;
}

/* Reading the PMU's format takes time, and only the newer fields can be missing from it. */
static int check_kernel(const struct anp_core_table *core, const struct anp_table_event *event)
{
    const int result = core->pmu ? anp_require_known_to_kernel(event->config) : 0;

    if (result < 0 || !core->pmu || !(event->config1 || (event->config & SECOND_UNIT_MASK)))
        return result;
    return anp_sysfs_check_bits(core->pmu->name,
                                (const uint64_t[]){event->config, event->config1, 0});
}

static bool same_term(const struct anp_table_term *a, const struct anp_table_term *b)
{
    return a->weight == b->weight && strcmp(a->event->name, b->event->name) == 0 &&
           a->event->config == b->event->config && a->event->config1 == b->event->config1;
}

/* Such a term takes one column, so that it can overflow and be shared like a generic event. */
static bool is_in_every_sum(const struct anp_core_sums *sums, const struct anp_table_term *term)
{
    size_t found = 0;

    for (size_t i = 0; i < sums->count; i++)
        for (size_t k = 0; k < sums->all[i].count; k++)
            found += same_term(&sums->all[i].terms[k], term);
    return sums->whole && found == sums->count;
}

/* With `shared`, the term is for every kind of core, and not just for `core`. */
static int add_term(const struct anp_core_table *core, const struct anp_table_term *from,
                    bool shared, const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct anp_pmus *cores = NULL;
    const bool names_kind = core->kind && !shared;
    struct anp_term term =
        anp_term_of(core->kind && shared ? PERF_TYPE_RAW : core->type, from->event->config, lookup);
    anp_name_buffer name;
    int result = anp_core_pmus(&cores);

    term.config1 = from->event->config1;
    term.weight = from->weight;
    term.every_core = shared && cores->count > 1;
    term.named_by_table = true;
    if (names_kind)
        (void)snprintf(name, sizeof name, "%s/%s/", core->kind, from->event->name);
    if (result == 0)
        result = anp_event_add_term(event, &term, names_kind ? name : from->event->name);
    /* Between slashes, the c=1 of a name would be read as a term. */
    if (result == 0 && names_kind && strchr(name, '='))
        result = anp_name_by_encoding(&(*event)->terms[(*event)->term_count - 1], core->kind);
    return result;
}

int anp_core_sums_event(const struct anp_core_sums *sums, uint32_t kind,
                        const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct anp_core_tables *tables = NULL;
    int result = anp_core_tables(&tables);

    if (result == 0)
        result = anp_event_new(kind, event);
    for (size_t i = 0; i < sums->count; i++) {
        const struct anp_core_sum *sum = &sums->all[i];

        for (size_t k = 0; result == 0 && k < sum->count; k++) {
            const bool shared = is_in_every_sum(sums, &sum->terms[k]);

            /* What this kernel takes says nothing of the CPU that the tables stand in for. */
            result = tables->stands_in ? 0 : check_kernel(sum->core, sum->terms[k].event);
            if (result == 0 && (i == 0 || !shared))
                result = add_term(sum->core, &sum->terms[k], shared, lookup, event);
        }
    }
    return result < 0 ? result : anp_write_out_sum(*event);
}

/* Makes the event the whole sum of each kind of core that has it, and returns how many do. */
static size_t core_sums_find(struct anp_core_sums *sums, const char *name)
{
    size_t found = 0;

    /* libpfm4's name for an event may stand in only one kind's table. */
    for (size_t i = 0; i < sums->count; i++) {
        const struct anp_table_event *event = find_in(sums->all[i].core->own, name);

        name = event ? event->name : name;
    }
    for (size_t i = 0; i < sums->count; i++) {
        sums->all[i].count = 0;
        found += add_to_sum(&sums->all[i], name, 1);
    }
    return found;
}

/* The events of our own tables by name, which need no libpfm4 that knows the CPU. */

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
    while (core_sums_find(sums, base) < least) {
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

/* libpfm4 has Intel's architectural events only on the CPU that it runs on. */
int anp_resolve_architectural(const char *name, const struct anp_lookup *lookup,
                              struct anp_event **event)
{
    const struct anp_core_tables *tables = NULL;
    struct anp_attributes attributes = {*lookup, ""};
    anp_name_buffer words;
    char *rest = words;

    (void)snprintf(words, sizeof words, "%s",
                   name + (anp_starts_with_letters(name, "ix86arch::") ? strlen("ix86arch::") : 0));

    const uint64_t config = anp_libpfm_architectural(strsep(&rest, ":"));
    int result = config ? anp_core_tables(&tables) : ANP_OTHER_FORM;
    if (result != 0)
        return result;
    if (!tables->stands_in || !anp_is_intel(tables->all))
        return ANP_OTHER_FORM;
    attributes.lookup.has_modifiers = false;
    for (const char *word; (word = strsep(&rest, ":"));)
        if (!anp_take_attribute(word, true, &attributes))
            return anp_fail_modifier(word);

    struct anp_term term = anp_term_of(PERF_TYPE_RAW, config, &attributes.lookup);
    term.every_core = true;
    result = anp_event_of_term(ANYPAPI_KIND_NATIVE, &term, words, event);
    if (result == 0 && attributes.terms[0])
        result = anp_amend_event(*event, attributes.terms);
    return result < 0 ? result : anp_check_wishes(*event, &attributes.lookup);
}

/* Finding libpfm4's name for a term. */

struct name_search {
    const struct anp_term *term;
    const char *filters; /* the c= and so on that the term's own name ends with */
    char *found;
};

static bool take_if_same(const struct name_search *search, const char *name, const char *filters)
{
    const struct anp_term *term = search->term;
    struct anp_encoding encoding;
    anp_name_buffer whole;

    (void)snprintf(whole, sizeof whole, "%s%s", name, filters);
    if (anp_libpfm_encode(whole, ANYPAPI_USER, false, &encoding) != 0 ||
        encoding.type != term->type || encoding.config != term->config ||
        encoding.config1 != term->config1)
        return false;
    memcpy(search->found, whole, sizeof whole);
    return true;
}

static int try_listed(const anypapi_entry *entry, void *data)
{
    const struct name_search *search = data;

    return take_if_same(search, entry->name, "") ||
           (search->filters[0] && take_if_same(search, entry->name, search->filters));
}

static void find_name(const struct anp_term *term, const char *pmu, char *found)
{
    const char *equals = strchr(term->name, '=');
    const char *filters = equals ? memrchr(term->name, ':', (size_t)(equals - term->name)) : NULL;
    struct name_search search = {term, anp_or_empty(filters), found};
    const char *other = other_name_of(term);
    anp_generic_name spelling;

    if ((other && take_if_same(&search, other, "")) || take_if_same(&search, term->name, ""))
        return;
    if (!anp_generic_libpfm_name(term, spelling)) {
        if (pmu[0] && anp_libpfm_list_pmu(pmu, (uint8_t)term->config, try_listed, &search) != 0)
            return;
        (void)snprintf(spelling, sizeof spelling, "perf_raw::r%llx",
                       (unsigned long long)term->config);
        if (term->type == PERF_TYPE_RAW && !term->config1 && !anp_kind_in_name(term))
            memcpy(found, spelling, strlen(spelling) + 1);
        return;
    }
    (void)take_if_same(&search, spelling, "");
}

int anp_libpfm_name_of_term(const char *name, anp_name_buffer theirs)
{
    const struct anp_failure earlier = anp_failure_take();
    struct anp_libpfm_core core;
    struct anp_event *event = NULL;
    int result = anp_libpfm_core(&core);

    (void)snprintf(theirs, sizeof(anp_name_buffer), "%s", name);
    if (result == 0)
        result = anp_resolve(name, &(struct anp_lookup){.domain = ANYPAPI_USER}, &event);
    if (result == 0 && event->term_count == 1)
        find_name(event->terms, core.name, theirs);
    anp_event_free(event);
    if (anp_is_shortage(result)) {
        anp_failure_drop(earlier);
        return result;
    }
    anp_failure_put(earlier);
    return 0;
}
