#include "lib/report/model.h"
#include "lib/base/array.h"
#include "lib/metrics/counts.h"
#include <stdlib.h>
#include <string.h>

void anp_model_init(anypapi_results *results)
{
    *results = (anypapi_results){"", "", "", "", "", "", .rank = -1, .process = -1};
}

void anp_model_clear(anypapi_results *results)
{
    for (size_t i = 0; i < results->block_count; i++)
        free(results->blocks[i]);
    for (size_t i = 0; i < results->metric_count; i++)
        anypapi_metrics_free(results->metrics[i]);
    free(results->blocks);
    free(results->metrics);
    free(results->events);
    free(results->threads);
    free(results->rows);
    anp_model_init(results);
}

static void *noting_failure(anypapi_results *results, void *pointer)
{
    results->failed |= !pointer;
    return pointer;
}

static void *allocate(anypapi_results *results, size_t size)
{
    void **block = anp_append(&results->blocks, &results->block_count, sizeof *block);

    if (block)
        *block = anp_allocate(size);
    return noting_failure(results, block ? *block : NULL);
}

const char *anp_model_keep(anypapi_results *results, const char *text)
{
    char *copy = text && *text ? allocate(results, strlen(text) + 1) : NULL;

    return copy ? memcpy(copy, text, strlen(text) + 1) : "";
}

anypapi_count_info *anp_model_add_event(anypapi_results *results, const anypapi_count_info *event)
{
    anypapi_count_info *copy = anp_append(&results->events, &results->event_count, sizeof *copy);

    if (copy) {
        *copy = *event;
        copy->name = anp_model_keep(results, event->name);
        copy->formula = anp_model_keep(results, event->formula);
        copy->note = anp_model_keep(results, event->note);
        copy->unit = anp_model_keep(results, event->unit);
        copy->reason = anp_model_keep(results, event->reason);
    }
    return noting_failure(results, copy);
}

struct anp_thread_row *anp_model_add_thread(anypapi_results *results)
{
    return noting_failure(
        results, anp_append(&results->threads, &results->thread_count, sizeof *results->threads));
}

struct anp_row *anp_model_add_row(anypapi_results *results, const char *name, int32_t parent)
{
    struct anp_totals *totals = allocate(results, (results->event_count + 1) * sizeof *totals);
    struct anp_row *row =
        totals ? anp_append(&results->rows, &results->row_count, sizeof *row) : NULL;

    if (row) {
        *row = (struct anp_row){anp_model_keep(results, name), totals, .parent = parent,
                                .thread = (uint32_t)results->thread_count - 1};
        for (size_t i = 0; i <= results->event_count; i++)
            totals[i] = ANP_NO_TOTALS;
    }
    return noting_failure(results, row);
}

struct anp_range *anp_model_add_ranges(anypapi_results *results, struct anp_row *row)
{
    row->ranges = allocate(results, (results->event_count + 1) * sizeof *row->ranges);
    return row->ranges;
}

void anp_model_add_call(anypapi_results *results, const char *name, int backend,
                        const int64_t *values)
{
    struct anp_thread_row *thread = anp_model_add_thread(results);
    struct anp_row *row = thread && !results->failed ? anp_model_add_row(results, name, -1) : NULL;

    if (!row)
        return;
    thread->backend = (uint32_t)backend;
    row->calls = 1;
    for (size_t i = 0; i <= results->event_count; i++)
        row->totals[i] = (struct anp_totals){values[i], values[i], values[i], values[i]};
}

int anp_model_find_event(const anypapi_results *results, const char *name)
{
    for (size_t i = 0; i < results->event_count; i++)
        if (strcmp(results->events[i].name, name) == 0)
            return (int)i;
    return -1;
}

uint32_t anp_status_of_total(const anypapi_count_info *event, int64_t total)
{
    const bool is_count = total != ANP_MISSING;

    if (is_count == anp_status_has_count(event->status))
        return event->status;
    if (is_count && anp_is_simulated(event))
        return ANYPAPI_SIMULATED;
    if (is_count)
        return anp_is_estimate(event) ? ANYPAPI_SCALED : ANYPAPI_COUNTED;
    return anp_is_estimate(event) && !*event->reason ? ANYPAPI_NEVER_SCHEDULED : ANYPAPI_LOST;
}

bool anp_model_is_simulated(const anypapi_results *results)
{
    for (size_t i = 0; i < results->event_count; i++)
        if (anp_is_simulated(&results->events[i]))
            return true;
    return false;
}

