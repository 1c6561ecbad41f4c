/* The definitions of one file, by name. A vendor's table has thousands, so they are hashed. */
#include "lib/base/array.h"
#include "lib/base/text.h"
#include "lib/names/user_events.h"
#include <stdlib.h>

enum { BUCKETS = 2048 };

static char folded(char letter)
{
    return (char)(letter == ':' ? '.' : anp_upper(letter));
}

static size_t bucket_of(const char *name)
{
    uint32_t hash = 0;

    for (; *name; name++)
        hash = hash * 31 + (unsigned char)folded(*name);
    return hash % BUCKETS;
}

static bool same_name(const char *a, const char *b)
{
    for (; *a && folded(*a) == folded(*b); a++)
        b++;
    return !*a && !*b;
}

int anp_user_events_add(struct anp_user_events *events, struct anp_user_event *event)
{
    if (!events->buckets)
        events->buckets = calloc(BUCKETS, sizeof *events->buckets);
    if (!events->buckets)
        return anp_fail_memory();
    if (anp_grow(&events->all, events->count, sizeof *event) < 0)
        return ANYPAPI_ENOMEM;
    if (event->name) {
        uint32_t *bucket = &events->buckets[bucket_of(event->name)];

        event->next_in_bucket = *bucket;
        *bucket = (uint32_t)events->count + 1;
    }
    events->all[events->count++] = *event;
    return 0;
}

void anp_user_event_free(struct anp_user_event *event)
{
    free(event->name);
    free(event->formula);
    free(event->description);
    free(event->note);
}

void anp_user_events_free(struct anp_user_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        anp_user_event_free(&events->all[i]);
    free(events->all);
    free(events->buckets);
    free(events->path);
    *events = (struct anp_user_events){0};
}

const struct anp_user_event *anp_user_events_find(const struct anp_user_events *events,
                                                  size_t count, const char *name, unsigned kinds)
{
    for (uint32_t next = events->count ? events->buckets[bucket_of(name)] : 0; next;) {
        const struct anp_user_event *event = &events->all[next - 1];

        if (next <= count && (kinds ? event->section.kinds & kinds : !event->section.kinds) &&
            same_name(event->name, name))
            return event;
        next = event->next_in_bucket;
    }
    return NULL;
}
