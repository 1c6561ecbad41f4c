/* Reading a counter on x86-64. */
#ifndef ANP_PERF_ARCH_X86_H
#define ANP_PERF_ARCH_X86_H

#include <stdbool.h>
#include <stdint.h>

#define ANP_ARCH_READS_COUNTERS 1
#define ANP_ARCH_READS_ON_HYBRID 1
#define ANP_ARCH_USER_ACCESS_CONFIG1 UINT64_C(0)

/* `index` is the mapped page's. Intel's top-down slots and metrics are not plain counters. */
static inline bool anp_arch_can_read(uint32_t index)
{
    const uint32_t metrics = UINT32_C(1) << 29;
    const uint32_t slots = UINT32_C(1) << 30 | 3;

    return !((index - 1) & metrics) && index - 1 != slots;
}

/* A thread may move between learning the index and using it, and a counter that its new core lacks
 * raises SIGSEGV. Every kind of Intel core has six general counters and three fixed ones. */
static inline bool anp_arch_is_on_every_kind(uint32_t index)
{
    const uint32_t first_fixed = UINT32_C(1) << 30;

    return index - 1 < 6 || index - 1 - first_fixed < 3;
}

static inline uint64_t anp_arch_ticks(void)
{
    return __builtin_ia32_rdtsc();
}

static inline uint64_t anp_arch_read(uint32_t index)
{
    uint32_t low;
    uint32_t high;

    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1));
    return (uint64_t)high << 32 | low;
}

#endif
