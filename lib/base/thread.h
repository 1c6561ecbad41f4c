/* One record for each thread that uses the library, and hooks for its exit and for fork. */
#ifndef ANP_THREAD_H
#define ANP_THREAD_H

#include "lib/base/local.h"
#include <anypapi.h>
#include <stdatomic.h>
#include <sys/types.h>

struct anp_thread {
    anypapi_set *sets; /* those that count this thread; under the lock */
    size_t set_count;
    anypapi_set *counter_holders; /* those of them that may be holding hardware counters */
    _Atomic(struct anp_handler_entry *) handler_entries; /* its sets with overflow callbacks */
    atomic_int parked_sets; /* how many of its sets keep hardware counters while stopped */
    volatile sig_atomic_t in_handler;
    pid_t id;
};

/* This thread's record, made on first use. NULL without memory; sets no failure. */
struct anp_thread *anp_thread_self(void);

/* A callback may have interrupted anything, so what it calls must not lock or allocate. */
static inline bool anp_in_callback(void)
{
    return anp_local.thread && anp_local.thread->in_handler;
}

void anp_check_for_child(void);

/* In a child, a fork handler of the program's may call us before our own has run. So a call that
 * takes no lock begins with this, which runs ours now. */
static inline void anp_notice_fork(void)
{
    if (ANP_UNLIKELY(anp_local.forking_in))
        anp_check_for_child();
}

/* What a part of the library does about threads. The hooks of higher layers run first. Any may be
 * NULL but `in_child`. */
struct anp_thread_hooks {
    void (*at_exit)(void); /* in an exiting thread that has a record, without the lock */
    void (*in_child)(void); /* after a fork, with the lock; the record still has the parent's id */
    void (*before_fork)(void); /* with the lock */
    struct anp_thread_hooks *below;
};

/* A call after the exit hooks makes them run again. Only this many runs are sure to happen, so what
 * a thread takes after them would never be given back. */
enum { ANP_EXIT_HOOK_RUNS = 2 };

/* Marks a function that runs at load: after those of lower layers, and before the constructors of
 * a statically linked program. */
#define ANP_AT_LOAD(layer) __attribute__((constructor(101 + (layer))))

/* Only at load. */
void anp_add_thread_hooks(struct anp_thread_hooks *hooks);

#endif
