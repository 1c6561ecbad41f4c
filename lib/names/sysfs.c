/* Events of the PMUs in sysfs. A name that fits several PMUs is their sum. */
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/sysfs_terms.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

/* "imc" and "uncore_imc" stand for uncore_imc_0, uncore_imc_1 and so on, as in perf. */
static bool is_numbered_form(const char *pmu, const char *name)
{
    if (!anp_starts_with_letters(pmu, name))
        pmu += anp_starts_with(pmu, "uncore_") ? strlen("uncore_") : 0;
    if (!name[0] || !anp_starts_with_letters(pmu, name))
        return false;
    pmu += strlen(name);
    return !*pmu || (*pmu == '_' && pmu[1] && !pmu[1 + strspn(pmu + 1, "0123456789")]);
}

static bool goes_by(const struct anp_pmu *pmu, const char *name, bool exactly)
{
    if (exactly)
        return anp_same_letters(pmu->name, name);
    return is_numbered_form(pmu->name, name) || (pmu->core && anp_same_letters(name, "cpu"));
}

static int add_pmu_term(const struct anp_pmu *pmu, const char *terms,
                        const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_sysfs_event found;
    char name[2 * ANYPAPI_MAX_NAME];
    int result = anp_sysfs_encode(pmu->name, terms, &found);

    if (result != 0)
        return result == ANP_OTHER_FORM ? ANYPAPI_ENAME : result;

    struct anp_term term = anp_term_on(pmu, found.config[0], lookup);
    term.config1 = found.config[1];
    term.config2 = found.config[2];
    (void)snprintf(name, sizeof name, "%s/%s/", pmu->name, terms);
    if (!*event)
        result = anp_event_new(ANYPAPI_KIND_SYSFS, event);
    else if ((*event)->scale != found.scale)
        return anp_fail(ANYPAPI_ENAME, "it has different scales on %s and %s. Name one PMU.",
                        (*event)->terms[0].name, name);
    if (result == 0)
        result = anp_event_add_term(event, &term, name);
    if (result < 0)
        return result;
    (*event)->scale = found.scale;
    return found.unit[0] ? anp_copy_string(&(*event)->unit, found.unit) : 0;
}

static int finish(struct anp_event *event, const struct anp_lookup *lookup)
{
    struct anp_text sum = {0};

    for (size_t i = 0; event->term_count > 1 && i < event->term_count; i++)
        anp_text_add(&sum, "%s%s", i ? " + " : "", event->terms[i].name);

    const int result = event->term_count > 1 ? anp_text_finish(&sum, &event->formula_text) : 0;
    if (result < 0)
        return result;
    return anp_describe_as(event, lookup,
                           event->terms[0].source == ANP_PACKAGE
                               ? "An event that the kernel lists in sysfs, for whole packages"
                               : "An event that the kernel lists in sysfs");
}

static int fail_no_pmu(const struct anp_pmus *pmus, const char *name)
{
    struct anp_text present = {0};

    for (size_t i = 0; i < pmus->count && i < 16; i++)
        anp_text_add(&present, "%s%s", i ? ", " : "", pmus->all[i].name);
    anp_record_failure(ANYPAPI_EUNAVAILABLE,
                       "this kernel has no PMU \"%s\", only %s%s. Virtual machines have few; see "
                       "\"anypapi doctor\".",
                       name, present.data ? present.data : "none",
                       pmus->count > 16 ? " and more" : "");
    free(present.data);
    return ANYPAPI_EUNAVAILABLE;
}

