/* Event sets behind PAPI's integer handles. */
#ifndef ANPD_SETS_H
#define ANPD_SETS_H

#include "state.h"

enum { ANPD_MAX_SETS = 1 << 18, ANPD_NO_COMPONENT = -1 };

struct anpd_profile;

/* An event in a set. */
struct anpd_member {
    int code;
    int threshold; /* of its overflows, or 0 */
    bool on_timer;
    struct anpd_profile *profile; /* one allocation, or NULL */
};

/* A domain or granularity of 0 follows the default, until the set gets its component. */
struct anpd_settings {
    int domain;
    int granularity;
    int attachment; /* 0, PAPI_ATTACHED or PAPI_CPU_ATTACHED */
    int target; /* the CPU, or the thread, where 0 is the one that starts the set */
    bool inherit;
    bool multiplex;
};

struct anpd_set {
    anypapi_set *counters; /* NULL until there is an event or an option */
    struct anpd_member *members;
    int count;
    int handle;
    int component;
    struct anpd_set *next, **link; /* in its creator's list; `link` is NULL once that has gone */
    struct anpd_settings settings;
    PAPI_overflow_handler_t handler;
};

/* Each handle's counters, or NULL if its set has no events. Counting calls read only this. */
extern __attribute__((visibility("hidden"))) _Atomic(anypapi_set *) anpd_counters[ANPD_MAX_SETS];

/* Brings anpd_counters up to date after the number of events has changed. */
void anpd_set_publish(const struct anpd_set *set);

/* These take no lock, and report their failures. */
int anpd_set_find(int handle, struct anpd_set **set);
int anpd_set_find_stopped(int handle, struct anpd_set **set);

/* The position of an event in the set, or -1. */
int anpd_set_position(const struct anpd_set *set, int code);

/* Has an event of the set's counters overflow. Returns 0 or the unified API's code, unreported. */
int anpd_arm_overflow(struct anpd_set *set, size_t position, int threshold, bool on_timer);

/* The options that belong to one set. `value` is not NULL. */
int anpd_get_set_option(int option, PAPI_option_t *value);
int anpd_change_set_option(int option, const PAPI_option_t *value);

/* Assigns the set's component, and fixes that component's defaults as its settings. */
int anpd_set_assign(struct anpd_set *set, int component);

/* Stops and destroys a set, whatever it holds. A stale handle does nothing. */
void anpd_set_discard(int handle);

/* True once a set has had PAPI_GRN_PROC. */
extern __attribute__((visibility("hidden"))) atomic_bool anpd_counts_processes;

/* In a forked child, points a PAPI_GRN_PROC set of the parent's at the child. */
int anpd_set_follow_fork(struct anpd_set *set);

/* Destroys a thread's list of sets. Fails, and destroys none, if one of them is running. */
int anpd_sets_destroy_listed(struct anpd_set *const *list);
void anpd_sets_destroy_all(void);

#endif
