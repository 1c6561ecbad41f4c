#include "backends/perf/topdown.h"
#include "lib/base/pmus.h"
#include "lib/names/sysfs_terms.h"

/* The fractions have event code 0, and the unit masks 0x80 to 0x87. */
enum { FIRST_FRACTION = 0x8000, FRACTION_BITS = 0x700 };

int anp_is_topdown(const struct anp_term *term)
{
    const struct anp_pmus *cores = NULL;

    if (term->source != ANP_CORE || (term->config != ANP_SLOTS_CONFIG &&
                                     (term->config & ~(uint64_t)FRACTION_BITS) != FIRST_FRACTION))
        return 0;

    /* On other cores the same codes are ordinary events. */
    int result = anp_core_pmus(&cores);
    for (size_t i = 0; result == 0 && i < cores->count; i++)
        if (cores->all[i].type == term->type)
            result = anp_sysfs_has_event(cores->all[i].name, "slots");
    return result;
}
