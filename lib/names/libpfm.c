#include "lib/names/libpfm.h"
#include "lib/base/array.h"
#include "lib/base/descriptors.h"
#include "lib/names/forms.h"
#include <dlfcn.h>
#include <perfmon/pfmlib_perf_event.h>
#include <stdio.h>
#include <stdlib.h>

/* The library in use may be newer than the header, and know PMUs past its PFM_PMU_MAX. */
enum { MOST_PMUS = 4096, PMUS_TO_NAME = 6, FOREIGN_BUCKETS = 4096 };

static bool is_initialised(void)
{
    pfm_pmu_info_t info = {.size = sizeof info};

    return pfm_get_pmu_info(PFM_PMU_PERF_EVENT, &info) != PFM_ERR_NOINIT;
}

/* Returns ANP_OTHER_FORM if libpfm4 finds nothing to work with. */
static int start(void)
{
    if (is_initialised())
        return 0;

    const int result = anp_require_descriptors("libpfm4");
    if (result < 0)
        return result;
    return pfm_initialize() == PFM_SUCCESS ? 0 : ANP_OTHER_FORM;
}

/* Steps through the PMUs, from an info whose `pmu` is PFM_PMU_NONE. */
static bool next_pmu(pfm_pmu_info_t *info)
{
    for (int id = (int)info->pmu + 1; id < MOST_PMUS; id++) {
        *info = (pfm_pmu_info_t){.size = sizeof *info};

        const int result = pfm_get_pmu_info((pfm_pmu_t)id, info);
        if (result == PFM_SUCCESS)
            return true;
        if (result != PFM_ERR_NOTSUPP)
            break;
    }
    return false;
}

static bool event_at(int index, pfm_event_info_t *event)
{
    *event = (pfm_event_info_t){.size = sizeof *event};
    return index >= 0 && pfm_get_event_info(index, PFM_OS_NONE, event) == PFM_SUCCESS;
}

static const char *pmu_name_of(const pfm_event_info_t *event)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu};

    return pfm_get_pmu_info(event->pmu, &pmu) == PFM_SUCCESS ? pmu.name : "";
}

static const char *without_pmu(const char *name)
{
    const char *colons = strstr(name, "::");

    return colons ? colons + 2 : name;
}

static bool find_event(const char *name, pfm_event_info_t *event)
{
    char bare[ANYPAPI_MAX_NAME + 1];
    const char *start_of_event = without_pmu(name);

    (void)snprintf(bare, sizeof bare, "%.*s",
                   (int)(start_of_event - name) + (int)strcspn(start_of_event, ":."), name);
    return !strchr(name, ',') && event_at(pfm_find_event(bare), event) &&
           event->pmu != PFM_PMU_PERF_EVENT_RAW;
}

static int visit_masks(const pfm_event_info_t *event, anypapi_visitor visit, void *data)
{
    const char *pmu = pmu_name_of(event);
    int result = 0;

    for (int i = 0; result == 0 && i < event->nattrs; i++) {
        pfm_event_attr_info_t mask = {.size = sizeof mask};
        char name[ANYPAPI_MAX_NAME + 1];

        if (pfm_get_event_attr_info(event->idx, i, PFM_OS_NONE, &mask) != PFM_SUCCESS ||
            mask.type != PFM_ATTR_UMASK)
            continue;
        (void)snprintf(name, sizeof name, "%s::%s:%s", pmu, event->name, mask.name);
        result = anp_visit(visit, data, ANYPAPI_KIND_NATIVE, name, mask.desc, pmu);
    }
    return result;
}

static int note_mask(const anypapi_entry *entry, void *data)
{
    struct anp_text *masks = data;

    anp_text_add(masks, "%s%s", masks->length ? ", " : "", strrchr(entry->name, ':') + 1);
    return 0;
}

static int explain(const char *name, int error)
{
    struct anp_text masks = {0};
    pfm_event_info_t event;
    int result = 0;

    if (error == PFM_ERR_NOMEM)
        return anp_fail_memory();
    if (!find_event(name, &event))
        return ANP_OTHER_FORM;
    /* An uncore event fails like this when the kernel has no PMU to give it a type. */
    if (error == PFM_ERR_NOTSUPP || error == PFM_ERR_NOTFOUND)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "libpfm4 knows it, but the kernel has no PMU for %s. Virtual machines "
                        "seldom do; elsewhere, load its driver.",
                        pmu_name_of(&event));
    (void)visit_masks(&event, note_mask, &masks);
    if (masks.length && (error == PFM_ERR_UMASK || error == PFM_ERR_ATTR))
        result = anp_fail(ANYPAPI_ENAME, "%s %s. Write %s:MASK, with one of %s.", event.name,
                          error == PFM_ERR_UMASK ? "needs a unit mask"
                                                 : "has no such unit mask or modifier",
                          event.name, masks.data);
    else
        result = anp_fail(ANYPAPI_ENAME,
                          "libpfm4 refuses what follows %s: %s. Check the masks and modifiers.",
                          event.name, pfm_strerror(error));
    free(masks.data);
    return result;
}

