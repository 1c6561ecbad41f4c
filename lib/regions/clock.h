/* Wall time for regions, in nanoseconds from an arbitrary start. */
#ifndef ANP_CLOCK_H
#define ANP_CLOCK_H

#include <stdint.h>
#include <time.h>

static inline int64_t anp_system_now(void)
{
    struct timespec now;

    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

/* Under the lock, before a thread's first anp_now(). */
void anp_clock_prepare(void);

#ifdef __aarch64__
/* Nanoseconds a tick of the generic timer, times 2^32; or 0 if its stated rate is not its rate. */
extern __attribute__((visibility("hidden"))) uint64_t anp_tick_length;

static inline int64_t anp_timer_now(uint64_t tick_length)
{
    uint64_t ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return (int64_t)((unsigned __int128)ticks * tick_length >> 32);
}

/* The system's clock reads the same timer, in a hundred more instructions. */
static inline int64_t anp_now(void)
{
    return __builtin_expect(anp_tick_length != 0, 1) ? anp_timer_now(anp_tick_length)
                                                     : anp_system_now();
}
#else
static inline int64_t anp_now(void)
{
    return anp_system_now();
}
#endif

#endif
