/* The model of the simulated CPU, run natively. */
#include "simulator/model.h"
#include "tests/support/support.h"
#include <stdlib.h>
#include <string.h>

enum { LINE = 64, PAGE = 4096, STEPS = 20000, BASE = 1 << 20, PLACES = 256 };

static _Alignas(LINE) char pool[16 << 20];
static size_t pool_used;
static struct model model;
static uint64_t counts[ANP_SIM_COUNTS];

static void *allocate(size_t bytes)
{
    pool_used += (bytes + LINE - 1) / LINE * LINE;
    return memset(pool + sizeof pool - pool_used, 0, bytes);
}

static void set_up(const char *list)
{
    struct anp_sim_geometry geometry;

    REQUIRE(anp_sim_parse_geometry(list, &geometry) == 0);
    pool_used = 0;
    memset(&model, 0, sizeof model);
    memset(counts, 0, sizeof counts);
    model_init(&model, &geometry, ANP_SIM_EVERYTHING, allocate);
}

static void run_one(struct stretch stretch, uint64_t record, uint64_t address)
{
    model_run(&model, &stretch, &(struct trace){&record, &address, &address}, 1, counts);
}

static void touch(enum anp_sim_access kind, uint64_t address, uint32_t bytes)
{
    run_one((struct stretch){.accesses = {model_access(kind, bytes)}, .access_count = 1}, 0,
            address);
}

static void a_stream_misses_the_last_level_once_a_line(void)
{
    for (int prefetches = 0; prefetches <= 1; prefetches++) {
        set_up(prefetches ? "" : "PREFETCH=off");
        for (uint64_t at = 0; at < UINT64_C(10) * PAGE; at += 8)
            touch(ANP_SIM_LOAD, BASE + at, 8);
        CHECK_EQUAL(counts[ANP_L1_LOAD_MISSES], 640);
        CHECK_EQUAL(counts[ANP_LL_LOAD_MISSES], prefetches ? 20 : 640);
        CHECK_EQUAL(counts[ANP_LL_PREFETCH_MISSES], prefetches ? 620 : 0);
        CHECK_EQUAL(counts[ANP_TLB_LOAD_MISSES], 10);
    }
}

static void a_software_prefetch_takes_the_miss(void)
{
    set_up("");
    touch(ANP_SIM_PREFETCH, BASE, 1);
    touch(ANP_SIM_STORE, BASE + 8, 8);
    CHECK_EQUAL(counts[ANP_LL_PREFETCH_MISSES], 1);
    CHECK_EQUAL(counts[ANP_L1_STORE_MISSES], 0);
}

static void patterns_of_branches_are_learnt(void)
{
    set_up("");
    for (uint64_t i = 0; i < 3000; i++) {
        run_one((struct stretch){.counts[ANP_CONDITIONAL_BRANCHES] = 1}, i % 3 == 0, 0);
        run_one((struct stretch){.counts[ANP_INDIRECT_BRANCHES] = 1}, 0, BASE + i % 2 * LINE);
    }
    CHECK_EQUAL(counts[ANP_TAKEN_BRANCHES], 1000);
    CHECK_RANGE(counts[ANP_CONDITIONAL_MISSES], 1, 20);
    CHECK_RANGE(counts[ANP_INDIRECT_MISSES], 2, 20);
}

/* Each set is a list with the latest line first. A line is kept as its number plus 1. */
struct naive {
    uint64_t sets, ways, line_bytes, lines[1024];
};

static bool naive_misses(struct naive *cache, uint64_t first, uint64_t last)
{
    bool missed = false;

    for (uint64_t line = first / cache->line_bytes; line <= last / cache->line_bytes; line++) {
        uint64_t *set = &cache->lines[line % cache->sets * cache->ways];
        size_t way = 0;

        while (way < cache->ways - 1 && set[way] != line + 1)
            way++;
        missed |= set[way] != line + 1;
        memmove(set + 1, set, way * sizeof *set);
        set[0] = line + 1;
    }
    return missed;
}

static void naive_access(struct naive *caches, unsigned kind, uint64_t first, uint64_t last,
                         uint64_t *expected)
{
    const bool is_data = kind != ANP_SIM_FETCH;

    expected[ANP_TLB_FETCH_MISSES + kind] +=
        naive_misses(&caches[ANP_SIM_ITLB + is_data], first, last);
    if (!naive_misses(&caches[ANP_SIM_I1 + is_data], first, last))
        return;
    expected[ANP_L1_FETCH_MISSES + kind]++;
    if (!naive_misses(&caches[ANP_SIM_L2], first, last))
        return;
    expected[ANP_L2_FETCH_MISSES + kind]++;
    expected[ANP_LL_FETCH_MISSES + kind] += naive_misses(&caches[ANP_SIM_LL], first, last);
}

static void compare_with_naive(unsigned seed)
{
    static struct stretch table[PLACES];
    static uint64_t records[STEPS], addresses[STEPS];
    struct naive caches[] = {{4, 2, 64, {0}},    {4, 8, 64, {0}},   {8, 12, 64, {0}},
                             {16, 16, 128, {0}}, {1, 2, PAGE, {0}}, {1, 4, PAGE, {0}}};
    uint64_t expected[ANP_SIM_COUNTS] = {0};
    struct trace trace = {records, addresses, NULL};

    set_up(
        "I1=512:2:64,D1=2K:8:64,L2=6K:12:64,LL=32K:16:128,ITLB=8K:2:4K,DTLB=16K:4:4K,PREFETCH=off");
    for (uint32_t i = 0; i < PLACES; i++)
        table[i] = (struct stretch){
            .first_line = i, .accesses = {model_access(1 + i % 3, 1 + i % 32)}, .access_count = 1};
    for (size_t i = 0; i < STEPS; i++) {
        const uint64_t place = (uint64_t)rand_r(&seed) % (i % 4 ? 8 : PLACES);

        records[i] = place * sizeof *table;
        addresses[i] = (uint64_t)rand_r(&seed) % (1U << (8 + i % 10));
        naive_access(caches, ANP_SIM_FETCH, place * LINE, place * LINE, expected);
        naive_access(caches, (unsigned)(1 + place % 3), addresses[i], addresses[i] + place % 32,
                     expected);
    }
    for (size_t left = STEPS, length; left > 0; left -= length) {
        length = 1 + (size_t)rand_r(&seed) % left;
        model_run(&model, table, &trace, length, counts);
    }
    for (size_t i = ANP_L1_FETCH_MISSES; i < ANP_SIM_COUNTS; i++)
        CHECK_EQUAL(counts[i], expected[i]);
}

static void random_traces_miss_as_in_naive_caches(void)
{
    for (unsigned seed = 1; seed <= 10; seed++)
        compare_with_naive(seed);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_stream_misses_the_last_level_once_a_line),
        TEST(a_software_prefetch_takes_the_miss),
        TEST(patterns_of_branches_are_learnt),
        TEST(random_traces_miss_as_in_naive_caches),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
