/* anypapi_list() and its kin: which names there are. */
#include "backends/backend.h"
#include "lib/base/array.h"
#include "lib/base/lock.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include <stdlib.h>

/* The events that only a backend has, or the unit masks of one of them. */
static int list_components(const char *event, anypapi_visitor visit, void *data)
{
    const struct anp_backend *backend;
    int result = 0;

    for (size_t rank = 0; result == 0 && (backend = anp_backend_at(rank)); rank++) {
        result = backend->list ? backend->list(event, visit, data) : 0;
        /* A backend that is not installed simply has none. */
        if (result == ANYPAPI_EBACKEND && !event)
            result = 0;
    }
    return result;
}

/* A visitor may wait for another thread that needs the lock, so it is given copies afterwards. */
struct copies {
    anypapi_entry *entries; /* each one's strings lie in a block that begins with its name */
    size_t count;
};

static int keep_copy(const anypapi_entry *entry, void *data)
{
    struct copies *copies = data;
    anypapi_entry copy = *entry;
    const char **texts[] = {&copy.name, &copy.description, &copy.pmu, &copy.label,
                            &copy.categories};
    size_t size = 0;

    for (size_t i = 0; i < ANP_LENGTH(texts); i++)
        size += strlen(*texts[i]) + 1;

    char *block = anp_grow(&copies->entries, copies->count, sizeof copy) == 0 ? malloc(size) : NULL;
    if (!block)
        return anp_fail_memory();
    for (size_t i = 0; i < ANP_LENGTH(texts); i++) {
        char *end = stpcpy(block, *texts[i]);

        *texts[i] = block;
        block = end + 1;
    }
    copies->entries[copies->count++] = copy;
    return 0;
}

static int list_kind(uint32_t kind, const char *event, struct copies *copies)
{
    if (kind == ANYPAPI_KIND_COMPONENT)
        return list_components(event, keep_copy, copies);
    return event ? anp_libpfm_list_masks(event, keep_copy, copies)
                 : anp_list_names(kind, keep_copy, copies);
}

static int visit_copies(uint32_t kinds, const char *event, anypapi_visitor visit, void *data)
{
    struct copies copies = {0};
    const struct anp_failure earlier = anp_enter();
    int result = anp_leave(earlier, list_kind(kinds, event, &copies));

    for (size_t i = 0; result == 0 && i < copies.count; i++)
        result = visit(&copies.entries[i], data);
    for (size_t i = 0; i < copies.count; i++)
        free((char *)copies.entries[i].name);
    free(copies.entries);
    return result;
}

int anypapi_list(uint32_t kinds, anypapi_visitor visit, void *data)
{
    if (!visit)
        return anp_fail_null("the visitor");
    /* These never change, and the drop-in searches them for each preset that it meets. */
    if (kinds == ANYPAPI_KIND_PRESET)
        return anp_list_names(kinds, visit, data);

    const int result = visit_copies(kinds & ~(uint32_t)ANYPAPI_KIND_COMPONENT, NULL, visit, data);
    if (result != 0 || !(kinds & ANYPAPI_KIND_COMPONENT))
        return result;
    return visit_copies(ANYPAPI_KIND_COMPONENT, NULL, visit, data);
}

int anypapi_list_masks(const char *event, anypapi_visitor visit, void *data)
{
    if (!event || !visit)
        return anp_fail_null("the event's name and the visitor");
    return visit_copies(strstr(event, ":::") ? ANYPAPI_KIND_COMPONENT : ANYPAPI_KIND_NATIVE, event,
                        visit, data);
}

struct forwarding {
    anypapi_visitor visit;
    void *data;
};

static int forward_name(const char *name, unsigned braces, void *data)
{
    const struct forwarding *to = data;

    (void)braces;
    return anp_visit(to->visit, to->data, 0, name, "", "");
}

int anypapi_split(const char *events, anypapi_visitor visit, void *data)
{
    if (!events || !visit)
        return anp_fail_null("the list of events and the visitor");
    return anp_split_list(events, forward_name, &(struct forwarding){visit, data});
}
