#include "lib/base/terms.h"
#include "lib/base/text.h"
#include <stdio.h>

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
