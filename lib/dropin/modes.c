/* The modes that an event counts, where its name has u=, k= or h=. */
#include "defaults.h"

typedef char spelling[ANYPAPI_MAX_NAME + sizeof ":u=1:k=1"];

bool anpd_name_depends_on_domain(const char *name)
{
    const bool user = strcasestr(name, ":u=");
    const bool kernel = strcasestr(name, ":k=");

    /* Another component may have qualifiers of its own with these letters. */
    if (strstr(name, ":::") && strncmp(name, "perf_event:::", strlen("perf_event:::")) != 0)
        return false;
    return user != kernel || (!user && strcasestr(name, ":h="));
}

static const char *spell_out(const char *name, uint32_t domain, spelling full)
{
    if (!anpd_name_depends_on_domain(name))
        return name;

    const char *user = domain & ANYPAPI_USER ? ":u=1" : ":u=0";
    const char *kernel = domain & ANYPAPI_KERNEL ? ":k=1" : ":k=0";
    (void)snprintf(full, sizeof(spelling), "%s%s%s", name, strcasestr(name, ":u=") ? "" : user,
                   strcasestr(name, ":k=") ? "" : kernel);
    return full;
}

int anpd_add_in_domain(anypapi_set *set, const char *name)
{
    anypapi_options options = {.size = sizeof options};
    const int result = anypapi_get_options(set, &options);
    spelling full;

    return result < 0 ? result : anypapi_add_event(set, spell_out(name, options.domain, full));
}

anypapi_event *anpd_resolve(const char *name)
{
    const anypapi_options options = anpd_unified_options(&(struct anpd_settings){0});
    spelling full;

    return anypapi_resolve(spell_out(name, ANYPAPI_USER | ANYPAPI_KERNEL, full), &options);
}
