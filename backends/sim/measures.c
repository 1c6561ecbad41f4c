#include "backends/sim/measures.h"
#include "backends/sim/callgrind.h"
#include "lib/base/array.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include <stdio.h>
#include <stdlib.h>

/* The type of a term whose config is an index of `measures`. No PMU has it. */
#define MEASURE_TYPE UINT32_MAX

enum family { INSTRUCTIONS, ACCESSES, FETCHES, LEVEL_1, LAST_LEVEL, BRANCHES, MISSED, CYCLES };

static const struct {
    const char *note;
    bool uses_caches;
} families[] = {
    [INSTRUCTIONS] = {"User mode only. Each round of a repeated string instruction counts.", false},
    [ACCESSES] = {"User mode only. An instruction that modifies memory counts as a store alone.",
                  false},
    [FETCHES] = {"Each instruction is one fetch, where a CPU fetches several at once.", false},
    [LEVEL_1] = {"The model has no prefetching or speculation, and all threads share its caches.",
                 true},
    [LAST_LEVEL] = {"The model has no level 2 cache, prefetching or write-backs, and all threads "
                    "share its caches.",
                    true},
    [BRANCHES] = {"Direct jumps, direct calls and returns are not counted.", false},
    [MISSED] = {"The model's predictor is far simpler than a CPU's, and never misses a return.",
                false},
    [CYCLES] = {"An estimate: 1 for an instruction, 10 for a level 1 miss or a mispredicted "
                "branch, and 100 for a last-level miss.",
                true},
};

static const struct measure {
    const char *names; /* presets and generic events, each between spaces */
    const char *formula;
    enum family family;
    int8_t weights[ANP_SIM_COSTS];
} measures[] = {
    {" PAPI_TOT_INS instructions ", "Ir", INSTRUCTIONS, {[ANP_IR] = 1}},
    {" PAPI_LD_INS PAPI_L1_DCR L1-dcache-loads ", "Dr", ACCESSES, {[ANP_DR] = 1}},
    {" PAPI_SR_INS PAPI_L1_DCW PAPI_L1_TCW L1-dcache-stores ", "Dw", ACCESSES, {[ANP_DW] = 1}},
    {" PAPI_LST_INS PAPI_L1_DCA ", "Dr + Dw", ACCESSES, {[ANP_DR] = 1, [ANP_DW] = 1}},
    {" PAPI_L1_ICA PAPI_L1_ICR L1-icache-loads ", "Ir", FETCHES, {[ANP_IR] = 1}},
    {" PAPI_L1_TCA ", "Ir + Dr + Dw", FETCHES, {[ANP_IR] = 1, [ANP_DR] = 1, [ANP_DW] = 1}},
    {" PAPI_L1_TCR ", "Ir + Dr", FETCHES, {[ANP_IR] = 1, [ANP_DR] = 1}},
    {" PAPI_L1_ICM L1-icache-load-misses ", "I1mr", LEVEL_1, {[ANP_I1MR] = 1}},
    {" PAPI_L1_LDM L1-dcache-load-misses ", "D1mr", LEVEL_1, {[ANP_D1MR] = 1}},
    {" PAPI_L1_STM L1-dcache-store-misses ", "D1mw", LEVEL_1, {[ANP_D1MW] = 1}},
    {" PAPI_L1_DCM ", "D1mr + D1mw", LEVEL_1, {[ANP_D1MR] = 1, [ANP_D1MW] = 1}},
    {" PAPI_L1_TCM ",
     "I1mr + D1mr + D1mw",
     LEVEL_1,
     {[ANP_I1MR] = 1, [ANP_D1MR] = 1, [ANP_D1MW] = 1}},
    {" PAPI_L1_DCH ",
     "Dr + Dw - D1mr - D1mw",
     LEVEL_1,
     {[ANP_DR] = 1, [ANP_DW] = 1, [ANP_D1MR] = -1, [ANP_D1MW] = -1}},
    {" PAPI_L1_ICH ", "Ir - I1mr", LEVEL_1, {[ANP_IR] = 1, [ANP_I1MR] = -1}},
    {" PAPI_L3_ICA PAPI_L3_ICR ", "I1mr", LAST_LEVEL, {[ANP_I1MR] = 1}},
    {" PAPI_L3_DCR LLC-loads ", "D1mr", LAST_LEVEL, {[ANP_D1MR] = 1}},
    {" PAPI_L3_DCW PAPI_L3_TCW LLC-stores ", "D1mw", LAST_LEVEL, {[ANP_D1MW] = 1}},
    {" PAPI_L3_DCA ", "D1mr + D1mw", LAST_LEVEL, {[ANP_D1MR] = 1, [ANP_D1MW] = 1}},
    {" PAPI_L3_TCR ", "I1mr + D1mr", LAST_LEVEL, {[ANP_I1MR] = 1, [ANP_D1MR] = 1}},
    {" PAPI_L3_TCA cache-references ",
     "I1mr + D1mr + D1mw",
     LAST_LEVEL,
     {[ANP_I1MR] = 1, [ANP_D1MR] = 1, [ANP_D1MW] = 1}},
    {" PAPI_L3_ICM ", "ILmr", LAST_LEVEL, {[ANP_ILMR] = 1}},
    {" PAPI_L3_LDM LLC-load-misses ", "DLmr", LAST_LEVEL, {[ANP_DLMR] = 1}},
    {" PAPI_L3_STM LLC-store-misses ", "DLmw", LAST_LEVEL, {[ANP_DLMW] = 1}},
    {" PAPI_L3_DCM ", "DLmr + DLmw", LAST_LEVEL, {[ANP_DLMR] = 1, [ANP_DLMW] = 1}},
    {" PAPI_L3_TCM cache-misses ",
     "ILmr + DLmr + DLmw",
     LAST_LEVEL,
     {[ANP_ILMR] = 1, [ANP_DLMR] = 1, [ANP_DLMW] = 1}},
    {" PAPI_L3_DCH ",
     "D1mr + D1mw - DLmr - DLmw",
     LAST_LEVEL,
     {[ANP_D1MR] = 1, [ANP_D1MW] = 1, [ANP_DLMR] = -1, [ANP_DLMW] = -1}},
    {" PAPI_L3_TCH ",
     "I1mr + D1mr + D1mw - ILmr - DLmr - DLmw",
     LAST_LEVEL,
     {[ANP_I1MR] = 1,
      [ANP_D1MR] = 1,
      [ANP_D1MW] = 1,
      [ANP_ILMR] = -1,
      [ANP_DLMR] = -1,
      [ANP_DLMW] = -1}},
    {" PAPI_BR_CN ", "Bc", INSTRUCTIONS, {[ANP_BC] = 1}},
    {" PAPI_BR_INS branches branch-loads ", "Bc + Bi", BRANCHES, {[ANP_BC] = 1, [ANP_BI] = 1}},
    {" PAPI_BR_MSP ", "Bcm", MISSED, {[ANP_BCM] = 1}},
    {" PAPI_BR_PRC ", "Bc - Bcm", MISSED, {[ANP_BC] = 1, [ANP_BCM] = -1}},
    {" branch-misses branch-load-misses ", "Bcm + Bim", MISSED, {[ANP_BCM] = 1, [ANP_BIM] = 1}},
    {" PAPI_TOT_CYC cycles ",
     "Ir + 10 * (I1mr + D1mr + D1mw + Bcm + Bim) + 100 * (ILmr + DLmr + DLmw)",
     CYCLES,
     {[ANP_IR] = 1,
      [ANP_I1MR] = 10,
      [ANP_D1MR] = 10,
      [ANP_D1MW] = 10,
      [ANP_BCM] = 10,
      [ANP_BIM] = 10,
      [ANP_ILMR] = 100,
      [ANP_DLMR] = 100,
      [ANP_DLMW] = 100}},
};

