#include "lib/base/lock.h"
#include "lib/base/pin.h"
#include "lib/set/set.h"
#include <sched.h>

static anypapi_set *all_sets;

static void link_into(anypapi_set **head, anypapi_set *set, enum anp_list list)
{
    struct anp_link *link = &set->links[list];

    *link = (struct anp_link){.next = *head, .previous = head};
    if (link->next)
        link->next->links[list].previous = &link->next;
    *head = set;
}

static void unlink_from(anypapi_set *set, enum anp_list list)
{
    struct anp_link *link = &set->links[list];

    if (!link->previous)
        return;
    *link->previous = link->next;
    if (link->next)
        link->next->links[list].previous = link->previous;
    link->previous = NULL;
}

void anp_track_set(anypapi_set *set)
{
    link_into(&all_sets, set, ANP_ALL_SETS);
}

void anp_untrack_set(anypapi_set *set)
{
    unlink_from(set, ANP_ALL_SETS);
}

void anp_set_owner(anypapi_set *set, struct anp_thread *owner)
{
    struct anp_thread *earlier = atomic_load(&set->owner);

    if (earlier) {
        anp_overflow_leave_thread(set);
        unlink_from(set, ANP_OWNERS_SETS);
        unlink_from(set, ANP_COUNTER_HOLDERS);
        earlier->set_count--;
        earlier->parked_sets -= set->parks_hardware;
    }
    set->parks_hardware = owner && set->binding.counters->parks_hardware;
    if (owner) {
        link_into(&owner->sets, set, ANP_OWNERS_SETS);
        owner->set_count++;
        owner->parked_sets += set->parks_hardware;
    }
    atomic_store(&set->owner, owner);
    anp_list_as_holder(set);
    anp_set_choose_path(set);
}

void anp_list_as_holder(anypapi_set *set)
{
    struct anp_thread *owner = atomic_load(&set->owner);

    if (owner && anp_set_is_unlisted(set))
        link_into(&owner->counter_holders, set, ANP_COUNTER_HOLDERS);
}

/* A stopped set leaves the list, so that many of them cost nothing here. Its next start takes the
 * slow path, and lists it again; but a callback, which may start its own set, cannot do that. */
void anp_unpark_others(const anypapi_set *keep)
{
    anypapi_set *next = anp_local.thread ? anp_local.thread->counter_holders : NULL;

    for (anypapi_set *set; (set = next);) {
        next = set->links[ANP_COUNTER_HOLDERS].next;
        if (set == keep || anp_set_runs(set) || set->delivery)
            continue;
        if (set->parks_hardware)
            set->binding.backend->unpark(set->binding.counters);
        unlink_from(set, ANP_COUNTER_HOLDERS);
        anp_set_choose_path(set);
    }
}

bool anp_other_sets_run(const anypapi_set *set)
{
    const anypapi_set *other = anp_local.thread ? anp_local.thread->counter_holders : NULL;

    while (other && (other == set || !anp_set_runs(other)))
        other = other->links[ANP_COUNTER_HOLDERS].next;
    return other != NULL;
}

static void retire(anypapi_set *set)
{
    if (anp_set_runs(set))
        (void)anp_set_halt(set, ANP_ENDED);
    anp_set_release_pin(set);
    /* Another thread may be in the middle of a read, which takes no lock. */
    atomic_thread_fence(memory_order_seq_cst);
    while (atomic_load(&set->outside_readers) > 0)
        sched_yield();
    anp_binding_close_counters(&set->binding);
    anp_set_owner(set, NULL);
}

static void at_thread_exit(void)
{
    const struct anp_backend *backend;

    anp_lock();
    while (anp_local.thread->sets)
        retire(anp_local.thread->sets);
    for (size_t rank = 0; (backend = anp_backend_at(rank)); rank++)
        if (backend->thread_exit)
            backend->thread_exit();
    anp_overflow_thread_exit(anp_local.thread);
    anp_unlock();
}

/* The descriptors are shared with the parent, so the child must only close them. */
static void in_forked_child(void)
{
    const struct anp_thread *self = anp_local.thread;

    anp_pins_after_fork(self ? self->id : 0);
    for (anypapi_set *set = all_sets; set; set = set->links[ANP_ALL_SETS].next) {
        if (anp_set_runs(set)) {
            set->lost = "the set was running at a fork, so its counts are the parent's. "
                        "Start it again to count the child.";
            atomic_store(&set->state, ANP_STOPPED);
        }
        set->pin = NULL;
        atomic_store(&set->outside_readers, 0);
        anp_overflow_after_fork(set);
        anp_binding_abandon_counters(&set->binding);
        anp_set_owner(set, NULL);
    }
}

ANP_AT_LOAD(1) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, .in_child = in_forked_child};

    anp_add_thread_hooks(&hooks);
}
