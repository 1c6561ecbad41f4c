#include "backends/sim/measures.h"
#include "lib/base/array.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include <stdio.h>
#include <stdlib.h>

/* The type of a term whose config is an index of `measures`. No PMU has it. */
#define MEASURE_TYPE UINT32_MAX

enum family {
    INSTRUCTIONS,
    ACCESSES,
    FETCHES,
    LEVEL_1,
    LEVEL_2,
    LAST_LEVEL,
    PREFETCHES,
    TLBS,
    BRANCHES,
    OUTCOMES,
    MISSED,
    ARITHMETIC,
    VECTORS,
    CYCLES
};

static const struct {
    uint32_t parts; /* that the model needs for it */
    const char *note;
} families[] = {
    [INSTRUCTIONS] = {0, "User mode only. Each round of a repeated string instruction counts."},
    [ACCESSES] = {ANP_SIM_KINDS, "User mode only. An instruction that modifies memory is a load "
                                 "and a store. Only the program's own prefetches reach level 1."},
    [FETCHES] = {ANP_SIM_KINDS,
                 "Each instruction is one fetch, where a CPU fetches several at once."},
    [LEVEL_1] = {ANP_SIM_CACHES, "The model has no speculation, its prefetcher does not fill level "
                                 "1, and all threads share its caches."},
    [LEVEL_2] = {ANP_SIM_CACHES,
                 "Data and total counts include prefetches; reads, writes, loads and stores do "
                 "not. There are no write-backs, and all threads share the caches."},
    [LAST_LEVEL] = {ANP_SIM_CACHES,
                    "Data and total counts include prefetches; reads, writes, loads and stores do "
                    "not. There are no write-backs, and all threads share the caches."},
    [PREFETCHES] = {ANP_SIM_CACHES,
                    "These are the program's prefetches and the prefetcher's that miss level 2. "
                    "The prefetcher follows only neighbouring lines within 4 KB."},
    [TLBS] = {ANP_SIM_TLBS,
              "Each TLB has one level and one size of page, and all threads share it."},
    [BRANCHES] = {ANP_SIM_KINDS, "User mode only. Calls and returns are unconditional branches."},
    [OUTCOMES] = {ANP_SIM_PREDICTOR, "Only conditional branches count."},
    [MISSED] = {ANP_SIM_PREDICTOR,
                "The model's predictor is far simpler than a CPU's, and never misses a return."},
    [ARITHMETIC] =
        {ANP_SIM_KINDS,
         "Adds, subtractions, multiplies, divides and square roots count. A fused multiply-add is "
         "one instruction and two operations in each lane. x87 counts as double precision."},
    [VECTORS] = {ANP_SIM_KINDS,
                 "Only instructions of floating-point arithmetic on several lanes count."},
    [CYCLES] = {ANP_SIM_CACHES | ANP_SIM_PREDICTOR,
                "An estimate: 1 for an instruction, 10 for a level 1 miss or a mispredicted "
                "branch, and 100 for a last-level miss."},
};

/* As formulas show them. */
static const char *const count_names[ANP_SIM_COUNTS] = {"instructions",
                                                        "loads",
                                                        "stores",
                                                        "software_prefetches",
                                                        "conditional_branches",
                                                        "direct_branches",
                                                        "indirect_branches",
                                                        "single_operations",
                                                        "double_operations",
                                                        "single_vectors",
                                                        "double_vectors",
                                                        "adds",
                                                        "multiplies",
                                                        "divides",
                                                        "square_roots",
                                                        "multiply_adds",
                                                        "taken_branches",
                                                        "conditional_misses",
                                                        "indirect_misses",
                                                        "stream_prefetches",
                                                        "l1_fetch_misses",
                                                        "l1_load_misses",
                                                        "l1_store_misses",
                                                        "l1_prefetch_misses",
                                                        "l2_fetch_misses",
                                                        "l2_load_misses",
                                                        "l2_store_misses",
                                                        "l2_prefetch_misses",
                                                        "ll_fetch_misses",
                                                        "ll_load_misses",
                                                        "ll_store_misses",
                                                        "ll_prefetch_misses",
                                                        "tlb_fetch_misses",
                                                        "tlb_load_misses",
                                                        "tlb_store_misses",
                                                        "tlb_prefetch_misses"};

