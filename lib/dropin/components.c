/* Describing components: our own, the installed PAPI's, and each in the layout of the caller's
 * PAPI. */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include "lib/base/simulator.h"
#include "lib/names/libpfm.h"
#include <stdlib.h>
#include <sys/utsname.h>

/* The description of component 0, "perf_event", which the drop-in provides itself. */

static int count_available_presets(void)
{
    const uint64_t circumstances = anpd_circumstances();
    int count = 0;

    for (int index = 0; index < PAPI_END_idx; index++) {
        struct anpd_event *preset;

        count += anpd_event_by_code(PAPI_PRESET_MASK | index, &preset) == PAPI_OK &&
                 anpd_backend_for(preset, circumstances) >= 0;
    }
    return count;
}

/* A PMU's events are listed together. */
static int count_native(const anypapi_entry *entry, void *data)
{
    PAPI_component_info_t *info = data;
    size_t at = 0;

    if (anpd_component_of_pmu(entry->pmu, strlen(entry->pmu)) != 0)
        return 0;
    info->num_native_events++;
    while (at < PAPI_PMU_MAX && info->pmu_names[at] && strcmp(info->pmu_names[at], entry->pmu) != 0)
        at++;
    if (entry->pmu[0] && at < PAPI_PMU_MAX && !info->pmu_names[at])
        info->pmu_names[at] = strdup(entry->pmu);
    return 0;
}

static void add_machine(PAPI_component_info_t *info)
{
    anypapi_machine_info machine = {.size = sizeof machine};

    if (anypapi_describe_machine(&machine) < 0 ||
        (machine.software_error && anpd_try_event("page-faults") < 0)) {
        info->disabled = PAPI_ECMP;
        ANPD_COPY(info->disabled_reason, anypapi_last_error());
    }
    info->num_cntrs = machine.counters > 0 ? machine.counters : 0;
    info->fast_counter_read = machine.user_reads == 1;
}

static void add_simulator(PAPI_component_info_t *info)
{
    ANPD_COPY(info->description, "Simulated counters, through anypapi");
    info->hardware_intr = info->cpu = info->inherit = 0;
    if (anpd_try_event("instructions") < 0) {
        info->disabled = PAPI_ECMP;
        ANPD_COPY(info->disabled_reason, anypapi_last_error());
    } else {
        info->num_cntrs = ANP_SIM_COUNTS;
    }
}

/* Finds out by trial what component 0 can do. */
static void describe_perf_event(PAPI_component_info_t *info)
{
    struct utsname system;

    ANPD_COPY(info->short_name, "perf");
    ANPD_COPY(info->description, "Linux perf_event counters, through anypapi");
    ANPD_COPY(info->version, anypapi_version());
    if (uname(&system) == 0)
        ANPD_COPY(info->kernel_version, system.release);
    info->initialized = 1;
    info->num_mpx_cntrs = ANYPAPI_MAX_EVENTS;
    info->available_domains = anpd_available_domains();
    info->available_granularities = ANPD_GRANULARITIES;
    info->hardware_intr_sig = SIGURG;
    info->hardware_intr = info->posix1b_timers = info->kernel_multiplex = 1;
    info->fast_real_timer = 1;
    info->attach = info->cpu = info->inherit = info->cntr_umasks = 1;
    /* Attaching takes the right to trace, and PAPI's own tests hang unless they are told so. */
    info->attach_must_ptrace = 1;
    /* The simulator does not depend on what the kernel can count. */
    if (anypapi_backend_named(NULL) == ANYPAPI_BACKEND_SIM)
        add_simulator(info);
    else
        add_machine(info);
    (void)anypapi_list(ANYPAPI_KIND_NATIVE, count_native, info);
    info->num_preset_events = count_available_presets();
}

/* PAPI_component_info_t as each version lays it out. */

enum {
    NAMES_SIZE = offsetof(PAPI_component_info_t, disabled_reason),
    NUMBERS = 11, /* from CmpIdx to component_type */
    TAIL = 9 /* reserved, and the bits */
};

