#include "tools/cli.h"
#include "tools/validate/workloads.h"
#include <string.h>

#define MISSES(level) (BIT((level) + READ_MISSES) | BIT((level) + WRITE_MISSES))
#define REQUESTS(level) (BIT((level) + READS) | BIT((level) + WRITES))
#define VECTORS (BIT(SINGLE_VECTORS) | BIT(DOUBLE_VECTORS))

static const struct meaning meanings[] = {
    {"PAPI_TOT_INS", BIT(INSTRUCTIONS), 0, 0},
    {"PAPI_TOT_CYC", BIT(CYCLES), 0, 0},
    {"PAPI_LD_INS", BIT(LOADS), 0, 0},
    {"PAPI_SR_INS", BIT(STORES), 0, 0},
    {"PAPI_LST_INS", BIT(LOADS) | BIT(STORES), 0, 0},

    {"PAPI_BR_INS", BIT(CONDITIONALS) | BIT(JUMPS), 0, BIT(JUMPS)},
    {"PAPI_BR_CN", BIT(CONDITIONALS), 0, 0},
    {"PAPI_BR_UCN", BIT(JUMPS), 0, 0},
    {"PAPI_BR_TKN", BIT(TAKEN), BIT(JUMPS), 0},
    {"PAPI_BR_NTK", BIT(UNTAKEN), 0, 0},
    {"PAPI_BR_MSP", BIT(MISPREDICTED), 0, 0},
    {"PAPI_BR_PRC", BIT(PREDICTED), BIT(JUMPS), 0},

    {"PAPI_L1_DCA", REQUESTS(L1), 0, 0},
    {"PAPI_L1_DCR", BIT(L1 + READS), BIT(L1 + WRITES), 0},
    {"PAPI_L1_DCW", BIT(L1 + WRITES), 0, 0},
    {"PAPI_L1_DCH", BIT(L1 + HITS), 0, 0},
    {"PAPI_L1_DCM", MISSES(L1), 0, BIT(L1 + WRITE_MISSES)},
    {"PAPI_L1_LDM", BIT(L1 + READ_MISSES), BIT(L1 + WRITE_MISSES), 0},
    {"PAPI_L1_STM", BIT(L1 + WRITE_MISSES), 0, 0},
    {"PAPI_L1_ICM", BIT(CODE_MISSES), 0, 0},
    {"PAPI_L1_TCM", MISSES(L1) | BIT(CODE_MISSES), 0, BIT(L1 + WRITE_MISSES)},

    /* Below level 1, the workloads that have answers fetch no instructions. */
    {"PAPI_L2_DCA", REQUESTS(L2), 0, 0},
    {"PAPI_L2_TCA", REQUESTS(L2), 0, 0},
    {"PAPI_L2_DCR", BIT(L2 + READS), 0, 0},
    {"PAPI_L2_TCR", BIT(L2 + READS), 0, 0},
    {"PAPI_L2_DCH", BIT(L2 + HITS), 0, 0},
    {"PAPI_L2_TCH", BIT(L2 + HITS), 0, 0},
    {"PAPI_L2_DCM", MISSES(L2), 0, BIT(L2 + WRITE_MISSES)},
    {"PAPI_L2_TCM", MISSES(L2), 0, BIT(L2 + WRITE_MISSES)},
    {"PAPI_L2_LDM", BIT(L2 + READ_MISSES), BIT(L2 + WRITE_MISSES), 0},
    {"PAPI_L2_STM", BIT(L2 + WRITE_MISSES), 0, 0},

    {"PAPI_L3_DCA", REQUESTS(L3), 0, 0},
    {"PAPI_L3_TCA", REQUESTS(L3), 0, 0},
    {"PAPI_L3_DCR", BIT(L3 + READS), 0, 0},
    {"PAPI_L3_TCR", BIT(L3 + READS), 0, 0},
    {"PAPI_L3_DCW", BIT(L3 + WRITES), 0, 0},
    {"PAPI_L3_TCW", BIT(L3 + WRITES), 0, 0},
    {"PAPI_L3_DCH", BIT(L3 + HITS), 0, 0},
    {"PAPI_L3_TCH", BIT(L3 + HITS), 0, 0},
    {"PAPI_L3_DCM", MISSES(L3), 0, BIT(L3 + WRITE_MISSES)},
    {"PAPI_L3_TCM", MISSES(L3), 0, BIT(L3 + WRITE_MISSES)},
    {"PAPI_L3_LDM", BIT(L3 + READ_MISSES), BIT(L3 + WRITE_MISSES), 0},
    {"PAPI_L3_STM", BIT(L3 + WRITE_MISSES), 0, 0},
    {"cache-misses", BIT(ANY_CACHE_MISSES), 0, 0},

    {"PAPI_PRF_DM", BIT(PREFETCH_MISSES), 0, 0},
    {"PAPI_TLB_DM", BIT(TLB_MISSES), 0, 0},
    {"PAPI_TLB_TL", BIT(TLB_MISSES), 0, 0},

    {"PAPI_FP_OPS", BIT(SINGLE_OPERATIONS) | BIT(DOUBLE_OPERATIONS), 0, 0},
    {"PAPI_SP_OPS", BIT(SINGLE_OPERATIONS), 0, 0},
    {"PAPI_DP_OPS", BIT(DOUBLE_OPERATIONS), 0, 0},
    /* Intel's events count a fused multiply-add as two instructions. */
    {"PAPI_FP_INS", BIT(SCALARS) | VECTORS, BIT(FLOAT_FMAS), VECTORS},
    {"PAPI_VEC_INS", VECTORS, BIT(FLOAT_FMAS), 0},
    {"PAPI_VEC_SP", BIT(SINGLE_VECTORS), BIT(FLOAT_FMAS), 0},
    {"PAPI_VEC_DP", BIT(DOUBLE_VECTORS), BIT(FLOAT_FMAS), 0},
    {"PAPI_FAD_INS", BIT(FLOAT_ADDS), 0, 0},
    {"PAPI_FML_INS", BIT(FLOAT_MULTIPLIES), 0, 0},
    {"PAPI_FMA_INS", BIT(FLOAT_FMAS), 0, 0},
    {"PAPI_FDV_INS", BIT(FLOAT_DIVIDES), 0, 0},
    {"PAPI_FSQ_INS", BIT(FLOAT_ROOTS), 0, 0},
};