/* Sets of counts. Those that take a level are its misses. */
#define C(count) (UINT64_C(1) << ANP_##count)
#define FETCH(level) C(level##_FETCH_MISSES)
#define LOAD(level) C(level##_LOAD_MISSES)
#define STORE(level) C(level##_STORE_MISSES)
#define PREFETCH(level) C(level##_PREFETCH_MISSES)
#define DEMAND(level) (LOAD(level) + STORE(level))
#define ALL_DATA(level) (DEMAND(level) + PREFETCH(level))
#define ALL(level) (FETCH(level) + ALL_DATA(level))
#define DATA (C(LOADS) + C(STORES))
#define MISPREDICTED (C(CONDITIONAL_MISSES) + C(INDIRECT_MISSES))

static const struct measure {
    const char *names; /* presets and generic events, each between spaces */
    enum family family;
    struct anp_sim_formula formula;
} measures[] = {
    {" PAPI_TOT_INS instructions ", INSTRUCTIONS, {.plus = C(INSTRUCTIONS)}},
    {" PAPI_LD_INS PAPI_L1_DCR L1-dcache-loads ", ACCESSES, {.plus = C(LOADS)}},
    {" PAPI_SR_INS PAPI_L1_DCW PAPI_L1_TCW L1-dcache-stores ", ACCESSES, {.plus = C(STORES)}},
    {" PAPI_LST_INS PAPI_L1_DCA ", ACCESSES, {.plus = DATA}},
    {" L1-dcache-prefetches ", ACCESSES, {.plus = C(SOFTWARE_PREFETCHES)}},
    {" PAPI_L1_ICA PAPI_L1_ICR L1-icache-loads iTLB-loads ", FETCHES, {.plus = C(INSTRUCTIONS)}},
    {" PAPI_L1_TCA ", FETCHES, {.plus = C(INSTRUCTIONS) + DATA}},
    {" PAPI_L1_TCR ", FETCHES, {.plus = C(INSTRUCTIONS) + C(LOADS)}},
    {" PAPI_L1_ICM L1-icache-load-misses ", LEVEL_1, {.plus = FETCH(L1)}},
    {" PAPI_L1_LDM L1-dcache-load-misses ", LEVEL_1, {.plus = LOAD(L1)}},
    {" PAPI_L1_STM L1-dcache-store-misses ", LEVEL_1, {.plus = STORE(L1)}},
    {" L1-dcache-prefetch-misses ", LEVEL_1, {.plus = PREFETCH(L1)}},
    {" PAPI_L1_DCM ", LEVEL_1, {.plus = DEMAND(L1)}},
    {" PAPI_L1_TCM ", LEVEL_1, {.plus = FETCH(L1) + DEMAND(L1)}},
    {" PAPI_L1_DCH ", LEVEL_1, {.plus = DATA, .minus = DEMAND(L1)}},
    {" PAPI_L1_ICH ", LEVEL_1, {.plus = C(INSTRUCTIONS), .minus = FETCH(L1)}},
    {" PAPI_L1_TCH ", LEVEL_1, {.plus = C(INSTRUCTIONS) + DATA, .minus = FETCH(L1) + DEMAND(L1)}},
    {" PAPI_L2_ICA PAPI_L2_ICR ", LEVEL_2, {.plus = FETCH(L1)}},
    {" PAPI_L2_DCR ", LEVEL_2, {.plus = LOAD(L1)}},
    {" PAPI_L2_DCW PAPI_L2_TCW ", LEVEL_2, {.plus = STORE(L1)}},
    {" PAPI_L2_TCR ", LEVEL_2, {.plus = FETCH(L1) + LOAD(L1)}},
    {" PAPI_L2_DCA ", LEVEL_2, {.plus = ALL_DATA(L1) + C(STREAM_PREFETCHES)}},
    {" PAPI_L2_TCA ", LEVEL_2, {.plus = ALL(L1) + C(STREAM_PREFETCHES)}},
    {" PAPI_L2_ICM ", LEVEL_2, {.plus = FETCH(L2)}},
    {" PAPI_L2_LDM ", LEVEL_2, {.plus = LOAD(L2)}},
    {" PAPI_L2_STM ", LEVEL_2, {.plus = STORE(L2)}},
    {" PAPI_L2_DCM ", LEVEL_2, {.plus = ALL_DATA(L2)}},
    {" PAPI_L2_TCM ", LEVEL_2, {.plus = ALL(L2)}},
    {" PAPI_L2_ICH ", LEVEL_2, {.plus = FETCH(L1), .minus = FETCH(L2)}},
    {" PAPI_L2_DCH ",
     LEVEL_2,
     {.plus = ALL_DATA(L1) + C(STREAM_PREFETCHES), .minus = ALL_DATA(L2)}},
    {" PAPI_L2_TCH ", LEVEL_2, {.plus = ALL(L1) + C(STREAM_PREFETCHES), .minus = ALL(L2)}},
    {" PAPI_L3_ICA PAPI_L3_ICR ", LAST_LEVEL, {.plus = FETCH(L2)}},
    {" PAPI_L3_DCR LLC-loads ", LAST_LEVEL, {.plus = LOAD(L2)}},
    {" PAPI_L3_DCW PAPI_L3_TCW LLC-stores ", LAST_LEVEL, {.plus = STORE(L2)}},
    {" PAPI_L3_TCR ", LAST_LEVEL, {.plus = FETCH(L2) + LOAD(L2)}},
    {" PAPI_L3_DCA ", LAST_LEVEL, {.plus = ALL_DATA(L2)}},
    {" PAPI_L3_TCA cache-references ", LAST_LEVEL, {.plus = ALL(L2)}},
    {" PAPI_L3_ICM ", LAST_LEVEL, {.plus = FETCH(LL)}},
    {" PAPI_L3_LDM LLC-load-misses ", LAST_LEVEL, {.plus = LOAD(LL)}},
    {" PAPI_L3_STM LLC-store-misses ", LAST_LEVEL, {.plus = STORE(LL)}},
    {" PAPI_L3_DCM ", LAST_LEVEL, {.plus = ALL_DATA(LL)}},
    {" PAPI_L3_TCM cache-misses ", LAST_LEVEL, {.plus = ALL(LL)}},
    {" PAPI_L3_ICH ", LAST_LEVEL, {.plus = FETCH(L2), .minus = FETCH(LL)}},
    {" PAPI_L3_DCH ", LAST_LEVEL, {.plus = ALL_DATA(L2), .minus = ALL_DATA(LL)}},
    {" PAPI_L3_TCH ", LAST_LEVEL, {.plus = ALL(L2), .minus = ALL(LL)}},
    {" PAPI_PRF_DM LLC-prefetches ", PREFETCHES, {.plus = PREFETCH(L2)}},
    {" LLC-prefetch-misses ", PREFETCHES, {.plus = PREFETCH(LL)}},
    {" dTLB-loads ", ACCESSES, {.plus = C(LOADS)}},
    {" dTLB-stores ", ACCESSES, {.plus = C(STORES)}},
    {" dTLB-prefetches ", ACCESSES, {.plus = C(SOFTWARE_PREFETCHES)}},
    {" PAPI_TLB_IM iTLB-load-misses ", TLBS, {.plus = FETCH(TLB)}},
    {" dTLB-load-misses ", TLBS, {.plus = LOAD(TLB)}},
    {" dTLB-store-misses ", TLBS, {.plus = STORE(TLB)}},
    {" dTLB-prefetch-misses ", TLBS, {.plus = PREFETCH(TLB)}},
    {" PAPI_TLB_DM ", TLBS, {.plus = DEMAND(TLB)}},
    {" PAPI_TLB_TL ", TLBS, {.plus = FETCH(TLB) + DEMAND(TLB)}},
    {" PAPI_BR_CN ", BRANCHES, {.plus = C(CONDITIONAL_BRANCHES)}},
    {" PAPI_BR_UCN ", BRANCHES, {.plus = C(DIRECT_BRANCHES) + C(INDIRECT_BRANCHES)}},
    {" PAPI_BR_INS branches branch-loads ",
     BRANCHES,
     {.plus = C(CONDITIONAL_BRANCHES) + C(DIRECT_BRANCHES) + C(INDIRECT_BRANCHES)}},
    {" PAPI_BR_TKN ", OUTCOMES, {.plus = C(TAKEN_BRANCHES)}},
    {" PAPI_BR_NTK ", OUTCOMES, {.plus = C(CONDITIONAL_BRANCHES), .minus = C(TAKEN_BRANCHES)}},
    {" PAPI_BR_MSP ", MISSED, {.plus = C(CONDITIONAL_MISSES)}},
    {" PAPI_BR_PRC ", MISSED, {.plus = C(CONDITIONAL_BRANCHES), .minus = C(CONDITIONAL_MISSES)}},
    {" PAPI_BTAC_M ", MISSED, {.plus = C(INDIRECT_MISSES)}},
    {" branch-misses branch-load-misses ", MISSED, {.plus = MISPREDICTED}},
    {" PAPI_SP_OPS ", ARITHMETIC, {.plus = C(SINGLE_OPERATIONS)}},
    {" PAPI_DP_OPS ", ARITHMETIC, {.plus = C(DOUBLE_OPERATIONS)}},
    {" PAPI_FP_OPS ", ARITHMETIC, {.plus = C(SINGLE_OPERATIONS) + C(DOUBLE_OPERATIONS)}},
    {" PAPI_FP_INS ",
     ARITHMETIC,
     {.plus = C(ADDS) + C(MULTIPLIES) + C(DIVIDES) + C(SQUARE_ROOTS) + C(MULTIPLY_ADDS)}},
    {" PAPI_FAD_INS ", ARITHMETIC, {.plus = C(ADDS)}},
    {" PAPI_FML_INS ", ARITHMETIC, {.plus = C(MULTIPLIES)}},
    {" PAPI_FDV_INS ", ARITHMETIC, {.plus = C(DIVIDES)}},
    {" PAPI_FSQ_INS ", ARITHMETIC, {.plus = C(SQUARE_ROOTS)}},
    {" PAPI_FMA_INS ", ARITHMETIC, {.plus = C(MULTIPLY_ADDS)}},
    {" PAPI_VEC_SP ", VECTORS, {.plus = C(SINGLE_VECTORS)}},
    {" PAPI_VEC_DP ", VECTORS, {.plus = C(DOUBLE_VECTORS)}},
    {" PAPI_VEC_INS ", VECTORS, {.plus = C(SINGLE_VECTORS) + C(DOUBLE_VECTORS)}},
    {" PAPI_TOT_CYC cycles ",
     CYCLES,
     {.plus = C(INSTRUCTIONS), .tens = FETCH(L1) + DEMAND(L1) + MISPREDICTED, .hundreds = ALL(LL)}},
};

