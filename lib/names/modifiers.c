/*
 * Applying perf's modifier letters to a lookup, and a lookup to a term. Each letter is honoured, or
 * cannot change a count, or is refused by name.
 */
#include "lib/base/pmus.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <linux/perf_event.h>

#define MODES "ukhGH"
#define MODIFIERS MODES "IDeRpPSWbX"

/* As in perf, few may be repeated. That keeps most words from being read as modifiers. */
static bool are_modifiers(const char *letters, size_t count)
{
    if (strspn(letters, MODIFIERS) < count)
        return false;
    for (size_t i = 0; i < count; i++)
        if (!strchr(MODES "p", letters[i]) && memchr(letters, letters[i], i))
            return false;
    return true;
}

/* 0 if the letter names none. */
static uint8_t mode_of(char letter)
{
    if (letter == 'u')
        return ANYPAPI_USER;
    if (letter == 'k')
        return ANYPAPI_KERNEL;
    return letter == 'h' ? ANYPAPI_HYPERVISOR : 0;
}

bool anp_apply_modifiers(const char *letters, size_t count, struct anp_lookup *lookup)
{
    if (count == 0 || !are_modifiers(letters, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const uint8_t mode = mode_of(letters[i]);

        if (mode && !lookup->has_modifiers)
            lookup->domain &= ANYPAPI_IDLE;
        lookup->domain |= mode;
        lookup->has_modifiers |= mode != 0;
        lookup->guest_only |= letters[i] == 'G';
        lookup->host_only |= letters[i] == 'H';
        lookup->wishes.not_idle |= letters[i] == 'I';
        lookup->wishes.pinned |= letters[i] == 'D';
        lookup->wishes.exclusive |= letters[i] == 'e';
        lookup->wishes.latency |= letters[i] == 'R';
    }
    lookup->strict_domain |= lookup->has_modifiers;
    return true;
}

size_t anp_strip_modifiers(const char *name, struct anp_lookup *lookup)
{
    size_t length = strlen(name);

    for (;;) {
        const char *colon = memrchr(name, ':', length);

        if (!colon || colon == name || colon[-1] == ':')
            return length;

        const size_t count = length - (size_t)(colon + 1 - name);
        if (count > 0 && !anp_apply_modifiers(colon + 1, count, lookup))
            return length;
        length = (size_t)(colon - name);
    }
}

bool anp_chooses_mode(const char *letters)
{
    return strpbrk(letters, MODES);
}

int anp_fail_modifier(const char *letters)
{
    return anp_fail(ANYPAPI_ENAME,
                    "\"%s\" is no modifier. Those that choose what is counted are u (user), k "
                    "(kernel), h (hypervisor), G (guest) and H (host), in that letter case.",
                    letters);
}

static int fail_wish(const char *modifier, const char *why)
{
    return anp_fail(ANYPAPI_ENOTSUP, "the modifier %s is not supported %s.", modifier, why);
}

int anp_check_wishes(const struct anp_event *event, const struct anp_lookup *lookup)
{
    if (lookup->wishes.latency)
        return fail_wish("R (retirement latency)", "as it needs sampling. Use \"perf stat\"");
    for (size_t i = 0; i < event->term_count; i++) {
        const uint8_t source = event->terms[i].source;
        /* The kernel's own events never compete for a counter. */
        const bool competes = source != ANP_SOFTWARE && source != ANP_PROBE;

        if (lookup->wishes.exclusive && competes)
            return fail_wish("e (exclusive)", "for hardware events. Leave it out");
        /* Without multiplexing, an event is counted throughout or the read fails. */
        if (lookup->wishes.pinned && competes && lookup->multiplexed)
            return fail_wish("D (pinned)", "where hardware events may be multiplexed. Leave it "
                                           "out: a count that was scaled says so");
        if (lookup->wishes.not_idle && source == ANP_PACKAGE)
            return fail_wish("I (not idle)", "for events of whole packages. Leave it out");
        if (lookup->wishes.not_idle && lookup->on_cpu && (lookup->domain & ANYPAPI_IDLE))
            return fail_wish("I (not idle)", "for one event. Take ANYPAPI_IDLE out of the domain");
    }
    return 0;
}

/* What a name's modifiers and the set's domain make of a term. */

enum { CGROUP_SWITCHES = 11 };

/* These would read 0 without kernel mode. */
static bool happens_in_kernel(uint32_t type, uint64_t config)
{
    return type == PERF_TYPE_TRACEPOINT ||
           (type == PERF_TYPE_SOFTWARE &&
            (config == PERF_COUNT_SW_CONTEXT_SWITCHES || config == PERF_COUNT_SW_CPU_MIGRATIONS ||
             config == CGROUP_SWITCHES));
}

struct anp_term anp_term_of(uint32_t type, uint64_t config, const struct anp_lookup *lookup)
{
    struct anp_term term = {
        .type = type,
        .config = config,
        .weight = 1,
        .source = ANP_CORE,
        .domain = lookup->domain,
        .every_core = type == PERF_TYPE_HARDWARE || type == PERF_TYPE_HW_CACHE,
        .exclude_host = lookup->guest_only && !lookup->host_only,
        .exclude_guest = !lookup->guest_only,
    };

    if (type == PERF_TYPE_SOFTWARE)
        term.source = ANP_SOFTWARE;
    else if (type == PERF_TYPE_TRACEPOINT || type == PERF_TYPE_BREAKPOINT)
        term.source = ANP_PROBE;
    if (happens_in_kernel(type, config) && !lookup->strict_domain)
        term.domain |= ANYPAPI_KERNEL;
    return term;
}

struct anp_term anp_term_on(const struct anp_pmu *pmu, uint64_t config,
                            const struct anp_lookup *lookup)
{
    struct anp_term term = anp_term_of(pmu->type, config, lookup);

    if (pmu->core || pmu->type < PERF_TYPE_MAX)
        return term;
    term.source = pmu->cpus ? ANP_PACKAGE : ANP_DEVICE;
    term.cpus = pmu->cpus;
    term.exclude_guest = lookup->host_only && !lookup->guest_only;
    /* Such PMUs refuse every exclude bit, so only a modifier sets any. */
    term.unfiltered = !lookup->has_modifiers && !lookup->guest_only && !lookup->host_only;
    if (term.unfiltered)
        term.domain = ANYPAPI_ALL_DOMAINS;
    return term;
}

int anp_describe_as(struct anp_event *event, const struct anp_lookup *lookup,
                    const char *description)
{
    return lookup->describe && description ? anp_copy_string(&event->description, description) : 0;
}
