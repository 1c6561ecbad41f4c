/* Names with terms: pmu/term,.../ for the PMUs in sysfs, and event/term,.../ for any event. */
#include "lib/base/pmus.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include "lib/names/tables.h"
#include <fnmatch.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

/* Events that the kernel lists on some machines only, by the CPU's model or the hypervisor's
 * choice. To name one elsewhere is no mistake. */
static const struct {
    const char *pmus, *events[8];
} optional_events[] = {
    {"power*",
     {"energy-core", "energy-cores", "energy-gpu", "energy-pkg", "energy-psys", "energy-ram",
      "power-pkg"}},
    {"msr", {"aperf", "cpu_thermal_margin", "irperf", "mperf", "pperf", "ptsc", "smi", "tsc"}},
    {"cstate_*", {"c[0-9]-residency", "c[0-9][0-9]-residency"}},
    {"cpu*",
     {"slots", "mem-loads", "mem-loads-aux", "mem-stores", "cycles-t", "cycles-ct", "branch-brs"}},
    {"cpu*",
     {"tx-abort", "tx-capacity", "tx-capacity-read", "tx-capacity-write", "tx-commit",
      "tx-conflict", "tx-start"}},
    {"cpu*",
     {"el-abort", "el-capacity", "el-capacity-read", "el-capacity-write", "el-commit",
      "el-conflict", "el-start"}},
    {"cpu*",
     {"topdown-bad-spec", "topdown-be-bound", "topdown-br-mispredict", "topdown-fe-bound",
      "topdown-fetch-lat", "topdown-heavy-ops", "topdown-mem-bound", "topdown-retiring"}},
    {"cpu*",
     {"topdown-fetch-bubbles", "topdown-recovery-bubbles", "topdown-slots-issued",
      "topdown-slots-retired", "topdown-total-slots"}},
};

static bool row_has(size_t row, const char *name)
{
    const char *const *events = optional_events[row].events;

    for (size_t i = 0; i < ANP_LENGTH(optional_events[row].events) && events[i]; i++)
        if (fnmatch(events[i], name, FNM_CASEFOLD) == 0)
            return true;
    return false;
}

int anp_fail_if_optional(const char *pmu, const char *name)
{
    for (size_t i = 0; i < ANP_LENGTH(optional_events); i++)
        if ((!pmu || fnmatch(optional_events[i].pmus, pmu, 0) == 0) && row_has(i, name))
            return anp_fail(ANYPAPI_EUNAVAILABLE,
                            "the kernel offers %s on some machines, but not on this one. "
                            "\"anypapi list\" shows what can be counted here.",
                            name);
    return 0;
}

/* "imc" and "uncore_imc" stand for uncore_imc_0, uncore_imc_1 and so on, as in perf. */
static bool is_numbered_form(const char *pmu, const char *name)
{
    if (!anp_starts_with_letters(pmu, name))
        pmu += anp_starts_with(pmu, "uncore_") ? strlen("uncore_") : 0;
    if (!anp_starts_with_letters(pmu, name))
        return false;
    pmu += strlen(name);
    return !*pmu || (*pmu == '_' && pmu[1] && !pmu[1 + strspn(pmu + 1, "0123456789")]);
}

static bool goes_by(const struct anp_pmu *pmu, const char *name, bool exactly)
{
    if (exactly)
        return anp_same_letters(pmu->name, name);
    return is_numbered_form(pmu->name, name) || (pmu->core && anp_same_letters(name, "cpu")) ||
           fnmatch(name, pmu->name, 0) == 0;
}

/* A core PMU takes any name of the cores' events, as in cpu_core/cycles/. */
static int add_named_event(const struct anp_pmu *pmu, const struct anp_sysfs_event *found,
                           const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup on_core = *lookup;
    struct anp_event *named = NULL;

    on_core.backend_defines = NULL;
    on_core.core = pmu;

    int result = anp_resolve(found->unknown, &on_core, &named);
    if (result == ANYPAPI_ENAME)
        return anp_fail(result, "the PMU %s has no event or term \"%s\", and %s", pmu->name,
                        found->unknown, anp_unfinished_error());
    if (result == 0)
        result = anp_keep_to_core(named, pmu);
    if (result == 0)
        result = anp_amend_event(named, found->others);
    if (result < 0) {
        anp_event_free(named);
        return result;
    }
    return anp_event_join(event, named);
}

static int add_pmu(const struct anp_pmu *pmu, const char *terms, const struct anp_lookup *lookup,
                   struct anp_event **event)
{
    struct anp_sysfs_event found;
    int result = anp_sysfs_encode(pmu->name, terms, &found);

