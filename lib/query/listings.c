/* anypapi_list() and its kin: which names there are. */
#include "backends/backend.h"
#include "lib/base/lock.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/list.h"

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

int anypapi_list(uint32_t kinds, anypapi_visitor visit, void *data)
{
    if (!visit)
        return anp_fail_null("the visitor");

    const struct anp_failure earlier = anp_enter();
    int result = anp_list_names(kinds, visit, data);
    if (result == 0 && (kinds & ANYPAPI_KIND_COMPONENT))
        result = list_components(NULL, visit, data);
    return anp_leave(earlier, result);
}

int anypapi_list_masks(const char *event, anypapi_visitor visit, void *data)
{
    if (!event || !visit)
        return anp_fail_null("the event's name and the visitor");

    const struct anp_failure earlier = anp_enter();
    return anp_leave(earlier, strstr(event, ":::") ? list_components(event, visit, data)
                                                   : anp_libpfm_list_masks(event, visit, data));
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