static const struct {
    const char *name, *preset;
} generic_names[] = {
    {"instructions", "PAPI_TOT_INS"},
    {"cycles", "PAPI_TOT_CYC"},
    {"cpu-cycles", "PAPI_TOT_CYC"},
    {"branches", "PAPI_BR_INS"},
    {"branch-instructions", "PAPI_BR_INS"},
    {"branch-misses", "PAPI_BR_MSP"},
    {"L1-dcache-loads", "PAPI_L1_DCR"},
    {"L1-dcache-stores", "PAPI_L1_DCW"},
    {"L1-dcache-load-misses", "PAPI_L1_LDM"},
    {"L1-dcache-store-misses", "PAPI_L1_STM"},
    {"L1-icache-load-misses", "PAPI_L1_ICM"},
    {"LLC-loads", "PAPI_L3_DCR"},
    {"LLC-stores", "PAPI_L3_DCW"},
    {"LLC-load-misses", "PAPI_L3_LDM"},
    {"LLC-store-misses", "PAPI_L3_STM"},
    {"dTLB-load-misses", "PAPI_TLB_DM"},
};

static const char *without_prefix(const char *name)
{
    return anp_starts_with_letters(name, "PAPI_") ? name + strlen("PAPI_") : name;
}

const struct meaning *meaning_of(const char *event, bool *generic)
{
    char *bare = cli_format("%.*s", (int)strcspn(event, ":"), event);
    const char *name = bare;
    const struct meaning *found = NULL;

    for (size_t i = 0; i < ANP_LENGTH(generic_names); i++)
        if (anp_same_letters(bare, generic_names[i].name))
            name = generic_names[i].preset;
    *generic = name != bare;
    for (size_t i = 0; i < ANP_LENGTH(meanings); i++)
        if (anp_same_letters(without_prefix(name), without_prefix(meanings[i].name)))
            found = &meanings[i];
    free(bare);
    return found;
}