/* Estimates rank worst: a missing count is plain to see, but an estimate looks like any number. */
static uint32_t severity(uint32_t status)
{
    return anp_is_estimate(&(anypapi_count_info){.status = status}) ? UINT8_MAX + status : status;
}

void anp_model_worsen(anypapi_results *results, size_t event, uint32_t status, double coverage,
                      const char *reason)
{
    anypapi_count_info *info = &results->events[event];

    if (status == ANYPAPI_NOT_STARTED)
        return;
    if (info->status == ANYPAPI_NOT_STARTED || coverage < info->coverage)
        info->coverage = coverage;
    if (!*info->reason)
        info->reason = anp_model_keep(results, reason);
    if (severity(status) > severity(info->status))
        info->status = status;
}

anypapi_metric_info anp_metric_info(const anypapi_metrics *metrics, size_t index)
{
    anypapi_metric_info info = {sizeof info, 0, "", "", "", "", ""};

    (void)anypapi_metrics_describe(metrics, index, &info);
    return info;
}

/* A built-in metric keeps its recorded formula where ours differs, as another CPU's may. */
static anypapi_metrics *parse_recorded(anypapi_results *results, const anypapi_metric_info *metric)
{
    anypapi_metrics *parsed = metric->builtin ? anypapi_metrics_parse(metric->name) : NULL;
    char *item = NULL;

    if (parsed && strcmp(anp_metric_info(parsed, 0).formula, metric->formula) == 0)
        return parsed;
    anypapi_metrics_free(parsed);
    if (asprintf(&item, "%s=%s", metric->name, metric->formula) < 0) {
        (void)noting_failure(results, NULL);
        return NULL;
    }
    parsed = anypapi_metrics_parse(item);
    free(item);
    return parsed;
}

bool anp_model_add_metric(anypapi_results *results, const anypapi_metric_info *metric)
{
    for (size_t i = 0; i < results->metric_count; i++)
        if (strcmp(anp_metric_info(results->metrics[i], 0).name, metric->name) == 0)
            return true;

    anypapi_metrics *parsed = parse_recorded(results, metric);
    if (!parsed)
        return false;

    anypapi_metrics **place = anp_append(&results->metrics, &results->metric_count, sizeof(void *));
    if (place)
        *place = parsed;
    else
        anypapi_metrics_free(parsed);
    return noting_failure(results, place);
}

void anp_model_add_metrics(anypapi_results *results, const anypapi_metrics *metrics)
{
    for (size_t i = 0; i < anypapi_metrics_size(metrics); i++) {
        const anypapi_metric_info metric = anp_metric_info(metrics, i);

        results->failed |= !anp_model_add_metric(results, &metric);
    }
}

int anp_model_evaluate(const anypapi_results *results, const anypapi_metrics *metrics, size_t index,
                       const struct anp_row *row, double *value)
{
    const struct anp_totals *totals = row->totals;
    const size_t count = results->event_count;
    const int64_t own[ANP_REGION_INPUTS] = {row->calls, row->items ? row->items : ANP_MISSING,
                                            totals[0].inclusive};
    const char *names[count + ANP_REGION_INPUTS];
    int64_t counts[count + ANP_REGION_INPUTS];
    double scales[count + ANP_REGION_INPUTS];
    uint32_t statuses[count + ANP_REGION_INPUTS];
    size_t all = count;

    for (size_t i = 0; i < count; i++) {
        names[i] = results->events[i].name;
        counts[i] = anp_public_count(totals[i + 1].inclusive);
        scales[i] = results->events[i].scale;
        statuses[i] = anp_status_of_total(&results->events[i], totals[i + 1].inclusive);
    }
    for (size_t i = 0; i < ANP_REGION_INPUTS; i++) {
        /* An event of that name comes first. */
        if (own[i] == ANP_MISSING || anp_model_find_event(results, anp_region_input(i)) >= 0)
            continue;
        names[all] = anp_region_input(i);
        counts[all] = own[i];
        scales[all] = strcmp(names[all], ANP_THREAD_TIME) == 0 ? 1e-9 : 1;
        statuses[all++] = ANYPAPI_COUNTED;
    }

    const int64_t time = totals[0].inclusive;
    const int64_t elapsed_ns = row->elapsed_ns && time != ANP_MISSING ? row->elapsed_ns : time;
    const anypapi_metric_inputs inputs = {sizeof inputs, (uint32_t)all, names,     counts,
                                          scales,        statuses,      elapsed_ns};
    const int result = anypapi_metrics_evaluate(metrics, index, &inputs, value);
    return result < 0 ? ANYPAPI_METRIC_NOT_AVAILABLE : result;
}
