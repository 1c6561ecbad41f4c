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

/*
 * The program may close a descriptor of ours, and open a file under its number. Asking the kernel
 * before a read costs half a read, so a descriptor is trusted for a *moment* after each use: some
 * 10 to 30 microseconds, by the cheapest clock there is.
 */

static inline uint64_t anp_cheap_ticks(void)
{
#if defined(__x86_64__)
    return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    uint64_t ticks;

    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
#endif
}

static inline uint64_t anp_ticks_in_moment(void)
{
#if defined(__aarch64__)
    uint64_t hertz;

    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
    return hertz >> 15;
#else
    return 1 << 15;
#endif
}

/* True if the trust had run out, and the caller must check. Either way it is renewed. */
static inline bool anp_renew_trust(_Atomic uint64_t *trusted_until)
{
    const uint64_t now = anp_cheap_ticks();
    const uint64_t until = atomic_load_explicit(trusted_until, memory_order_relaxed);

    atomic_store_explicit(trusted_until, now + anp_ticks_in_moment(), memory_order_relaxed);
    return now >= until;
}

#endif
