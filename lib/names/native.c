/* libpfm4's names, as terms for this kernel's PMUs. */
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/libpfm.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

/* Arm's architecture defines the events below this number alike for every core. */
enum { ARM_COMMON_EVENTS = 0x40 };

enum { REMEMBERED_NAMES = 64 };

static bool has_attribute(const char *name, const char *letters)
{
    for (const char *colon = strchr(name, ':'); colon; colon = strchr(colon + 1, ':'))
        if (colon[1] && strchr(letters, colon[1]) && strchr(":=", colon[2]))
            return true;
    return false;
}

static int place_on_core(struct anp_term *term, const char *pmu)
{
    const struct anp_pmus *cores = NULL;
    const int result = term->type == PERF_TYPE_RAW ? anp_core_pmus(&cores) : 0;

    if (result < 0 || !cores || cores->count < 2)
        return result;
    /* Intel's architectural events are the same on both kinds. Its others name their PMU's type. */
    term->every_core = strcmp(pmu, "ix86arch") == 0;
    for (size_t i = 0; i < cores->count; i++)
        if (cores->all[i].type == PERF_TYPE_RAW)
            return 0;
    term->every_core = term->config < ARM_COMMON_EVENTS;
    if (term->every_core)
        return 0;
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "libpfm4 does not say which kind of this CPU's cores it is for. Name the PMU, "
                    "as in %s/event=%#llx/.",
                    cores->all[0].name, (unsigned long long)term->config);
}

static int make_event(const char *name, const struct anp_encoding *encoding,
                      const struct anp_pmu *pmu, const struct anp_lookup *lookup,
                      struct anp_event **event)
{
    struct anp_term term = pmu ? anp_term_on(pmu, encoding->config, lookup)
                               : anp_term_of(encoding->type, encoding->config, lookup);
    anp_generic_name generic;
    char cpu[16];
    int result = term.source == ANP_CORE ? place_on_core(&term, encoding->pmu) : 0;

    if (result == 0 && term.type == PERF_TYPE_RAW && strcmp(encoding->pmu, "perf_raw") != 0)
        result = anp_require_known_to_kernel(term.config);
    term.config1 = encoding->config1;
    term.config2 = encoding->config2;
    if (encoding->exclude_host || !encoding->exclude_guest) {
        term.exclude_host = encoding->exclude_host;
        term.exclude_guest = encoding->exclude_guest;
    }
    if (encoding->cpu >= UINT16_MAX)
        return anp_fail(ANYPAPI_EINVAL, "there is no CPU %d.", encoding->cpu);
    if (encoding->cpu >= 0 && term.source != ANP_PACKAGE) {
        term.only_cpu = (uint16_t)(encoding->cpu + 1);
    } else if (encoding->cpu >= 0) {
        (void)snprintf(cpu, sizeof cpu, "%d", encoding->cpu);
        term.cpus = cpu;
    }
    if (result == 0)
        result = anp_event_of_term(ANYPAPI_KIND_NATIVE, &term,
                                   anp_generic_perf_name(&term, generic) ? generic : name, event);
    if (result == 0 && term.type == PERF_TYPE_SOFTWARE && term.config <= PERF_COUNT_SW_TASK_CLOCK)
        result = anp_copy_string(&(*event)->unit, "ns");
    return result < 0 ? result : anp_describe_as(*event, lookup, encoding->description);
}

/* libpfm4 takes longer over a name than the kernel does to open it, so the latest are kept, and so
 * are those that it does not know. Names of other PMUs than the core's are not, as their types and
 * ids can change. */
static int encode_remembering(const char *name, uint8_t domain, struct anp_encoding *encoding)
{
    static struct remembered {
        char name[96];
        uint8_t domain;
        struct anp_encoding encoding; /* zeroed for an unknown name */
    } * all;

    if (!all && !(all = calloc(REMEMBERED_NAMES, sizeof *all)))
        return anp_fail_memory();

    struct remembered *place = &all[(anp_hash_letters(name) + domain) % REMEMBERED_NAMES];
    if (name[0] && place->domain == domain && strcmp(place->name, name) == 0) {
        *encoding = place->encoding;
        return place->encoding.pmu ? 0 : ANP_OTHER_FORM;
    }

    const int result = anp_libpfm_encode(name, domain, false, encoding);
    if ((result == ANP_OTHER_FORM || (result == 0 && encoding->type == PERF_TYPE_RAW)) &&
        strlen(name) < sizeof place->name) {
        *place = (struct remembered){.domain = domain};
        if (result == 0)
            place->encoding = *encoding;
        (void)stpcpy(place->name, name);
    }
    return result;
}

/* While another CPU stands in for this one, this one's names must not resolve. */
static int encode(const char *name, const struct anp_lookup *lookup, struct anp_encoding *encoding)
{
    char prefix[64] = "";
    char qualified[sizeof prefix + ANYPAPI_MAX_NAME];
    const int result = strstr(name, "::") ? 0 : anp_stand_in_prefix(prefix, sizeof prefix);

    if (result != 0)
        return result < 0 ? result : ANP_OTHER_FORM;
    (void)stpcpy(stpcpy(qualified, prefix), name);
    return encode_remembering(qualified, lookup->domain, encoding);
}

int anp_resolve_native(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_encoding encoding;
    struct anp_lookup effective = *lookup;
    struct anp_pmus pmus = {0};
    const struct anp_pmu *pmu = NULL;
    int result = encode(name, lookup, &encoding);

    if (result != 0)
        return result;
    if (has_attribute(name, "ukhUKH")) {
        /* Where a PMU has no hypervisor mode, libpfm4 lets that bit follow the kernel's. */
        if (!has_attribute(name, "hH"))
            encoding.domain &= (uint8_t)~ANYPAPI_HYPERVISOR;
        if (!encoding.domain)
            return anp_fail(ANYPAPI_EINVAL,
                            "its modifiers leave no mode to count. Add u=1 or k=1.");
        effective.domain = encoding.domain | (lookup->domain & ANYPAPI_IDLE);
        effective.has_modifiers = effective.strict_domain = true;
    }
    if (encoding.type >= PERF_TYPE_MAX)
        result = anp_pmus_read(&pmus);
    for (size_t i = 0; i < pmus.count; i++)
        if (pmus.all[i].type == encoding.type)
            pmu = &pmus.all[i];
    if (result == 0)
        result = make_event(name, &encoding, pmu, &effective, event);
    anp_pmus_free(&pmus);
    effective.wishes =
        (struct anp_wishes){.pinned = encoding.pinned, .exclusive = encoding.exclusive};
    return result < 0 ? result : anp_check_wishes(*event, &effective);
}
