/* Figures that follow from the counts: the metrics that were asked for, and any that come free. */
#include "tools/stat/stat.h"
#include <string.h>

static bool is_listed(const struct stat_result *result, const char *name)
{
    for (size_t i = 0; i < result->figure_count; i++)
        if (strcmp(result->figures[i].name, name) == 0)
            return true;
    return false;
}

static bool add_metrics(struct stat_result *result, const anypapi_metrics *metrics,
                        const int64_t *counts, bool asked_for)
{
    for (size_t i = 0; i < anypapi_metrics_size(metrics); i++) {
        anypapi_metric_info info = {.size = sizeof info};
        double value = 0;
        const int outcome = anypapi_metrics_evaluate_set(metrics, i, result->set, counts,
                                                         result->elapsed_ns, &value);
        const bool available = outcome != ANYPAPI_METRIC_NOT_AVAILABLE;

        if (outcome < 0 || anypapi_metrics_describe(metrics, i, &info) < 0)
            return cli_fail_library();
        if (!asked_for && (!available || is_listed(result, info.name)))
            continue;
        result->figures = cli_grow(result->figures, result->figure_count, sizeof *result->figures);
        result->figures[result->figure_count++] = (struct stat_figure){
            info.name, info.unit, value, available, outcome == ANYPAPI_METRIC_ESTIMATED};
    }
    return true;
}

bool stat_add_figures(struct stat_result *result, const int64_t *counts)
{
    result->builtin_metrics = cli_need(anypapi_metrics_builtin());
    return add_metrics(result, result->request->metrics, counts, true) &&
           add_metrics(result, result->builtin_metrics, counts, false);
}
