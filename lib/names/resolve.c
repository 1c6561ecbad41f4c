#include "lib/names/resolve.h"
#include "lib/base/formula.h"
#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/user_events.h"
#include <stdio.h>
#include <stdlib.h>

static const char *after_perf_component(const char *name)
{
    static const char *const prefixes[] = {"perf_event:::", "perf_event_uncore:::"};

    for (size_t i = 0; i < ANP_LENGTH(prefixes); i++)
        if (anp_starts_with_letters(name, prefixes[i]))
            return name + strlen(prefixes[i]);
    return name;
}

int anp_ask_backend(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                    struct anp_event **event)
{
    return lookup->backend_defines ? lookup->backend_defines(kind, name, lookup, event)
                                   : ANP_OTHER_FORM;
}

static int resolve_component(const char *name, const struct anp_lookup *lookup,
                             struct anp_event **event)
{
    int result = anp_ask_backend(ANYPAPI_KIND_COMPONENT, name, lookup, event);

    if (result == ANP_OTHER_FORM)
        result = anp_resolve_energy(name, lookup, event);
    if (result != ANP_OTHER_FORM)
        return result;

    const size_t length = (size_t)(strstr(name, ":::") - name);
    struct anp_guess guess;
    anp_guess_start(&guess, name, length);
    anp_guess_try_head(&guess, "perf_event", name + length);
    anp_guess_try_head(&guess, "perf_event_uncore", name + length);
    /* One of libpfm4's PMUs, with a colon too many. */
    if (anp_tables_know_pmu(name, length) || anp_starts_with_letters(name, "perf:::"))
        (void)snprintf(guess.best, sizeof guess.best, "%.*s%s", (int)length, name,
                       name + length + 1);
    return anp_fail(
        ANYPAPI_EUNAVAILABLE,
        "only PAPI has the component \"%.*s\". %s\"anypapi list\" shows the kernel's own "
        "events, such as power/energy-pkg/.",
        (int)length, name, anp_guess_question(&guess));
}

static int first_of(anp_resolver *const *resolvers, size_t count, const char *name,
                    const struct anp_lookup *lookup, struct anp_event **event)
{
    int result = ANP_OTHER_FORM;

    for (size_t i = 0; result == ANP_OTHER_FORM && i < count; i++)
        result = resolvers[i](name, lookup, event);
    return result;
}

static anp_resolver *const symbolic_forms[] = {anp_resolve_preset, anp_resolve_generic,
                                               anp_resolve_raw};

/* libpfm4 would read "cycles:U" or "cycles:mg" by rules of its own. */
static bool has_foreign_modifier(char *base, const struct anp_lookup *lookup)
{
    char *colon = strchr(base, ':');
    struct anp_event *event = NULL;

    if (!colon || strchr(colon, '='))
        return false;
    *colon = '\0';

    const int result = first_of(symbolic_forms, ANP_LENGTH(symbolic_forms), base, lookup, &event);
    *colon = ':';
    anp_event_free(event);
    return result != ANP_OTHER_FORM;
}

/* Keeps the failure in *absence if libpfm4 understood the name, but the machine lacks the event. */
static bool try_native(const char *name, const struct anp_lookup *lookup, struct anp_event **event,
                       struct anp_failure *absence)
{
    const int result = anp_resolve_native(name, lookup, event);

    if (result == 0)
        return true;
    if (result == ANYPAPI_EUNAVAILABLE && !absence->code)
        *absence = anp_failure_take();
    anp_event_free(*event);
    *event = NULL;
    return false;
}

/* A unit mask or one of libpfm4's attributes may be spelled like a modifier, as S and e are. So
 * libpfm4 gets the whole name, and failing that, each part that it takes. */
static int resolve_native(const char *name, const struct anp_lookup *lookup, size_t length,
                          struct anp_lookup *modified, struct anp_event **event)
{
    anp_name_buffer kept;
    anp_name_buffer suffix;
    struct anp_failure absence = {0};

    modified->wishes = lookup->wishes;
    if (name[length] && !strpbrk(name + length, "GH") && try_native(name, lookup, event, &absence))
        return 0;
    memcpy(kept, name, length);
    memcpy(suffix, name + length, strlen(name + length) + 1);
    for (char *rest = suffix; rest;) {
        const char *letters = strsep(&rest, ":");
        struct anp_lookup scratch = *modified;
        struct anp_event *trial = NULL;

        if (!letters[0])
            continue;
        (void)stpcpy(stpcpy(kept + length, ":"), letters);
        if (!anp_chooses_mode(letters) && try_native(kept, modified, &trial, &absence))
            length = strlen(kept);
        else if (anp_apply_modifiers(letters, strlen(letters), &scratch))
            modified->wishes = scratch.wishes;
        anp_event_free(trial);
    }
    kept[length] = '\0';

