#include "tools/list/aliases.h"
#include "tools/cli.h"
#include <string.h>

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
