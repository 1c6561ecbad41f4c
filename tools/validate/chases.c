/*
 * The workloads that miss caches and TLBs. Each goes to a random place in every round, so a cache
 * that holds a fraction of the places hits that often, whatever it evicts and whatever it
 * prefetches.
 */
#include "tools/validate/workloads.h"

#if HAVE_LOOPS
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE = 2 << 20,
    SMALLEST_CHASE = 4 << 10,
    FLUSHED_BYTES = 64 << 20,
    FLUSHED_ROUNDS = 1 << 15,
    CHASE_ROUNDS = 1 << 18,
    TLB_PAGES = 1 << 16,
    SMALLEST_TLB = 24,
    LARGEST_CODE_CACHE = 256 << 10
};

static size_t bytes_of(const struct workload *workload)
{
    return workload->loop.places * workload->loop.stride;
}

static int map(struct workload *workload, int advice)
{
    const size_t bytes = (bytes_of(workload) + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *area = mmap(NULL, bytes + HUGE_PAGE, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

    if (area == MAP_FAILED)
        return errno;

    /* A huge page must be aligned. */
    const size_t lead = HUGE_PAGE - (uintptr_t)area % HUGE_PAGE;
    (void)munmap(area, lead);
    workload->loop.memory = area + lead;
    workload->mapped = bytes + HUGE_PAGE - lead;
    (void)madvise(workload->loop.memory, workload->mapped, advice);
    return 0;
}

static void read_places(const struct loop *loop, uint64_t places)
{
    volatile char sum = 0;

    for (uint64_t place = 0; place < places; place++)
        sum = (char)(sum | loop->memory[place * loop->stride]);
}

/* Huge pages keep page walks out of the counts. Contents that differ keep pages from being merged.
 */
static int map_data(struct workload *workload, const struct machine *machine)
{
    if (workload->mapped)
        return 0;

    const int error = map(workload, machine->simulated ? MADV_NOHUGEPAGE : MADV_HUGEPAGE);
    for (size_t at = 0; !error && !machine->simulated && at < bytes_of(workload);
         at += machine->line)
        ((uint64_t *)(void *)(workload->loop.memory + at))[1] = at;
    return error;
}

static int fill_caches(struct workload *workload, const struct machine *machine)
{
    const int error = map_data(workload, machine);
    const uint64_t last_level = machine->data_cache[CACHE_LEVELS - 1] / machine->line;
    const uint64_t places = workload->loop.places;

    if (error)
        return error;
    if (machine->simulated) {
        read_places(&workload->loop, places < last_level ? places : last_level);
        return 0;
    }
    /* A cache that takes only what the level above it evicts needs several passes. */
    for (int pass = 0; pass < 3; pass++)
        read_places(&workload->loop, places);
    workload->run(&workload->loop);
    return 0;
}

static int flush_coming_places(struct workload *workload, const struct machine *machine)
{
    const int error = map_data(workload, machine);
    struct loop preview = workload->loop;

    if (error)
        return error;
    for (uint64_t round = 0; round < preview.rounds; round++)
        loop_flush(preview.memory + loop_next_offset(&preview));
    loop_finish_flushes();
    return 0;
}

/* Pages that are only read all share one page of zeros, which no TLB can merge into larger ones. */
static int map_zero_pages(struct workload *workload, const struct machine *machine)
{
    (void)machine;
    if (workload->mapped)
        return 0;

    const int error = map(workload, MADV_NOHUGEPAGE);
    if (!error)
        read_places(&workload->loop, workload->loop.places);
    return error;
}

static void call_places(struct loop *loop)
{
    for (uint64_t round = 0; round < loop->rounds; round++) {
        const char *address = loop->memory + loop_next_offset(loop);
        void (*call)(void);

        memcpy(&call, &address, sizeof call);
        call();
    }
}

static int map_code(struct workload *workload, const struct machine *machine)
{
    const size_t bytes = bytes_of(workload);

    if (!workload->mapped) {
        const int error = map(workload, MADV_HUGEPAGE);

        if (error)
            return error;
        for (size_t at = 0; at < bytes; at += machine->line)
            loop_write_return(workload->loop.memory + at, machine->line);
        __builtin___clear_cache(workload->loop.memory, workload->loop.memory + bytes);
    }
    if (mprotect(workload->loop.memory, workload->mapped, PROT_READ | PROT_EXEC) < 0)
        return errno;
    call_places(&workload->loop);
    return 0;
}

static struct workload *add_chase(struct workloads *workloads, const char *name, loop_function *run,
                                  size_t bytes)
{
    struct workload *workload = workloads_add(workloads, name, run);

    workload->prepare = fill_caches;
    workload->loop.stride = workloads->machine->line;
    workload->loop.places = bytes / workloads->machine->line;
    if (workload->loop.rounds > CHASE_ROUNDS)
        workload->loop.rounds = CHASE_ROUNDS;
    return workload;
}

/* Prefetchers and page walks can only add misses, to as many as `most` in a round. */
static struct range missing(const struct machine *machine, double fraction, double most)
{
    if (machine->simulated)
        return (struct range){fraction, fraction - 0.02, fraction + 0.02};
    return (struct range){fraction, 0.85 * fraction, most};
}

/* The misses at `level`, from 0, of a chase that fits in the level `home` and in none above it. */
static struct range misses_at(const struct workload *workload, const struct machine *machine,
                              int level, int home)
{
    static const double most[CACHE_LEVELS] = {1.4, 2.5, 2.5};
    /* Other threads and machines take part of a real cache, and most of all of the last. */
    static const double crowded_out[CACHE_LEVELS] = {0.05, 0.25, 0.4};
    size_t held = 0;

    if (level >= home)
        return (struct range){0, 0,
                              machine->simulated ? 0 : crowded_out[level == home ? level : 0]};
    if (workload->prepare == flush_coming_places)
        return missing(machine, 1, 3.5);
    /* A real cache need not hold copies of what those above it hold. */
    for (int above = 0; above <= level; above++)
        if (machine->data_cache[above])
            held = machine->data_cache[above] + (machine->simulated ? 0 : held);
    /* Beyond level 2's size, pages that are not huge also miss the TLB. */
    return missing(machine, 1 - (double)held / (double)bytes_of(workload),
                   home > 1 ? most[CACHE_LEVELS - 1] : most[level]);
}

static void answer_level(struct workload *workload, const struct machine *machine, int level,
                         int home)
{
    const int cache = L1 + level * CACHE_QUANTITIES;
    const bool stores = workload->run == loop_scatter;
    const struct range misses = misses_at(workload, machine, level, home);
    struct range requests =
        level ? misses_at(workload, machine, level - 1, home) : (struct range){1, 1, 1};

    answer_range(workload, cache + (stores ? WRITE_MISSES : READ_MISSES), misses);
    answer_range(workload, cache + (stores ? READ_MISSES : WRITE_MISSES),
                 (struct range){0, 0, machine->simulated ? 0 : 0.1});
    if (machine->simulated) {
        answer(workload, cache + (stores ? READS : WRITES), 0);
    } else {
        /* CPUs differ in whether a retry, a fill or an eviction is a request. */
        if (stores || level == 0)
            return;
        requests.high *= 2;
        answer_range(workload, cache + WRITES, (struct range){0, 0, 0});
    }
    answer_range(workload, cache + (stores ? WRITES : READS), requests);
    if (machine->simulated || level >= home)
        answer_range(workload, cache + HITS,
                     (struct range){requests.expected - misses.expected, requests.low - misses.high,
                                    requests.high - misses.low});
}

static void add_loads_and_stores(struct workloads *workloads, int home, size_t bytes)
{
    static const char *const homes[] = {"level-1", "level-2", "level-3", "memory"};
    const struct machine *machine = workloads->machine;

    for (int stores = 0; stores <= 1; stores++) {
        char name[sizeof workloads->all->name];

        (void)snprintf(name, sizeof name, "%s-%s", stores ? "scatter" : "chase", homes[home]);

        struct workload *chase =
            add_chase(workloads, name, stores ? loop_scatter : loop_chase, bytes);
        if (home == CACHE_LEVELS && !machine->simulated) {
            chase->prepare = flush_coming_places;
            chase->loop.rounds = FLUSHED_ROUNDS;
        }
        for (int level = 0; level < CACHE_LEVELS; level++)
            answer_level(chase, machine, level, home);
        answer_range(chase, CODE_MISSES, (struct range){0, 0, machine->simulated ? 0 : 0.05});
        if (!stores && (home == 0 || home == CACHE_LEVELS))
            answer_range(chase, ANY_CACHE_MISSES, chase->answers[L3 + READ_MISSES]);

        const double pages = (double)bytes / getpagesize();
        if (pages <= 3 * SMALLEST_TLB)
            answer_range(chase, TLB_MISSES,
                         (struct range){0, 0, pages > SMALLEST_TLB ? 1 - SMALLEST_TLB / pages : 0});
    }
}

/* Each chase is several times larger than the cache above, and at most half of its own. */
static void add_data_chases(struct workloads *workloads)
{
    const struct machine *machine = workloads->machine;
    const size_t *sizes = machine->data_cache;
    size_t above = sizes[0];

    add_loads_and_stores(workloads, 0,
                         above && above < 2 * (size_t)SMALLEST_CHASE ? above / 2 : SMALLEST_CHASE);
    for (int level = 1; level < CACHE_LEVELS; level++) {
        const size_t bytes = 4 * above < sizes[level] / 2 ? 4 * above : sizes[level] / 2;

        if (above && bytes >= 3 * above)
            add_loads_and_stores(workloads, level, bytes);
        if (sizes[level] || !machine->simulated)
            above = sizes[level];
    }
    /* The simulator ignores a flush. A real last level can be too large to outgrow. */
    add_loads_and_stores(workloads, CACHE_LEVELS, machine->simulated ? 8 * above : FLUSHED_BYTES);
}

static void add_pages(struct workloads *workloads)
{
    struct workload *pages = add_chase(workloads, "pages", loop_chase, 0);

    pages->prepare = map_zero_pages;
    pages->loop.places = TLB_PAGES;
    pages->loop.stride = (uint64_t)getpagesize();
    answer_range(
        pages, TLB_MISSES,
        missing(workloads->machine, 1 - (double)workloads->machine->tlb_entries / TLB_PAGES, 1.6));
}

static void read_in_order(struct loop *loop)
{
    read_places(loop, loop->rounds);
}

/* The simulated prefetcher takes all but the first two lines of each 4 KB. */
static void add_stream(struct workloads *workloads)
{
    const struct machine *machine = workloads->machine;
    struct workload *stream = workloads_add(workloads, "stream", read_in_order);

    stream->prepare = map_data;
    stream->loop.stride = machine->line;
    stream->loop.rounds = stream->loop.places =
        8 * machine->data_cache[CACHE_LEVELS - 1] / machine->line;
    answer(stream, PREFETCH_MISSES, machine->prefetches ? 1 - 2 * (double)machine->line / 4096 : 0);
}

static void add_calls(struct workloads *workloads)
{
    const struct machine *machine = workloads->machine;
    const size_t cache = machine->code_cache ? machine->code_cache : LARGEST_CODE_CACHE;
    const size_t times = machine->simulated ? 4 : 16;
    struct workload *calls = add_chase(workloads, "calls", call_places, times * cache);

    calls->prepare = map_code;
    /* The front end fetches ahead, both at the wrong target and at the right one. */
    answer_range(calls, CODE_MISSES, missing(machine, 1 - 1 / (double)times, 12));
    answer(calls, L1 + READ_MISSES, 0);
    answer(calls, L1 + WRITE_MISSES, 0);
    /* Walks for instructions go through the data cache. */
    calls->answers[L1 + READ_MISSES].high = machine->simulated ? 0 : 0.25;
}

void workloads_add_chases(struct workloads *workloads)
{
    add_data_chases(workloads);
    add_pages(workloads);
    if (workloads->machine->simulated)
        add_stream(workloads);
    add_calls(workloads);
}
#endif
