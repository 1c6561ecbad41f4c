#include "backends/backend.h"
#include "lib/lock.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/list.h"

int anp_visit(anypapi_visitor visit, void *data, uint32_t kind, const char *name,
              const char *description, const char *pmu)
{
    return visit(
        &(anypapi_entry){sizeof(anypapi_entry), kind, name, anp_or_empty(description), pmu, "", ""},
        data);
}

int anp_list_names(uint32_t kinds, anypapi_visitor visit, void *data)
{
    static const struct {
        uint32_t kind;
        int (*list)(anypapi_visitor visit, void *data);
    } listings[] = {
        {ANYPAPI_KIND_GENERIC, anp_list_generic},  {ANYPAPI_KIND_PRESET, anp_list_presets},
        {ANYPAPI_KIND_USER, anp_list_user_events}, {ANYPAPI_KIND_NATIVE, anp_list_native},
        {ANYPAPI_KIND_SYSFS, anp_list_sysfs},      {ANYPAPI_KIND_TRACEPOINT, anp_list_tracepoints},
    };
    int result = 0;

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(listings); i++)
        if (kinds & listings[i].kind)
            result = listings[i].list(visit, data);
    return result;
}

int anypapi_list(uint32_t kinds, anypapi_visitor visit, void *data)
{
    if (!visit)
        return anp_fail_null("the visitor");

    const struct anp_failure earlier = anp_enter();
    int result = anp_list_names(kinds, visit, data);
    if (result == 0 && (kinds & ANYPAPI_KIND_COMPONENT)) {
        result = anp_papi_backend.list(NULL, visit, data);
        /* Without PAPI there simply are none. */
        if (result == ANYPAPI_EBACKEND)
            result = 0;
    }
    return anp_leave(earlier, result);
}

int anypapi_list_masks(const char *event, anypapi_visitor visit, void *data)
{
    if (!event || !visit)
        return anp_fail_null("the event's name and the visitor");

    const struct anp_failure earlier = anp_enter();
    return anp_leave(earlier, strstr(event, ":::") ? anp_papi_backend.list(event, visit, data)
                                                   : anp_libpfm_list_masks(event, visit, data));
}

struct forwarding {
    anypapi_visitor visit;
    void *data;
};

static int forward_name(const char *name, unsigned bundle, void *data)
{
    const struct forwarding *to = data;

    (void)bundle;
    return anp_visit(to->visit, to->data, 0, name, "", "");
}

int anypapi_split(const char *events, anypapi_visitor visit, void *data)
{
    if (!events || !visit)
        return anp_fail_null("the list of events and the visitor");
    return anp_split_list(events, forward_name, &(struct forwarding){visit, data});
}
