/* The modes that an event counts, where its name has u=, k= or h=. */
#include "lib/base/modes.h"
#include "defaults.h"

int anpd_add_in_domain(anypapi_set *set, const char *name)
{
    anypapi_options options = {.size = sizeof options};
    const int result = anypapi_get_options(set, &options);
    anp_name_with_modes full;

    return result < 0 ? result
                      : anypapi_add_event(set, anp_spell_out_modes(name, options.domain, full));
}

anypapi_event *anpd_resolve(const char *name)
{
    const anypapi_options options = anpd_unified_options(&(struct anpd_settings){0});
    anp_name_with_modes full;

    return anypapi_resolve(anp_spell_out_modes(name, ANYPAPI_USER | ANYPAPI_KERNEL, full),
                           &options);
}
