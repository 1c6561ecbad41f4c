#include "backends/perf/attr.h"
#include "lib/base/error.h"
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include <errno.h>

enum { EXTENDED_TYPE_SHIFT = 32 };

static bool is_generic(const struct anp_term *term)
{
    return term->type == PERF_TYPE_HARDWARE || term->type == PERF_TYPE_HW_CACHE;
}

/* A group on another kind of core has no news of the time that passes, which scaling needs. */
bool anp_wants_user_reads(const struct anp_request *request, const struct anp_term *term,
                          const struct anp_group *group)
{
    return anp_may_read_pages(request) && term->source == ANP_CORE && !group->topdown &&
           !term->only_cpu &&
           (!group->core_type || (ANP_ARCH_READS_ON_HYBRID && !request->multiplex));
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
           !attr->inherit &&
           (term->only_cpu || !(request->parking == ANP_PARK_EVERYTHING && anp_may_park(request)));
}

bool anp_attr_for(const struct anp_request *request, const struct anp_column *column,
                  const struct anp_group *group, struct perf_event_attr *attr)
{
    const struct anp_term *term = column->term;
    const bool follows_thread = group->thread >= 0;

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

/* The fractions have event code 0, and the unit masks 0x80 to 0x87. */
enum { FIRST_FRACTION = 0x8000, FRACTION_BITS = 0x700 };

int anp_is_topdown(const struct anp_term *term)
{
    const struct anp_pmus *cores = NULL;

    if (term->source != ANP_CORE || (term->config != ANP_SLOTS_CONFIG &&
                                     (term->config & ~(uint64_t)FRACTION_BITS) != FIRST_FRACTION))
        return 0;

    /* On other cores the same codes are ordinary events. */
    int result = anp_core_pmus(&cores);
    for (size_t i = 0; result == 0 && i < cores->count; i++)
        if (cores->all[i].type == term->type)
            result = anp_sysfs_has_event(cores->all[i].name, "slots");
    return result;
}

#define HARDWARE(event) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##event
#define READS(cache, result)                                                                       \
    PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | PERF_COUNT_HW_CACHE_RESULT_##result << 16

/* As the driver maps them. It shows an event in sysfs only if the core has it, where a bare code
 * would open and count nothing. */
static const struct {
    uint32_t type, config;
    const char *name;
} mappings[] = {
    {HARDWARE(CPU_CYCLES), "cpu_cycles"},
    {HARDWARE(INSTRUCTIONS), "inst_retired"},
    {HARDWARE(CACHE_REFERENCES), "l1d_cache"},
    {HARDWARE(CACHE_MISSES), "l1d_cache_refill"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "br_retired"},
    {HARDWARE(BRANCH_INSTRUCTIONS), "pc_write_retired"},
    {HARDWARE(BRANCH_MISSES), "br_mis_pred"},
    {HARDWARE(BUS_CYCLES), "bus_cycles"},
    {HARDWARE(STALLED_CYCLES_FRONTEND), "stall_frontend"},
    {HARDWARE(STALLED_CYCLES_BACKEND), "stall_backend"},
    {READS(L1D, ACCESS), "l1d_cache"},
    {READS(L1D, MISS), "l1d_cache_refill"},
    {READS(L1I, ACCESS), "l1i_cache"},
    {READS(L1I, MISS), "l1i_cache_refill"},
    {READS(DTLB, ACCESS), "l1d_tlb"},
    {READS(DTLB, MISS), "l1d_tlb_refill"},
    {READS(ITLB, ACCESS), "l1i_tlb"},
    {READS(ITLB, MISS), "l1i_tlb_refill"},
    {READS(LL, ACCESS), "ll_cache_rd"},
    {READS(LL, MISS), "ll_cache_miss_rd"},
    {READS(BPU, ACCESS), "br_pred"},
    {READS(BPU, MISS), "br_mis_pred"},
};

/* 1 if it has rewritten the event, 0 if the PMU lacks it, or an error. */
static int rewrite_for(const struct anp_pmu *pmu, struct perf_event_attr *attr)
{
    struct anp_sysfs_event event;
    int found = 0;

    for (size_t i = 0; found == 0 && i < ANP_LENGTH(mappings); i++) {
        if (mappings[i].type != attr->type || mappings[i].config != (uint32_t)attr->config)
            continue;
        found = anp_sysfs_has_event(pmu->name, mappings[i].name);
        if (found > 0 && anp_sysfs_encode(pmu->name, mappings[i].name, &event) != 0)
            return anp_local.failure.code;
    }
    if (found > 0) {
        attr->type = pmu->type;
        attr->config = event.config[0];
    }
    return found;
}

int anp_use_arm_code(struct perf_event_attr *attr, uint32_t core_type)
{
    const struct anp_pmus *cores = NULL;
    int result = anp_core_pmus(&cores);

    for (size_t i = 0; result == 0 && i < cores->count; i++)
        if (cores->all[i].type == core_type)
            result = rewrite_for(&cores->all[i], attr);
    if (anp_is_shortage(result))
        return result == ANYPAPI_ENOMEM ? -ENOMEM : -EMFILE;
    return result > 0 ? 0 : -ENOENT;
}

struct perf_event_attr anp_user_faults_attr(void)
{
    return (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                    .type = PERF_TYPE_SOFTWARE,
                                    .config = PERF_COUNT_SW_PAGE_FAULTS,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .exclude_hv = 1};
}