const struct anp_sim_formula *anp_sim_formula_of(uint64_t config)
{
    return &measures[config].formula;
}

uint32_t anp_sim_parts_for(uint64_t config)
{
    return families[measures[config].family].parts;
}

static void spell_counts(struct anp_text *text, uint64_t counts, const char *first,
                         const char *others)
{
    for (const char *sign = first; counts; counts &= counts - 1, sign = others)
        anp_text_add(text, "%s%s", sign, count_names[__builtin_ctzll(counts)]);
}

static int spell_formula(const struct anp_sim_formula *formula, char **spelling)
{
    struct anp_text text = {0};

    spell_counts(&text, formula->plus, "", " + ");
    spell_counts(&text, formula->minus, " - ", " - ");
    spell_counts(&text, formula->tens, " + 10 * (", " + ");
    spell_counts(&text, formula->hundreds, ") + 100 * (", " + ");
    anp_text_add(&text, "%s", formula->tens ? ")" : "");
    return anp_text_finish(&text, spelling);
}

/* That of this process's simulation; or, outside one, what a simulation would have. */
static int find_geometry(struct anp_sim_geometry *geometry)
{
    const struct anp_sim_shared *shared = anp_sim_around();

    if (!shared || shared->model != ANP_SIM_MODEL)
        return anp_sim_parse_geometry(NULL, geometry);
    *geometry = shared->geometry;
    return 0;
}

