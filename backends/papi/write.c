/* Writing to PAPI's components. Their values are their own: a power cap, or a library's setting. */
#include "backends/papi/counters.h"
#include "lib/base/error.h"
#include <stdlib.h>

/* The code that the drop-in turns back into PAPI's. */
static int code_for(int papi_code)
{
    switch (papi_code) {
    case RP_EINVAL:
        return ANYPAPI_EINVAL;
    case RP_ECMP:
        return ANYPAPI_EBACKEND;
    case RP_EPERM:
        return ANYPAPI_EPERM;
    case RP_ENOSUPP:
        return ANYPAPI_ENOTSUP;
    default:
        return ANYPAPI_ESYS;
    }
}

static int write_set(const struct anp_papi_counters *papi, const struct anp_event_set *set,
                     const int64_t *const *values)
{
    const char *component = anp_papi.get_component_info(set->component)->name;
    /* PAPI copies a value for each counter that the component has, however few the set uses. */
    const int counters = anp_papi.num_cmp_hwctrs(set->component);
    long long *written =
        calloc((size_t)(counters > set->count ? counters : set->count) + 1, sizeof *written);
    int result = written ? 0 : anp_fail_memory();

    for (size_t i = 0, place = 0; written && result == 0 && i < papi->count; i++) {
        if (papi->columns[i].component != set->component)
            continue;
        if (values[i])
            written[place++] = *values[i];
        else
            result = anp_fail(ANYPAPI_ENOTSUP,
                              "cannot write to a formula over \"%s\". Name that event by itself.",
                              papi->columns[i].asked.term->name);
    }
    if (result == 0 && (result = anp_papi.write(set->handle, written)) < 0)
        result = anp_fail(code_for(result),
                          "PAPI's %s component refuses the write (%d). Write only to a set whose "
                          "events can all be written.",
                          component, result);
    free(written);
    return result;
}

int anp_papi_write(struct anp_counters *counters, const int64_t **values)
{
    const struct anp_papi_counters *papi = anp_papi_of(counters);
    int result = papi->count ? anp_papi_register_caller() : 0;

    for (size_t i = 0; result == 0 && i < papi->set_count; i++) {
        const struct anp_event_set *set = &papi->sets[i];

        /* The collect() that follows reports a set that is gone. */
        if (!set->rises && anp_event_set_exists(set))
            result = write_set(papi, set, values);
        for (size_t k = 0; set->rises && k < papi->count; k++)
            if (papi->columns[k].component == set->component)
                values[k] = NULL;
    }
    return result;
}
