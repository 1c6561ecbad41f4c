/*
 * The forms that a name can take. Each resolver returns 0, an error, or ANP_OTHER_FORM if the name
 * is not its business. Whatever it leaves in *event is the caller's to free, even on failure.
 */
#ifndef ANP_FORMS_H
#define ANP_FORMS_H

#include "lib/base/terms.h"
#include "lib/base/text.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"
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

/* The terms of pmu/term=value,.../, by a PMU's format and events directories. */

struct anp_sysfs_event {
    uint64_t config[3];
    double scale;
    char unit[32];
    /* A word without a value that the PMU lacks, which may be another name of an event; or "". */
    anp_name_buffer unknown;
    anp_name_buffer others; /* the terms without that word */
};

/* Returns ANP_OTHER_FORM, with the failure recorded, if the PMU lacks one of the terms. */
int anp_sysfs_encode(const char *pmu, const char *terms, struct anp_sysfs_event *event);

/* Applies terms to an event that has its config already. Only a `raw` one has fields to set, by
 * the format of `pmu`, which is NULL on a machine without one. */
int anp_sysfs_amend(const char *pmu, bool raw, const char *terms, struct anp_sysfs_event *event);

/* True if there is nothing but perf's terms for any event, such as name= and period=. */
bool anp_sysfs_has_general_terms_only(const char *terms);

/* Fails if the PMU has a format, and it lacks bits of the config: the kernel would drop them. */
int anp_sysfs_check_bits(const char *pmu, const uint64_t config[3]);

/* 1 if the PMU has an event of this name, in any letter case; else 0, or an error. */
int anp_sysfs_has_event(const char *pmu, const char *name);

/* False for the files that lie beside an event's, such as energy-pkg.scale. */
bool anp_sysfs_is_event_file(const char *file);

/* Building an event from the PMUs in sysfs. A name that fits several PMUs is their sum. */

/* Adds what `terms` encode on this PMU to *event, which starts as NULL. */
int anp_sysfs_add_term(const struct anp_pmu *pmu, const char *terms,
                       const struct anp_sysfs_event *found, const struct anp_lookup *lookup,
                       struct anp_event **event);

/* Gives the event its formula and description, once it has every PMU's term. */
int anp_sysfs_finish(struct anp_event *event, const struct anp_lookup *lookup);

/* Events that count on one kind of core of a hybrid CPU. */

struct anp_pmu;

/* Makes the event count on the cores of this PMU alone, and drops the terms of the others. */
int anp_keep_to_core(struct anp_event *event, const struct anp_pmu *pmu);

/* Names a raw or generic term as perf would take it, inside the slashes of `pmu` unless NULL. */
int anp_name_by_encoding(struct anp_term *term, const char *pmu);

/* Writes the formula of a weighted sum afresh, from its terms' names. */
int anp_write_out_sum(struct anp_event *event);

/* False if the lookup is for another kind of core, or for a CPU that is not in the list `cpus`.
 * `kind` is the name of a PMU, and `cpus` is NULL if this machine lacks that PMU. */
bool anp_asks_for_kind(const struct anp_lookup *lookup, const char *kind, const char *cpus);

/* The length of the kind of core that the term's name starts with, as in cpu_atom/cycles/, or 0.
 * Where the kinds have no PMUs, as under "anypapi explain --cpu", nothing else tells them apart. */
size_t anp_kind_in_name(const struct anp_term *term);

/* The events of our own tables, as terms for the kinds of core that a lookup is about. */

enum { ANP_MAX_TABLE_TERMS = 8 };

/* What one kind of core adds to an event. */
struct anp_core_sum {
    const struct anp_core_table *core;
    struct anp_table_term {
        const struct anp_table_event *event;
        int64_t weight;
    } terms[ANP_MAX_TABLE_TERMS];
    size_t count;
};

struct anp_core_sums {
    struct anp_core_sum all[ANP_MAX_CORE_KINDS];
    size_t count;
    bool whole; /* they are for every kind of core that the CPU has */
};

/* An empty sum for each kind of core, or for the one that the lookup's PMU or CPU belongs to. */
int anp_core_sums_start(const struct anp_lookup *lookup, struct anp_core_sums *sums);

/* Makes the sum from a table's formula. Returns ANP_OTHER_FORM if that has generic events. */
int anp_core_sum_parse(const char *formula, struct anp_core_sum *sum);

/* A new event of the given anypapi_kind, which adds up the sums. */
int anp_core_sums_event(const struct anp_core_sums *sums, uint32_t kind,
                        const struct anp_lookup *lookup, struct anp_event **event);

#endif
