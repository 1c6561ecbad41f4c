/* Which of the user's definitions are in force, and resolving them. */
#include "lib/names/user_events.h"
#include "lib/base/lock.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/names/forms.h"
#include <stdlib.h>

static struct anp_user_events in_force;
static bool chosen_by_call;

static int read_file(const char *path, struct anp_user_events *events)
{
    FILE *file = fopen(path, "re");

    *events = (struct anp_user_events){0};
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
        if (!events->all[i].formula)
            return fail_bad_line(events, &events->all[i]);
    return 0;
}

static int follow_environment(void)
{
    const char *path = chosen_by_call ? NULL : anp_or_empty(secure_getenv("PAPI_USER_EVENTS_FILE"));

    if (!path || strcmp(path, anp_or_empty(in_force.path)) == 0)
        return 0;
    anp_user_events_free(&in_force);
    return path[0] ? read_file(path, &in_force) : 0;
}

/* A file with a fault may have been mended since, so it is read again. */
int anp_user_events_check(void)
{
    if (!chosen_by_call)
        anp_user_events_free(&in_force);

    const int result = follow_environment();
    return result < 0 ? result : check_lines(&in_force);
}

const char *anp_user_formula(const char *name)
{
    const struct anp_user_event *found =
        follow_environment() == 0 ? anp_user_events_find(&in_force, name) : NULL;

    return found ? found->formula : NULL;
}

int anp_resolve_user_event(const char *name, const struct anp_lookup *lookup,
                           struct anp_event **event)
{
    struct anp_lookup inside = *lookup;
    /* A missing file must not keep other names from counting: an unknown name reports it. */
    int result = lookup->in_definition ? ANP_OTHER_FORM : follow_environment();
    const struct anp_user_event *found = result == 0 ? anp_user_events_find(&in_force, name) : NULL;

    if (found && !found->formula) {
        result = anp_user_events_check();
        found = anp_user_events_find(&in_force, name);
    }
    if (!found)
        return anp_is_shortage(result) ? result : ANP_OTHER_FORM;
    if (!found->formula)
        return fail_bad_line(&in_force, found);
    inside.in_definition = true;
    inside.describe = false;
    result = anp_resolve_formula(found->formula, ANYPAPI_KIND_USER, &inside, event);
    if (result < 0)
        return anp_fail(result, "%s:%zu: %s", in_force.path, found->line, anypapi_last_error());
    if (found->note && !(*event)->note)
        result = anp_copy_string(&(*event)->note, found->note);
    return result < 0 ? result : anp_describe_as(*event, lookup, found->description);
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

        if (!event->formula || anp_user_events_find(&in_force, event->name) != event)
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
    anp_user_events_free(&in_force);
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
