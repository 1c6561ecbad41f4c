/*
 * A set-associative cache that evicts the line which was used longest ago.
 *
 * Nearly all accesses hit, so a hit neither searches a set nor reorders it. A table of *hints*,
 * indexed by the low bits of a line's number, says in which slot the line is. The slot gets the
 * time, and only a miss compares times.
 */
#ifndef SIMULATOR_CACHE_H
#define SIMULATOR_CACHE_H

#include "lib/base/simulator.h"
#include <stddef.h>

#define SIM_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define SIM_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Time advances in such steps, which leaves the low bits free for the number of a way. */
enum { CACHE_TICK = ANP_SIM_MOST_WAYS };

struct cache {
    /* By slot. Slot 0 never holds a line, and a slot whose time is 0 is empty. */
    uint64_t *lines, *times;
    uint32_t *hints; /* each is 0, or a slot whose line has these low bits */
    uint64_t hint_mask, set_mask;
    uint64_t now;
    uint32_t ways, line_shift;
};

/* Gives zeroed memory, which is never freed. It does not fail. */
typedef void *sim_allocator(size_t bytes);

void cache_init(struct cache *cache, const struct anp_sim_cache *shape, sim_allocator *allocate);

/* Uses a line for which there is no hint. True if it was missing. */
bool cache_search(struct cache *cache, uint64_t line);

/* Uses a line, and tells whether it was missing. */
static inline bool cache_misses_line(struct cache *cache, uint64_t line)
{
    const uint32_t slot = cache->hints[line & cache->hint_mask];

    if (cache->lines[slot] != line)
        return cache_search(cache, line);
    cache->times[slot] = cache->now += CACHE_TICK;
    return false;
}

/* The same for the bytes from `first` to `last`. If they lie in two lines, either may miss. */
static inline bool cache_misses(struct cache *cache, uint64_t first, uint64_t last)
{
    bool missed = cache_misses_line(cache, first >> cache->line_shift);

    if (SIM_UNLIKELY((first ^ last) >> cache->line_shift))
        missed |= cache_misses_line(cache, last >> cache->line_shift);
    return missed;
}

#endif
