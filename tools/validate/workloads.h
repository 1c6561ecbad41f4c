/* The workloads, and what one round of each must count. docs/validation.md gives the reasoning. */
#ifndef TOOLS_VALIDATE_WORKLOADS_H
#define TOOLS_VALIDATE_WORKLOADS_H

#include "tools/validate/bench.h"
#include "tools/validate/loops.h"

/* What happens at a level of cache. A request is a load or a store that reaches it. */
enum { READS, WRITES, READ_MISSES, WRITE_MISSES, HITS, CACHE_QUANTITIES };

enum quantity {
    INSTRUCTIONS,
    CYCLES,
    LOADS,
    STORES,
    TAKEN,
    UNTAKEN,
    JUMPS,
    CONDITIONALS,
    PREDICTED,
    MISPREDICTED,
    CODE_MISSES,
    TLB_MISSES,
    ANY_CACHE_MISSES, /* known only where every level gives the same answer */
    /* Floating-point instructions by operation, in the order of enum float_operation. */
    FLOAT_ADDS,
    FLOAT_MULTIPLIES,
    FLOAT_FMAS,
    FLOAT_DIVIDES,
    FLOAT_ROOTS,
    SCALARS,
    SINGLE_VECTORS,
    DOUBLE_VECTORS,
    SINGLE_OPERATIONS,
    DOUBLE_OPERATIONS,
    L1,
    L2 = L1 + CACHE_QUANTITIES,
    L3 = L2 + CACHE_QUANTITIES,
    QUANTITIES = L3 + CACHE_QUANTITIES
};

#define BIT(quantity) (UINT64_C(1) << (quantity))

struct range {
    double expected, low, high;
};

struct workload {
    char name[32];
    loop_function *run;
    struct loop loop;
    /* If set, puts memory and caches in order before each run. Returns 0 or an errno. */
    int (*prepare)(struct workload *workload, const struct bench *bench);
    size_t mapped; /* the bytes at loop.memory that are to be unmapped */
    uint64_t known; /* a bit for each quantity that has an answer */
    struct range answers[QUANTITIES];
};

struct workloads {
    struct workload *all;
    size_t count;
    const struct bench *bench;
};

/* There are none on other architectures than x86-64 and arm64. */
struct workloads workloads_create(const struct bench *bench);
void workloads_free(struct workloads *workloads);

/* For the files that define workloads. The result lasts until the next is added. */
struct workload *workloads_add(struct workloads *workloads, const char *name, loop_function *run);
void workloads_add_chases(struct workloads *workloads);

static inline void answer_range(struct workload *workload, int quantity, struct range range)
{
    workload->known |= BIT(quantity);
    workload->answers[quantity] = range;
}

static inline void answer(struct workload *workload, int quantity, double count)
{
    answer_range(workload, quantity, (struct range){count, count, count});
}

#endif
