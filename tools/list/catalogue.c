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
        event->trial =
            trial_run_expecting(event->name, backend, event->has_masks ? ANYPAPI_ENAME : 0);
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

/* Returns what the entry counts, as perf would spell it, or NULL if it is not one plain event. */
static char *identify(struct listed *entry)
{
    /* Only this backend's definitions have an encoding. */
    const anypapi_options how = {sizeof how, .backend = ANYPAPI_BACKEND_PERF};
    anypapi_event *event = anypapi_resolve(entry->name, &how);
    anypapi_event_info info = {.size = sizeof info};
    anypapi_term_info term = {.size = sizeof term};
    char *identity = NULL;

    if (event && anypapi_event_describe(event, &info) == 0 && info.terms == 1 &&
        anypapi_event_term(event, 0, &term) == 0 && *term.perf)
        identity = cli_need(strdup(term.perf));
    if (info.kind == ANYPAPI_KIND_GENERIC && *info.description) {
        free(entry->description);
        entry->description = cli_need(strdup(info.description));
    }
    anypapi_event_free(event);
    return identity;
}

/* An event with unit masks heads no aliases: its description would replace that of its default
 * mask, which says more. */
static bool can_speak_for(const struct listed *first, const struct listed *alias)
{
    return !first->has_masks && first->trial.error == alias->trial.error &&
           first->trial.approximate == alias->trial.approximate;
}

static void link_alias(struct listed *first, struct listed *alias)
{
    struct listed *last = first;

    while (last->next_alias)
        last = last->next_alias;
    last->next_alias = alias;
    alias->alias_of = first;
}

void aliases_find(struct catalogue *catalogue)
{
    char **identities = cli_need(calloc(catalogue->count + 1, sizeof *identities));
    struct listed *events = catalogue->events;

    for (size_t i = 0; i < catalogue->count; i++) {
        if (events[i].needs_mask ||
            !(events[i].kind & (ANYPAPI_KIND_GENERIC | ANYPAPI_KIND_NATIVE)))
            continue;
        identities[i] = identify(&events[i]);
        for (size_t first = 0; identities[i] && !events[i].alias_of && first < i; first++)
            if (identities[first] && strcmp(identities[first], identities[i]) == 0 &&
                can_speak_for(&events[first], &events[i]))
                link_alias(&events[first], &events[i]);
    }
    for (size_t i = 0; i < catalogue->count; i++)
        free(identities[i]);
    free(identities);
}

static size_t number_of(struct reasons *reasons, const char *text, size_t length)
{
    for (size_t i = 0; i < reasons->count; i++)
        if (strncmp(reasons->texts[i], text, length) == 0 && !reasons->texts[i][length])
            return i + 1;

    char **added = cli_need(anp_append(&reasons->texts, &reasons->count, sizeof *added));
    *added = cli_need(strndup(text, length));
    return reasons->count;
}

/* A metric's explanation begins with the event that failed. That belongs in its row. */
static const char *cite_subject(const char *explanation)
{
    static const char opening[] = "cannot count \"";
    const char *closing = strstr(explanation, "\": ");

    if (!anp_starts_with(explanation, opening) || !closing)
        return explanation;

    const char *name = explanation + strlen(opening);
    printf("needs %.*s; ", (int)(closing - name), name);
    return closing + strlen("\": ");
}

void reasons_cite(struct reasons *reasons, const char *explanation)
{
    (void)fputs(" [", stdout);

    const char *line = cite_subject(explanation);
    (void)fputs(strchr(line, '\n') ? "reasons" : "reason", stdout);
    for (bool more = true; more;) {
        const size_t length = strcspn(line, "\n");

        more = line[length];
        printf(" %zu%c", number_of(reasons, line, length), more ? ',' : ']');
        line += length + 1;
    }
}

void reasons_print(const struct reasons *reasons)
{
    if (reasons->count)
        puts("\nreasons:");
    for (size_t i = 0; i < reasons->count; i++) {
        printf("%4zu. ", i + 1);
        cli_print_plain(stdout, reasons->texts[i]);
        putchar('\n');
    }
}

void reasons_free(struct reasons *reasons)
{
    for (size_t i = 0; i < reasons->count; i++)
        free(reasons->texts[i]);
    free(reasons->texts);
}
