/*
 * The simulated CPU: caches, TLBs, a prefetcher and a branch predictor. It knows nothing of
 * Valgrind. It is given a *trace* of what a program did, and adds up what the CPU would count.
 */
#ifndef SIMULATOR_MODEL_H
#define SIMULATOR_MODEL_H

#include "simulator/cache.h"

enum {
    STRETCH_MOST_ACCESSES = 8,
    STRETCH_MOST_OF_A_COUNT = 63,
    MODEL_BATCH = 1024, /* so many stretches cannot overflow a count of 16 bits */
    MODEL_PREDICTOR_ENTRIES = 1 << 14,
    MODEL_TARGET_ENTRIES = 1 << 12,
    MODEL_STREAMS = 64
};

/* A *stretch* is a few instructions that always run together. This is what is known of them
 * beforehand. It fills one of the host's cache lines. */
struct stretch {
    _Alignas(16) uint16_t counts[ANP_SIM_FIXED_COUNTS];
    uint64_t first_line; /* of the instruction cache */
    uint8_t accesses[STRETCH_MOST_ACCESSES]; /* from model_access() */
    uint8_t access_count;
    uint8_t more_lines; /* 1 if it reaches into the next line, or else 0 */
    bool starts_across_lines; /* its first instruction lies in both */
    uint16_t branch_site; /* from model_site(), if it ends with a conditional branch */
    /* The model does not look at these. */
    uint32_t function, next;
};

/* Describes an access of at most ANP_SIM_SHORTEST_LINE bytes. */
static inline uint8_t model_access(enum anp_sim_access kind, uint32_t bytes)
{
    return (uint8_t)(kind * ANP_SIM_SHORTEST_LINE + bytes - 1);
}

/* What the predictor knows of the address of a branch. Its lowest bit is 0. */
static inline uint16_t model_site(uint64_t address)
{
    return (uint16_t)((address ^ address >> 14) << 1);
}

enum { MODEL_TAKEN = 1, MODEL_SITE_SHIFT = 48 };

/* Each kind of record has an array of its own, so that the loops over them need few branches. */
struct trace {
    /* For each stretch that ran, its offset in bytes in the table of stretches, plus MODEL_TAKEN if
     * it ended by taking a conditional branch. */
    const uint64_t *stretches;
    const uint64_t *addresses; /* of each access that those describe */
    /* With ANP_SIM_PREDICTOR, where each indirect branch went, with its site in the top bits. */
    const uint64_t *targets;
};

static inline const struct stretch *model_stretch(const struct stretch *table, uint64_t record)
{
    return (const struct stretch *)((const char *)table + (record & ~(uint64_t)MODEL_TAKEN));
}

struct model {
    uint32_t parts; /* anp_sim_part bits */
    bool has_level_2, prefetches;
    struct cache caches[ANP_SIM_LEVELS];
    uint64_t streams[MODEL_STREAMS]; /* the latest line that missed level 1 in each of some pages */
    uint32_t history, target_history;
    uint8_t outcomes[MODEL_PREDICTOR_ENTRIES]; /* a bit for each, the latest lowest */
    uint32_t targets[MODEL_TARGET_ENTRIES];

    /* What the loop over a batch of stretches leaves for the loops after it. */
    uint8_t accesses[(MODEL_BATCH + 1) * STRETCH_MOST_ACCESSES];
    uint16_t branches[MODEL_BATCH + 1]; /* a site, plus MODEL_TAKEN */
    struct fetch_miss {
        uint64_t first, last;
        size_t accesses_before;
    } fetch_misses[2 * MODEL_BATCH + 1], *next_fetch_miss;
};

/* `model` must be zeroed. */
void model_init(struct model *model, const struct anp_sim_geometry *geometry, uint32_t parts,
                sim_allocator *allocate);

/* Runs the next `length` stretches of a trace, moves past them, and adds to `counts`. The counts do
 * not depend on how a trace is divided among calls. */
void model_run(struct model *model, const struct stretch *table, struct trace *trace, size_t length,
               uint64_t counts[ANP_SIM_COUNTS]);

#endif
