/* Evaluates metrics over counts, and adds the events that they need to a set. */
#include "lib/base/lock.h"
#include "lib/base/sized.h"
#include "lib/base/text.h"
#include "lib/metrics/counts.h"
#include "lib/metrics/metrics.h"
#include <stdlib.h>

/* There is room for more names than a set takes, so that the set itself reports its limit. */
struct events {
    anypapi_metric_inputs inputs;
    const char *names[2 * ANYPAPI_MAX_EVENTS];
    int64_t counts[ANYPAPI_MAX_EVENTS];
    double scales[ANYPAPI_MAX_EVENTS];
    uint32_t statuses[ANYPAPI_MAX_EVENTS];
};

static uint32_t status_of(const anypapi_metric_inputs *inputs, size_t index)
{
    return inputs->statuses ? inputs->statuses[index] : ANYPAPI_COUNTED;
}

/* Without counts, as when adding events, any event of the name will do. */
static bool is_usable(const anypapi_metric_inputs *inputs, size_t index)
{
    if (!inputs->counts)
        return true;
    return inputs->statuses ? anp_status_has_count(inputs->statuses[index])
                            : inputs->counts[index] != ANYPAPI_NO_COUNT;
}

/* The exact spelling wins over a synonym, whose definition may differ a little. -1 if absent. */
static int find_event(const anypapi_metric_inputs *inputs, const char *wanted,
                      const char *modifiers)
{
    int found = -1;

    for (size_t i = 0; i < inputs->count; i++)
        if (is_usable(inputs, i) && anp_name_means(inputs->names[i], wanted, modifiers) &&
            (found < 0 || strcmp(inputs->names[i], wanted) == 0))
            found = (int)i;
    return found;
}

static bool is_elapsed(const char *input)
{
    return strcmp(input, ANP_ELAPSED) == 0;
}

static bool bind_with(const struct anp_formula *formula, const anypapi_metric_inputs *inputs,
                      const char *modifiers, int *places)
{
    for (size_t i = 0; i < formula->input_count; i++) {
        const bool time = is_elapsed(formula->inputs[i]);

        places[i] = time ? -1 : find_event(inputs, formula->inputs[i], modifiers);
        for (size_t k = 0; places[i] < 0 && k < ANP_REGION_INPUTS; k++)
            if (strcmp(formula->inputs[i], anp_region_input(k)) == 0)
                places[i] = find_event(inputs, formula->inputs[i], "");
        if (!time && places[i] < 0)
            return false;
    }
    return true;
}

static bool bind_formula(const struct anp_formula *formula, const anypapi_metric_inputs *inputs,
                         int *places)
{
    if (bind_with(formula, inputs, "", places))
        return true;
    for (size_t i = 0; i < inputs->count; i++) {
        const char *modifiers = inputs->names[i] + anp_name_without_modifiers(inputs->names[i]);

        if (*modifiers && bind_with(formula, inputs, modifiers, places))
            return true;
    }
    return false;
}

/* The first form whose events are all there, with their indexes in `places`; or NULL. */
static const struct anp_formula *bind_metric(const struct anp_metric *metric,
                                             const anypapi_metric_inputs *inputs, int *places)
{
    for (size_t form = 0; form < ANP_METRIC_FORMS; form++)
        if (metric->forms[form] && bind_formula(metric->forms[form], inputs, places))
            return metric->forms[form];
    return NULL;
}

static int evaluate(const struct anp_metric *metric, const anypapi_metric_inputs *inputs,
                    double *value)
{
    int places[ANYPAPI_MAX_EVENTS];
    const struct anp_formula *formula = bind_metric(metric, inputs, places);
    int result = ANYPAPI_METRIC_MEASURED;

    if (!formula)
        return ANYPAPI_METRIC_NOT_AVAILABLE;

    double values[formula->input_count + 1];
    for (size_t i = 0; i < formula->input_count; i++) {
        const int place = places[i];

        if (place < 0) {
            if (inputs->elapsed_ns <= 0)
                return ANYPAPI_METRIC_NOT_AVAILABLE;
            values[i] = (double)inputs->elapsed_ns / 1e9;
            continue;
        }
        values[i] = (double)inputs->counts[place] * (inputs->scales ? inputs->scales[place] : 1);
        if (status_of(inputs, (size_t)place) == ANYPAPI_SIMULATED)
            result = ANYPAPI_METRIC_SIMULATED;
        else if (status_of(inputs, (size_t)place) != ANYPAPI_COUNTED &&
                 result == ANYPAPI_METRIC_MEASURED)
            result = ANYPAPI_METRIC_ESTIMATED;
    }
    return anp_formula_evaluate(formula, values, value) ? result : ANYPAPI_METRIC_NOT_AVAILABLE;
}

int anypapi_metrics_evaluate(const anypapi_metrics *metrics, size_t index,
                             const anypapi_metric_inputs *inputs, double *value)
{
    static const int64_t no_counts[1];
    anypapi_metric_inputs ours = {0};
    int result = anp_metrics_require_index(metrics, index);

    if (result == 0)
        result = anp_sized_import(&ours, sizeof ours, inputs, "anypapi_metric_inputs");
    if (result < 0)
        return result;
    if (!value || (ours.count && (!ours.names || !ours.counts)))
        return anp_fail_null("the names, the counts and the place for the value");
    for (size_t i = 0; i < ours.count; i++)
        if (!ours.names[i])
            return anp_fail_null("an event's name");
    if (!ours.counts)
        ours.counts = no_counts;
    return evaluate(&metrics->all[index], &ours, value);
}

