/* A resolved event: the native events that a name stands for, and how they combine. */
#ifndef ANP_EVENT_H
#define ANP_EVENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct perf_event_attr;

/* What counts a term, which decides how it is grouped and whether it can be parked. */
enum anp_source {
    ANP_CORE, /* a core PMU */
    ANP_SOFTWARE,
    ANP_PROBE, /* a tracepoint or a breakpoint */
    ANP_DEVICE, /* another PMU that follows a thread, such as msr */
    ANP_PACKAGE, /* a PMU that counts for whole CPUs: uncore, energy */
    ANP_BY_BACKEND /* only the backend knows, as PAPI does its presets and components */
};

struct anp_term {
    char *name; /* a backend may replace it by a spelling of its own */
    char *cpus; /* for ANP_PACKAGE, a list of one CPU of each package */
    uint64_t config, config1, config2;
    int64_t weight;
    uint32_t type;
    uint16_t input; /* of the event's formula, if it keeps one */
    uint16_t column; /* its place among the set's counters, once it has one */
    uint16_t only_cpu; /* 1 more than the CPU on which alone it counts its threads; or 0 */
    uint8_t source; /* an anp_source */
    uint8_t domain; /* anypapi_domain bits */
    uint8_t breakpoint_type;
    bool every_core; /* means the same on each kind of core of a hybrid CPU */
    bool named_by_table; /* perf may not know the name */
    bool unfiltered; /* its PMU takes no exclude bit */
    bool exclude_host, exclude_guest;
};

struct anp_event {
    struct anp_formula *formula; /* NULL if the count is the weighted sum of the terms */
    char *formula_text; /* NULL if it is the only term's name */
    char *description, *note, *unit; /* each may be NULL */
    double scale;
    uint16_t kind; /* an anypapi_kind */
    uint16_t term_count;
    int16_t error; /* why it is skipped, with the reason in `note`; or 0 */
    bool approximate;
    bool holds_double;
    bool borrows_note; /* from a preset table */
    struct anp_term terms[];
};

/* A kernel group can be read only while it stays under 16 KiB. */
enum { ANP_MAX_TERMS = 2000 };

int anp_event_new(uint32_t kind, struct anp_event **event);
void anp_event_free(struct anp_event *event);

/* Appends a copy of `term` under `name`. This moves the event. */
int anp_event_add_term(struct anp_event **event, const struct anp_term *term, const char *name);

/* A new event of one term. */
int anp_event_of_term(uint32_t kind, const struct anp_term *term, const char *name,
                      struct anp_event **event);

/* Adds `more`, which it takes over, to *sum, which starts as NULL. */
int anp_event_join(struct anp_event **sum, struct anp_event *more);

/* Replaces the note by a copy of `note`. */
int anp_event_set_note(struct anp_event *event, const char *note);

const char *anp_event_formula(const struct anp_event *event);

/* True if the count is simply that of its only term. */
bool anp_event_is_simple(const struct anp_event *event);

/* These combine the counts, indexed by each term's column, for an event without a formula and for
 * one with. NaN if the formula has no value that a count could hold. Async-signal-safe. */
int64_t anp_event_sum(const struct anp_event *event, const int64_t *columns);
double anp_event_formula_value(const struct anp_event *event, const int64_t *columns);

/* A generic event for one kind of core has that PMU's type in the top half of its config. */
enum { ANP_CORE_TYPE_SHIFT = 32 };

/* The type of the PMU that counts a term of the cores, unless it is for `every_core`. */
uint32_t anp_term_core_type(const struct anp_term *term);

bool anp_terms_equal(const struct anp_term *a, const struct anp_term *b);
void anp_term_attr(const struct anp_term *term, struct perf_event_attr *attr);

#endif
