/* The events of our own tables, as terms for the kinds of core that a lookup is about. */
#ifndef ANP_TABLE_EVENTS_H
#define ANP_TABLE_EVENTS_H

#include "lib/names/resolve.h"
#include "lib/names/tables.h"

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

/* Makes the event the whole sum of each kind of core that has it, and returns how many do. */
size_t anp_core_sums_find(struct anp_core_sums *sums, const char *name);

/* A new event of the given anypapi_kind, which adds up the sums. */
int anp_core_sums_event(const struct anp_core_sums *sums, uint32_t kind,
                        const struct anp_lookup *lookup, struct anp_event **event);

#endif
