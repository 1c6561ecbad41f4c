#include "lib/names/table_events.h"
#include "lib/base/formula.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/kinds.h"
#include "lib/names/offered.h"
#include "lib/names/sysfs_terms.h"
#include <linux/perf_event.h>
#include <stdio.h>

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

size_t anp_core_sums_find(struct anp_core_sums *sums, const char *name)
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
