/* The parts of "anypapi explain". */
#ifndef TOOLS_EXPLAIN_H
#define TOOLS_EXPLAIN_H

#include "tools/cli.h"
#include <linux/perf_event.h>

/* What one backend makes of a name. */
struct definition {
    int backend;
    anypapi_event *event; /* NULL if it has none, for `reason` */
    char *reason;
    anypapi_event_info info;
    anypapi_term_info *terms;
    bool unknown; /* it cannot answer for another CPU */
};

struct explanation {
    char *name;
    struct definition *definitions; /* one for each backend, in the order of their ids */
    size_t definition_count;
    const struct definition *chosen; /* the one that a set would use; NULL if none has one */
    char *perf; /* for "perf stat -e", or "" */
    bool is_metric;
    anypapi_metrics *metrics; /* what a metric's name stands for; NULL if this CPU has none */
    bool tried;
    struct trial trial;
};

/* The CPU to answer for. Both are NULL for this machine's own. */
struct other_cpu {
    const char *id, *pmu;
    char table[sizeof((anypapi_machine_info){0}).preset_table]; /* with `id` */
};

/* The bits of a perf_event_attr that say what is counted. The last has no name. */
struct attr_flags {
    struct attr_flag {
        const char *name;
        bool set;
    } all[7];
};

static inline struct attr_flags explain_flags(const struct perf_event_attr *attr)
{
    return (struct attr_flags){{
        {"exclude_user", attr->exclude_user},
        {"exclude_kernel", attr->exclude_kernel},
        {"exclude_hv", attr->exclude_hv},
        {"exclude_idle", attr->exclude_idle},
        {"exclude_host", attr->exclude_host},
        {"exclude_guest", attr->exclude_guest},
    }};
}

void explain_print_text(const struct explanation *explanation);

void explain_print_json(const struct explanation *explanations, size_t count,
                        const struct other_cpu *other);

#endif