    const int result = anp_resolve_native(kept, modified, event);
    if (result != ANYPAPI_ENAME || !absence.code) {
        anp_failure_drop(absence);
        return result;
    }
    anp_failure_put(absence);
    return absence.code;
}

static int resolve_built_in(const char *name, const struct anp_lookup *lookup,
                            struct anp_lookup *modified, struct anp_event **event)
{
    static anp_resolver *const later_forms[] = {anp_resolve_generic_any_case,
                                                anp_resolve_sysfs_alias, anp_resolve_tracepoint};
    anp_name_buffer base;

    /* A name's own modifiers replace those of the formula that it is in. */
    modified->has_modifiers = false;

    const size_t length = anp_strip_modifiers(name, modified);
    const struct anp_wishes wishes = modified->wishes;
    modified->has_modifiers |= lookup->has_modifiers;
    memcpy(base, name, length);
    base[length] = '\0';
    if (anp_starts_with_letters(base, "mem:"))
        return anp_resolve_breakpoint(base, modified, event);

    int result = first_of(symbolic_forms, ANP_LENGTH(symbolic_forms), base, modified, event);
    if (result == ANP_OTHER_FORM && has_foreign_modifier(base, modified))
        return anp_fail_modifier(strchr(base, ':') + 1);
    if (result != ANP_OTHER_FORM)
        return result;
    modified->wishes = lookup->wishes;
    result = anp_resolve_table_event(name, lookup, event);
    if (result == ANP_OTHER_FORM)
        result = resolve_native(name, lookup, length, modified, event);
    if (result == ANP_OTHER_FORM)
        result = anp_resolve_architectural(name, lookup, event);
    if (result != ANP_OTHER_FORM)
        return result;
    modified->wishes = wishes;
    result = first_of(later_forms, ANP_LENGTH(later_forms), base, modified, event);

    char *colon = strchr(base, ':');
    if (result != ANP_OTHER_FORM || !colon)
        return result;
    *colon = '\0';
    return !lookup->in_definition && anp_user_formula(base) ? anp_fail_modifier(colon + 1)
                                                            : ANP_OTHER_FORM;
}

int anp_resolve_plain(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup modified = *lookup;
    anp_name_with_modes full;

    if (lookup->in_definition)
        name = anp_spell_out_modes(name, lookup->domain, full);
    if (name == full && strlen(full) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "with its modes, a name is past the limit of %d bytes.",
                        ANYPAPI_MAX_NAME);

    int result = anp_resolve_user_event(name, lookup, event);
    if (result != ANP_OTHER_FORM)
        return result;
    result = resolve_built_in(name, lookup, &modified, event);
    return result == 0 ? anp_check_wishes(*event, &modified) : result;
}

static int resolve_exactly(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    return (anp_find_terms(name) ? anp_resolve_slashes : anp_resolve_plain)(name, lookup, event);
}

/* Errors from a guess would only confuse, so they count as no match. */
static int resolve_with(const char *name, char from, char to, const struct anp_lookup *lookup,
                        anp_name_buffer spelling, struct anp_event **event)
{
    if (!strchr(name, from))
        return ANP_OTHER_FORM;
    for (size_t i = 0; i == 0 || name[i - 1]; i++)
        spelling[i] = (char)(name[i] == from ? to : name[i]);

    const int result = resolve_exactly(spelling, lookup, event);
    if (result == 0)
        return 0;
    anp_event_free(*event);
    *event = NULL;
    return anp_is_shortage(result) ? result : ANP_OTHER_FORM;
}

static int resolve_loosely(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    anp_name_buffer underscores;
    anp_name_buffer dashes;
    struct anp_event *rival = NULL;
    const int first = resolve_with(name, '-', '_', lookup, underscores, event);
    int result = first < 0 ? first : resolve_with(name, '_', '-', lookup, dashes, &rival);

    if (first == ANP_OTHER_FORM) {
        *event = rival;
        return result;
    }
    if (result == 0 && !anp_terms_equal((*event)->terms, rival->terms))
        result = anp_fail(ANYPAPI_ENAME, "it could be \"%s\" or \"%s\", which differ. Write one.",
                          underscores, dashes);
    anp_event_free(rival);
    return result < 0 ? result : 0;
}

