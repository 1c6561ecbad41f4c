/*
 * The forms that a name can take. Each resolver returns 0, an error, or ANP_OTHER_FORM if the name
 * is not its business. Whatever it leaves in *event is the caller's to free, even on failure.
 */
#ifndef ANP_FORMS_H
#define ANP_FORMS_H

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
anp_resolver anp_resolve_preset;
anp_resolver anp_resolve_user_event;
anp_resolver anp_resolve_sysfs; /* pmu/terms/ */
anp_resolver anp_resolve_sysfs_alias; /* the same events without their PMU */
anp_resolver anp_resolve_tracepoint;
anp_resolver anp_resolve_breakpoint;

/* Resolves each name in the formula, and joins them into an event of the given kind. */
int anp_resolve_formula(const char *formula, uint32_t kind, const struct anp_lookup *lookup,
                        struct anp_event **event);

/* Whatever the lookup's backend_defines() says, or ANP_OTHER_FORM without one. */
int anp_ask_backend(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                    struct anp_event **event);

/* Fails with ANYPAPI_ENAME, or as is more exact, and says what may have been meant. */
int anp_fail_unknown_name(const char *name, const struct anp_lookup *lookup);

/* term.c */

/* Applies perf's modifier letters. False, with nothing changed, if any is not one. */
bool anp_apply_modifiers(const char *letters, size_t count, struct anp_lookup *lookup);

/* Takes the modifiers off the end of `name`, and returns the length that is left. */
size_t anp_strip_modifiers(const char *name, struct anp_lookup *lookup);

int anp_fail_modifier(const char *letters);

/* A term of one of the kernel's fixed types, in the lookup's domain. */
struct anp_term anp_term_of(uint32_t type, uint64_t config, const struct anp_lookup *lookup);

/* The same for a PMU from sysfs. The term borrows the PMU's list of CPUs. */
struct anp_pmu;
struct anp_term anp_term_on(const struct anp_pmu *pmu, uint64_t config,
                            const struct anp_lookup *lookup);

/* Does nothing unless the lookup asks for descriptions. */
int anp_describe_as(struct anp_event *event, const struct anp_lookup *lookup,
                    const char *description);

/* The listings behind anypapi_list(). */

int anp_list_presets(anypapi_visitor visit, void *data);
int anp_list_generic(anypapi_visitor visit, void *data);
int anp_list_native(anypapi_visitor visit, void *data);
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
