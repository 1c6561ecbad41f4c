#include "backends/perf/arm_codes.h"
#include "lib/base/error.h"
#include "lib/base/pmus.h"
#include "lib/names/sysfs_terms.h"
#include <errno.h>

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