/* Told to encode inactive PMUs, libpfm4 gives such an event the type of the cores' events. */
static bool is_of_absent_uncore(const pfm_event_info_t *event)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu};

    return pfm_get_pmu_info(event->pmu, &pmu) == PFM_SUCCESS && !pmu.is_present &&
           pmu.type == PFM_PMU_TYPE_UNCORE;
}

static int privilege_levels(uint8_t domain)
{
    return (domain & ANYPAPI_USER ? PFM_PLM3 : 0) | (domain & ANYPAPI_KERNEL ? PFM_PLM0 : 0) |
           (domain & ANYPAPI_HYPERVISOR ? PFM_PLMH : 0);
}

int anp_libpfm_encode(const char *name, uint8_t domain, bool want_canonical,
                      struct anp_encoding *encoding)
{
    /* With room for the fields that a newer libpfm4 may know. */
    union {
        struct perf_event_attr attr;
        char room[256];
    } out = {.room = {0}};
    char *canonical = NULL;
    pfm_perf_encode_arg_t request = {&out.attr, want_canonical ? &canonical : NULL, sizeof request,
                                     .cpu = -1};
    pfm_event_info_t event;
    int result = strchr(name, ',') ? ANP_OTHER_FORM : start();

    if (result != 0)
        return result;
    out.attr.size = sizeof out.attr;
    result =
        pfm_get_os_event_encoding(name, privilege_levels(domain), PFM_OS_PERF_EVENT_EXT, &request);
    if (result != PFM_SUCCESS)
        return explain(name, result);
    /* Its raw PMU takes whatever starts with an r and a hex digit, such as "ref-cycle". */
    if (!event_at(request.idx, &event) || event.pmu == PFM_PMU_PERF_EVENT_RAW) {
        free(canonical);
        return ANP_OTHER_FORM;
    }
    if (out.attr.type == PERF_TYPE_RAW && is_of_absent_uncore(&event)) {
        free(canonical);
        return explain(name, PFM_ERR_NOTSUPP);
    }
    *encoding = (struct anp_encoding){
        .canonical = canonical,
        .description = event.desc,
        .pmu = pmu_name_of(&event),
        .type = out.attr.type,
        .config = out.attr.config,
        .config1 = out.attr.config1,
        .config2 = out.attr.config2,
        .cpu = request.cpu,
        .domain = (uint8_t)((out.attr.exclude_user ? 0 : ANYPAPI_USER) |
                            (out.attr.exclude_kernel ? 0 : ANYPAPI_KERNEL) |
                            (out.attr.exclude_hv ? 0 : ANYPAPI_HYPERVISOR)),
        .exclude_host = out.attr.exclude_host,
        .exclude_guest = out.attr.exclude_guest,
        .pinned = out.attr.pinned,
        .exclusive = out.attr.exclusive,
    };
    return 0;
}

int anp_libpfm_core(struct anp_libpfm_core *core)
{
    static struct anp_libpfm_core known;
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};

    *core = (struct anp_libpfm_core){"", "", 0};
    if (!known.name) {
        const int result = start();

        if (result < 0)
            return result;
        known = *core;
        /* Intel's architectural events are present beside each model's own. */
        while (result == 0 && next_pmu(&pmu))
            if (pmu.is_present && pmu.type == PFM_PMU_TYPE_CORE &&
                (!known.name[0] || strcmp(known.name, "ix86arch") == 0))
                known = (struct anp_libpfm_core){pmu.name, pmu.desc,
                                                 pmu.num_cntrs + pmu.num_fixed_cntrs};
    }
    *core = known;
    return 0;
}

bool anp_libpfm_has_pmu(const char *name)
{
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};
    const bool started = start() == 0;

    while (started && next_pmu(&pmu))
        if (pmu.is_present && anp_same_letters(pmu.name, name))
            return true;
    return false;
}

