/* The workloads, and what one round of each must count. docs/validation.md gives the reasoning. */
#ifndef TOOLS_VALIDATE_WORKLOADS_H
#define TOOLS_VALIDATE_WORKLOADS_H

#include "tools/validate/loops.h"
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Where the workloads run: one CPU or the simulator, and its caches. */

enum { CACHE_LEVELS = 3 };

struct machine {
    uint32_t backend;
    bool simulated;
    int cpu;
    size_t line;
    /* In bytes, and 0 for a cache that is absent or of unknown size. */
    size_t data_cache[CACHE_LEVELS], code_cache;
    /* These are known only in the simulator. */
    size_t tlb_entries;
    bool prefetches;
};

/* Keeps the thread on its CPU, as the cores of a hybrid CPU differ. Reports its own failure. */
bool machine_set_up(struct machine *machine, uint32_t backend);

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
    PREFETCH_MISSES, /* known only in the simulator */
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
    int (*prepare)(struct workload *workload, const struct machine *machine);
    size_t mapped; /* the bytes at loop.memory that are to be unmapped */
    uint64_t known; /* a bit for each quantity that has an answer */
    struct range answers[QUANTITIES];
};

struct workloads {
    struct workload *all;
    size_t count;
    const struct machine *machine;
};

/* There are none on other architectures than x86-64 and arm64. */
struct workloads workloads_create(const struct machine *machine);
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

/* What each name promises to count, in the quantities for which workloads have answers. */

/* The numbers have a bit for each enum quantity. */
struct meaning {
    const char *name;
    uint64_t sum;
    /* Where CPUs are known to differ, a definition that is marked approximate may do so too. */
    uint64_t may_add, may_omit;
};

/* NULL if no workload tests the event. Sets *generic if the kernel chooses what it counts. */
const struct meaning *meaning_of(const char *event, bool *generic);

/* One event, counted over each workload that has an answer for it. */

enum verdict { AGREES, DISAGREES, UNAVAILABLE, VERDICTS };

struct outcome {
    const char *workload;
    int64_t expected, low, high, count;
};

struct check {
    char *event;
    enum verdict verdict;
    char *reason; /* why it is unavailable, or NULL */
    /* These have values once the event has been opened. */
    uint32_t backend, status;
    bool approximate;
    char *formula, *note;
    struct outcome *outcomes; /* none if it is unavailable */
    size_t count;
};

struct checks {
    struct check *all;
    size_t count;
};

static inline enum verdict outcome_verdict(const struct outcome *outcome)
{
    return outcome->low <= outcome->count && outcome->count <= outcome->high ? AGREES : DISAGREES;
}

/* Fills in a check that has only its event. */
void check_run(struct check *check, struct workloads *workloads);
void check_free(struct check *check);

/* Far quicker: whether the event opens, and then counts nothing in a workload that causes it. */
bool check_reads_zero(const char *event, struct workloads *workloads);

/* The first outcome that disagrees, or else the first that is not a control. NULL if it has none.
 */
const struct outcome *check_deciding_outcome(const struct check *check);

size_t checks_with(const struct checks *checks, enum verdict verdict);

/* Without `every_workload`, an event has one line, and one more for each further disagreement. */
void checks_print_text(const struct checks *checks, const struct machine *machine,
                       bool every_workload);
void checks_print_json(const struct checks *checks, const struct machine *machine);

#endif
