#include "lib/regions/clock.h"
#include <stdbool.h>

#ifdef __aarch64__
enum { TRIAL_NS = 100000, ATTEMPTS = 3 };

uint64_t anp_tick_length;

static bool agrees_with_system(uint64_t tick_length)
{
    const int64_t system_start = anp_system_now();
    const int64_t timer_start = anp_timer_now(tick_length);
    int64_t taken;

    do
        taken = anp_system_now() - system_start;
    while (taken < TRIAL_NS);

    const int64_t difference = anp_timer_now(tick_length) - timer_start - taken;
    return difference > -taken / 200 && difference < taken / 200;
}

/* Firmware sets the register that states the rate, and on some boards sets it wrongly. */
void anp_clock_prepare(void)
{
    static bool prepared;
    uint64_t hertz;

    if (prepared)
        return;
    prepared = true;
    __asm__("mrs %0, cntfrq_el0" : "=r"(hertz));

    const uint64_t tick_length = hertz ? (UINT64_C(1000000000) << 32) / hertz : 0;
    for (int attempt = 0; tick_length && !anp_tick_length && attempt < ATTEMPTS; attempt++)
        if (agrees_with_system(tick_length))
            anp_tick_length = tick_length;
}
#else
void anp_clock_prepare(void) {}
#endif
