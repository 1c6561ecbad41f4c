/* What a name's modifiers and the set's domain make of a term. */
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <linux/perf_event.h>

enum { CGROUP_SWITCHES = 11 };

/* These would read 0 without kernel mode. */
static bool happens_in_kernel(uint32_t type, uint64_t config)
{
    return type == PERF_TYPE_TRACEPOINT ||
           (type == PERF_TYPE_SOFTWARE &&
            (config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             config == CGROUP_SWITCHES));
}

struct anp_term anp_term_of(uint32_t type, uint64_t config, const struct anp_lookup *lookup)
{
    struct anp_term term = {
        .type = type,
        .config = config,
        .weight = 1,
        .source = ANP_CORE,
        .domain = lookup->domain,
        .every_core = type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE,
        .exclude_host = lookup->guest_only && !lookup->host_only,
        .exclude_guest = !lookup->guest_only,
    };

    if (type == PERF_TYPE_SOFTWARE)
        term.source = ANP_SOFTWARE;
    else if (type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT)
        term.source = ANP_PROBE;
    if (happens_in_kernel(type, config) && !lookup->strict_domain)
        term.domain |= ANYPAPI_KERNEL;
    return term;
}

struct anp_term anp_term_on(const struct anp_pmu *pmu, uint64_t config,
                            const struct anp_lookup *lookup)
{
    struct anp_term term = anp_term_of(pmu->type, config, lookup);

    if (pmu->core || pmu->type < PERF_TYPE_MAX)
        return term;
    term.source = pmu->cpus ? ANP_PACKAGE : ANP_DEVICE;
    term.cpus = pmu->cpus;
    term.exclude_guest = lookup->host_only && !lookup->guest_only;
    /* Such PMUs refuse every exclude bit, so only a modifier sets any. */
    term.unfiltered = !lookup->has_modifiers && !lookup->guest_only && !lookup->host_only;
    if (term.unfiltered)
        term.domain = ANYPAPI_ALL_DOMAINS;
    return term;
}

int anp_describe_as(struct anp_event *event, const struct anp_lookup *lookup,
                    const char *description)
{
    return lookup->describe && description ? anp_copy_string(&event->description, description) : 0;
}
