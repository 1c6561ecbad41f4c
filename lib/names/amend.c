/* Changing an event that has a name by perf's terms or libpfm4's attributes, as in
 * uops_issued.any/cmask=2/ and UOPS_ISSUED:ANY:c=2. */
#include "lib/base/cpu.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include <linux/perf_event.h>
#include <stdio.h>

static bool on_same_cores(const struct anp_term *a, const struct anp_term *b)
{
    const size_t kind = anp_kind_in_name(a);

    return a->type == b->type &&
           (!kind || !anp_kind_in_name(b) || strncmp(a->name, b->name, kind + 1) == 0);
}

/* A filter on each part of a sum is not the filter on the sum, unless each has its own cores. */
static bool is_one_counter(const struct anp_event *event)
{
    for (size_t i = 0; i < event->term_count; i++) {
        const struct anp_term *term = &event->terms[i];

        if (term->weight != 1 || (i > 0 && (term->every_core || event->terms[0].every_core)))
            return false;
        for (size_t k = 0; k < i; k++)
            if (on_same_cores(&event->terms[k], term))
                return false;
    }
    return !event->formula;
}

static int find_pmu(const struct anp_term *term, const struct anp_pmu **pmu)
{
    const struct anp_core_kinds *kinds = NULL;
    const int result = anp_core_kinds(&kinds);

    for (size_t i = 0; result == 0 && i < kinds->count && kinds->all[i].pmu; i++)
        if (i == 0 || kinds->all[i].pmu->type == term->type)
            *pmu = kinds->all[i].pmu;
    return result;
}

static int amend_term(struct anp_event *event, struct anp_term *term, const char *terms,
                      bool *changed)
{
    const bool raw = term->source == ANP_CORE && term->type >= PERF_TYPE_RAW;
    const uint64_t before[] = {term->config, term->config1, term->config2};
    struct anp_sysfs_event after = {.config = {term->config, term->config1, term->config2}};
    const struct anp_pmu *pmu = NULL;
    int result = raw ? find_pmu(term, &pmu) : 0;

    if (result == 0)
        result = anp_sysfs_amend(pmu ? pmu->name : NULL, raw, terms, &after);
    if (result != 0 || memcmp(before, after.config, sizeof before) == 0)
        return result;
    if (!is_one_counter(event) || (term->source != ANP_CORE && term->source != ANP_SOFTWARE))
        return anp_fail(ANYPAPI_ENOTSUP,
                        "\"%s\" can change only a single counter of the cores. "
                        "\"anypapi explain\" shows what the event is made of.",
                        terms);
    if (!raw && after.config[0] != term->config)
        return anp_fail(ANYPAPI_ENOTSUP, "config= would make it another event. Name that one.");
    term->config = after.config[0];
    term->config1 = after.config[1];
    term->config2 = after.config[2];
    *changed = true;
    if (pmu)
        return anp_name_by_encoding(term, term->every_core ? NULL : pmu->name);

    anp_name_buffer kind;
    (void)snprintf(kind, sizeof kind, "%.*s", (int)anp_kind_in_name(term), term->name);
    return anp_name_by_encoding(term, kind[0] ? kind : NULL);
}

int anp_amend_event(struct anp_event *event, const char *terms)
{
    bool changed = false;
    int result = 0;

    for (size_t i = 0; result == 0 && i < event->term_count; i++)
        result = amend_term(event, &event->terms[i], terms, &changed);
    return result == 0 && changed ? anp_write_out_sum(event) : result;
}

static bool take_mode(char letter, uint64_t value, struct anp_attributes *attributes)
{
    if (value > 1)
        return false;
    if (!value && !attributes->lookup.has_modifiers) {
        attributes->lookup.domain &= ANYPAPI_IDLE;
        attributes->lookup.has_modifiers = attributes->lookup.strict_domain = true;
    }
    return !value || anp_apply_modifiers((const char[]){letter, 0}, 1, &attributes->lookup);
}

bool anp_has_libpfm_letters(const char *name, const struct anp_lookup *lookup)
{
    if (strcasestr(name, ":c="))
        return true;
    for (const char *at = strchr(name, ':'); at; at = strchr(at + 1, ':')) {
        if ((at[1] != 'e' && at[1] != 'I') || (at[2] && at[2] != ':'))
            continue;

        struct anp_event *event = NULL;
        anp_name_buffer start;

        (void)snprintf(start, sizeof start, "%.*s", (int)(at + 2 - name), name);

        const int result = anp_resolve_native(start, lookup, &event);
        anp_event_free(event);
        return result == 0;
    }
    return false;
}

bool anp_take_attribute(const char *text, bool libpfm_letters, struct anp_attributes *attributes)
{
    static const char letters[] = "CIET";
    static const char *const terms[] = {"cmask", "inv", "edge", "any"};
    const char letter = anp_upper(text[0]);
    const bool has_value = letter && text[1] == '=';
    uint64_t value = 1;

    if (!has_value && !(libpfm_letters && letter && !text[1] && strchr("IE", letter)) &&
        strcmp(text, "i") != 0 && strcmp(text, "t") != 0)
        return anp_apply_modifiers(text, strlen(text), &attributes->lookup);
    if (has_value && !anp_parse_unsigned(text + 2, 0, &value))
        return false;
    if (strchr("UKH", letter))
        return take_mode((char)(letter - 'A' + 'a'), value, attributes);
    if (!strchr(letters, letter))
        return false;

    const size_t used = strlen(attributes->terms);
    const size_t room = sizeof attributes->terms - used;
    return (size_t)snprintf(attributes->terms + used, room, "%s%s=%llu", used ? "," : "",
                            terms[strchr(letters, letter) - letters],
                            (unsigned long long)value) < room;
}
