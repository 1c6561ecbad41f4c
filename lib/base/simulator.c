#include "lib/base/simulator.h"
#include "lib/base/text.h"
#include <stdio.h>
#include <stdlib.h>

enum { KIB = 1024, MIB = KIB * KIB, LARGEST = KIB * MIB };

static const char *const names[ANP_SIM_LEVELS] = {"I1", "D1", "L2", "LL", "ITLB", "DTLB"};

static uint64_t sum_of(uint64_t which, const uint64_t *counts)
{
    uint64_t sum = 0;

    for (; which; which &= which - 1)
        sum += counts[__builtin_ctzll(which)];
    return sum;
}

int64_t anp_sim_evaluate(const struct anp_sim_formula *formula,
                         const uint64_t counts[ANP_SIM_COUNTS])
{
    return (int64_t)(sum_of(formula->plus, counts) - sum_of(formula->minus, counts) +
                     10 * sum_of(formula->tens, counts) + 100 * sum_of(formula->hundreds, counts));
}

/* 0 if there is no number, or it is too large. */
static uint32_t take_size(const char **text)
{
    const char *start = *text;
    uint64_t number = 0;

    for (; anp_is_digit(**text); ++*text)
        number = number * 10 + (uint64_t)(**text - '0');

    const bool is_short = *text - start <= 10;
    const char unit = anp_upper(**text);
    const uint64_t factor = unit == 'K' ? KIB : unit == 'M' ? MIB : 1;

    *text += factor > 1;
    return is_short && number * factor <= LARGEST ? (uint32_t)(number * factor) : 0;
}

static bool take_cache(const char **text, struct anp_sim_cache *cache)
{
    uint32_t *const fields[] = {&cache->bytes, &cache->ways, &cache->line_bytes};

    for (size_t i = 0; i < 3; i++) {
        if (**text != (i ? ':' : '='))
            return false;
        ++*text;
        *fields[i] = take_size(text);
        if (*fields[i] == 0)
            return false;
    }
    return true;
}

static bool take_word(const char **text, const char *word)
{
    const bool found = anp_starts_with_letters(*text, word);

    *text += found ? strlen(word) : 0;
    return found;
}

static bool is_power_of_two(uint64_t number)
{
    return number && !(number & (number - 1));
}

static int check_cache(const struct anp_sim_cache *cache, const char *name)
{
    const uint64_t set_bytes = (uint64_t)cache->ways * cache->line_bytes;

    if (cache->bytes < set_bytes || cache->bytes % set_bytes ||
        !is_power_of_two(cache->bytes / set_bytes) || cache->ways > ANP_SIM_MOST_WAYS)
        return anp_fail(ANYPAPI_EINVAL,
                        "the size of the simulated %s must be its ways, at most %d, times its line "
                        "times a power of two, as in D1=48K:12:64. A TLB's size is its entries "
                        "times its page, as in DTLB=256K:4:4K for 64 entries.",
                        name, ANP_SIM_MOST_WAYS);
    if (!is_power_of_two(cache->line_bytes) || cache->line_bytes < ANP_SIM_SHORTEST_LINE ||
        cache->line_bytes >= cache->bytes)
        return anp_fail(ANYPAPI_EINVAL,
                        "the line of the simulated %s must be a power of two, at least %d "
                        "bytes, and smaller than the cache.",
                        name, ANP_SIM_SHORTEST_LINE);
    return 0;
}

static const char *spell_size(uint32_t bytes, char text[16])
{
    const uint32_t factor = bytes % MIB == 0 ? MIB : bytes % KIB == 0 ? KIB : 1;

    (void)snprintf(text, 16, "%u%s", bytes / factor,
                   factor == MIB   ? "M"
                   : factor == KIB ? "K"
                                   : "");
    return text;
}

static void spell(struct anp_sim_geometry *geometry)
{
    char *at = geometry->text;
    const char *end = at + sizeof geometry->text;
    char size[16];
    char line[16];

    for (size_t i = 0; i < ANP_SIM_LEVELS; i++) {
        const struct anp_sim_cache *cache = &geometry->caches[i];

        if (cache->bytes)
            at += snprintf(at, (size_t)(end - at), "%s=%s:%u:%s,", names[i],
                           spell_size(cache->bytes, size), cache->ways,
                           spell_size(cache->line_bytes, line));
        else
            at += snprintf(at, (size_t)(end - at), "%s=off,", names[i]);
    }
    (void)snprintf(at, (size_t)(end - at), "PREFETCH=%s", geometry->prefetches ? "on" : "off");
}

/* Takes one item of the list. */
static bool take_setting(const char **text, struct anp_sim_geometry *geometry, bool *names_level_2)
{
    if (take_word(text, "PREFETCH=")) {
        geometry->prefetches = take_word(text, "on");
        return geometry->prefetches || take_word(text, "off");
    }
    for (size_t level = 0; level < ANP_SIM_LEVELS; level++) {
        if (!take_word(text, names[level]))
            continue;
        *names_level_2 |= level == ANP_SIM_L2;
        geometry->caches[level] = (struct anp_sim_cache){0};
        return (level == ANP_SIM_L2 && take_word(text, "=off")) ||
               take_cache(text, &geometry->caches[level]);
    }
    return false;
}

int anp_sim_parse_geometry(const char *list, struct anp_sim_geometry *geometry)
{
    const char *whole = list ? list : anp_or_empty(secure_getenv(ANP_SIM_CACHES_VARIABLE));
    struct anp_sim_cache *caches = geometry->caches;
    bool names_level_2 = false;

    *geometry = (struct anp_sim_geometry){.caches = {{32 * KIB, 8, 64},
                                                     {32 * KIB, 8, 64},
                                                     {512 * KIB, 8, 64},
                                                     {8 * MIB, 16, 64},
                                                     {MIB, 8, 4 * KIB},
                                                     {8 * MIB, 8, 4 * KIB}},
                                          .prefetches = true};
    for (const char *at = whole; *(at += strspn(at, "," ANP_SPACES));)
        if (!take_setting(&at, geometry, &names_level_2) || !strchr("," ANP_SPACES, *at))
            return anp_fail(ANYPAPI_EINVAL,
                            "%s is \"%.100s\". Write L2=off, PREFETCH=off, or CACHE=SIZE:WAYS:LINE "
                            "for any of I1, D1, L2, LL, ITLB and DTLB, up to 1024M, as in "
                            "D1=48K:12:64,LL=32M:16:64.",
                            list ? "the list of caches" : ANP_SIM_CACHES_VARIABLE, whole);
    /* The default level 2 would hide a last level that is no larger. */
    if (!names_level_2 && caches[ANP_SIM_LL].bytes <= caches[ANP_SIM_L2].bytes)
        caches[ANP_SIM_L2] = (struct anp_sim_cache){0};
    for (size_t i = 0; i < ANP_SIM_LEVELS; i++)
        if (caches[i].bytes && check_cache(&caches[i], names[i]) < 0)
            return ANYPAPI_EINVAL;
    spell(geometry);
    return 0;
}
