/* Where the workloads run: one CPU or the simulator, and its caches. */
#ifndef TOOLS_VALIDATE_BENCH_H
#define TOOLS_VALIDATE_BENCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { CACHE_LEVELS = 3 };

struct bench {
    uint32_t backend;
    bool simulated;
    int cpu;
    size_t line;
    /* In bytes, and 0 for a cache that is absent or of unknown size. */
    size_t data_cache[CACHE_LEVELS], code_cache;
};

/* Keeps the thread on its CPU, as the cores of a hybrid CPU differ. Reports its own failure. */
bool bench_set_up(struct bench *bench, uint32_t backend);

#endif