struct before_7_0 {
    char names[NAMES_SIZE];
    char disabled_reason[PAPI_MAX_STR_LEN];
    int disabled;
    int CmpIdx[NUMBERS];
    char *pmu_names[40];
    int reserved[TAIL];
};

struct before_7_2 {
    char names[NAMES_SIZE];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled;
    int initialized;
    int CmpIdx[NUMBERS];
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[TAIL];
};

struct span {
    size_t offset;
    size_t size; /* 0 for a part that the version lacks */
};

enum { NAMES, REASON, DISABLED, COUNTS, PMUS, FLAGS, INITIALIZED, PARTLY, PARTS };

#define FIELD(type, field)                                                                         \
    {                                                                                              \
        offsetof(type, field), sizeof(((type *)0)->field)                                          \
    }
#define COMMON_PARTS(type)                                                                         \
    [NAMES] = {0, NAMES_SIZE}, [REASON] = FIELD(type, disabled_reason),                            \
    [DISABLED] = FIELD(type, disabled),                                                            \
    [COUNTS] = {offsetof(type, CmpIdx), NUMBERS * sizeof(int)}, [PMUS] = FIELD(type, pmu_names),   \
    [FLAGS] = {offsetof(type, reserved), TAIL * sizeof(int)}

static const struct span *layout_of(int version)
{
    static const struct span layouts[][PARTS] = {
        {COMMON_PARTS(struct before_7_0)},
        {COMMON_PARTS(struct before_7_2), [INITIALIZED] = FIELD(struct before_7_2, initialized)},
        {COMMON_PARTS(PAPI_component_info_t),
         [INITIALIZED] = FIELD(PAPI_component_info_t, initialized),
         [PARTLY] = {offsetof(PAPI_component_info_t, partially_disabled_reason),
                     PAPI_HUGE_STR_LEN + sizeof(int)}},
    };

    return layouts[(version >= ANPD_VERSION(7, 0)) + (version >= ANPD_VERSION(7, 2))];
}

/* Copies between the layouts that two versions of PAPI give to PAPI_component_info_t. */
static void convert_component(void *to, int to_version, const void *from, int from_version)
{
    const struct span *target = layout_of(to_version);
    const struct span *source = layout_of(from_version);

    for (size_t i = 0; i < PARTS; i++) {
        char *part = (char *)to + target[i].offset;
        const size_t shared = target[i].size < source[i].size ? target[i].size : source[i].size;

        memcpy(part, (const char *)from + source[i].offset, shared);
        memset(part + shared, 0, target[i].size - shared);
    }
    ((char *)to)[target[REASON].offset + target[REASON].size - 1] = '\0';
}

#define OURS "perf_event"

struct component {
    PAPI_component_info_t facts; /* changes only when a component that starts late has started */
    PAPI_component_info_t shown; /* the program's copy, in its layout, which is never larger */
};

/* The installed PAPI's components, without its perf_event. */
struct others {
    int count;
    struct component all[];
};

static struct component ours;
static atomic_bool ours_is_known;
static _Atomic(struct others *) others;
static atomic_bool switched_off[ANPD_MAX_COMPONENTS];

/* Brings the program's copy up to date. Needs the lock. */
static void show(struct component *component, int index)
{
    const int version = atomic_load(&anpd_caller_version);
    PAPI_component_info_t info = component->facts;

    info.CmpIdx = index;
    info.default_domain = anpd_default_domain(index);
    info.default_granularity = anpd_default_granularity(index);
    if (atomic_load(&switched_off[index])) {
        info.disabled = 1;
        ANPD_COPY(info.disabled_reason, "The program called PAPI_disable_component");
    }
    convert_component(&component->shown, version ? version : PAPI_VERSION, &info, PAPI_VERSION);
}

static void show_others(struct others *known)
{
    for (int i = 0; known && i < known->count; i++)
        show(&known->all[i], i + 1);
}

