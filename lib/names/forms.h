/*
 * The forms that a name can take. Each resolver returns 0, an error, or ANP_OTHER_FORM if the name
 * is not its business. Whatever it leaves in *event is the caller's to free, even on failure.
 */
#ifndef ANP_FORMS_H
#define ANP_FORMS_H

#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include <anypapi.h>

enum { ANP_OTHER_FORM = 1 };

typedef int anp_resolver(const char *name, const struct anp_lookup *lookup,
                         struct anp_event **event);

anp_resolver anp_resolve_generic; /* in perf's letter case, or after "perf::" in any */
anp_resolver anp_resolve_generic_any_case;
anp_resolver anp_resolve_raw;
anp_resolver anp_resolve_native;
anp_resolver anp_resolve_table_event; /* with its modifiers, as it takes libpfm4's too */
anp_resolver anp_resolve_preset;
anp_resolver anp_resolve_user_event; /* with its modifiers, as it takes libpfm4's too */
anp_resolver anp_resolve_slashes; /* pmu/terms/ and event/terms/ */
anp_resolver anp_resolve_sysfs_alias; /* a PMU's event without the PMU */
anp_resolver anp_resolve_energy; /* the names of PAPI's rapl component */
anp_resolver anp_resolve_tracepoint;
anp_resolver anp_resolve_breakpoint;
anp_resolver anp_resolve_plain; /* any form without terms, with its modifiers */

/* Resolves each name in the formula, and joins them into an event of the given kind. */
int anp_resolve_formula(const char *formula, uint32_t kind, const struct anp_lookup *lookup,
                        struct anp_event **event);

/* Whatever the lookup's backend_defines() says, or ANP_OTHER_FORM without one. */
int anp_ask_backend(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                    struct anp_event **event);

/* Fails with ANYPAPI_ENAME, or as is more exact, and says what may have been meant. */
int anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup);

/* Adds what may have been meant to a failure with ANYPAPI_ENAME, and fails again. */
int anp_add_suggestion(const char *name);

/* Fails with ANYPAPI_EUNAVAILABLE if the kernel lists the event on other machines; else returns 0.
 * `pmu` may be NULL. */
int anp_fail_if_optional(const char *pmu, const char *name);

/* amend.c */

/* Applies the terms of event/terms/. */
int anp_amend_event(struct anp_event *event, const char *terms);

struct anp_attributes {
    struct anp_lookup lookup;
    char terms[128]; /* for anp_amend_event() */
};

/* To perf, e and I mean exclusive and not idle, and to libpfm4 edges and inverted. True if the name
 * means the latter: it has libpfm4's c=, or libpfm4 takes the letter after this event. */
bool anp_has_libpfm_letters(const char *name, const struct anp_lookup *lookup);

/* Takes perf's modifiers, or one of libpfm4's c=, i, e, t, u=, k= and h=. False for other text. */
bool anp_take_attribute(const char *text, bool libpfm_letters, struct anp_attributes *attributes);

/* modifiers.c */

/* Applies perf's modifier letters. False, with nothing changed, if any is not one. */
bool anp_apply_modifiers(const char *letters, size_t count, struct anp_lookup *lookup);

/* Takes the modifiers off the end of `name`, and returns the length that is left. */
size_t anp_strip_modifiers(const char *name, struct anp_lookup *lookup);

/* True if any of the modifiers says which modes to count. */
bool anp_chooses_mode(const char *letters);

int anp_fail_modifier(const char *letters);

/* Fails if a modifier could change the event's count, and cannot be honoured. */
int anp_check_wishes(const struct anp_event *event, const struct anp_lookup *lookup);

/* term.c */

/* A term of one of the kernel's fixed types, in the lookup's domain. */
struct anp_term anp_term_of(uint32_t type, uint64_t config, const struct anp_lookup *lookup);

/* The same for a PMU from sysfs. The term borrows the PMU's list of CPUs. */
struct anp_term anp_term_on(const struct anp_pmu *pmu, uint64_t config,
                            const struct anp_lookup *lookup);

/* Does nothing unless the lookup asks for descriptions. */
int anp_describe_as(struct anp_event *event, const struct anp_lookup *lookup,
                    const char *description);

/* The listings behind anypapi_list(). */

int anp_list_presets(anypapi_visitor visit, void *data);
int anp_list_generic(anypapi_visitor visit, void *data);
int anp_list_native(anypapi_visitor visit, void *data);
int anp_list_table_events(anypapi_visitor visit, void *data); /* unless libpfm4 knows the CPU */
int anp_list_all_table_events(anypapi_visitor visit, void *data);
int anp_list_sysfs(anypapi_visitor visit, void *data);
int anp_list_tracepoints(anypapi_visitor visit, void *data);
int anp_list_user_events(anypapi_visitor visit, void *data);

/* Every kind but ANYPAPI_KIND_COMPONENT. */
int anp_list_names(uint32_t kinds, anypapi_visitor visit, void *data);

static inline int anp_visit(anypapi_visitor visit, void *data, uint32_t kind, const char *name,
                            const char *description, const char *pmu)
{
    return visit(
        &(anypapi_entry){sizeof(anypapi_entry), kind, name, anp_or_empty(description), pmu, "", ""},
        data);
}

#endif
