#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { ALIAS_BITS = 1 << 14 };

int anp_sysfs_add_term(const struct anp_pmu *pmu, const char *terms,
                       const struct anp_sysfs_event *found, const struct anp_lookup *lookup,
                       struct anp_event **event)
{
    char name[2 * ANYPAPI_MAX_NAME];
    int result = 0;
    struct anp_term term = anp_term_on(pmu, found->config[0], lookup);
    term.config1 = found->config[1];
    term.config2 = found->config[2];
    (void)snprintf(name, sizeof name, "%s/%s/", pmu->name, terms);
    if (!*event)
        result = anp_event_new(ANYPAPI_KIND_SYSFS, event);
    else if ((*event)->scale != found->scale)
        return anp_fail(ANYPAPI_ENAME, "it has different scales on %s and %s. Name one PMU.",
                        (*event)->terms[0].name, name);
    if (result == 0)
        result = anp_event_add_term(event, &term, name);
    if (result < 0)
        return result;
    (*event)->scale = found->scale;
    return found->unit[0] ? anp_copy_string(&(*event)->unit, found->unit) : 0;
}

int anp_sysfs_finish(struct anp_event *event, const struct anp_lookup *lookup)
{
    const int result = anp_write_out_sum(event);

    if (result < 0 || event->description)
        return result;
    return anp_describe_as(event, lookup,
                           event->terms[0].source == ANP_PACKAGE
                               ? "An event that the kernel lists in sysfs, for whole packages"
                               : "An event that the kernel lists in sysfs");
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

        struct anp_sysfs_event found;
        result = anp_sysfs_encode(pmu->name, name, &found);
        if (result != 0)
            return result == ANP_OTHER_FORM ? ANYPAPI_ENAME : result;
        result = anp_sysfs_add_term(pmu, name, &found, lookup, event);
    }
    return result;
}

/* Every unknown name comes here, and looking for it takes several system calls for each PMU. So
 * after a miss, a bit is set for the hash of each name that any PMU has. */
static struct {
    uint64_t epoch;
    uint64_t bits[ALIAS_BITS / 64];
} aliases;

static bool may_be_alias(const char *name)
{
    const uint32_t bit = anp_hash_letters(name) % ALIAS_BITS;

    return aliases.epoch != anp_epoch() || (aliases.bits[bit / 64] >> bit % 64 & 1);
}

static void note_aliases(const struct anp_pmus *pmus)
{
    const uint64_t epoch = anp_epoch();

    if (aliases.epoch == epoch)
        return;
    memset(&aliases, 0, sizeof aliases);
    for (size_t i = 0; i < pmus->count; i++) {
        char path[PATH_MAX];
        struct dirent **entries;

        (void)snprintf(path, sizeof path, ANP_PMU_ROOT "/%s/events", pmus->all[i].name);

        const int count = anp_list_directory(path, &entries);
        for (int k = 0; k < count; k++) {
            const uint32_t bit = anp_hash_letters(entries[k]->d_name) % ALIAS_BITS;

            aliases.bits[bit / 64] |= UINT64_C(1) << bit % 64;
        }
        anp_free_entries(entries, count);
        if (anp_lacks_resources(count))
            return;
    }
    aliases.epoch = epoch;
}

int anp_resolve_sysfs_alias(const char *name, const struct anp_lookup *lookup,
                            struct anp_event **event)
{
    struct anp_pmus pmus;

    if (strpbrk(name, ":=,") || !may_be_alias(name))
        return ANP_OTHER_FORM;

    int result = anp_pmus_read(&pmus);
    for (int of_cores = 1; result == 0 && of_cores >= 0 && !*event; of_cores--)
        result = add_aliases(&pmus, of_cores, name, lookup, event);
    if (result == 0 && !*event)
        note_aliases(&pmus);
    anp_pmus_free(&pmus);
    if (result < 0)
        return result;
    return *event ? anp_sysfs_finish(*event, lookup) : ANP_OTHER_FORM;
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
        (void)anp_read_pmu_file(definition, sizeof definition, "%s/events/%s", pmu,
                                entries[i]->d_name);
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