void anp_libpfm_uncore(char **names, size_t room, int *events, int *counters)
{
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};
    const bool started = start() == 0;

    for (size_t count = 0; started && count < room && next_pmu(&pmu);) {
        if (!pmu.is_present || pmu.type != PFM_PMU_TYPE_UNCORE)
            continue;
        names[count++] = (char *)(uintptr_t)pmu.name;
        *events += pmu.nevents;
        *counters += pmu.num_cntrs + pmu.num_fixed_cntrs;
    }
}

const char *anp_libpfm_path(void)
{
    Dl_info object;

    return dladdr(pfm_strerror(PFM_SUCCESS), &object) ? anp_or_empty(object.dli_fname) : "";
}

static bool pmu_has_event(const pfm_pmu_info_t *pmu, const char *name, pfm_event_info_t *event)
{
    for (int index = pmu->first_event; event_at(index, event); index = pfm_get_event_next(index))
        if (anp_same_letters(event->name, name))
            return true;
    return false;
}

/* libpfm4 fills these PMUs' tables in when it detects them, so elsewhere it does not list these. */
static const struct {
    const char *name;
    pfm_pmu_t pmu;
    uint16_t architectural_code;
} unlisted_events[] = {
    {"UNHALTED_CORE_CYCLES", PFM_PMU_INTEL_X86_ARCH, 0x3c},
    {"INSTRUCTION_RETIRED", PFM_PMU_INTEL_X86_ARCH, 0xc0},
    {"UNHALTED_REFERENCE_CYCLES", PFM_PMU_INTEL_X86_ARCH, 0x13c},
    {"LLC_REFERENCES", PFM_PMU_INTEL_X86_ARCH, 0x4f2e},
    {"LLC_MISSES", PFM_PMU_INTEL_X86_ARCH, 0x412e},
    {"BRANCH_INSTRUCTIONS_RETIRED", PFM_PMU_INTEL_X86_ARCH, 0xc4},
    {"MISPREDICTED_BRANCH_RETIRED", PFM_PMU_INTEL_X86_ARCH, 0xc5},
    {"RAPL_ENERGY_CORES", PFM_PMU_INTEL_RAPL, 0},
    {"RAPL_ENERGY_PKG", PFM_PMU_INTEL_RAPL, 0},
    {"RAPL_ENERGY_GPU", PFM_PMU_INTEL_RAPL, 0},
    {"RAPL_ENERGY_DRAM", PFM_PMU_INTEL_RAPL, 0},
    {"RAPL_ENERGY_PSYS", PFM_PMU_INTEL_RAPL, 0},
};

uint64_t anp_libpfm_architectural(const char *name)
{
    for (size_t i = 0; i < ANP_LENGTH(unlisted_events); i++)
        if (anp_same_letters(unlisted_events[i].name, name))
            return unlisted_events[i].architectural_code;
    return 0;
}

/* The events of the PMUs that this machine lacks. libpfm4 takes milliseconds to go through them. */
static struct foreign_event {
    const char *name;
    uint32_t next; /* 1 more than the index of a later event in the same bucket, or 0 */
    pfm_pmu_t pmu;
} * foreign_events;
static uint32_t *foreign_buckets;

static uint32_t *foreign_bucket_of(const char *name)
{
    return &foreign_buckets[anp_hash_letters(name) % FOREIGN_BUCKETS];
}

static bool add_foreign(struct foreign_event **all, uint32_t *count, const char *name,
                        pfm_pmu_t pmu)
{
    if (anp_grow(all, *count, sizeof **all) < 0)
        return false;
    (*all)[(*count)++] = (struct foreign_event){name, .pmu = pmu};
    return true;
}

static int index_foreign_events(void)
{
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};
    struct foreign_event *all = NULL;
    uint32_t count = 0;
    uint32_t *buckets = calloc(FOREIGN_BUCKETS, sizeof *buckets);
    bool added = buckets != NULL;

    while (added && next_pmu(&pmu)) {
        pfm_event_info_t event;

        for (int index = pmu.first_event; added && !pmu.is_present && event_at(index, &event);
             index = pfm_get_event_next(index))
            added = add_foreign(&all, &count, event.name, pmu.pmu);
        for (size_t i = 0; added && i < ANP_LENGTH(unlisted_events); i++)
            if (unlisted_events[i].pmu == pmu.pmu)
                added = add_foreign(&all, &count, unlisted_events[i].name, pmu.pmu);
    }
    if (!added) {
        free(all);
        free(buckets);
        return anp_fail_memory();
    }
    foreign_buckets = buckets;
    for (; count > 0; count--) {
        uint32_t *bucket = foreign_bucket_of(all[count - 1].name);

        all[count - 1].next = *bucket;
        *bucket = count;
    }
    foreign_events = all;
    return 0;
}

