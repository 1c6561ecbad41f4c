#include "tools/list/catalogue.h"
#include "lib/report/model.h"
#include "tools/cli.h"
#include <fnmatch.h>
#include <string.h>

/* The kernel takes tens of milliseconds to close a tracepoint, and has thousands. */
enum { MOST_TRACEPOINT_TRIALS = 8 };

static bool matches(const char *pattern, const char *name)
{
    if (!pattern || !strpbrk(pattern, "*?["))
        return !pattern || strcasestr(name, pattern);

    const char *colons = strstr(name, "::");
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0 ||
           (colons && fnmatch(pattern, colons + strspn(colons, ":"), FNM_CASEFOLD) == 0);
}

static int keep(const anypapi_entry *entry, void *data)
{
    struct catalogue *catalogue = data;

    if (!matches(catalogue->pattern, entry->name))
        return 0;

    struct listed *event =
        cli_need(anp_append(&catalogue->events, &catalogue->count, sizeof *event));
    *event = (struct listed){
        .kind = entry->kind,
        .name = cli_need(strdup(entry->name)),
        .description = cli_need(strdup(entry->description)),
        .pmu = cli_need(strdup(entry->pmu)),
    };
    return 0;
}

static int end_at_first(const anypapi_entry *entry, void *data)
{
    (void)entry;
    (void)data;
    return 1;
}

static int keep_with_masks(const anypapi_entry *entry, void *data)
{
    struct catalogue *catalogue = data;
    const size_t index = catalogue->count;

    (void)keep(entry, catalogue);
    if (!(entry->kind & (ANYPAPI_KIND_NATIVE | ANYPAPI_KIND_COMPONENT)))
        return 0;
    if (catalogue->count > index)
        catalogue->events[index].has_masks =
            anypapi_list_masks(entry->name, end_at_first, NULL) > 0;
    return anypapi_list_masks(entry->name, keep, catalogue);
}

bool catalogue_fill(struct catalogue *catalogue, uint32_t kinds)
{
    return anypapi_list(kinds, keep_with_masks, catalogue) == 0 || cli_fail_library();
}

static void keep_metric(struct catalogue *catalogue, const char *name, const char *description)
{
    if (!matches(catalogue->pattern, name))
        return;

    struct listed *metric =
        cli_need(anp_append(&catalogue->metrics, &catalogue->metric_count, sizeof *metric));
    metric->name = cli_need(strdup(name));
    metric->description = cli_need(strdup(description));
}

void catalogue_add_metrics(struct catalogue *catalogue)
{
    anypapi_metrics *builtin = cli_need(anypapi_metrics_builtin());

    for (size_t i = 0; i < anypapi_metrics_size(builtin); i++) {
        const anypapi_metric_info metric = anp_metric_info(builtin, i);

        keep_metric(catalogue, metric.name, metric.description);
    }
    anypapi_metrics_free(builtin);
    keep_metric(catalogue, "topdown",
                "Shares of issue slots: frontend-bound, bad-speculation, backend-bound, retiring");
}

void catalogue_try(struct catalogue *catalogue, uint32_t backend)
{
    const struct trial *last_tracepoint = NULL;
    int tracepoints = 0;

    for (size_t i = 0; i < catalogue->count; i++) {
        struct listed *event = &catalogue->events[i];
        const bool is_tracepoint = event->kind == ANYPAPI_KIND_TRACEPOINT;

        if (is_tracepoint && last_tracepoint && tracepoints >= MOST_TRACEPOINT_TRIALS) {
            event->trial = *last_tracepoint;
            event->trial.reason = cli_need(strdup(last_tracepoint->reason));
            continue;
        }
        event->tried = true;
        event->trial = trial_run(event->name, backend);
        event->needs_mask = event->has_masks && event->trial.error == ANYPAPI_ENAME;
        /* One that counts speaks for the rest better than one that does not. */
        if (is_tracepoint && (tracepoints++ == 0 || !event->trial.error))
            last_tracepoint = &event->trial;
    }
    for (size_t i = 0; i < catalogue->metric_count; i++)
        catalogue->metrics[i].trial = trial_run_metric(catalogue->metrics[i].name, backend);
}

static void free_all(struct listed *all, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(all[i].name);
        free(all[i].description);
        free(all[i].pmu);
        free(all[i].trial.reason);
    }
    free(all);
}

void catalogue_free(struct catalogue *catalogue)
{
    free_all(catalogue->events, catalogue->count);
    free_all(catalogue->metrics, catalogue->metric_count);
}
