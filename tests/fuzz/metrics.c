/* Lists of metrics. */
#include "lib/base/formula.h"
#include "tests/fuzz/fuzz.h"
#include <math.h>
#include <stdio.h>

static anypapi_metric_info describe(const anypapi_metrics *metrics, size_t index)
{
    anypapi_metric_info info = {.size = sizeof info};

    REQUIRE(anypapi_metrics_describe(metrics, index, &info) == 0);
    REQUIRE(info.name[0] && info.formula[0] && info.alternative && info.unit && info.description);
    return info;
}

/* A value needs every input, and is an estimate if an input is. */
static void check_values(const anypapi_metrics *metrics, size_t index,
                         const struct anp_formula *formula)
{
    int64_t counts[ANYPAPI_MAX_EVENTS];
    uint32_t statuses[ANYPAPI_MAX_EVENTS];
    anypapi_metric_inputs inputs = {.size = sizeof inputs,
                                    .count = (uint32_t)formula->input_count,
                                    .names = (const char *const *)formula->inputs,
                                    .counts = counts,
                                    .elapsed_ns = 2000000000};
    bool has_event = false;
    double measured = NAN;
    double value = NAN;

    for (size_t i = 0; i < inputs.count; i++) {
        counts[i] = 1000 + 7 * (int64_t)i;
        statuses[i] = ANYPAPI_SCALED;
        has_event |= strcasecmp(formula->inputs[i], "elapsed") != 0;
    }

    const int result = anypapi_metrics_evaluate(metrics, index, &inputs, &measured);
    REQUIRE(result ==
            (isfinite(measured) ? ANYPAPI_METRIC_MEASURED : ANYPAPI_METRIC_NOT_AVAILABLE));
    if (result != ANYPAPI_METRIC_MEASURED || !has_event)
        return;
    inputs.statuses = statuses;
    REQUIRE(anypapi_metrics_evaluate(metrics, index, &inputs, &value) == ANYPAPI_METRIC_ESTIMATED);
    REQUIRE(value == measured);
    inputs.statuses = NULL;
    for (size_t i = 0; i < inputs.count; i++)
        counts[i] = ANYPAPI_NO_COUNT;
    REQUIRE(anypapi_metrics_evaluate(metrics, index, &inputs, &value) ==
            ANYPAPI_METRIC_NOT_AVAILABLE);
    REQUIRE(value == measured);
}

/* Result files carry a metric as its name and formula, so those must give the same metric back. */
static void check_written_out(const anypapi_metric_info *info)
{
    char *item = NULL;

    REQUIRE(asprintf(&item, "%s = %s", info->name, info->formula) > 0);

    anypapi_metrics *again = anypapi_metrics_parse(item);
    REQUIRE(anypapi_metrics_size(again) == 1);
    REQUIRE(strcmp(describe(again, 0).name, info->name) == 0);
    REQUIRE(strcmp(describe(again, 0).formula, info->formula) == 0);
    anypapi_metrics_free(again);
    free(item);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *list = fuzz_text(data, size);
    anypapi_metrics *metrics = anypapi_metrics_parse(list);

    if (!metrics)
        fuzz_require_refusal(anypapi_last_code());
    for (size_t i = 0; i < anypapi_metrics_size(metrics); i++) {
        const anypapi_metric_info info = describe(metrics, i);
        struct anp_formula *formula = NULL;

        REQUIRE(anp_formula_compile(info.formula, &formula) == 0);
        check_values(metrics, i, formula);
        anp_formula_free(formula);
        if (!info.builtin)
            check_written_out(&info);
    }
    anypapi_metrics_free(metrics);
    free(list);
    return 0;
}
