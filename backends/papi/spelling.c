/* From our names to those that PAPI takes. A spelling carries the domain, and overrides PAPI's. */
#include "backends/papi/names.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include "lib/names/user_events.h"
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

enum { REMEMBERED_SPELLINGS = 32 };

static bool means_the_same(const struct anp_term *term, const struct anp_encoding *encoding)
{
    const uint8_t modes = ANYPAPI_USER | ANYPAPI_KERNEL;

    return encoding->type == term->type && encoding->config == term->config &&
           encoding->config1 == term->config1 && encoding->config2 == term->config2 &&
           (term->unfiltered || ((encoding->domain & modes) == (term->domain & modes) &&
                                 encoding->exclude_host == term->exclude_host));
}

static int encodes_as(const char *spelling, const struct anp_term *term)
{
    struct anp_encoding encoding;
    const int result = anp_libpfm_encode(spelling, term->domain, false, &encoding);

    return anp_is_shortage(result) ? result : result == 0 && means_the_same(term, &encoding);
}

/* The attributes that hold the domain are kept even where they are 0. */
static void drop_zero_attributes(char *spelling)
{
    static const char *const modes[] = {":u=", ":k=", ":h=", ":mg=", ":mh="};

    for (char *at = strchr(spelling, ':'); at && *at;) {
        char *next = at + 1 + strcspn(at + 1, ":");
        bool drop = next - at > 2 && anp_starts_with(next - 2, "=0");

        for (size_t i = 0; i < ANP_LENGTH(modes); i++)
            drop &= !anp_starts_with(at, modes[i]);
        if (drop)
            memmove(at, next, strlen(next) + 1);
        else
            at = next;
    }
}

/* The canonical spelling has every attribute and default mask, and libpfm4 itself refuses some when
 * it reads them back for PAPI, such as fe_thres=0. The last resort is the name as it was given. */
static int add_readable(char *canonical, const char *name, const struct anp_term *term,
                        struct anp_text *spelling)
{
    char plain[ANYPAPI_MAX_NAME + 16];
    const char *tried = canonical;
    int result = encodes_as(canonical, term);

    if (result == 0) {
        drop_zero_attributes(canonical);
        result = encodes_as(canonical, term);
    }
    if (result == 0) {
        (void)snprintf(plain, sizeof plain, "%s:u=%d:k=%d", name, !!(term->domain & ANYPAPI_USER),
                       !!(term->domain & ANYPAPI_KERNEL));
        tried = plain;
        result = encodes_as(plain, term);
    }
    if (result > 0)
        anp_text_add(spelling, "%s", tried);
    return result < 0 ? result : 0;
}

/* Leaves `spelling` empty unless libpfm4 encodes `name` as the term. */
static int spell_as(const char *name, const struct anp_term *term, struct anp_text *spelling)
{
    struct anp_encoding encoding;
    int result = anp_libpfm_encode(name, term->domain, true, &encoding);

    if (result != 0)
        return anp_is_shortage(result) ? result : 0;
    if (encoding.canonical && means_the_same(term, &encoding))
        result = add_readable(encoding.canonical, name, term, spelling);
    free(encoding.canonical);
    return result;
}

static int find_spelling(const struct anp_term *term, struct anp_text *spelling)
{
    anp_generic_name generic;
    const int result =
        spell_as(anp_generic_libpfm_name(term, generic) ? generic : term->name, term, spelling);

    /* libpfm4's canonical spelling of a raw event lacks the code. */
    if (result == 0 && !spelling->length && term->source == ANP_CORE &&
        term->type >= PERF_TYPE_RAW && !term->config1 && !term->config2 && !term->exclude_host)
        anp_text_add(spelling, "perf_raw::r%llx:u=%d:k=%d:h=%d", (unsigned long long)term->config,
                     !!(term->domain & ANYPAPI_USER), !!(term->domain & ANYPAPI_KERNEL),
                     !!(term->domain & ANYPAPI_HYPERVISOR));
    return result;
}

/* A spelling takes libpfm4 several encodings, so the latest are kept. Those of other PMUs are not,
 * as their types and ids can change. */
static int find_spelling_remembering(const struct anp_term *term, struct anp_text *spelling)
{
    static struct remembered {
        struct anp_term term; /* without its pointers */
        char name[96], spelling[160];
    } all[REMEMBERED_SPELLINGS];
    struct remembered *place =
        &all[(anp_hash_letters(term->name) + term->domain) % REMEMBERED_SPELLINGS];

    if (term->source != ANP_CORE && term->source != ANP_SOFTWARE)
        return find_spelling(term, spelling);
    if (strcmp(place->name, term->name) == 0 && anp_terms_equal(&place->term, term)) {
        anp_text_add(spelling, "%s", place->spelling);
        return 0;
    }

    const int result = find_spelling(term, spelling);
    if (result == 0 && spelling->length && !spelling->failed &&
        spelling->length < sizeof place->spelling && strlen(term->name) < sizeof place->name) {
        place->term = *term;
        place->term.name = place->term.cpus = NULL;
        (void)stpcpy(place->name, term->name);
        (void)stpcpy(place->spelling, spelling->data);
    }
    return result;
}

