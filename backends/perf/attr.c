#include "backends/perf/attr.h"
#include "backends/perf/topdown.h"

enum { EXTENDED_TYPE_SHIFT = 32 };

static bool is_generic(const struct anp_term *term)
{
    return term->type == PERF_TYPE_HARDWARE || term->type == PERF_TYPE_HW_CACHE;
}

/* Scaling and hybrid CPUs need the current times, which the page does not have. */
bool anp_wants_user_reads(const struct anp_request *request, const struct anp_term *term,
                          const struct anp_group *group)
{
    return ANP_ARCH_READS_COUNTERS && term->source == ANP_CORE && request->counts_caller &&
           !request->inherit && !request->multiplex && !request->start_on_exec &&
           !group->core_type && !group->topdown;
}

/* inherit_thread, of Linux 5.13, by its place: older headers do not name it. */
static void inherit_threads_only(struct perf_event_attr *attr)
{
    enum { INHERIT_THREAD_BIT = 35 };
    unsigned char *flags = (unsigned char *)&attr->read_format + sizeof attr->read_format;
    const unsigned bit = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? INHERIT_THREAD_BIT % 8
                                                                   : 7 - INHERIT_THREAD_BIT % 8;

    flags[INHERIT_THREAD_BIT / 8] |= (unsigned char)(1U << bit);
}

/*
 * A pinned group keeps its counters when unpinned ones, such as those of "perf stat -a", want them.
 * A parked group must give way. An inherited copy that is pinned and finds no counter stops its
 * clock as well, and nothing would show the loss.
 */
static bool wants_pinning(const struct anp_request *request, const struct anp_term *term,
                          const struct perf_event_attr *attr)
{
    return (term->source == ANP_CORE || term->source == ANP_PACKAGE) && !request->multiplex &&
           !attr->inherit && !(request->parking == ANP_PARK_EVERYTHING && anp_may_park(request));
}

bool anp_attr_for(const struct anp_request *request, const struct anp_column *column,
                  const struct anp_group *group, struct perf_event_attr *attr)
{
    const struct anp_term *term = column->term;
    const bool follows_thread = group->cpu < 0;

    anp_term_attr(term, attr);
    attr->sample_period = (uint64_t)column->period;
    attr->inherit = follows_thread && (request->inherit || request->whole_process);
    if (attr->inherit && !request->inherit)
        inherit_threads_only(attr);
    attr->pinned = wants_pinning(request, term, attr);
    attr->enable_on_exec = follows_thread && request->start_on_exec;
    /* The idle task matters nowhere else, and Arm refuses the bit. */
    attr->exclude_idle = !follows_thread && !term->unfiltered && !attr->exclude_kernel &&
                         !(request->domain & ANYPAPI_IDLE);
    if (anp_wants_user_reads(request, term, group))
        attr->config1 |= ANP_ARCH_USER_ACCESS_CONFIG1;
    if (!group->core_type)
        return true;
    if (is_generic(term) && term->config >> EXTENDED_TYPE_SHIFT)
        return anp_term_core_type(term) == group->core_type;
    if (is_generic(term))
        attr->config |= (uint64_t)group->core_type << EXTENDED_TYPE_SHIFT;
    else if (term->every_core)
        attr->type = group->core_type;
    return is_generic(term) || attr->type == group->core_type;
}

struct perf_event_attr anp_timekeeper_attr(const struct anp_request *request,
                                           const struct anp_group *group)
{
    static const struct anp_term cycles = {
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .source = ANP_CORE,
        .domain = ANYPAPI_USER,
        .exclude_guest = true,
    };
    struct perf_event_attr attr;

    (void)anp_attr_for(request, &(struct anp_column){.term = &cycles}, group, &attr);
    return attr;
}

struct perf_event_attr anp_slots_attr(const struct anp_request *request,
                                      const struct anp_group *group)
{
    struct perf_event_attr attr;

    (void)anp_attr_for(request, &(struct anp_column){.term = group->topdown}, group, &attr);
    attr.config = ANP_SLOTS_CONFIG;
    return attr;
}

struct perf_event_attr anp_member_attr(const struct anp_request *request,
                                       const struct anp_column *columns,
                                       const struct anp_group *group, uint32_t member)
{
    const uint32_t column = group->members[member].column;
    struct perf_event_attr attr;

    if (column == ANP_NO_COLUMN)
        return group->topdown ? anp_slots_attr(request, group)
                              : anp_timekeeper_attr(request, group);
    (void)anp_attr_for(request, &columns[column], group, &attr);
    return attr;
}
