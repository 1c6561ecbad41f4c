#include "simulator/model.h"

enum { PREFETCH_PAGE_SHIFT = 12, HISTORY_SHIFT = 4 };

/* Each loop is a function of its own, so that it has all of the host's registers. */
#define LOOP __attribute__((noinline))

typedef uint16_t eight_counts __attribute__((vector_size(16), may_alias));

struct batch {
    const struct stretch *table;
    const uint64_t *stretches, *addresses;
    size_t length, access_count, branch_count;
    uint64_t *counts;
};

void model_init(struct model *model, const struct anp_sim_geometry *geometry, uint32_t parts,
                sim_allocator *allocate)
{
    model->parts = parts;
    model->has_level_2 = geometry->caches[ANP_SIM_L2].bytes != 0;
    model->prefetches = geometry->prefetches;
    for (size_t i = 0; i < ANP_SIM_LEVELS; i++)
        if (geometry->caches[i].bytes)
            cache_init(&model->caches[i], &geometry->caches[i], allocate);
}

/* Serves what missed level 1, and tells whether it missed level 2 as well. */
static inline bool go_below(struct model *model, enum anp_sim_access kind, uint64_t first,
                            uint64_t last, uint64_t *counts)
{
    if (model->has_level_2 && !cache_misses(&model->caches[ANP_SIM_L2], first, last))
        return false;
    counts[ANP_L2_FETCH_MISSES + kind]++;
    counts[ANP_LL_FETCH_MISSES + kind] += cache_misses(&model->caches[ANP_SIM_LL], first, last);
    return true;
}

/* After misses in two neighbouring lines of a page, the line beyond them is brought to level 2. The
 * model has no time, so one line ahead is early enough. */
static inline void follow_stream(struct model *model, uint64_t address, uint64_t *counts)
{
    const uint32_t shift = model->caches[ANP_SIM_D1].line_shift;
    const uint64_t page = address >> PREFETCH_PAGE_SHIFT;
    uint64_t *latest = &model->streams[(page ^ page >> 6 ^ page >> 12) % MODEL_STREAMS];
    const uint64_t line = address >> shift;
    const uint64_t step = line - *latest;
    const uint64_t ahead = (line + step) << shift;

    *latest = line;
    if ((step == 1 || step == UINT64_MAX) && ahead >> PREFETCH_PAGE_SHIFT == page)
        counts[ANP_STREAM_PREFETCHES] += go_below(model, ANP_SIM_PREFETCH, ahead, ahead, counts);
}

/* The lower levels must see fetches and data in the order in which the program asked for them. */
static inline void serve_fetches(struct model *model, size_t accesses_done, uint64_t *counts)
{
    struct fetch_miss *miss = model->next_fetch_miss;

    for (; miss->accesses_before <= accesses_done; miss++) {
        counts[ANP_L1_FETCH_MISSES]++;
        (void)go_below(model, ANP_SIM_FETCH, miss->first, miss->last, counts);
    }
    model->next_fetch_miss = miss;
}

__attribute__((noinline)) static void
fetch_slowly(struct model *model, const struct stretch *stretch, size_t accesses_before)
{
    struct cache *cache = &model->caches[ANP_SIM_I1];
    const uint64_t first = stretch->first_line << cache->line_shift;
    const uint64_t second = (stretch->first_line + 1) << cache->line_shift;
    const bool missed_first = cache_misses_line(cache, stretch->first_line);
    const bool missed_second =
        stretch->more_lines && cache_misses_line(cache, stretch->first_line + 1);

    /* As for data, one access misses only once. */
    if (missed_first && missed_second && stretch->starts_across_lines) {
        *model->next_fetch_miss++ = (struct fetch_miss){first, second, accesses_before};
        return;
    }
    if (missed_first)
        *model->next_fetch_miss++ = (struct fetch_miss){first, first, accesses_before};
    if (missed_second)
        *model->next_fetch_miss++ = (struct fetch_miss){second, second, accesses_before};
}

/* Adds up the fixed counts, lists the accesses and the conditional branches, and fetches the code
 * from level 1. It is inlined so that `fetches` is a constant. */