/* The index of the measure, or an error. */
static int find_measure(const char *name)
{
    char padded[sizeof(anp_generic_name) + 2];

    (void)snprintf(padded, sizeof padded, " %s ", name);
    for (size_t i = 0; i < ANP_LENGTH(measures); i++)
        if (strstr(measures[i].names, padded))
            return (int)i;
    return anp_fail(
        ANYPAPI_EUNAVAILABLE,
        "the simulator does not model it. \"anypapi list -b sim\" shows what it gives.");
}

static int define_preset(uint32_t kind, const char *name, const struct anp_lookup *lookup,
                         struct anp_event **event)
{
    if (kind != ANYPAPI_KIND_PRESET)
        return ANP_OTHER_FORM;

    const int index = find_measure(name);
    if (index < 0)
        return index;

    const struct anp_term term = anp_term_of(MEASURE_TYPE, (uint64_t)index, lookup);
    return anp_event_of_term(kind, &term, name, event);
}

static int measure_of(const struct anp_term *term)
{
    anp_generic_name name;

    if (term->source != ANP_CORE)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "in a simulation it would measure Valgrind, and not the program. Count it "
                        "in a run without \"-b sim\".");
    if (!(term->domain & ANYPAPI_USER) || term->exclude_host)
        return anp_fail(ANYPAPI_EUNAVAILABLE, "the simulator runs only the program's user mode.");
    if (term->type == MEASURE_TYPE)
        return (int)term->config;
    if (term->every_core && anp_generic_perf_name(term, name))
        return find_measure(name);
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "the simulator has no native events. Use a preset or a generic name, such as "
                    "PAPI_L3_TCM or cache-misses.");
}

