/* File descriptors, which the library shares with the program. */
#ifndef ANP_DESCRIPTORS_H
#define ANP_DESCRIPTORS_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

/* Fails unless a few descriptors are free. libpfm4 and PAPI never recover from starting without. */
int anp_require_descriptors(const char *library);

/*
 * Gives the file a high number, and closes `fd` whatever the result. A program that closes every
 * descriptor and opens others gets low numbers, so our old one then fails harmlessly. Returns the
 * new number; or a negative errno, -EMFILE if the program would be left too few. Needs the lock.
 */
int anp_move_descriptor_up(int fd);

/* For descriptors that must keep low numbers, `low_count` in all, of which `newest` has just been
 * opened: false if the program is left too few. Needs the lock. */
bool anp_leaves_enough_descriptors(int newest, int low_count);

/* Lets such a number be used again, once nothing remembers it. False if `fd` is not one.
 * Does not close. Needs the lock. */
bool anp_forget_descriptor(int fd);

/* The time in *moments* of a few microseconds, by the cheapest clock there is. */
static inline uint32_t anp_moment(void)
{
#if defined(__x86_64__)
    return (uint32_t)(__builtin_ia32_rdtsc() >> 14);
#elif defined(__aarch64__)
    uint64_t ticks;
    uint64_t hertz;

    __asm__ volatile("mrs %0, cntvct_el0; mrs %1, cntfrq_el0" : "=r"(ticks), "=r"(hertz));
    return (uint32_t)(ticks / ((hertz >> 17) + 1));
#else
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint32_t)(((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) >> 13);
#endif
}

/*
 * Before a read: the program may have closed the descriptor, and have a file under its number.
 * Asking the kernel costs half a read, so that is skipped if *last_use was a moment ago.
 */
static inline bool anp_needs_check(_Atomic uint32_t *last_use)
{
    const uint32_t now = anp_moment();
    const uint32_t before = atomic_load_explicit(last_use, memory_order_relaxed);

    atomic_store_explicit(last_use, now, memory_order_relaxed);
    return now - before > 1;
}

#endif