int anp_libpfm_find_elsewhere(const char *name, struct anp_text *pmus)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu, .pmu = PFM_PMU_NONE};
    const char *start_of_event = without_pmu(name);
    const size_t prefix = start_of_event == name ? 0 : (size_t)(start_of_event - name) - 2;
    char event[ANYPAPI_MAX_NAME + 1];
    int found = foreign_buckets || start() != 0 ? 0 : index_foreign_events();

    if (!foreign_buckets || !foreign_events)
        return found;
    (void)snprintf(event, sizeof event, "%.*s", (int)strcspn(start_of_event, ":."), start_of_event);
    for (uint32_t at = *foreign_bucket_of(event); at; at = foreign_events[at - 1].next) {
        const struct foreign_event *foreign = &foreign_events[at - 1];

        if (foreign->pmu == pmu.pmu || !anp_same_letters(foreign->name, event) ||
            pfm_get_pmu_info(foreign->pmu, &pmu) != PFM_SUCCESS)
            continue;
        if (prefix && (strlen(pmu.name) != prefix || !anp_starts_with_letters(name, pmu.name)))
            continue;
        if (found < PMUS_TO_NAME)
            anp_text_add(pmus, "%s%s (%s)", found ? ", " : "", pmu.desc, pmu.name);
        found++;
    }
    if (found > PMUS_TO_NAME)
        anp_text_add(pmus, " and %d more", found - PMUS_TO_NAME);
    return found;
}

static int visit_event(const pfm_pmu_info_t *pmu, const char *event, const char *description,
                       anypapi_visitor visit, void *data)
{
    char name[ANYPAPI_MAX_NAME + 1];

    (void)snprintf(name, sizeof name, "%s::%s", pmu->name, event);
    return anp_visit(visit, data, ANYPAPI_KIND_NATIVE, name, description, pmu->name);
}

int anp_list_native(anypapi_visitor visit, void *data)
{
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};
    int result = start();

    if (result == ANP_OTHER_FORM)
        return 0;
    while (result == 0 && next_pmu(&pmu)) {
        pfm_event_info_t event;

        if (!pmu.is_present || pmu.pmu == PFM_PMU_PERF_EVENT_RAW)
            continue;
        for (int index = pmu.first_event; result == 0 && event_at(index, &event);
             index = pfm_get_event_next(index))
            result = visit_event(&pmu, event.name, event.desc, visit, data);
    }
    return result;
}

int anp_libpfm_list_pmus(anypapi_visitor visit, void *data)
{
    int result = start();

    for (int absent = 0; absent < 2; absent++)
        for (pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE}; result == 0 && next_pmu(&pmu);)
            if (pmu.is_present != absent)
                result = anp_visit(visit, data, ANYPAPI_KIND_NATIVE, pmu.name, pmu.desc, pmu.name);
    return result;
}

int anp_libpfm_list_pmu(const char *name, int code, anypapi_visitor visit, void *data)
{
    pfm_pmu_info_t pmu = {.pmu = PFM_PMU_NONE};
    pfm_event_info_t event;
    int result = 0;

    do {
        if (!next_pmu(&pmu))
            return 0;
    } while (!anp_same_letters(pmu.name, name));
    for (int index = pmu.first_event; result == 0 && event_at(index, &event);
         index = pfm_get_event_next(index)) {
        if (code >= 0 && (uint8_t)event.code != (uint8_t)code)
            continue;
        result = visit_event(&pmu, event.name, event.desc, visit, data);
        if (result == 0)
            result = visit_masks(&event, visit, data);
    }
    for (size_t i = 0; result == 0 && i < ANP_LENGTH(unlisted_events); i++)
        if (unlisted_events[i].pmu == pmu.pmu)
            result = visit_event(&pmu, unlisted_events[i].name, NULL, visit, data);
    return result;
}

int anp_libpfm_list_masks(const char *event, anypapi_visitor visit, void *data)
{
    pfm_pmu_info_t pmu = {.size = sizeof pmu};
    pfm_event_info_t info;
    pfm_event_info_t alias;
    const int result = start();

    if (result != 0 || !find_event(event, &info))
        return result < 0 ? result : 0;

    /* libpfm4 finds the event that an alias stands for, whose masks the alias may not take. */
    const bool is_alias = !anp_same_letters(info.name, without_pmu(event)) &&
                          pfm_get_pmu_info(info.pmu, &pmu) == PFM_SUCCESS &&
                          pmu_has_event(&pmu, without_pmu(event), &alias);
    return visit_masks(is_alias ? &alias : &info, visit, data);
}
