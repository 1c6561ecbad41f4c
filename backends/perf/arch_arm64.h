/* Reading a counter on arm64. */
#ifndef ANP_PERF_ARCH_ARM64_H
#define ANP_PERF_ARCH_ARM64_H

#include <stdbool.h>
#include <stdint.h>

#define ANP_ARCH_READS_COUNTERS 1
/* The kernel supports it only in threads that stay on one kind of core. */
#define ANP_ARCH_READS_ON_HYBRID 0
#define ANP_ARCH_USER_ACCESS_CONFIG1 UINT64_C(2)

/* `index` is the mapped page's: 1 to 31 are the general counters, and 32 counts cycles. */
static inline bool anp_arch_can_read(uint32_t index)
{
    return index - 1 < 32;
}

static inline bool anp_arch_is_on_every_kind(uint32_t index)
{
    (void)index;
    return false;
}

static inline uint64_t anp_arch_ticks(void)
{
    uint64_t ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
}

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define ANP_LANDING "hint 36\n"
#define ANP_PADDING "nop\n"
#define ANP_ENTRY_SHIFT "4"
#else
#define ANP_LANDING ""
#define ANP_PADDING ""
#define ANP_ENTRY_SHIFT "3"
#endif

/* The register's number is part of the instruction, so this jumps into a table of them. A switch
 * takes twice the instructions. */
static inline uint64_t anp_arch_read(uint32_t index)
{
    uint64_t value;

    /* clang-format off */
    __asm__ volatile(
        "adr %0, 1f\n"
        "add %0, %0, %w1, uxtw " ANP_ENTRY_SHIFT "\n"
        "br %0\n"
        "1:\n"
        ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
        ANP_LANDING "mrs %0, pmevcntr\\n\\()_el0\n" "b 2f\n" ANP_PADDING
        ".endr\n"
        ANP_LANDING "mrs %0, pmccntr_el0\n"
        "2:\n"
        : "=&r"(value) : "r"(index - 1));
    /* clang-format on */
    return value;
}

#endif
