/* Clocks. They work at any time, initialised or not. */
#include "machine.h"
#include <time.h>

static long long nanoseconds(clockid_t clock)
{
    struct timespec now = {0};

    (void)clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

/* The rate comes first, as finding it takes time that belongs to no interval. */
static long long cycles(clockid_t clock)
{
    const long long mhz = anpd_clock_mhz();
    const long long ns = nanoseconds(clock);

    return ns / 1000 * mhz + ns % 1000 * mhz / 1000;
}

int anpd_cycle_timer_mhz(void)
{
    uint64_t hertz = 0;

#ifdef __aarch64__
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));
#endif
    return (int)(hertz / 1000000);
}

long long PAPI_get_real_cyc(void)
{
#if defined(__x86_64__) || defined(__i386__)
    return (long long)__builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    long long ticks;

    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
    return ticks;
#else
    return cycles(CLOCK_MONOTONIC);
#endif
}

long long PAPI_get_real_nsec(void)
{
    return nanoseconds(CLOCK_REALTIME);
}

long long PAPI_get_real_usec(void)
{
    return PAPI_get_real_nsec() / 1000;
}

long long PAPI_get_virt_nsec(void)
{
    return nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return PAPI_get_virt_nsec() / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles(CLOCK_THREAD_CPUTIME_ID);
}