static int turn_into_measure(struct anp_term *term)
{
    const int index = measure_of(term);

    if (index < 0)
        return index;
    term->type = MEASURE_TYPE;
    term->config = (uint64_t)index;
    term->domain = ANYPAPI_USER;

    char *spelling = NULL;
    int result = spell_formula(&measures[index].formula, &spelling);
    if (result == 0)
        result = anp_copy_string(&term->name, spelling);
    free(spelling);
    return result;
}

/* Says how the event differs from hardware's, and on which caches its count depends. */
static int add_note(struct anp_event *event)
{
    struct anp_sim_geometry geometry;
    struct anp_text text = {0};
    char *note = NULL;
    unsigned noted = 0;
    bool uses_caches = false;
    int result = find_geometry(&geometry);

    if (result < 0)
        return result;
    for (size_t i = 0; i < event->term_count; i++)
        if (measures[event->terms[i].config].family == LEVEL_2 &&
            !geometry.caches[ANP_SIM_L2].bytes)
            return anp_fail(ANYPAPI_EUNAVAILABLE, "the simulated level 2 cache is off. Give it a "
                                                  "size with --caches, as in L2=512K:8:64.");
    for (size_t i = 0; i < event->term_count; i++) {
        const enum family family = measures[event->terms[i].config].family;

        if (!(noted >> family & 1))
            anp_text_add(&text, "%s%s", noted ? " " : "", families[family].note);
        noted |= 1U << family;
        uses_caches |= (families[family].parts & (ANP_SIM_CACHES | ANP_SIM_TLBS)) != 0;
    }
    anp_text_add(&text, ANP_SIM_MODEL_LABEL "%d.", ANP_SIM_MODEL);
    if (uses_caches)
        anp_text_add(&text, ANP_SIM_CACHES_LABEL "%s.", geometry.text);
    event->approximate |= (noted & 1U << CYCLES) != 0;
    result = anp_text_finish(&text, &note);
    if (result == 0)
        result = anp_event_set_note(event, note);
    free(note);
    return result;
}

int anp_sim_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup ours = *lookup;

    ours.backend_defines = define_preset;

    int result = anp_resolve(name, &ours, event);
    for (size_t i = 0; result == 0 && i < (*event)->term_count; i++)
        result = turn_into_measure(&(*event)->terms[i]);
    if (result == 0)
        result = add_note(*event);
    if (result < 0) {
        anp_event_free(*event);
        *event = NULL;
    }
    return result;
}

/* A measure is made of nothing that has a name of its own. */
int anp_sim_define(const char *name, struct anp_event **definition)
{
    return anp_event_of_term(ANYPAPI_KIND_NATIVE, &(struct anp_term){.type = MEASURE_TYPE}, name,
                             definition);
}
