/* Every name that resolves without a backend, for listings and for suggestions. */
#include "lib/names/forms.h"

int anp_list_names(uint32_t kinds, anypapi_visitor visit, void *data)
{
    static const struct {
        uint32_t kind;
        int (*list)(anypapi_visitor visit, void *data);
    } listings[] = {
        {ANYPAPI_KIND_GENERIC, anp_list_generic},        {ANYPAPI_KIND_PRESET, anp_list_presets},
        {ANYPAPI_KIND_USER, anp_list_user_events},       {ANYPAPI_KIND_NATIVE, anp_list_native},
        {ANYPAPI_KIND_NATIVE, anp_list_table_events},    {ANYPAPI_KIND_SYSFS, anp_list_sysfs},
        {ANYPAPI_KIND_TRACEPOINT, anp_list_tracepoints},
    };
    int result = 0;

    for (size_t i = 0; result == 0 && i < ANP_LENGTH(listings); i++)
        if (kinds & listings[i].kind)
            result = listings[i].list(visit, data);
    return result;
}