__attribute__((always_inline)) static inline void read_stretches(struct model *model,
                                                                 struct batch *batch, bool fetches)
{
    struct cache *const cache = &model->caches[ANP_SIM_I1];
    const struct cache code = *cache;
    const struct stretch *const table = batch->table;
    const uint64_t *const end = batch->stretches + batch->length;
    uint64_t now = code.now;
    uint8_t *accesses = model->accesses;
    uint16_t *branches = model->branches;
    eight_counts low = {0};
    eight_counts high = {0};

    for (const uint64_t *record = batch->stretches; record < end; record++) {
        const struct stretch *stretch = model_stretch(table, *record);

        *branches = (uint16_t)(stretch->branch_site | (*record & MODEL_TAKEN));
        branches += stretch->counts[ANP_CONDITIONAL_BRANCHES];
        low += ((const eight_counts *)stretch->counts)[0];
        high += ((const eight_counts *)stretch->counts)[1];
        if (fetches) {
            const uint64_t first = stretch->first_line;
            const uint64_t last = first + stretch->more_lines;
            const uint32_t first_slot = code.hints[first & code.hint_mask];
            const uint32_t last_slot = code.hints[last & code.hint_mask];

            if (SIM_LIKELY(code.lines[first_slot] == first && code.lines[last_slot] == last)) {
                code.times[first_slot] = now += CACHE_TICK;
                code.times[last_slot] = now += CACHE_TICK;
            } else {
                cache->now = now;
                fetch_slowly(model, stretch, (size_t)(accesses - model->accesses));
                now = cache->now;
            }
        }
        __builtin_memcpy(accesses, stretch->accesses, sizeof stretch->accesses);
        accesses += stretch->access_count;
    }
    cache->now = now;
    batch->access_count = (size_t)(accesses - model->accesses);
    batch->branch_count = (size_t)(branches - model->branches);
    for (size_t i = 0; i < ANP_SIM_FIXED_COUNTS / 2; i++) {
        batch->counts[i] += low[i];
        batch->counts[i + ANP_SIM_FIXED_COUNTS / 2] += high[i];
    }
}

static inline uint64_t last_byte(uint64_t address, uint8_t access)
{
    return address + access % ANP_SIM_SHORTEST_LINE;
}

/* Gives the index of the next access that is not a hit within one line, or `count`. */
static inline size_t skip_hits(struct cache *cache, const uint64_t *addresses,
                               const uint8_t *accesses, size_t index, size_t count)
{
    const struct cache local = *cache;
    uint64_t now = local.now;

#pragma GCC unroll 4
    for (; index < count; index++) {
        const uint64_t address = addresses[index];
        const uint32_t slot = local.hints[address >> local.line_shift & local.hint_mask];

        /* The hint for the first byte's line never leads to the next line. */
        if (SIM_UNLIKELY(local.lines[slot] !=
                         last_byte(address, accesses[index]) >> local.line_shift))
            break;
        local.times[slot] = now += CACHE_TICK;
    }
    cache->now = now;
    return index;
}

LOOP static void access_data(struct model *model, const struct batch *batch)
{
    struct cache *cache = &model->caches[ANP_SIM_D1];
    const size_t count = batch->access_count;

    model->next_fetch_miss->accesses_before = SIZE_MAX;
    model->next_fetch_miss = model->fetch_misses;
    for (size_t i = 0; (i = skip_hits(cache, batch->addresses, model->accesses, i, count)) < count;
         i++) {
        const enum anp_sim_access kind = model->accesses[i] / ANP_SIM_SHORTEST_LINE;
        const uint64_t first = batch->addresses[i];
        const uint64_t last = last_byte(first, model->accesses[i]);

        if (!cache_misses(cache, first, last))
            continue;
        serve_fetches(model, i, batch->counts);
        batch->counts[ANP_L1_FETCH_MISSES + kind]++;
        (void)go_below(model, kind, first, last, batch->counts);
        if (model->prefetches)
            follow_stream(model, last, batch->counts);
    }
    serve_fetches(model, count, batch->counts);
}

