#include "lib/base/terms.h"
#include "lib/base/text.h"
#include <stdio.h>
#include <string.h>

const char *anp_find_terms(const char *name)
{
    const char *slash = strchr(name, '/');

    if (slash && anp_starts_with_letters(name, "mem:") && anp_is_digit(slash[1]))
        slash = strchr(slash + 1, '/');
    return slash && !memmem(name, (size_t)(slash - name), ":::", 3) ? slash : NULL;
}

char *anp_next_term(char **list, const char **value)
{
    char *name = *list;
    char *end = name + strcspn(name, ",=");

    *value = NULL;
    if (*end != '=')
        return anp_trim(strsep(list, ","));
    *end++ = '\0';
    end += strspn(end, ANP_SPACES);

    char *closing = *end == '\'' ? strchr(end + 1, '\'') : NULL;
    if (closing && strchr(",", closing[1 + strspn(closing + 1, ANP_SPACES)])) {
        *closing = '\0';
        *value = end + 1;
        *list = closing + 1;
        (void)strsep(list, ",");
    } else {
        *list = end;
        *value = anp_trim(strsep(list, ","));
    }
    return anp_trim(name);
}

bool anp_event_label(const char *name, anp_name_buffer label)
{
    const char *slash = anp_find_terms(name);
    anp_name_buffer terms;

    label[0] = '\0';
    if (!slash)
        return false;
    (void)snprintf(terms, sizeof terms, "%.*s", (int)strcspn(slash + 1, "/"), slash + 1);
    for (char *rest = terms; rest;) {
        const char *value = NULL;

        if (anp_same_letters(anp_next_term(&rest, &value), "name") && value)
            memcpy(label, value, strlen(value) + 1);
    }
    return label[0];
}

enum anp_time_of_run anp_time_of_run(const char *name)
{
    static const char *const names[] = {"", "duration_time", "user_time", "system_time"};

    for (enum anp_time_of_run time = ANP_DURATION_TIME; time <= ANP_SYSTEM_TIME; time++)
        if (anp_starts_with_letters(name, names[time]) && strchr(":/", name[strlen(names[time])]))
            return time;
    return ANP_NO_TIME;
}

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
    const char *suffix = NULL;

    if (modes == ANYPAPI_USER)
        suffix = ":u";
    else if (modes == ANYPAPI_KERNEL)
        suffix = ":k";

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
