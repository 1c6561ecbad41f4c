/* Where no instruction is known, every read is a system call. */
#ifndef ANP_PERF_ARCH_OTHER_H
#define ANP_PERF_ARCH_OTHER_H

#include <stdbool.h>
#include <stdint.h>

#define ANP_ARCH_READS_COUNTERS 0
#define ANP_ARCH_READS_ON_HYBRID 0
#define ANP_ARCH_USER_ACCESS_CONFIG1 UINT64_C(0)

static inline bool anp_arch_can_read(uint32_t index)
{
    (void)index;
    return false;
}

static inline bool anp_arch_is_on_every_kind(uint32_t index)
{
    (void)index;
    return false;
}

static inline uint64_t anp_arch_ticks(void)
{
    __builtin_unreachable();
}

static inline uint64_t anp_arch_read(uint32_t index)
{
    (void)index;
    __builtin_unreachable();
}

#endif
