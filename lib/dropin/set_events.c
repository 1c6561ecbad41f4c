/* Adding, removing and listing the events of a set. */
#include "components.h"
#include "defaults.h"
#include "events.h"
#include "lib/base/array.h"
#include "sets.h"
#include <stdlib.h>

int anpd_set_position(const struct anpd_set *set, int code)
{
    for (int i = 0; i < set->count; i++)
        if (set->members[i].code == code)
            return i;
    return -1;
}

static int open_counter(struct anpd_set *set, const char *name)
{
    const int component = anpd_component_for_counting(name);
    int result = component < 0 ? component : anpd_set_follow_fork(set);

    if (result == PAPI_OK && anp_grow(&set->members, (size_t)set->count, sizeof *set->members) < 0)
        result = anpd_fail_memory();
    if (result == PAPI_OK && set->component == ANPD_NO_COMPONENT)
        result = anpd_set_assign(set, component);
    return result < 0 ? result : anpd_translate(anpd_add_in_domain(set->counters, name));
}

static int record_member(struct anpd_set *set, int code)
{
    set->members[set->count++] = (struct anpd_member){.code = code};
    anpd_set_publish(set);
    return PAPI_OK;
}

static int add_known(struct anpd_set *set, const struct anpd_event *event)
{
    if (anpd_set_position(set, event->code) >= 0)
        return anpd_fail(PAPI_ECNFLCT, "\"%s\" is already in event set %d.", event->name,
                         set->handle);

    const int result = open_counter(set, event->name);
    return result < 0 ? result : record_member(set, event->code);
}

static int add_by_code(struct anpd_set *set, const char *name)
{
    int code = 0;
    const int result = PAPI_event_name_to_code(name, &code);

    return result < 0 ? result : PAPI_add_event(set->handle, code);
}

/* For a name with no code yet. Adding it first proves that it is an event, and saves a look-up. */
static int add_new_spelling(struct anpd_set *set, const char *name)
{
    const struct anpd_set before = *set;
    struct anpd_event *event = NULL;

    anp_local.wants_no_cause = !anpd_explains();
    int result = open_counter(set, name);
    anp_local.wants_no_cause = false;
    if (result < 0) {
        set->component = before.component;
        set->settings = before.settings;
        return result;
    }
    if (anypapi_backend_of(set->counters) == ANYPAPI_BACKEND_PAPI)
        result = anpd_find_in_components(name, &event);
    if (result == PAPI_OK && !event && (result = anpd_event_enter(name, &event)) == PAPI_OK)
        return record_member(set, event->code);
    (void)anypapi_remove(set->counters, (size_t)set->count);
    set->component = before.component;
    set->settings = before.settings;
    return result < 0 ? result : add_known(set, event);
}

int PAPI_add_event(int set, int code)
{
    struct anpd_set *found;
    struct anpd_event *event;
    int result = anpd_set_find_stopped(set, &found);

    if (result == PAPI_OK && !(code & PAPI_UE_MASK))
        result = anpd_fail(PAPI_EINVAL, "%#x is not an event's code.", (unsigned)code);
    if (result == PAPI_OK)
        result = anpd_event_by_code(code, &event);
    return result != PAPI_OK ? result : add_known(found, event);
}

int PAPI_add_named_event(int set, const char *name)
{
    struct anpd_set *found;
    struct anpd_event *event;
    int result = anpd_event_recall(name, &event);

    if (result == PAPI_OK)
        result = anpd_set_find_stopped(set, &found);
    if (result != PAPI_OK)
        return result;
    if (event)
        return add_known(found, event);
    /* Only a look-up finds a component's event that has spaces but no "component:::". */
    return strchr(name, ' ') ? add_by_code(found, name) : add_new_spelling(found, name);
}

int PAPI_remove_event(int set, int code)
{
    struct anpd_set *found;
    int result = anpd_set_find_stopped(set, &found);

    if (result < 0)
        return result;

    const int position = anpd_set_position(found, code);
    if (position < 0)
        return anpd_fail(PAPI_EINVAL, "event %#x is not in event set %d.", (unsigned)code, set);
    result = anpd_translate(anypapi_remove(found->counters, (size_t)position));
    if (result < 0)
        return result;

    struct anpd_member *member = &found->members[position];
    free(member->profile);
    memmove(member, member + 1, (size_t)(--found->count - position) * sizeof *member);
    anpd_set_publish(found);
    return PAPI_OK;
}

int PAPI_remove_named_event(int set, const char *name)
{
    struct anpd_set *found;
    int code = 0;
    int result = anpd_require_init();

    if (result == PAPI_OK)
        result = anpd_set_find_stopped(set, &found);
    if (result == PAPI_OK)
        result = PAPI_event_name_to_code(name, &code);
    return result < 0 ? result : PAPI_remove_event(set, code);
}

static int change_each(int (*change)(int set, int code), int set, const int *codes, int count)
{
    if (!codes || count <= 0)
        return anpd_fail(PAPI_EINVAL, "the array of codes must hold at least one.");
    for (int done = 0; done < count; done++) {
        const int result = change(set, codes[done]);

        if (result < 0)
            return done ? done : result;
    }
    return PAPI_OK;
}

int PAPI_add_events(int set, int *codes, int count)
{
    return change_each(PAPI_add_event, set, codes, count);
}

int PAPI_remove_events(int set, int *codes, int count)
{
    return change_each(PAPI_remove_event, set, codes, count);
}

int PAPI_num_events(int set)
{
    struct anpd_set *found;
    const int result = anpd_set_find(set, &found);

    return result < 0 ? result : found->count;
}

int PAPI_list_events(int set, int *codes, int *count)
{
    struct anpd_set *found;

    if (!count || *count < 0 || (*count > 0 && !codes))
        return anpd_fail(PAPI_EINVAL, "PAPI_list_events needs an array and its length, or 0.");

    const int result = anpd_set_find(set, &found);
    if (result < 0)
        return result;
    for (int i = 0; i < *count && i < found->count; i++)
        codes[i] = found->members[i].code;
    if (*count == 0 || *count > found->count)
        *count = found->count;
    return PAPI_OK;
}
