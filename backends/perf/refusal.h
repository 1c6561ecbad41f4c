/* Why the kernel refused an event, and what to do about it. */
#ifndef ANP_PERF_REFUSAL_H
#define ANP_PERF_REFUSAL_H

#include "backends/perf/group.h"

/* `error` is the errno of opening `attr` on its own, for the group's thread or CPU. */
int anp_explain_refusal(int error, const struct anp_term *term, const struct perf_event_attr *attr,
                        const struct anp_group *group);

/* The event opens alone, but not beside `others` more. */
int anp_explain_full_group(uint32_t others, bool in_braces);

/* The group opened with the event, but did not get the counters in a trial. */
int anp_explain_idle_group(uint32_t others);

#endif
