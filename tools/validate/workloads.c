/* The list of workloads, and the answers of those that stay inside the core. */
#include "tools/validate/workloads.h"
#include "tools/cli.h"
#include <sys/mman.h>

struct workload *workloads_add(struct workloads *workloads, const char *name, loop_function *run)
{
    static _Alignas(LOOP_BYTES) char lines[LOOP_BYTES];
    struct workload *workload =
        cli_need(anp_append(&workloads->all, &workloads->count, sizeof *workload));

    *workload = (struct workload){
        .run = run,
        .loop = {.rounds = workloads->machine->simulated ? 1 << 16 : 1 << 20,
                 .random = workloads->count,
                 .memory = lines},
    };
    (void)snprintf(workload->name, sizeof workload->name, "%s", name);
    return workload;
}

#if HAVE_LOOPS
static void answer_none(struct workload *workload, int first, int last)
{
    for (int quantity = first; quantity <= last; quantity++)
        answer(workload, quantity, 0);
}

/* A loop with no surprise in it. The answers include the two instructions that end a round. */
static struct workload *add_plain(struct workloads *workloads, const char *name, loop_function *run,
                                  int instructions)
{
    struct workload *workload = workloads_add(workloads, name, run);

    answer(workload, INSTRUCTIONS, instructions + 2);
    answer_none(workload, LOADS, MISPREDICTED);
    answer(workload, TAKEN, 1);
    answer(workload, CONDITIONALS, 1);
    answer(workload, PREDICTED, 1);
    return workload;
}

static void add_arithmetic(struct workloads *workloads)
{
    struct workload *adds = add_plain(workloads, "adds", loop_adds, LOOP_ADDS);

    answer_none(adds, CODE_MISSES, QUANTITIES - 1);
    /* The simulator has no clock, so there is no right answer for its estimate of cycles. */
    if (!workloads->machine->simulated)
        answer_range(adds, CYCLES, (struct range){LOOP_ADDS, 0.95 * LOOP_ADDS, 1.6 * LOOP_ADDS});

    struct workload *multiplies =
        add_plain(workloads, "multiplies", loop_multiplies, LOOP_MULTIPLIES);
    if (!workloads->machine->simulated)
        answer_range(
            multiplies, CYCLES,
            (struct range){3 * LOOP_MULTIPLIES, 1.9 * LOOP_MULTIPLIES, 7 * LOOP_MULTIPLIES});
    add_plain(workloads, "empty", loop_empty, 0);
}

static void answer_accesses(struct workload *workload, const struct machine *machine, int loads,
                            int stores)
{
    /* A real cache also sees accesses that were tried again, or merged. */
    const double low = machine->simulated ? 1 : 0.9;
    const double high = machine->simulated ? 1 : 1.2;
    const int both = loads + stores;

    answer(workload, LOADS, loads);
    answer(workload, STORES, stores);
    answer_none(workload, L1, L2 - 1);
    answer_range(workload, L1 + READS, (struct range){loads, low * loads, high * loads});
    answer_range(workload, L1 + WRITES, (struct range){stores, low * stores, high * stores});
    answer_range(workload, L1 + HITS, (struct range){both, low * both, high * both});
}

static void add_accesses(struct workloads *workloads)
{
#ifdef __x86_64__
    const int loading = LOOP_LOADS;
#else
    const int loading = 2 * LOOP_LOADS; /* the addition is an instruction of its own */
#endif

    answer_accesses(add_plain(workloads, "loads", loop_loads, loading), workloads->machine,
                    LOOP_LOADS, 0);
    answer_accesses(add_plain(workloads, "stores", loop_stores, LOOP_STORES), workloads->machine, 0,
                    LOOP_STORES);
}

static void answer_conditionals(struct workload *workload, double taken, double untaken)
{
    answer(workload, TAKEN, 1 + taken);
    answer(workload, UNTAKEN, untaken);
    answer(workload, CONDITIONALS, 1 + taken + untaken);
    answer(workload, PREDICTED, 1 + taken + untaken);
}

static void add_branches(struct workloads *workloads)
{
    answer_conditionals(add_plain(workloads, "taken", loop_taken, LOOP_TAKEN), LOOP_TAKEN, 0);
    answer_conditionals(add_plain(workloads, "untaken", loop_untaken, LOOP_UNTAKEN), 0,
                        LOOP_UNTAKEN);
    answer(add_plain(workloads, "jumps", loop_jumps, LOOP_JUMPS), JUMPS, LOOP_JUMPS);

    /* JUMPS has no answer here, which keeps out PAPI_BR_INS: some cores count it speculatively. */
    struct workload *coin = workloads_add(workloads, "coin", loop_coin);
    answer_conditionals(coin, 0.5, 0.5);
    answer_range(coin, MISPREDICTED, (struct range){0.5, 0.47, 0.6});
    answer_range(coin, PREDICTED, (struct range){1.5, 1.4, 1.53});
}

static void add_float(struct float_loop loop, void *workloads)
{
    static const char *const operations[] = {"add", "multiply", "fma", "divide", "root"};
    const bool single = loop.element_bits == 32;
    const unsigned elements = loop.vector_bits ? loop.vector_bits / loop.element_bits : 1;
    char *name = cli_format("%s-%s-x%u%s", operations[loop.operation], single ? "single" : "double",
                            elements, loop.scalable ? "-sve" : "");
    struct workload *workload = workloads_add(workloads, name, loop.run);
    const int vectors = single ? SINGLE_VECTORS : DOUBLE_VECTORS;

    free(name);
    answer_none(workload, FLOAT_ADDS, DOUBLE_OPERATIONS);
    answer(workload, FLOAT_ADDS + (int)loop.operation, LOOP_FLOATS);
    answer(workload, loop.vector_bits ? vectors : SCALARS, LOOP_FLOATS);
    answer(workload, single ? SINGLE_OPERATIONS : DOUBLE_OPERATIONS,
           LOOP_FLOATS * elements * (loop.operation == FLOAT_FMA ? 2 : 1));
}
#endif

struct workloads workloads_create(const struct machine *machine)
{
    struct workloads workloads = {.machine = machine};

#if HAVE_LOOPS
    add_arithmetic(&workloads);
    add_accesses(&workloads);
    add_branches(&workloads);
    workloads_add_chases(&workloads);
    loop_list_floats(add_float, &workloads);
#endif
    return workloads;
}

void workloads_free(struct workloads *workloads)
{
    for (size_t i = 0; i < workloads->count; i++)
        if (workloads->all[i].mapped)
            (void)munmap(workloads->all[i].loop.memory, workloads->all[i].mapped);
    free(workloads->all);
}