LOOP static void translate_data(struct model *model, const struct batch *batch)
{
    struct cache *tlb = &model->caches[ANP_SIM_DTLB];
    const size_t count = batch->access_count;

    for (size_t i = 0; (i = skip_hits(tlb, batch->addresses, model->accesses, i, count)) < count;
         i++) {
        const uint8_t access = model->accesses[i];

        batch->counts[ANP_TLB_FETCH_MISSES + access / ANP_SIM_SHORTEST_LINE] +=
            cache_misses(tlb, batch->addresses[i], last_byte(batch->addresses[i], access));
    }
}

LOOP static void translate_code(struct model *model, const struct batch *batch)
{
    struct cache tlb = model->caches[ANP_SIM_ITLB];
    const uint32_t shift = model->caches[ANP_SIM_I1].line_shift;

    for (size_t i = 0; i < batch->length; i++) {
        const struct stretch *stretch = model_stretch(batch->table, batch->stretches[i]);

        if (SIM_UNLIKELY(cache_misses(&tlb, stretch->first_line << shift,
                                      (stretch->first_line + stretch->more_lines) << shift)))
            batch->counts[ANP_TLB_FETCH_MISSES]++;
    }
    model->caches[ANP_SIM_ITLB].now = tlb.now;
}

/* The site of a branch and the latest ten outcomes of all branches choose an entry. The branch is
 * predicted to go as it did in two of that entry's latest three uses. */
LOOP static void predict_conditions(struct model *model, const struct batch *batch)
{
    /* By three outcomes and the one after them. */
    static const uint8_t is_wrong[16] = {0, 1, 0, 1, 0, 1, 1, 0, 0, 1, 1, 0, 1, 0, 1, 0};
    const size_t count = batch->branch_count;
    uint32_t history = model->history;
    uint64_t taken_branches = 0;
    uint64_t misses = 0;

#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++) {
        const uint32_t branch = model->branches[i];
        const uint32_t taken = branch & MODEL_TAKEN;
        uint8_t *entry =
            &model->outcomes[(branch >> 1 ^ history << HISTORY_SHIFT) % MODEL_PREDICTOR_ENTRIES];
        const uint32_t outcomes = *entry * 2U + taken;

        *entry = (uint8_t)outcomes;
        misses += is_wrong[outcomes % 16];
        taken_branches += taken;
        history = history * 2 + taken;
    }
    model->history = history;
    batch->counts[ANP_TAKEN_BRANCHES] += taken_branches;
    batch->counts[ANP_CONDITIONAL_MISSES] += misses;
}

/* An indirect branch is predicted to go where it last did after the same few targets. */
static void predict_targets(struct model *model, struct trace *trace, size_t count,
                            uint64_t *counts)
{
    for (; count > 0; count--) {
        const uint64_t record = *trace->targets++;
        const uint32_t target = (uint32_t)record;
        uint32_t *entry =
            &model->targets[(record >> (MODEL_SITE_SHIFT + 1) ^ model->target_history) %
                            MODEL_TARGET_ENTRIES];

        counts[ANP_INDIRECT_MISSES] += *entry != target;
        *entry = target;
        model->target_history = model->target_history << 6 ^ (target ^ target >> 6) >> 2;
    }
}

static void run_batch(struct model *model, struct batch *batch, struct trace *trace)
{
    const uint64_t earlier_targets = batch->counts[ANP_INDIRECT_BRANCHES];

    if (model->parts & ANP_SIM_CACHES) {
        model->next_fetch_miss = model->fetch_misses;
        read_stretches(model, batch, true);
        access_data(model, batch);
    } else {
        read_stretches(model, batch, false);
    }
    if (model->parts & ANP_SIM_TLBS) {
        translate_code(model, batch);
        translate_data(model, batch);
    }
    if (model->parts & ANP_SIM_PREDICTOR) {
        predict_conditions(model, batch);
        predict_targets(model, trace, batch->counts[ANP_INDIRECT_BRANCHES] - earlier_targets,
                        batch->counts);
    }
    trace->stretches += batch->length;
    trace->addresses += batch->access_count;
}

void model_run(struct model *model, const struct stretch *table, struct trace *trace, size_t length,
               uint64_t counts[ANP_SIM_COUNTS])
{
    while (length > 0) {
        struct batch batch = {table, trace->stretches, trace->addresses,
                              .length = length < MODEL_BATCH ? length : MODEL_BATCH};

        batch.counts = counts;
        run_batch(model, &batch, trace);
        length -= batch.length;
    }
}
