/* What a set keeps of each event, whichever backend counts it. */
#ifndef ANP_SLOT_H
#define ANP_SLOT_H

#include <anypapi.h>

struct anp_watch {
    anypapi_overflow_handler handler;
    void *data;
    int64_t period, timer_ns;
    int64_t due; /* the event's count at which the next callback is due */
};

struct anp_slot {
    char *name;
    struct anp_watch *watch; /* NULL without an overflow callback */
    struct anp_event *definition; /* the backend's own, once somebody has asked for it */
    int64_t offset; /* written, or counted before the counters were last rebuilt */
    double fraction; /* what the latest count lacks of a formula's value; NaN if that has none */
    float past_coverage; /* of what `offset` holds */
    uint16_t braces; /* numbers the pair of braces that it was listed in; else 0 */
    uint8_t past_status;
};

#endif
