/* Which of the user's definitions are in force, and resolving them. */
#include "lib/names/user_events.h"
#include "lib/base/cpu.h"
#include "lib/base/lock.h"
#include "lib/base/pmus.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include "lib/names/resolve.h"
#include <linux/perf_event.h>
#include <stdlib.h>

enum { DEEPEST_NESTING = 4 };

static struct anp_user_events in_force;
static bool chosen_by_call;

static int read_file(const char *path, struct anp_user_events *events)
{
    FILE *file = fopen(path, "re");

    *events = (struct anp_user_events){0};
    anp_change_count++;
    if (!file && anp_lacks_resources(-errno))
        return anp_fail_system(errno, "read", path);
    if (!file)
        return anp_fail(ANYPAPI_EINVAL, "cannot read the definitions in %s: %s. Correct the path.",
                        path, strerror(errno));

    int result = anp_copy_string(&events->path, path);
    if (result == 0)
        result = anp_user_events_parse(file, events);
    (void)fclose(file);
    if (result < 0)
        anp_user_events_free(events);
    return result;
}

static int fail_bad_line(const struct anp_user_events *events, const struct anp_user_event *event)
{
    return anp_fail(ANYPAPI_EINVAL, "%s:%zu: %s", events->path, event->line, event->note);
}

static int check_lines(const struct anp_user_events *events)
{
    for (size_t i = 0; i < events->count; i++)
        if (anp_is_bad_line(&events->all[i]))
            return fail_bad_line(events, &events->all[i]);
    return 0;
}

static void drop_definitions(void)
{
    if (in_force.path)
        anp_change_count++;
    anp_user_events_free(&in_force);
}

static int follow_environment(void)
{
    const char *path = chosen_by_call ? NULL : anp_or_empty(secure_getenv("PAPI_USER_EVENTS_FILE"));

    if (!path || strcmp(path, anp_or_empty(in_force.path)) == 0)
        return 0;
    drop_definitions();
    return path[0] ? read_file(path, &in_force) : 0;
}

/* A file with a fault may have been mended since, so it is read again. */
int anp_user_events_check(void)
{
    if (!chosen_by_call)
        drop_definitions();

    const int result = follow_environment();
    return result < 0 ? result : check_lines(&in_force);
}

static const struct anp_user_event *find(const char *name, unsigned kinds)
{
    return anp_user_events_find(&in_force, in_force.count, name, kinds);
}

/* Nothing here reads the file: a name is first offered to anp_resolve_user_event(). */
int anp_fail_if_defined_elsewhere(const char *name)
{
    const struct anp_user_event *found = find(name, ANP_EVERY_KIND) ? NULL : find(name, 0);

    if (!found)
        return 0;
    return anp_fail(ANYPAPI_EUNAVAILABLE,
                    "%s:%zu defines it, but line %u makes that section one for another machine.",
                    in_force.path, found->line, found->section.line);
}

const char *anp_user_formula(const char *name)
{
    const struct anp_user_event *found =
        follow_environment() == 0 ? find(name, ANP_EVERY_KIND) : NULL;

    return found ? found->formula : NULL;
}

/* A kernel that is older than the CPU drops the bits that it does not know, and counts on. */
static int check_bits(const struct anp_event *event)
{
    const struct anp_core_kinds *cores = NULL;
    int result = anp_core_kinds(&cores);

    for (size_t i = 0; result == 0 && i < event->term_count * cores->count; i++) {
        const struct anp_term *term = &event->terms[i / cores->count];
        const struct anp_pmu *pmu = cores->all[i % cores->count].pmu;
        const uint64_t config[] = {term->config, term->config1, term->config2};

        if (pmu && term->source == ANP_CORE && term->type >= PERF_TYPE_RAW &&
            (term->every_core || term->type == pmu->type || cores->count == 1))
            result = anp_sysfs_check_bits(pmu->name, config);
    }
    return result;
}

static int add_remarks(const struct anp_user_event *definition, const struct anp_lookup *lookup,
                       struct anp_event *event)
{
    int result = 0;

    if (strstr(definition->formula, ANP_CPU_SECONDS)) {
        event->approximate = true;
        result = anp_event_set_note(event, "The kernel tells no clock rate, so the seconds are "
                                           "those of task-clock, which include kernel mode.");
    }
    if (result == 0 && definition->note && !event->note)
        result = anp_copy_string(&event->note, definition->note);
    return result < 0 ? result : anp_describe_as(event, lookup, definition->description);
}

/* Adds the definition to *event: on the cores of `core`, or on all if that is NULL. */
static int add_definition(const struct anp_user_event *definition, const struct anp_pmu *core,
                          const struct anp_lookup *lookup, struct anp_event **event)
{
    struct anp_lookup inside = *lookup;
    struct anp_event *part = NULL;
    int result = 0;

    if (!definition->formula)
        return fail_bad_line(&in_force, definition);
    inside.in_definition = true;
    inside.earlier_definitions = (uint32_t)(definition - in_force.all);
    inside.describe = false;
    if (core) {
        inside.core = core;
        inside.backend_defines = NULL;
    }
    if (++inside.depth > DEEPEST_NESTING)
        result = anp_fail(ANYPAPI_ELIMIT, "it is past the limit of %d levels.", DEEPEST_NESTING);
    if (result == 0)
        result = anp_resolve_formula(definition->formula, ANYPAPI_KIND_USER, &inside, &part);
    if (result == 0 && core)
        result = anp_keep_to_core(part, core);
    if (result == 0 && definition->section.by_identity)
        result = check_bits(part);
    if (result == 0)
        result = add_remarks(definition, lookup, part);
    if (result == 0)
        return anp_event_join(event, part);
    anp_event_free(part);
    return anp_fail(result, "%s:%zu: %s", in_force.path, definition->line, anypapi_last_error());
}