void anpd_components_refresh(void)
{
    anp_lock();
    if (atomic_load(&ours_is_known))
        show(&ours, 0);
    show_others(atomic_load(&others));
    anp_unlock();
}

static int copy_components(const anypapi_papi_info *papi, void *data)
{
    const int total = ANPD_REAL(papi, PAPI_num_components)();
    struct others *found = calloc(1, sizeof *found + (size_t)total * sizeof found->all[0]);

    for (int i = 0; found && i < total && found->count < ANPD_MAX_COMPONENTS - 1; i++) {
        const PAPI_component_info_t *info = ANPD_REAL(papi, PAPI_get_component_info)(i);

        if (info && strcmp(info->name, OURS) != 0)
            convert_component(&found->all[found->count++].facts, PAPI_VERSION, info, papi->version);
    }
    *(struct others **)data = found;
    return 0;
}

void anpd_components_notice_start(void)
{
    struct others *known = atomic_load(&others);
    struct others *fresh = NULL;

    if (!known || anpd_with_papi(copy_components, &fresh) < 0 || !fresh)
        return;
    anp_lock();
    for (int i = 0; i < known->count && i < fresh->count; i++)
        if (known->all[i].facts.disabled == PAPI_EDELAY_INIT)
            memcpy((char *)&known->all[i].facts + NAMES_SIZE,
                   (char *)&fresh->all[i].facts + NAMES_SIZE,
                   sizeof(PAPI_component_info_t) - NAMES_SIZE);
    show_others(known);
    anp_unlock();
    free(fresh);
}

/* Without PAPI the perf backend counts the uncore's events, so their component is still there. */
static struct others *uncore_alone(void)
{
    struct others *found = calloc(1, sizeof *found + sizeof found->all[0]);

    if (!found)
        return NULL;

    PAPI_component_info_t *info = &found->all[found->count++].facts;
    ANPD_COPY(info->name, "perf_event_uncore");
    ANPD_COPY(info->short_name, "peu");
    ANPD_COPY(info->description, "Linux perf_event uncore counters, through anypapi");
    ANPD_COPY(info->version, anypapi_version());
    info->initialized = 1;
    info->cpu = info->kernel_multiplex = info->cntr_umasks = 1;
    info->num_mpx_cntrs = ANYPAPI_MAX_EVENTS;
    info->available_domains = PAPI_DOM_ALL;
    info->available_granularities = PAPI_GRN_SYS;
    anp_lock();
    if (anypapi_backend_named(NULL) != ANYPAPI_BACKEND_SIM)
        anp_libpfm_uncore(info->pmu_names, PAPI_PMU_MAX, &info->num_native_events,
                          &info->num_cntrs);
    anp_unlock();
    if (!info->pmu_names[0]) {
        info->disabled = PAPI_ECMP;
        ANPD_COPY(info->disabled_reason, "libpfm4 finds no uncore PMU here");
    }
    return found;
}

/* NULL for want of memory or descriptors. */
static struct others *other_components(void)
{
    struct others *found = atomic_load(&others);

    if (found)
        return found;
    if (anpd_with_papi(copy_components, &found) == ANYPAPI_EBACKEND)
        found = uncore_alone();
    if (!found)
        return NULL;
    anp_lock();
    if (atomic_load(&others)) {
        free(found);
    } else {
        show_others(found);
        atomic_store(&others, found);
    }
    anp_unlock();
    return atomic_load(&others);
}

int PAPI_num_components(void)
{
    const struct others *known = other_components();

    return 1 + (known ? known->count : 0);
}

int anpd_require_component(int component)
{
    if (component == 0 || (component > 0 && component < PAPI_num_components()))
        return PAPI_OK;
    return anpd_fail(PAPI_ENOCMP,
                     "there is no component %d. PAPI_num_components says how many there are.",
                     component);
}

/* The index must have been checked. */
static struct component *other(int component)
{
    return &atomic_load(&others)->all[component - 1];
}

const char *anpd_component_name(int component)
{
    return component == 0 ? OURS : other(component)->facts.name;
}