/* The caller frees *result, also after a failure. `counts` may be NULL. */
static int gather(anypapi_set *set, const int64_t *counts, struct events **result)
{
    struct events *events = *result = malloc(sizeof *events);

    if (!events)
        return anp_fail_memory();
    events->inputs = (anypapi_metric_inputs){
        .count = (uint32_t)anypapi_size(set),
        .names = events->names,
        .counts = counts ? events->counts : NULL,
        .scales = events->scales,
        .statuses = events->statuses,
    };
    for (size_t i = 0; i < events->inputs.count; i++) {
        anypapi_count_info info = {.size = sizeof info};
        const int described = anypapi_describe(set, i, &info);

        if (described < 0)
            return described;
        events->names[i] = info.name;
        events->statuses[i] = info.status;
        events->scales[i] = info.scale;
        events->counts[i] = counts ? counts[i] : ANYPAPI_NO_COUNT;
        if (anp_is_count(&info, events->counts[i]))
            anp_unpack_double(&info, &events->counts[i], &events->scales[i]);
        else
            events->statuses[i] = ANYPAPI_UNAVAILABLE;
    }
    return 0;
}

int anypapi_metrics_evaluate_set(const anypapi_metrics *metrics, size_t index, anypapi_set *set,
                                 const int64_t *counts, int64_t elapsed_ns, double *value)
{
    struct events *events = NULL;
    int result = anp_metrics_require_index(metrics, index);

    if (result < 0)
        return result;
    if (!set || !counts || !value)
        return anp_fail_null("the set, the counts and the place for the value");
    result = gather(set, counts, &events);
    if (result == 0) {
        events->inputs.elapsed_ns = elapsed_ns;
        result = evaluate(&metrics->all[index], &events->inputs, value);
    }
    free(events);
    return result;
}

static bool can_count(const struct anp_formula *formula, const anypapi_options *like)
{
    const anypapi_options options = {sizeof options, like->backend, .domain = like->domain};
    bool works = true;

    for (size_t i = 0; works && i < formula->input_count; i++) {
        if (is_elapsed(formula->inputs[i]))
            continue;

        anypapi_set *trial = anypapi_open(formula->inputs[i], &options);
        works = trial != NULL;
        anypapi_close(trial);
    }
    return works;
}

/* Also if this machine cannot count it. */
static bool is_known(const char *name)
{
    anypapi_event *event = anypapi_resolve(name, NULL);

    anypapi_event_free(event);
    return event || (anypapi_last_code() != ANYPAPI_ENAME && anypapi_last_code() != ANYPAPI_EINVAL);
}

static int list_missing(const struct anp_metric *metric, const anypapi_options *options,
                        struct events *events, struct anp_text *missing)
{
    int places[ANYPAPI_MAX_EVENTS];
    const struct anp_formula *formula = metric->forms[0];

    if (bind_metric(metric, &events->inputs, places))
        return 0;
    if (metric->forms[1] && !can_count(formula, options) && can_count(metric->forms[1], options))
        formula = metric->forms[1];
    for (size_t i = 0; i < formula->input_count; i++) {
        const char *name = formula->inputs[i];

        if (is_elapsed(name) || find_event(&events->inputs, name, "") >= 0)
            continue;
        if (anp_name_holds_operator(name) && !is_known(name))
            return anp_fail(ANYPAPI_ENAME,
                            "in the metric \"%s\", \"%s\" is no event. " ANP_SPACE_ADVICE,
                            metric->name, name);
        anp_text_add(missing, "%s\n", name);
        if (events->inputs.count < ANP_LENGTH(events->names))
            events->names[events->inputs.count++] = name;
    }
    return 0;
}

int anp_metrics_missing_events(const anypapi_metrics *metrics, const anypapi_options *options,
                               const char *const *names, size_t count, char **list)
{
    struct events *events = malloc(sizeof *events);
    struct anp_text missing = {0};
    int result = 0;

    if (!events)
        return anp_fail_memory();
    events->inputs = (anypapi_metric_inputs){.count = (uint32_t)count, .names = events->names};
    memcpy(events->names, names, count * sizeof *names);
    for (size_t i = 0; result == 0 && i < metrics->count; i++)
        result = list_missing(&metrics->all[i], options, events, &missing);
    free(events);

    const int finished = anp_text_finish(&missing, list);
    return result < 0 ? result : finished;
}

static int add_events(const anypapi_metrics *metrics, anypapi_set *set)
{
    anypapi_options options = {.size = sizeof options};
    struct events *events = NULL;
    char *list = NULL;
    int result = anypapi_get_options(set, &options);

    if (result == 0)
        result = gather(set, NULL, &events);
    if (result == 0)
        result = anp_metrics_missing_events(metrics, &options, events->names, events->inputs.count,
                                            &list);
    if (result == 0 && *list)
        result = anypapi_add(set, list);
    free(list);
    free(events);
    return result;
}

int anypapi_metrics_add_events(const anypapi_metrics *metrics, anypapi_set *set)
{
    if (!metrics || !set)
        return anp_fail_null("the list of metrics and the set");

    const struct anp_failure earlier = anp_enter();
    return anp_leave(earlier, add_events(metrics, set));
}