static size_t visible_to(const struct anp_lookup *lookup)
{
    return lookup->in_definition ? lookup->earlier_definitions : in_force.count;
}

/* The sum of each kind of core's own definition. */
static int resolve_by_kind(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    const char *lacking = NULL;
    char note[160];
    int result = 0;

    for (unsigned kind = 0; result == 0 && in_force.kinds >> kind; kind++) {
        const struct anp_pmu *core = in_force.kinds >> kind & 1 ? anp_user_kind(kind) : NULL;
        const struct anp_user_event *definition =
            anp_user_events_find(&in_force, visible_to(lookup), name, 1U << kind);

        if (!core || !anp_asks_for_kind(lookup, core->name, core->cpus))
            continue;
        if (definition)
            result = add_definition(definition, core, lookup, event);
        else
            lacking = core->name;
    }
    if (result == 0 && !*event)
        return anp_fail(ANYPAPI_EUNAVAILABLE,
                        "%s defines it only for other cores than those of %s.", in_force.path,
                        anp_or_empty(lacking));
    if (result == 0 && lacking) {
        (void)snprintf(note, sizeof note,
                       "The cores of %.32s have no such event, so what runs on them is left out.",
                       lacking);
        (*event)->approximate = true;
        result = anp_event_set_note(*event, note);
    }
    return result < 0 ? result : anp_write_out_sum(*event);
}

static int resolve_defined(const char *name, const struct anp_attributes *attributes,
                           struct anp_event **event)
{
    const struct anp_lookup *lookup = &attributes->lookup;
    const struct anp_user_event *latest =
        anp_user_events_find(&in_force, visible_to(lookup), name, ANP_EVERY_KIND);
    int result = 0;

    if (latest && !latest->formula && !lookup->in_definition) {
        result = anp_user_events_check();
        latest = find(name, ANP_EVERY_KIND);
    }
    if (!latest)
        return anp_is_shortage(result) ? result : ANP_OTHER_FORM;
    if (!(lookup->domain & ~ANYPAPI_IDLE))
        return anp_fail(ANYPAPI_EINVAL, "its modifiers leave no mode to count. Add u=1 or k=1.");
    result = latest->section.kinds == ANP_EVERY_KIND ? add_definition(latest, NULL, lookup, event)
                                                     : resolve_by_kind(name, lookup, event);
    return result == 0 && attributes->terms[0] ? anp_amend_event(*event, attributes->terms)
                                               : result;
}

/* Imported names are defined by raw codes. */
static int require_known_to_kernel(const struct anp_event *event)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < event->term_count; i++)
        if (event->terms[i].source == ANP_CORE && event->terms[i].type == PERF_TYPE_RAW)
            result = anp_require_known_to_kernel(event->terms[i].config);
    return result;
}

/* A unit mask may be spelled like a modifier, so the longest name that is defined wins. */
int anp_resolve_user_event(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    struct anp_attributes attributes = {*lookup, ""};
    anp_name_buffer base;
    const int result = lookup->in_definition ? 0 : follow_environment();

    /* A missing file must not keep other names from counting: an unknown name reports it. */
    if (result < 0 || in_force.count == 0)
        return anp_is_shortage(result) ? result : ANP_OTHER_FORM;

    const bool libpfm_letters = anp_has_libpfm_letters(name, lookup);
    (void)snprintf(base, sizeof base, "%s", name);
    attributes.lookup.has_modifiers = false;
    while (!anp_user_events_find(&in_force, visible_to(lookup), base, ANP_EVERY_KIND)) {
        char *colon = strrchr(base, ':');

        if (!colon || (colon[1] && !anp_take_attribute(colon + 1, libpfm_letters, &attributes)))
            return ANP_OTHER_FORM;
        *colon = '\0';
    }
    attributes.lookup.has_modifiers |= lookup->has_modifiers;

    const int found = resolve_defined(base, &attributes, event);
    return found == 0 ? require_known_to_kernel(*event) : found;
}

int anp_list_user_events(anypapi_visitor visit, void *data)
{
    int result = follow_environment();

    if (result < 0)
        return anp_is_shortage(result) ? result : 0;
    /* The visitor may resolve names, which can read the file again. */
    for (size_t i = 0; result == 0 && i < in_force.count; i++) {
        const struct anp_user_event *event = &in_force.all[i];
        char name[ANYPAPI_MAX_NAME + 1];
        char description[1024];

        if (!event->formula || find(event->name, ANP_EVERY_KIND) != event)
            continue;
        (void)snprintf(name, sizeof name, "%s", event->name);
        (void)snprintf(description, sizeof description, "%s",
                       event->description ? event->description : event->formula);
        result = anp_visit(visit, data, ANYPAPI_KIND_USER, name, description, "");
    }
    return result;
}

static int load(const char *path)
{
    struct anp_user_events events;
    int result = read_file(path, &events);

    if (result == 0)
        result = check_lines(&events);
    if (result < 0) {
        anp_user_events_free(&events);
        return result;
    }
    drop_definitions();
    in_force = events;
    chosen_by_call = true;
    return 0;
}

int anypapi_load_definitions(const char *path)
{
    const struct anp_failure earlier = anp_enter();

    if (!path)
        chosen_by_call = false;
    return anp_leave(earlier, path ? load(path) : anp_user_events_check());
}