/* A unit mask may be called C1, so the name is first tried as it stands. */
static int resolve_as_intels(const char *name, const struct anp_lookup *lookup,
                             struct anp_event **event)
{
    anp_name_buffer ours;
    const int result = anp_respell_intel_qualifiers(name, ours)
                           ? resolve_exactly(ours, lookup, event)
                           : ANP_OTHER_FORM;

    if (result != ANP_OTHER_FORM && result != ANYPAPI_ENAME)
        return result;
    anp_event_free(*event);
    *event = NULL;
    return ANP_OTHER_FORM;
}

static int resolve_any_form(const char *name, const struct anp_lookup *lookup,
                            struct anp_event **event)
{
    if (strnlen(name, ANYPAPI_MAX_NAME + 1) > ANYPAPI_MAX_NAME)
        return anp_fail(ANYPAPI_ELIMIT, "a name is past the limit of %d bytes.", ANYPAPI_MAX_NAME);
    name = after_perf_component(name);
    if (strstr(name, ":::"))
        return resolve_component(name, lookup, event);

    int result = resolve_exactly(name, lookup, event);
    if (result != ANP_OTHER_FORM && result != ANYPAPI_ENAME)
        return result;
    anp_event_free(*event);
    *event = NULL;

    const struct anp_failure exact = anp_failure_take();
    int loose = resolve_as_intels(name, lookup, event);
    if (loose == ANP_OTHER_FORM)
        loose = resolve_loosely(name, lookup, event);
    if (loose != ANP_OTHER_FORM) {
        anp_failure_drop(exact);
        return loose;
    }
    anp_failure_put(exact);
    if (result == ANYPAPI_ENAME)
        return anp_add_suggestion(name);
    result = anp_ask_backend(0, name, lookup, event);
    return result == ANP_OTHER_FORM ? anp_fail_unknown_name(name, lookup) : result;
}

int anp_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    *event = NULL;

    const int result = resolve_any_form(name, lookup, event);
    if (result < 0) {
        anp_event_free(*event);
        *event = NULL;
    }
    return result;
}

static int absorb(struct anp_event **event, const char *name, struct anp_term placing,
                  const struct anp_lookup *lookup)
{
    struct anp_event *operand = NULL;
    int result = anp_resolve(name, lookup, &operand);

    if (result < 0 && !anp_is_shortage(result))
        result = anp_fail(result == ANYPAPI_ENAME ? ANYPAPI_EUNAVAILABLE : result,
                          "it needs \"%s\": %s", name, anp_unfinished_error());
    if (result == 0 && operand && operand->formula)
        result =
            anp_fail(ANYPAPI_ENOTSUP,
                     "it needs \"%s\", which is no sum of events. Write that formula out.", name);
    for (size_t i = 0; result == 0 && operand && i < operand->term_count; i++) {
        struct anp_term term = operand->terms[i];

        term.weight = (int64_t)((uint64_t)term.weight * (uint64_t)placing.weight);
        term.input = placing.input;
        result = anp_event_add_term(event, &term, term.name);
    }
    if (result == 0 && operand && operand->approximate && !(*event)->approximate) {
        (*event)->approximate = true;
        result = anp_copy_string(&(*event)->note, anp_or_empty(operand->note));
    }
    anp_event_free(operand);
    return result;
}

static int absorb_all(struct anp_event **event, struct anp_formula *formula,
                      const struct anp_lookup *lookup)
{
    int64_t weights[formula->input_count + 1];
    const bool linear = anp_formula_weights(formula, weights);
    int result = formula->input_count ? 0 : anp_fail(ANYPAPI_EINVAL, "its formula has no event.");

    for (size_t i = 0; result == 0 && i < formula->input_count; i++)
        result = absorb(event, formula->inputs[i],
                        (struct anp_term){.weight = linear ? weights[i] : 1, .input = (uint16_t)i},
                        lookup);
    if (linear)
        anp_formula_free(formula);
    else
        (*event)->formula = formula;
    return result;
}

int anp_resolve_formula(const char *formula, uint32_t kind, const struct anp_lookup *lookup,
                        struct anp_event **event)
{
    struct anp_formula *compiled = NULL;
    int result = anp_event_new(kind, event);

    if (result < 0)
        return result;
    if (!strpbrk(formula, " ("))
        return absorb(event, formula, (struct anp_term){.weight = 1}, lookup);
    result = anp_copy_string(&(*event)->formula_text, formula);
    if (result == 0)
        result = anp_formula_compile(formula, &compiled);
    return compiled ? absorb_all(event, compiled, lookup) : result;
}
