#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <time.h>

/* Under tests/guest/pmu-guest a nanosecond is an instruction. */
static inline double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* Lowers *best to this batch's time for one step, if that is less. */
static inline void time_batch(void (*step)(void), int steps, double *best)
{
    const double begin = now();

    for (int i = 0; i < steps; i++)
        step();

    const double each = (now() - begin) / steps;
    if (*best == 0 || each < *best)
        *best = each;
}

#endif
