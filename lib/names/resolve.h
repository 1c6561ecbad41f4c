/* From one name to an event. Everything in lib/names needs the lock, unless it only parses text. */
#ifndef ANP_RESOLVE_H
#define ANP_RESOLVE_H

#include "lib/base/terms.h"
#include "lib/names/event.h"
#include <stdbool.h>
#include <stddef.h>

struct anp_pmu;

/* What perf's modifiers I, D, e and R ask for, which only some events and sets can give. */
struct anp_wishes {
    bool not_idle, pinned, exclusive, latency;
};

struct anp_lookup {
    /* Lets a backend answer for a preset, for a component's event, or with a `kind` of 0 for a
     * name that nothing else resolves. It may return ANP_OTHER_FORM. NULL if it never does. */
    int (*backend_defines)(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event);
    const struct anp_pmu *core; /* the one kind of core that the name is asked of; or NULL */
    uint32_t earlier_definitions; /* inside one of the user's, how many stand before it */
    int32_t cpu; /* the set's target, if `on_cpu` */
    uint8_t depth; /* of the user's definitions within each other */
    struct anp_wishes wishes;
    uint8_t domain;
    bool strict_domain; /* also once the name has modifiers of its own */
    bool has_modifiers;
    bool guest_only, host_only;
    bool on_cpu, multiplexed;
    bool describe; /* fill in the description */
    bool in_definition; /* of a preset or of the user's */
};

/* *event is NULL on failure. The message gives the cause and the remedy, but not the name. */
int anp_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event);

/* Lists of events, as people type them. */

/* `braces` numbers the list's pairs of them from 1, and is 0 outside them. */
typedef int (*anp_name_visitor)(const char *name, unsigned braces, void *data);

/* Stops at the first result that is not 0, and returns it. An empty list is an error. */
int anp_split_list(const char *list, anp_name_visitor visit, void *data);

/* The same for text that must be exactly one name. */
int anp_take_one_name(const char *text, anp_name_visitor visit, void *data);

/* PAPI's presets. */

/* With or without "PAPI_", in any letter case. -1 if it is no preset. */
int anp_preset_index(const char *name);

/* The kernel's generic events. */

typedef char anp_generic_name[64];

/* Each is false unless the term is a generic event. */
bool anp_generic_perf_name(const struct anp_term *term, anp_generic_name name);
bool anp_generic_libpfm_name(const struct anp_term *term, anp_generic_name name);

/* This CPU's formulas for the top level of top-down analysis. */

/* In order: front-end bound, bad speculation, back-end bound, retiring. */
enum { ANP_TOPDOWN_SHARES = 4 };

/* The share as a percentage of all the slots on every kind of core. The caller frees *formula.
 * *note says how it is approximate, or is NULL. Needs the lock. */
int anp_topdown_formula(size_t share, char **formula, const char **note);

/* PAPI's ways of deriving an event, in its files and its event info, as formulas of ours. */

/* What a formula has for the time, where the kernel tells no clock rate. */
#define ANP_CPU_SECONDS "(perf::task-clock / 1e9)"

/* True for the types, DERIVED_POSTFIX and DERIVED_INFIX, that come with an expression. */
bool anp_derived_has_expression(const char *type);

/* In the expression, N0 is the first operand and # the CPU's clock rate. The caller frees. */
int anp_derived_formula(const char *type, const char *expression, const char *const *operands,
                        size_t count, char **formula);

/* Finding the name that is nearest to what somebody typed. */

enum { ANP_LONGEST_GUESSED = 96 };

struct anp_guess {
    char wanted[ANP_LONGEST_GUESSED];
    anp_name_buffer best; /* "" while nothing is near enough */
    char question[ANYPAPI_MAX_NAME + 32];
    size_t edits; /* from `wanted` to `best`; only fewer can replace it */
};

void anp_guess_start(struct anp_guess *guess, const char *wanted, size_t length);

/* Makes `name` the best if `spelling` is nearer than any before. Letter case does not count, nor
 * which of - _ . and : stands between words. */
void anp_guess_try(struct anp_guess *guess, const char *spelling, const char *name);

/* The same for the first part of a name. The suggestion keeps the `rest` of what was typed. */
void anp_guess_try_head(struct anp_guess *guess, const char *head, const char *rest);

/* True if the wanted name begins with something near `start`. */
bool anp_guess_may_begin(const struct anp_guess *guess, const char *start);

/* "Did you mean "NAME"? ", or "". */
const char *anp_guess_question(struct anp_guess *guess);

/*
 * Events that the kernel would open without complaint, although they count nothing or the wrong
 * thing on this machine. Everything here needs the lock.
 */

/* For an event of the cores that a table or libpfm4 has named. */
int anp_require_known_to_kernel(uint64_t config);

/* For a term of the cores. Fails if it is one of Arm's common events, and the core lacks it. */
int anp_require_advertised(const struct anp_term *term);

/* True for the index of a preset that any code causes. */
bool anp_is_certain_preset(int preset);

/* True for a term of the cores that any code causes, until this process has seen it count. */
bool anp_awaits_proof(const struct anp_term *term);
void anp_note_counted(const struct anp_term *term);

#endif
