/* Creating, finding and destroying event sets. */
#include "sets.h"
#include "components.h"
#include "threads.h"
#include <stdlib.h>

/* The tables never move, so readers need no lock. Pages past the highest handle stay untouched. */
_Atomic(anypapi_set *) anpd_counters[ANPD_MAX_SETS];
static _Atomic(struct anpd_set *) sets[ANPD_MAX_SETS];
static int lowest_free; /* no lower handle is free */
static int handles_used; /* no handle from here on is taken */

void anpd_set_publish(const struct anpd_set *set)
{
    atomic_store(&anpd_counters[set->handle], set->count ? set->counters : NULL);
}

int anpd_set_find(int handle, struct anpd_set **set)
{
    *set = (unsigned)handle < ANPD_MAX_SETS ? atomic_load(&sets[handle]) : NULL;
    if (*set)
        return PAPI_OK;
    return anpd_fail(PAPI_ENOEVST, "there is no event set %d. Call %s first.", handle,
                     PAPI_is_initialized() ? "PAPI_create_eventset" : "PAPI_library_init");
}

int anpd_set_find_stopped(int handle, struct anpd_set **set)
{
    const int result = anpd_set_find(handle, set);

    if (result == PAPI_OK && anypapi_is_running((*set)->counters))
        return anpd_fail(PAPI_EISRUN, "event set %d is running. Stop it first.", handle);
    return result;
}

static bool take_handle(struct anpd_set *set, struct anpd_set **list)
{
    anp_lock_briefly();
    while (lowest_free < ANPD_MAX_SETS && atomic_load(&sets[lowest_free]))
        lowest_free++;

    const bool found = lowest_free < ANPD_MAX_SETS;
    if (found) {
        set->handle = lowest_free++;
        atomic_store_explicit(&sets[set->handle], set, memory_order_release);
        if (handles_used < lowest_free)
            handles_used = lowest_free;
        set->next = *list;
        set->link = list;
        if (set->next)
            set->next->link = &set->next;
        *list = set;
    }
    anp_unlock();
    return found;
}

int PAPI_create_eventset(int *set)
{
    const int result = anpd_require_init();

    if (result < 0)
        return result;
    if (!set || *set != PAPI_NULL)
        return anpd_fail(PAPI_EINVAL, "PAPI_create_eventset needs an int that holds PAPI_NULL.");

    struct anpd_thread *self = anpd_thread_self();
    struct anpd_set *created = self ? malloc(sizeof *created) : NULL;
    if (!created)
        return anpd_fail_memory();
    *created = (struct anpd_set){.component = ANPD_NO_COMPONENT};
    if (!take_handle(created, &self->sets)) {
        free(created);
        return anpd_fail(PAPI_ENOMEM, "the process is at the limit of %d event sets. Destroy some.",
                         ANPD_MAX_SETS);
    }
    *set = created->handle;
    return PAPI_OK;
}

static void empty(struct anpd_set *set)
{
    anypapi_close(set->counters);
    for (int i = 0; i < set->count; i++)
        free(set->members[i].profile);
    free(set->members);
    set->counters = NULL;
    set->members = NULL;
    set->count = 0;
    set->component = ANPD_NO_COMPONENT;
    set->settings = (struct anpd_settings){0};
}

void anpd_set_discard(int handle)
{
    if ((unsigned)handle >= ANPD_MAX_SETS)
        return;
    anp_lock_briefly();

    struct anpd_set *set = sets[handle];
    atomic_store_explicit(&anpd_counters[handle], NULL, memory_order_release);
    atomic_store_explicit(&sets[handle], NULL, memory_order_release);
    if (handle < lowest_free)
        lowest_free = handle;
    if (set && set->link) {
        *set->link = set->next;
        if (set->next)
            set->next->link = set->link;
    }
    anp_unlock();
    if (set)
        empty(set);
    free(set);
}

int PAPI_cleanup_eventset(int set)
{
    struct anpd_set *found;
    const int result = anpd_set_find_stopped(set, &found);

    if (result == PAPI_OK) {
        atomic_store_explicit(&anpd_counters[set], NULL, memory_order_release);
        empty(found);
    }
    return result;
}

int PAPI_destroy_eventset(int *set)
{
    struct anpd_set *found;

    if (!set)
        return anpd_fail_null("the pointer to the handle");

    const int result = anpd_set_find_stopped(*set, &found);
    if (result < 0)
        return result;
    if (found->count)
        return anpd_fail(PAPI_EINVAL, "event set %d has events. Call PAPI_cleanup_eventset first.",
                         *set);
    anpd_set_discard(*set);
    *set = PAPI_NULL;
    return PAPI_OK;
}

static int first_handle(struct anpd_set *const *list, bool only_running)
{
    anp_lock();

    const struct anpd_set *set = *list;
    while (set && only_running && !anypapi_is_running(atomic_load(&anpd_counters[set->handle])))
        set = set->next;

    const int handle = set ? set->handle : PAPI_NULL;
    anp_unlock();
    return handle;
}

int anpd_sets_destroy_listed(struct anpd_set *const *list)
{
    int handle = first_handle(list, true);

    if (handle != PAPI_NULL)
        return anpd_fail(PAPI_EISRUN, "event set %d is running. Stop it first.", handle);
    while ((handle = first_handle(list, false)) != PAPI_NULL)
        anpd_set_discard(handle);
    return PAPI_OK;
}

void anpd_sets_destroy_all(void)
{
    anp_lock();

    const int end = handles_used;
    anp_unlock();
    for (int handle = 0; handle < end; handle++)
        anpd_set_discard(handle);
}

int PAPI_assign_eventset_component(int set, int component)
{
    struct anpd_set *found;
    int result = anpd_set_find(set, &found);

    if (result == PAPI_OK)
        result = anpd_require_component(component);
    if (result < 0)
        return result;
    if (found->component != ANPD_NO_COMPONENT)
        return anpd_fail(PAPI_EINVAL, "event set %d has component %d until it is cleaned up.", set,
                         found->component);
    return anpd_set_assign(found, component);
}

int PAPI_get_eventset_component(int set)
{
    struct anpd_set *found;
    const int result = anpd_set_find(set, &found);

    if (result < 0)
        return result;
    if (found->component == ANPD_NO_COMPONENT)
        return anpd_fail(PAPI_ENOCMP, "event set %d has no events. Add one first.", set);
    return found->component;
}

int PAPI_state(int set, int *state)
{
    struct anpd_set *found;

    if (!state)
        return anpd_fail_null("the pointer to the state");

    const int result = anpd_set_find(set, &found);
    if (result < 0)
        return result;
    *state = (anypapi_is_running(found->counters) ? PAPI_RUNNING : PAPI_STOPPED) |
             (found->settings.multiplex ? PAPI_MULTIPLEXING : 0) | found->settings.attachment;
    for (int i = 0; i < found->count; i++)
        *state |= (found->members[i].threshold ? PAPI_OVERFLOWING : 0) |
                  (found->members[i].profile ? PAPI_PROFILING : 0);
    return PAPI_OK;
}
