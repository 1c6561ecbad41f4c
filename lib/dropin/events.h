/* Events and their codes. Each way to spell an event has its own code, which never changes. */
#ifndef ANPD_EVENTS_H
#define ANPD_EVENTS_H

#include "state.h"

/* See answers.c. */
struct anpd_answer {
    _Atomic uint64_t verdict;
    char *message; /* of a failure; needs the lock */
};

struct anpd_event {
    int code;
    unsigned categories; /* a preset's PAPI_PRESET_BIT_* */
    const char *label; /* a preset's, or "" */
    struct anpd_event *same_hash;
    atomic_int code_in_papi; /* the installed PAPI's, once it has enumerated the event; or 0 */
    struct anpd_answer answer; /* whether it can be counted */
    anypapi_event *definition; /* the latest one, or NULL; needs the lock */
    struct anpd_event *in_libpfm; /* a preset's term under libpfm4's name; needs the lock */
    uint64_t defined_in; /* its circumstances */
    /* The rest is filled in when the event is first listed, and needs the lock. */
    const char *description; /* or NULL */
    struct anpd_event *next; /* in its listing */
    struct anpd_event *first_mask;
    struct anpd_event *parent; /* of a unit mask */
    bool masks_are_listed;
    char name[];
};

enum { ANPD_MOST_PRESETS = PAPI_END_idx + 2 };

/* How many presets the caller's version of PAPI has. */
static inline int anpd_preset_count(void)
{
    return atomic_load(&anpd_caller_version) >= ANPD_VERSION(7, 3) ? ANPD_MOST_PRESETS
                                                                   : PAPI_END_idx;
}

/* By index. Each is NULL until it is first looked up. */
extern __attribute__((
    visibility("hidden"))) _Atomic(struct anpd_event *) anpd_presets[ANPD_MOST_PRESETS];

/* These report their failures. */
int anpd_event_by_code(int code, struct anpd_event **event);

/* Gives NULL, and succeeds, for a name that has no code yet. */
int anpd_event_recall(const char *name, struct anpd_event **event);

/* Gives a code to a name that is known to be an event. */
int anpd_event_enter(const char *name, struct anpd_event **event);

/* With the lock held: the event of this name, made if need be. NULL if memory has run out. */
struct anpd_event *anpd_event_intern(const char *name, int code_mask);

/* The first of a listing, or NULL if it is empty. Each is made when it is first asked for. */
int anpd_first_user_event(struct anpd_event **first);

/*
 * component_events.c asks the installed PAPI about its components' events each time, because a
 * component may gain and lose events while the program runs.
 */

/* False for component 0 and the others whose events come from libpfm4, which we list ourselves. */
bool anpd_component_lists_itself(int component);

/* PAPI_enum_cmp_event() for such a component. */
int anpd_step_in_component(int *code, int modifier, int component);

/* The event that a component has under this name without "component:::"; else NULL. */
int anpd_find_in_components(const char *name, struct anpd_event **event);

/* Fills the first `size` bytes of `info`. Gives PAPI_ENOEVNT, unreported, if PAPI does not know. */
int anpd_describe_in_component(struct anpd_event *event, PAPI_event_info_t *info, size_t size);

/* answers.c. These fail with the unified API's codes, unreported. */

/* A hash of all that a remembered answer depends on. Take it before finding the answer. */
uint64_t anpd_circumstances(void);

/* Tries to count an event with the defaults, and remembers nothing. */
int anpd_try_event(const char *name);

/* The anypapi_backend that would count the event with the defaults. The second also leaves the
 * message of a remembered failure, and returns only some number that is not negative on success. */
int anpd_backend_for(struct anpd_event *event, uint64_t circumstances);
int anpd_require_available(struct anpd_event *event);

/* For names that get no code, and the thread's latest failure that says why. */
int anpd_fail_if_unknown(const char *name, uint64_t circumstances);
void anpd_note_unknown(const char *name, uint64_t circumstances, int result);

/* For when the file of user-defined events has changed. */
void anpd_forget_user_events(void);

#endif