static int check_cores(const struct anp_term *term, const struct anp_lookup *lookup)
{
    const struct anp_pmus *cores = NULL;
    const bool on_cores = term->source == ANP_CORE ||
                          (term->source == ANP_BY_BACKEND && anp_starts_with(term->name, "PAPI_"));
    /* A raw code that is handed to PAPI no longer says which kind of core it is for. */
    const bool of_one_kind =
        term->source == ANP_CORE && !term->every_core && strchr(term->name, '/');
    const int result = on_cores && (!lookup->on_cpu || of_one_kind) ? anp_core_pmus(&cores) : 0;

    if (result < 0 || !cores || cores->count < 2)
        return result;
    return anp_fail(ANYPAPI_ENOTSUP, "on a hybrid CPU, PAPI may miss what a thread does on one "
                                     "kind of core. Use the perf backend.");
}

static int spell_term(struct anp_term *term, const struct anp_lookup *lookup)
{
    struct anp_text spelling = {0};
    uint64_t cpu = 0;
    char *name = NULL;
    int result = check_cores(term, lookup);

    if (result < 0 || term->source == ANP_BY_BACKEND)
        return result;
    result = find_spelling_remembering(term, &spelling);
    if (result == 0 && !spelling.length && !spelling.failed)
        result =
            anp_fail(ANYPAPI_ENOTSUP, "PAPI has no name for %s. Use the perf backend.", term->name);
    if (result == 0 && term->only_cpu && lookup->multiplexed)
        result = anp_fail(ANYPAPI_ENOTSUP, "PAPI would scale a count with cpu= up for the time on "
                                           "other CPUs. Turn multiplexing off.");
    if (result == 0 && term->only_cpu)
        anp_text_add(&spelling, ":cpu=%d", term->only_cpu - 1);
    if (result == 0 && term->source == ANP_PACKAGE && !lookup->on_cpu) {
        if (anp_parse_unsigned(term->cpus, 10, &cpu))
            anp_text_add(&spelling, ":cpu=%s", term->cpus);
        else
            result = anp_fail(ANYPAPI_ENOTSUP, "PAPI counts one package at a time. Add :cpu=N to "
                                               "the name, or use the perf backend.");
    }
    if (result == 0)
        result = anp_text_finish(&spelling, &name);
    free(spelling.data);
    if (result == 0) {
        free(term->name);
        term->name = name;
    }
    return result;
}

/* PAPI also finds its components' events without their prefix, so it is asked about any name. */
static int leave_to_papi(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                         struct anp_event **event)
{
    const struct anp_term term = {.source = ANP_BY_BACKEND, .domain = lookup->domain};

    if (kind == ANYPAPI_KIND_PRESET && (lookup->has_modifiers || lookup->guest_only))
        return anp_fail(ANYPAPI_ENOTSUP, "PAPI's presets take no modifiers. Set the domain of the "
                                         "whole set, or use the perf backend.");
    if (!kind && !anp_papi_knows(name))
        return ANP_OTHER_FORM;
    return anp_event_of_term(kind ? kind : ANYPAPI_KIND_COMPONENT, &term, name, event);
}

int anp_papi_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup with_papi = *lookup;

    with_papi.backend_defines = leave_to_papi;

    int result = anp_resolve(name, &with_papi, event);
    for (size_t i = 0; result == 0 && i < (*event)->term_count; i++)
        result = spell_term(&(*event)->terms[i], lookup);
    if (result < 0) {
        anp_event_free(*event);
        *event = NULL;
    }
    return result;
}

bool anp_papi_claims(const char *name)
{
    const size_t length = strcspn(name, "/");
    anp_name_buffer base;
    struct anp_lookup unused = {0};

    if (strstr(name, ":::"))
        return true;
    if (length > ANYPAPI_MAX_NAME)
        return false;
    *(char *)mempcpy(base, name, length) = '\0';
    base[anp_strip_modifiers(base, &unused)] = '\0';

    const char *formula = anp_user_formula(base);
    if (formula)
        return strcasestr(formula, "PAPI_") || strstr(formula, ":::");
    return anp_preset_index(base) >= 0;
}