int64_t anp_sim_count(uint64_t config, const uint64_t costs[ANP_SIM_COSTS])
{
    int64_t count = 0;

    for (size_t i = 0; i < ANP_SIM_COSTS; i++)
        count += measures[config].weights[i] * (int64_t)costs[i];
    return count;
}

static int fail_not_modelled(const char *name)
{
    const char *lack = "does not model it";

    if (strstr(name, "TLB"))
        lack = "has no TLB";
    else if (strstr(name, "prefetch") || strstr(name, "_PRF_"))
        lack = "does no prefetching";
    else if (strstr(name, "_L2_"))
        lack = "has no level 2 cache";
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "the simulator %s. It gives instructions, loads, stores, branches, and the "
                    "level 1 and last-level (L3) caches.",
                    lack);
}

/* The index of the measure, or an error. */
static int find_measure(const char *name)
{
    char padded[sizeof(anp_generic_name) + 2];

    (void)snprintf(padded, sizeof padded, " %s ", name);
    for (size_t i = 0; i < ANP_LENGTH(measures); i++)
        if (strstr(measures[i].names, padded))
            return (int)i;
    return fail_not_modelled(name);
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
    if (term->only_cpu)
        return anp_fail(ANYPAPI_ENOTSUP,
                        "the simulator has no CPUs to tell apart. Leave out cpu=.");
    term->type = MEASURE_TYPE;
    term->config = (uint64_t)index;
    term->domain = ANYPAPI_USER;
    return anp_copy_string(&term->name, measures[index].formula);
}

/* Says how the event differs from hardware's, and on which caches its count depends. */
static int add_note(struct anp_event *event)
{
    struct anp_sim_geometry geometry;
    struct anp_text text = {0};
    char *note = NULL;
    unsigned noted = 0;
    bool uses_caches = false;
    int result = anp_callgrind_geometry(&geometry);

    if (result < 0)
        return result;
    for (size_t i = 0; i < event->term_count; i++) {
        const enum family family = measures[event->terms[i].config].family;

        if (!(noted >> family & 1))
            anp_text_add(&text, "%s%s", noted ? " " : "", families[family].note);
        noted |= 1U << family;
        uses_caches |= families[family].uses_caches;
    }
    if (uses_caches)
        anp_text_add(&text, ANP_SIM_CACHES_LABEL "%s.", geometry.text);
    event->approximate |= (noted & (1U << CYCLES | 1U << BRANCHES)) != 0;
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
