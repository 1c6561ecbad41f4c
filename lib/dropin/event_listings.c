/* The unified API's listings, kept as chains of events so that a code leads to the next. */
#include "events.h"
#include <stdlib.h>

struct listing {
    bool is_made;
    struct anpd_event *first;
};

static struct listing natives;
static struct listing user_events;

/* A visitor must not take the lock, so it copies each entry as a line of a draft. */
struct line {
    struct line *earlier;
    char *description;
    char name[];
};

struct draft {
    struct line *latest;
};

static int copy_line(const anypapi_entry *entry, void *data)
{
    struct draft *draft = data;
    const size_t size = strlen(entry->name) + 1;
    struct line *line = malloc(sizeof *line + size);
    if (!line)
        return ANYPAPI_ENOMEM;
    line->earlier = draft->latest;
    line->description = strdup(entry->description);
    memcpy(line->name, entry->name, size);
    draft->latest = line;
    return line->description ? 0 : ANYPAPI_ENOMEM;
}

static bool is_in_chain(const struct anpd_event *event, const struct anpd_event *chain)
{
    while (chain && chain != event)
        chain = chain->next;
    return chain != NULL;
}

/* Links the events of the lines, from the last to the first. Needs the lock. */
static int chain_lines(struct line *line, int code_mask, struct anpd_event *parent,
                       struct anpd_event **first)
{
    for (*first = NULL; line; line = line->earlier) {
        struct anpd_event *event = anpd_event_intern(line->name, code_mask);

        if (!event)
            return ANYPAPI_ENOMEM;
        /* A name that is listed twice would close the chain into a loop. */
        if (event->description && is_in_chain(event, *first))
            continue;
        if (!event->description) {
            event->description = line->description;
            line->description = NULL;
        }
        event->parent = event->parent ? event->parent : parent;
        event->next = *first;
        *first = event;
    }
    return 0;
}

/* Makes the draft the listing if anypapi_list()'s `result` is 0, and frees the draft. */
static int keep_draft(struct draft *draft, int result, int code_mask, struct anpd_event *parent,
                      struct listing *listing)
{
    anp_lock();
    if (result == 0)
        result = chain_lines(draft->latest, code_mask, parent, &listing->first);
    listing->is_made = result == 0;
    anp_unlock();
    for (struct line *line = draft->latest, *earlier; line; line = earlier) {
        earlier = line->earlier;
        free(line->description);
        free(line);
    }
    return result;
}

static bool recall(const struct listing *listing, struct anpd_event **first)
{
    anp_lock();

    const bool is_made = listing->is_made;
    *first = is_made ? listing->first : NULL;
    anp_unlock();
    return is_made;
}

static int first_of(struct listing *listing, uint32_t kind, struct anpd_event **first)
{
    struct draft draft = {NULL};

    if (recall(listing, first))
        return PAPI_OK;

    const int result =
        keep_draft(&draft, anypapi_list(kind, copy_line, &draft),
                   kind == ANYPAPI_KIND_USER ? PAPI_UE_MASK : PAPI_NATIVE_MASK, NULL, listing);
    (void)recall(listing, first);
    return anpd_translate(result);
}

/* Components whose events come from libpfm4 share one listing, and each skips the others'. */
int anpd_first_native(struct anpd_event **first)
{
    return first_of(&natives, ANYPAPI_KIND_NATIVE, first);
}

int anpd_first_user_event(struct anpd_event **first)
{
    return first_of(&user_events, ANYPAPI_KIND_USER, first);
}

void anpd_forget_user_events(void)
{
    anp_lock();
    user_events.is_made = false;
    anp_unlock();
}

int anpd_first_mask(struct anpd_event *event, struct anpd_event **first)
{
    struct draft draft = {NULL};
    int result = 0;

    anp_lock();

    struct listing masks = {event->masks_are_listed, event->first_mask};
    anp_unlock();
    if (!masks.is_made) {
        result = keep_draft(&draft, anypapi_list_masks(event->name, copy_line, &draft),
                            PAPI_NATIVE_MASK, event, &masks);
        anp_lock();
        event->masks_are_listed = masks.is_made;
        event->first_mask = masks.first;
        anp_unlock();
    }
    *first = masks.first;
    return anpd_translate(result);
}
