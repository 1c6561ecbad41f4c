/* A set on the PAPI backend. */
#ifndef ANP_PAPI_COUNTERS_H
#define ANP_PAPI_COUNTERS_H

#include "backends/backend.h"
#include "backends/papi/library.h"

struct anp_papi_column {
    struct anp_column asked;
    int code, component;
};

/* One of PAPI's own sets, which holds one component's events for one thread. */
struct anp_part {
    int handle; /* RP_NULL until it is built */
    int component;
    int count;
    unsigned life; /* of PAPI, when it was made */
    pid_t thread; /* to attach to, or 0 */
    bool rises; /* its counts only rise, so baselines work; else PAPI must reset it */
    bool has_domain; /* the set's own, which PAPI's presets follow */
};

struct anp_papi_counters {
    struct anp_counters head;
    struct anp_part *parts;
    size_t part_count;
    size_t count; /* of columns */
    int64_t *base; /* by column */
    bool has_base; /* some of it is not zero */
    bool running;
    bool stale; /* the parts no longer match the columns */
    bool owner_only; /* PAPI would give another thread the wrong counters */
    struct anp_papi_column *columns;
    struct anp_papi_maker *maker;
    struct anp_request request;
};

static inline struct anp_papi_counters *anp_papi_of(struct anp_counters *counters)
{
    return (struct anp_papi_counters *)counters;
}

static inline bool anp_papi_uses_counter(const struct anp_papi_column *column)
{
    return column->component == 0 && column->asked.term->source != ANP_SOFTWARE &&
           column->asked.term->source != ANP_PROBE;
}

/* parts.c. These need the lock. */

/* Adds column `index` to the parts of its component, which it makes if need be. */
int anp_parts_add(struct anp_papi_counters *papi, size_t index);
void anp_parts_destroy(struct anp_papi_counters *papi);

/* Any change but appending corrupts a PAPI set, so this makes fresh ones. */
int anp_parts_rebuild(struct anp_papi_counters *papi);

/* False if the program has shut PAPI down, or unregistered the thread, since the part was made. */
static inline bool anp_part_exists(const struct anp_part *part)
{
    return !anp_papi.shared_with_program ||
           (anp_papi_life() == part->life && anp_papi.num_events(part->handle) == part->count);
}

/* collect.c */

int anp_papi_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times);
void anp_papi_choose_shortcuts(struct anp_papi_counters *papi);

#endif