bool anpd_component_is_enabled(int component)
{
    int state = PAPI_OK;

    if (component > 0) {
        anp_lock();
        state = other(component)->facts.disabled;
        anp_unlock();
    }
    return !atomic_load(&switched_off[component]) &&
           (state == PAPI_OK || state == PAPI_EDELAY_INIT);
}

static bool spells(const char *text, size_t length, const char *name)
{
    return strlen(name) == length && strncmp(text, name, length) == 0;
}

static int index_of(const char *name, size_t length)
{
    if (spells(name, length, OURS))
        return 0;
    for (int i = 1, count = PAPI_num_components(); i < count; i++)
        if (spells(name, length, other(i)->facts.name) ||
            spells(name, length, other(i)->facts.short_name))
            return i;
    return PAPI_ENOCMP;
}

int PAPI_get_component_index(const char *name)
{
    if (!name)
        return anpd_fail_null("the component's name");

    const int index = name[0] ? index_of(name, strlen(name)) : PAPI_ENOCMP;
    if (index >= 0)
        return index;
    return anpd_fail(
        PAPI_ENOCMP,
        "there is no component \"%.64s\". All but the first two come from an installed PAPI.",
        name);
}

int anpd_component_of_pmu(const char *pmu, size_t length)
{
    const struct others *known = atomic_load(&others);

    for (int i = 0; known && i < known->count; i++) {
        const PAPI_component_info_t *facts = &known->all[i].facts;

        for (size_t k = 0; k < PAPI_PMU_MAX && facts->pmu_names[k]; k++)
            if (facts->disabled == PAPI_OK && spells(pmu, length, facts->pmu_names[k]))
                return i + 1;
    }
    return 0;
}

int anpd_component_of(const char *event)
{
    const char *end = strstr(event, "::");

    if (!end)
        return 0;

    const int index = end[2] == ':' ? index_of(event, (size_t)(end - event))
                                    : anpd_component_of_pmu(event, (size_t)(end - event));
    /* The unified API explains a prefix that no component has. */
    return index < 0 ? 0 : index;
}

int anpd_component_for_counting(const char *event)
{
    const int component = anpd_component_of(event);

    if (atomic_load(&switched_off[component]))
        return anpd_fail(anpd_caller_is_before(5, 7) ? PAPI_ENOEVNT : PAPI_ECMP_DISABLED,
                         "cannot count \"%s\": the program has disabled %s.", event,
                         anpd_component_name(component));
    return component;
}

static void learn_ours(void)
{
    PAPI_component_info_t facts = {.name = OURS};

    (void)other_components();
    describe_perf_event(&facts);
    anp_lock();

    const bool is_first = !atomic_load(&ours_is_known);
    if (is_first) {
        ours.facts = facts;
        show(&ours, 0);
        atomic_store(&ours_is_known, true);
    }
    anp_unlock();
    for (size_t i = 0; !is_first && i < PAPI_PMU_MAX; i++)
        free(facts.pmu_names[i]);
}

static struct component *component_at(int component)
{
    if (anpd_require_component(component) < 0)
        return NULL;
    if (component > 0)
        return other(component);
    if (!atomic_load(&ours_is_known))
        learn_ours();
    return &ours;
}

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    const struct component *found = component_at(component);

    return found ? &found->shown : NULL;
}

const PAPI_component_info_t *anpd_component_facts(int component)
{
    const struct component *found = component_at(component);

    return found ? &found->facts : NULL;
}

int PAPI_disable_component(int component)
{
    if (PAPI_is_initialized())
        return anpd_fail(PAPI_ENOINIT, "disable components before PAPI_library_init.");

    const int result = anpd_require_component(component);
    if (result == PAPI_OK) {
        atomic_store(&switched_off[component], true);
        anpd_components_refresh();
    }
    return result;
}

int PAPI_disable_component_by_name(const char *name)
{
    const int component = PAPI_get_component_index(name);

    return component < 0 ? component : PAPI_disable_component(component);
}
