/* Figures that follow from the counts. */
#include "tools/stat/stat.h"

static const struct ratio {
    const char *name, *unit;
    double factor;
    const char *dividend, *divisor;
} ratios[] = {
    {"ipc", "", 1, "instructions", "cycles"},
    {"ipc", "", 1, "PAPI_TOT_INS", "PAPI_TOT_CYC"},
    {"branch-miss-rate", "%", 100, "branch-misses", "branches"},
    {"llc-miss-rate", "%", 100, "cache-misses", "cache-references"},
};

static const struct stat_count *find_measured(const struct stat_result *result, const char *name)
{
    const int index = anypapi_find(result->set, name);

    return index >= 0 && result->counts[index].measured ? &result->counts[index] : NULL;
}

void stat_add_figures(struct stat_result *result)
{
    result->figures = cli_need(calloc(LENGTH(ratios), sizeof *result->figures));
    for (const struct ratio *ratio = ratios; ratio < ratios + LENGTH(ratios); ratio++) {
        const struct stat_count *dividend = find_measured(result, ratio->dividend);
        const struct stat_count *divisor = find_measured(result, ratio->divisor);

        if (dividend && divisor && divisor->value > 0)
            result->figures[result->figure_count++] = (struct stat_figure){
                ratio->name, ratio->unit, ratio->factor * dividend->value / divisor->value};
    }
}