int anp_resolve_sysfs(const char *name, const struct anp_lookup *lookup, struct anp_event **event)
{
    char copy[ANYPAPI_MAX_NAME + 1];
    char *rest = copy;
    struct anp_lookup modified = *lookup;
    struct anp_pmus pmus;

    (void)snprintf(copy, sizeof copy, "%s", name);

    const char *pmu_name = strsep(&rest, "/");
    const char *terms = strsep(&rest, "/");
    if (!rest || !pmu_name[0])
        return anp_fail(ANYPAPI_ENAME, "it is not of the form pmu/event/ or pmu/term=value,.../. "
                                       "In a formula, put spaces around the slash.");
    modified.has_modifiers = false;
    while (rest) {
        const char *letters = strsep(&rest, ":");

        if (letters[0] && !anp_apply_modifiers(letters, strlen(letters), &modified))
            return anp_fail_modifier(letters);
    }
    modified.has_modifiers |= lookup->has_modifiers;

    int result = anp_pmus_read(&pmus);
    for (int exactly = 1; result == 0 && exactly >= 0 && !*event; exactly--)
        for (size_t i = 0; result == 0 && i < pmus.count; i++)
            if (goes_by(&pmus.all[i], pmu_name, exactly))
                result = add_pmu_term(&pmus.all[i], terms, &modified, event);
    if (result == 0)
        result = *event ? finish(*event, lookup) : fail_no_pmu(&pmus, pmu_name);
    anp_pmus_free(&pmus);
    return result;
}

static size_t family_length(const char *pmu)
{
    size_t length = strlen(pmu);

    while (length > 0 && anp_is_digit(pmu[length - 1]))
        length--;
    return length;
}

static bool are_siblings(const struct anp_pmu *a, const struct anp_pmu *b)
{
    const size_t length = family_length(a->name);

    if (a->core || b->core)
        return a->core && b->core;
    return length == family_length(b->name) && strncmp(a->name, b->name, length) == 0;
}

/* The cores' events come first: other PMUs reuse names such as "cycles". */
static int add_aliases(const struct anp_pmus *pmus, bool of_cores, const char *name,
                       const struct anp_lookup *lookup, struct anp_event **event)
{
    const struct anp_pmu *first = NULL;
    int result = 0;

    for (size_t i = 0; result >= 0 && i < pmus->count; i++) {
        const struct anp_pmu *pmu = &pmus->all[i];

        result = pmu->core == of_cores ? anp_sysfs_has_event(pmu->name, name) : 0;
        if (result <= 0)
            continue;
        if (first && !are_siblings(first, pmu))
            return anp_fail(ANYPAPI_ENAME, "it could be %s/%s/ or %s/%s/. Write one of them.",
                            first->name, name, pmu->name, name);
        first = pmu;
        result = add_pmu_term(pmu, name, lookup, event);
    }
    return result;
}

int anp_resolve_sysfs_alias(const char *name, const struct anp_lookup *lookup,
                            struct anp_event **event)
{
    struct anp_pmus pmus;

    if (strpbrk(name, ":=,"))
        return ANP_OTHER_FORM;

    int result = anp_pmus_read(&pmus);
    for (int of_cores = 1; result == 0 && of_cores >= 0 && !*event; of_cores--)
        result = add_aliases(&pmus, of_cores, name, lookup, event);
    anp_pmus_free(&pmus);
    if (result < 0)
        return result;
    return *event ? finish(*event, lookup) : ANP_OTHER_FORM;
}

static int list_pmu(const char *pmu, anypapi_visitor visit, void *data)
{
    char path[PATH_MAX];
    struct dirent **entries;

    (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/events", pmu);

    const int count = anp_list_directory(path, &entries);
    int result = anp_lacks_resources(count) ? anp_fail_system(-count, "list", path) : 0;
    for (int i = 0; result == 0 && i < count; i++) {
        char name[2 * NAME_MAX + 8];
        char definition[256];

        if (!anp_sysfs_is_event_file(entries[i]->d_name))
            continue;
        (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/events/%s", pmu, entries[i]->d_name);
        (void)anp_read_text(path, definition, sizeof definition);
        (void)snprintf(name, sizeof name, "%s/%s/", pmu, entries[i]->d_name);
        result = anp_visit(visit, data, ANYPAPI_KIND_SYSFS, name, definition, pmu);
    }
    anp_free_entries(entries, count);
    return result;
}

int anp_list_sysfs(anypapi_visitor visit, void *data)
{
    struct anp_pmus pmus;
    int result = anp_pmus_read(&pmus);

    for (size_t i = 0; result == 0 && i < pmus.count; i++)
        result = list_pmu(pmus.all[i].name, visit, data);
    anp_pmus_free(&pmus);
    return result;
}
