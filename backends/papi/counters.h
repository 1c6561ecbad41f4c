/* A set on the PAPI backend. */
#ifndef ANP_PAPI_COUNTERS_H
#define ANP_PAPI_COUNTERS_H

#include "backends/backend.h"
#include "backends/papi/library.h"
#include <stdbool.h>
#include <sys/types.h>

/*
 * PAPI does not tell its descriptors, and would control and close whatever has taken their numbers.
 * Those of its components have low ones. A check descriptor is a low descriptor of ours: if the
 * program has closed it, it has closed those.
 */

/* Starts zeroed, which stands for none. */
struct anp_check_descriptor {
    off_t offset; /* of its file, which no file of the program's is likely to have */
    int fd;
};

/* These need the lock. The first fails where another set would leave the program too few. */
void anp_check_descriptor_close(struct anp_check_descriptor *check_descriptor);

/* True also if there is none. */
bool anp_check_descriptor_is_intact(const struct anp_check_descriptor *check_descriptor);

struct anp_papi_column {
    struct anp_column asked;
    int code, component;
};

/* One of PAPI's EventSets. It holds one component's events for one thread. */
struct anp_event_set {
    int handle; /* RP_NULL until it is built */
    int component;
    int count;
    unsigned init_count; /* anp_papi_init_count() when it was made */
    pid_t thread; /* to attach to, or 0 */
    bool rises; /* its counts only rise, so baselines work; else PAPI must reset it */
    bool has_domain; /* the set's own, which PAPI's presets follow */
};

struct anp_papi_counters {
    struct anp_counters head;
    struct anp_event_set *sets;
    size_t set_count;
    size_t count; /* of columns */
    int64_t *base; /* by column */
    bool has_base; /* some of it is not zero */
    uint64_t trusted_until; /* for the owner's calls; see descriptors.h */
    unsigned losses_at_start; /* anp_papi_count_losses() */
    bool running;
    bool stale; /* the sets no longer match the columns */
    bool owner_only; /* PAPI would give another thread the wrong counters */
    struct anp_papi_column *columns;
    struct anp_papi_creator *creator;
    struct anp_check_descriptor check_descriptor; /* made with the sets */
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

/* Then they may have outlived the check descriptor, and a call on them just fails if they have not.
 */
static inline bool anp_papi_has_only_high_descriptors(const struct anp_papi_counters *papi)
{
    for (size_t i = 0; i < papi->set_count; i++)
        if (!papi->sets[i].rises)
            return false;
    return true;
}

/* event_sets.c. These need the lock. */

/* Adds column `index` to the sets of its component, which it makes if need be. */
int anp_event_sets_add(struct anp_papi_counters *papi, size_t index);
void anp_event_sets_destroy(struct anp_papi_counters *papi);

/* Any change but appending corrupts a PAPI set, so this makes fresh ones. */
int anp_event_sets_rebuild(struct anp_papi_counters *papi);

/* Needs no lock. */
bool anp_papi_take_overflow(struct anp_counters *counters, size_t column);

/* False if the program has shut PAPI down, or unregistered the thread, since the set was made. */
static inline bool anp_event_set_exists(const struct anp_event_set *set)
{
    return !anp_papi.shared_with_program || (anp_papi_init_count() == set->init_count &&
                                             anp_papi.num_events(set->handle) == set->count);
}

/* collect.c */

int anp_papi_collect(struct anp_counters *counters, unsigned how, int64_t *counts,
                     struct anp_times *times);
void anp_papi_choose_hot_path(struct anp_papi_counters *papi);
int anp_papi_write(struct anp_counters *counters, const int64_t **values);

#endif
