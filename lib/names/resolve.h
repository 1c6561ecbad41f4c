/* From one name to an event. Everything in lib/names needs the lock, unless it only parses text. */
#ifndef ANP_RESOLVE_H
#define ANP_RESOLVE_H

#include "lib/names/event.h"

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

#endif
