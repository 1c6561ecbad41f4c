#include "simulator/cache.h"

/* With fewer hints for each line, lines that are in the cache together would often share one. */
enum { HINTS_PER_LINE = 4, FIRST_SLOT = 8 /* keeps a set within few of the host's lines */ };

void cache_init(struct cache *cache, const struct anp_sim_cache *shape, sim_allocator *allocate)
{
    const size_t lines = shape->bytes / shape->line_bytes;
    size_t hints = 1;

    while (hints < lines * HINTS_PER_LINE)
        hints *= 2;
    *cache = (struct cache){.lines = allocate((FIRST_SLOT + lines) * sizeof *cache->lines),
                            .times = allocate((FIRST_SLOT + lines) * sizeof *cache->times),
                            .hints = allocate(hints * sizeof *cache->hints),
                            .hint_mask = hints - 1,
                            .set_mask = lines / shape->ways - 1,
                            .ways = shape->ways,
                            .line_shift = (uint32_t)__builtin_ctz(shape->line_bytes)};
    cache->lines[0] = UINT64_MAX;
}

/* The way that holds the line, or else the oldest. A line that has no hint is seldom there, so the
 * host predicts the first loop well. It could not predict a branch in the second. */
static inline uint32_t choose_way(const uint64_t *lines, const uint64_t *times, uint32_t ways,
                                  uint64_t line)
{
    uint64_t least[2] = {UINT64_MAX, UINT64_MAX};

#pragma GCC unroll 16
    for (uint32_t way = 0; way < ways; way++)
        if (SIM_UNLIKELY(lines[way] == line))
            return way;
#pragma GCC unroll 16
    for (uint32_t way = 0; way < ways; way++) {
        const uint64_t rank = times[way] | way;

        least[way % 2] = rank < least[way % 2] ? rank : least[way % 2];
    }
    return (uint32_t)((least[0] < least[1] ? least[0] : least[1]) % CACHE_TICK);
}

bool cache_search(struct cache *cache, uint64_t line)
{
    const uint32_t ways = cache->ways;
    const uint32_t set = FIRST_SLOT + (uint32_t)(line & cache->set_mask) * ways;
    const uint64_t *lines = cache->lines + set;
    const uint64_t *times = cache->times + set;
    /* The compiler makes straight code for the usual numbers of ways. */
    const uint32_t slot = set + (ways == 8    ? choose_way(lines, times, 8, line)
                                 : ways == 16 ? choose_way(lines, times, 16, line)
                                              : choose_way(lines, times, ways, line));
    const bool missed = cache->lines[slot] != line || cache->times[slot] == 0;

    cache->hints[cache->lines[slot] & cache->hint_mask] = 0;
    cache->hints[line & cache->hint_mask] = slot;
    cache->lines[slot] = line;
    cache->times[slot] = cache->now += CACHE_TICK;
    return missed;
}
