#include "lib/base/simulator.h"
#include "lib/base/text.h"
#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1024, MIB = KIB * KIB, LARGEST = KIB * MIB };

/* Callgrind refuses a line that is shorter than the widest register, which is AVX's. */
enum { SHORTEST_LINE = 32 };

uint64_t anp_sim_take_number(const char **text)
{
    uint64_t number = 0;

    for (; anp_is_digit(**text); ++*text)
        number = number * 10 + (uint64_t)(**text - '0');
    return number;
}

void anp_sim_parse_costs(const char *line, uint64_t costs[ANP_SIM_COSTS])
{
    for (size_t i = 0; i < ANP_SIM_COSTS; i++) {
        while (*line == ' ')
            line++;
        costs[i] = anp_sim_take_number(&line);
    }
}

/* 0 if there is no number, or it is too large. */
static uint32_t take_size(const char **text)
{
    const char *start = *text;
    const uint64_t number = anp_sim_take_number(text);
    const bool is_short = *text - start <= 10;
    const char unit = anp_upper(**text);
    const uint64_t factor = unit == 'K' ? KIB : unit == 'M' ? MIB : 1;

    *text += factor > 1;
    return is_short && number * factor <= LARGEST ? (uint32_t)(number * factor) : 0;
}

static bool take_cache(const char **text, struct anp_sim_cache *cache)
{
    uint32_t *const fields[] = {&cache->bytes, &cache->ways, &cache->line_bytes};

    *text += strlen(cache->name);
    for (size_t i = 0; i < 3; i++) {
        if (**text != (i ? ':' : '='))
            return false;
        ++*text;
        *fields[i] = take_size(text);
        if (*fields[i] == 0)
            return false;
    }
    return !**text || strchr("," ANP_SPACES, **text);
}

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

static int check_cache(const struct anp_sim_cache *cache)
{
    const uint64_t set_bytes = (uint64_t)cache->ways * cache->line_bytes;

    if (!is_power_of_two(cache->line_bytes) || cache->line_bytes < SHORTEST_LINE ||
        cache->line_bytes >= cache->bytes)
        return anp_fail(ANYPAPI_EINVAL,
                        "the line of the simulated cache %s must be a power of two, at least %d "
                        "bytes, and smaller than the cache.",
                        cache->name, SHORTEST_LINE);
    if (cache->bytes % set_bytes || !is_power_of_two(cache->bytes / set_bytes))
        return anp_fail(ANYPAPI_EINVAL,
                        "the size of the simulated cache %s must be its ways times its line times "
                        "a power of two, as in 48K:12:64.",
                        cache->name);
    return 0;
}

static void spell(struct anp_sim_geometry *geometry)
{
    size_t used = 0;

    for (size_t i = 0; i < ANP_SIM_LEVELS; i++) {
        const struct anp_sim_cache *cache = &geometry->caches[i];
        const uint32_t factor = cache->bytes % MIB == 0 ? MIB : cache->bytes % KIB == 0 ? KIB : 1;
        const char *unit = factor == MIB ? "M" : factor == KIB ? "K" : "";

        used += (size_t)snprintf(geometry->text + used, sizeof geometry->text - used,
                                 "%s%s=%u%s:%u:%u", i ? "," : "", cache->name,
                                 cache->bytes / factor, unit, cache->ways, cache->line_bytes);
    }
}

int anp_sim_parse_geometry(const char *list, struct anp_sim_geometry *geometry)
{
    const char *whole = list ? list : anp_or_empty(secure_getenv(ANP_SIM_CACHES_VARIABLE));

    *geometry = (struct anp_sim_geometry){
        .caches = {{"I1", 32 * KIB, 8, 64}, {"D1", 32 * KIB, 8, 64}, {"LL", 8 * MIB, 16, 64}}};
    for (const char *at = whole; *(at += strspn(at, "," ANP_SPACES));) {
        size_t level = 0;

        while (level < ANP_SIM_LEVELS && !anp_starts_with_letters(at, geometry->caches[level].name))
            level++;
        if (level == ANP_SIM_LEVELS || !take_cache(&at, &geometry->caches[level]))
            return anp_fail(ANYPAPI_EINVAL,
                            "%s is \"%.100s\". Write CACHE=SIZE:WAYS:LINE for any of I1, D1 and "
                            "LL, up to 1024M, as in D1=48K:12:64,LL=32M:16:64.",
                            list ? "the list of caches" : ANP_SIM_CACHES_VARIABLE, whole);
        if (check_cache(&geometry->caches[level]) < 0)
            return ANYPAPI_EINVAL;
    }
    spell(geometry);
    return 0;
}
