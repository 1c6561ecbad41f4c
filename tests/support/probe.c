/*
 * Usage: probe [FACT]
 * Gives machine.h's answers to shell tests. Exits with 0 if the fact holds, 1 if it does not, and 2
 * if there is no such fact. With no argument, it prints those that hold.
 */
#include "tests/support/machine.h"
#include <perfmon/pfmlib.h>
#include <stdio.h>
#include <string.h>

static bool libpfm_knows_the_cpu(void)
{
    if (pfm_initialize() != PFM_SUCCESS)
        return false;

    /* The library may know more PMUs than its header. "ix86arch" stands for any Intel CPU. */
    for (int id = 0; id < 4 * PFM_PMU_MAX; id++) {
        pfm_pmu_info_t pmu = {.size = sizeof pmu};

        if (pfm_get_pmu_info((pfm_pmu_t)id, &pmu) == PFM_SUCCESS && pmu.is_present &&
            pmu.type == PFM_PMU_TYPE_CORE && strcmp(pmu.name, "ix86arch") != 0)
            return true;
    }
    return false;
}

static const struct fact {
    const char *name;
    bool (*holds)(void);
} facts[] = {
    {"counting", may_count},
    {"kernel-mode", may_count_kernel},
    {"whole-cpu", may_count_cpu},
    {"pmu", have_pmu},
    {"true-counts", have_true_counts},
    {"hybrid", is_hybrid},
    {"user-reads", have_user_reads},
    {"known-cpu", libpfm_knows_the_cpu},
    {"papi", have_papi},
};

int main(int argc, char **argv)
{
    for (size_t i = 0; i < sizeof facts / sizeof facts[0]; i++) {
        if (argc < 2 && facts[i].holds())
            puts(facts[i].name);
        if (argc >= 2 && strcmp(argv[1], facts[i].name) == 0)
            return !facts[i].holds();
    }
    return argc < 2 ? 0 : 2;
}
