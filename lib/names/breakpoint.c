/* mem:ADDRESS[/LENGTH][:ACCESS], with perf's defaults. */
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdio.h>

static uint8_t access_bits(const char *letters)
{
    if (!letters)
        return HW_BREAKPOINT_RW;
    if (strcmp(letters, "x") == 0)
        return HW_BREAKPOINT_X;
    if (letters[strspn(letters, "rw")])
        return 0;
    return (uint8_t)((strchr(letters, 'r') ? HW_BREAKPOINT_R : 0) |
                     (strchr(letters, 'w') ? HW_BREAKPOINT_W : 0));
}

static uint64_t default_length(uint8_t access)
{
#if defined(__x86_64__) || defined(__i386__)
    if (access == HW_BREAKPOINT_X)
        return sizeof(long);
#endif
    (void)access;
    return HW_BREAKPOINT_LEN_4;
}

int anp_resolve_breakpoint(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    char copy[ANYPAPI_MAX_NAME + 1];
    char *access = copy;
    struct anp_term term = anp_term_of(PERF_TYPE_BREAKPOINT, 0, lookup);

    (void)snprintf(copy, sizeof copy, "%s", name + strlen("mem:"));

    char *length = strsep(&access, ":");
    const char *address = strsep(&length, "/");
    term.breakpoint_type = access_bits(access);
    term.config2 = default_length(term.breakpoint_type);
    if (!anp_parse_unsigned(address, 0, &term.config1) || !term.breakpoint_type ||
        (length && !anp_parse_unsigned(length, 0, &term.config2)) || term.config2 < 1 ||
        term.config2 > HW_BREAKPOINT_LEN_8)
        return anp_fail(ANYPAPI_EINVAL,
                        "it is not of the form mem:ADDRESS[/LENGTH][:ACCESS], with a length from 1 "
                        "to 8 and an access of r, w, rw or x. For example: mem:0x601040/8:w.");

    const int result = anp_event_of_term(ANYPAPI_KIND_BREAKPOINT, &term, name, event);
    return result < 0 ? result : anp_describe_as(*event, lookup, "Accesses to an address");
}
