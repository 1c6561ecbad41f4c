/* Arithmetic on counts, in which whatever is missing stays missing. */
#include "tools/stat/counts.h"
#include "lib/base/modes.h"
#include "lib/base/terms.h"

void stat_counts_finish(anypapi_results *counts, int backend, const int64_t *values)
{
    anp_model_add_call(counts, "", backend, values);
    if (counts->failed)
        cli_need(NULL);
}

void stat_counts_copy(anypapi_results *copy, const anypapi_results *counts)
{
    int64_t values[1 + ANYPAPI_MAX_EVENTS] = {stat_elapsed(counts)};

    anp_model_init(copy);
    for (size_t i = 0; i < counts->event_count; i++) {
        cli_need(anp_model_add_event(copy, &counts->events[i]));
        values[i + 1] = stat_count(counts, i);
    }
    stat_counts_finish(copy, (int)counts->threads[0].backend, values);
}

void stat_take_count(anypapi_results *counts, size_t event, const anypapi_results *source)
{
    const anypapi_count_info *from = &source->events[event];
    anypapi_count_info *info = &counts->events[event];
    const char *name = info->name;

    *info = *from;
    info->name = name;
    info->formula = anp_model_keep(counts, from->formula);
    info->note = anp_model_keep(counts, from->note);
    info->unit = anp_model_keep(counts, from->unit);
    info->reason = anp_model_keep(counts, from->reason);
    stat_set_count(counts, event, stat_count(source, event));
}

void stat_drop_count(anypapi_results *counts, size_t event, uint32_t status, const char *reason)
{
    if (stat_count(counts, event) == ANP_MISSING &&
        counts->events[event].status != ANYPAPI_NOT_STARTED)
        return;
    counts->events[event].status = status;
    counts->events[event].coverage = 0;
    counts->events[event].reason = anp_model_keep(counts, reason);
    stat_set_count(counts, event, ANP_MISSING);
}

bool stat_merge_status(anypapi_results *counts, size_t event, const anypapi_results *other)
{
    const anypapi_count_info *info = &other->events[event];

    if (stat_count(counts, event) == ANP_MISSING &&
        counts->events[event].status != ANYPAPI_NOT_STARTED)
        return false;
    if (stat_count(other, event) == ANP_MISSING) {
        stat_take_count(counts, event, other);
        return false;
    }
    anp_model_worsen(counts, event, info->status, info->coverage, "");
    return true;
}

void stat_add_metrics(anypapi_results *counts, const anypapi_metrics *asked_for)
{
    anypapi_metrics *builtin = cli_need(anypapi_metrics_builtin());
    double value;

    anp_model_add_metrics(counts, asked_for);
    for (size_t i = 0; !counts->failed && i < anypapi_metrics_size(builtin); i++) {
        const anypapi_metric_info metric = anp_metric_info(builtin, i);

        if (stat_evaluate(counts, builtin, i, &value) != ANYPAPI_METRIC_NOT_AVAILABLE)
            counts->failed |= !anp_model_add_metric(counts, &metric);
    }
    anypapi_metrics_free(builtin);
    if (counts->failed)
        cli_need(NULL);
}

const char *stat_label(const anypapi_count_info *info, bool user_only, stat_label_text label)
{
    anp_name_buffer given;
    const char *name = anp_event_label(info->name, given) ? given : info->name;
    const char *mark = "";

    if (user_only && !info->error && !(info->domain & ANYPAPI_KERNEL) &&
        *anp_mode_suffix(info->name, info->domain) && !anp_time_of_run(info->name))
        mark = anp_mode_suffix(name, info->domain);
    (void)snprintf(label, sizeof(stat_label_text), "%s%s", name, mark);
    return label;
}

void stat_free_reading(struct stat_reading *reading)
{
    for (size_t i = 0; i < reading->thread_count; i++)
        anp_model_clear(&reading->threads[i].counts);
    free(reading->threads);
    anp_model_clear(&reading->total);
    *reading = (struct stat_reading){0};
}