    if (result != ANP_OTHER_FORM)
        return result < 0 ? result : anp_sysfs_add_term(pmu, terms, &found, lookup, event);
    if (!found.unknown[0])
        return ANYPAPI_ENAME;
    if (anp_fail_if_optional(pmu->name, found.unknown) < 0)
        return ANYPAPI_EUNAVAILABLE;
    if (!pmu->core)
        return ANYPAPI_ENAME;
    return add_named_event(pmu, &found, lookup, event);
}

static int fail_no_pmu(const struct anp_pmus *pmus, const char *head, const char *name)
{
    struct anp_guess guess;
    struct anp_text present = {0};
    char *list = NULL;

    anp_guess_start(&guess, head, strlen(head));
    for (size_t i = 0; i < pmus->count; i++) {
        anp_guess_try_head(&guess, pmus->all[i].name, name + strlen(head));
        if (i < 16)
            anp_text_add(&present, "%s%s", i ? ", " : "", pmus->all[i].name);
    }
    if (anp_text_finish(&present, &list) < 0)
        return ANYPAPI_ENOMEM;
    anp_record_failure(ANYPAPI_EUNAVAILABLE,
                       "this kernel has no PMU \"%s\", only %s%s. %sVirtual machines have few; see "
                       "\"anypapi doctor\".",
                       head, list[0] ? list : "none", pmus->count > 16 ? " and more" : "",
                       anp_guess_question(&guess));
    free(list);
    return ANYPAPI_EUNAVAILABLE;
}

/* An unknown word before the slash is most likely a PMU that other machines have. */
static int resolve_event_with_terms(const struct anp_pmus *pmus, const char *name, const char *head,
                                    const char *terms, const struct anp_lookup *lookup,
                                    struct anp_event **event)
{
    const int result = anp_resolve_plain(head, lookup, event);

    if (result == 0)
        return anp_amend_event(*event, terms);
    if (result != ANP_OTHER_FORM)
        return result;
    return anp_sysfs_has_general_terms_only(terms) || strpbrk(head, ":.")
               ? ANP_OTHER_FORM
               : fail_no_pmu(pmus, head, name);
}

/* A table's kind of core can be asked about where it has no PMU, as under "anypapi explain --cpu".
 * Without the PMU's files, that takes the name of an event. */
static int add_absent_kind(const char *head, const char *terms, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    const struct anp_core_tables *tables = NULL;
    int result = anp_core_tables(&tables);

    for (size_t i = 0; result == 0 && i < tables->count; i++) {
        const char *kind = tables->all[i].kind;
        const struct anp_pmu absent = {.name = (char *)kind, .type = PERF_TYPE_RAW, .core = true};
        struct anp_sysfs_event found;

        if (kind && !tables->all[i].pmu && anp_same_letters(kind, head) &&
            anp_sysfs_encode(kind, terms, &found) == ANP_OTHER_FORM && found.unknown[0])
            result = add_named_event(&absent, &found, lookup, event);
    }
    return result;
}

static int resolve_parts(const char *name, const char *head, const char *terms,
                         const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_pmus pmus;
    int result = anp_pmus_read(&pmus);

    for (int exactly = 1; result == 0 && exactly >= 0 && !*event; exactly--)
        for (size_t i = 0; result == 0 && i < pmus.count; i++)
            if (goes_by(&pmus.all[i], head, exactly))
                result = add_pmu(&pmus.all[i], terms, lookup, event);
    if (result == 0 && !*event)
        result = add_absent_kind(head, terms, lookup, event);
    if (result == 0)
        result = *event ? anp_sysfs_finish(*event, lookup)
                        : resolve_event_with_terms(&pmus, name, head, terms, lookup, event);
    anp_pmus_free(&pmus);
    return result;
}

int anp_resolve_slashes(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    anp_name_buffer head;
    struct anp_lookup modified = *lookup;

    (void)snprintf(head, sizeof head, "%s", name);

    char *rest = head + (anp_find_terms(name) - name);
    *rest++ = '\0';

    const char *terms = strsep(&rest, "/");
    if (!rest || !head[0])
        return anp_fail(ANYPAPI_ENAME, "it is not of the form pmu/event/ or pmu/term=value,.../. "
                                       "In a formula, put spaces around the slash.");
    modified.has_modifiers = false;
    while (rest) {
        const char *letters = strsep(&rest, ":");

        if (letters[0] && !anp_apply_modifiers(letters, strlen(letters), &modified))
            return anp_fail_modifier(letters);
    }

    struct anp_lookup own = {0};
    (void)anp_strip_modifiers(head, &own);
    if (own.has_modifiers && modified.has_modifiers)
        return anp_fail(ANYPAPI_EINVAL, "it has modifiers on both sides of its terms. Put them all "
                                        "after the closing slash.");
    modified.has_modifiers |= lookup->has_modifiers;

    const int result = resolve_parts(name, head, terms, &modified, event);
    return result == 0 ? anp_check_wishes(*event, &modified) : result;
}
