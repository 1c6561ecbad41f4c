#include "lib/base/modes.h"
#include <stdio.h>
#include <string.h>

bool anp_name_depends_on_domain(const char *name)
{
    const bool user = strcasestr(name, ":u=");
    const bool kernel = strcasestr(name, ":k=");

    /* Another component may have qualifiers of its own with these letters. */
    if (strstr(name, ":::") && strncmp(name, "perf_event:::", strlen("perf_event:::")) != 0)
        return false;
    return user != kernel || (!user && strcasestr(name, ":h="));
}

const char *anp_spell_out_modes(const char *name, uint32_t domain, anp_name_with_modes full)
{
    if (!anp_name_depends_on_domain(name))
        return name;

    const char *user = domain & ANYPAPI_USER ? ":u=1" : ":u=0";
    const char *kernel = domain & ANYPAPI_KERNEL ? ":k=1" : ":k=0";
    (void)snprintf(full, sizeof(anp_name_with_modes), "%s%s%s", name,
                   strcasestr(name, ":u=") ? "" : user, strcasestr(name, ":k=") ? "" : kernel);
    return full;
}

/* Whether the name has perf's :u or /u, or libpfm4's :u or :u=1; and likewise for another letter.
 */
static bool says_mode(const char *name, char letter)
{
    for (const char *at = strpbrk(name, ":/"); at; at = strpbrk(at + 1, ":/"))
        if (at[1] == letter && (at[2] == '\0' || at[2] == ':' || at[2] == '='))
            return true;
    return false;
}

const char *anp_mode_suffix(const char *name, uint32_t domain)
{
    const uint32_t modes = domain & ~(uint32_t)ANYPAPI_IDLE;
    const char *suffix = modes == ANYPAPI_USER ? ":u" : modes == ANYPAPI_KERNEL ? ":k" : NULL;

    if (!suffix || !*name || says_mode(name, suffix[1]))
        return "";
    return suffix + (name[strlen(name) - 1] == '/');
}

uint32_t anp_domain_of_letters(const char *letters)
{
    return (strpbrk(letters, "uU") ? ANYPAPI_USER : 0U) |
           (strpbrk(letters, "kK") ? ANYPAPI_KERNEL : 0U) |
           (strpbrk(letters, "hH") ? ANYPAPI_HYPERVISOR : 0U);
}
