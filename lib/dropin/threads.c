/* Registering threads, the pointers that each may keep, and PAPI's two locks for programs. */
#include "threads.h"
#include "lib/base/thread.h"
#include "sets.h"
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static struct anpd_thread *threads;
static _Atomic(unsigned long (*)(void)) id_function;

/* A shutdown frees every record, so `own` is valid only if there has been none since it was set. */
static atomic_uint shutdowns;
static _Thread_local unsigned shutdowns_before_own;
static _Thread_local struct anpd_thread *own;

static pthread_mutex_t user_locks[PAPI_NUM_LOCK] = {PTHREAD_MUTEX_INITIALIZER,
                                                    PTHREAD_MUTEX_INITIALIZER};

static struct anpd_thread *registered_self(void)
{
    return shutdowns_before_own == atomic_load(&shutdowns) ? own : NULL;
}

/* With the lock held. */
static void drop(struct anpd_thread *thread)
{
    for (struct anpd_set *set = thread->sets; set; set = set->next)
        set->link = NULL;
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    free(thread);
}

/* A record that holds pointers is kept: a program may gather them after joining its threads. */
static void at_thread_exit(void)
{
    int implicit_set = PAPI_NULL;

    anp_lock();

    struct anpd_thread *self = registered_self();
    if (self) {
        implicit_set = self->implicit.set;
        self->implicit.set = PAPI_NULL;
        if (!self->pointers[PAPI_USR1_TLS] && !self->pointers[PAPI_USR2_TLS]) {
            drop(self);
            own = NULL;
        }
    }
    anp_unlock();
    anpd_set_discard(implicit_set);
}

static unsigned long callers_id(void)
{
    unsigned long (*const function)(void) = atomic_load(&id_function);

    return function ? function() : (unsigned long)getpid();
}

struct anpd_thread *anpd_thread_self(void)
{
    struct anpd_thread *self = registered_self();

    if (self)
        return self;
    self = calloc(1, sizeof *self);
    if (!self) {
        (void)anpd_fail_memory();
        return NULL;
    }
    self->id = callers_id();
    self->implicit.set = PAPI_NULL;
    (void)anp_thread_self(); /* for its exit hook */
    anp_lock();
    self->next = threads;
    self->link = &threads;
    if (threads)
        threads->link = &self->next;
    threads = own = self;
    shutdowns_before_own = atomic_load(&shutdowns);
    anp_unlock();
    return self;
}

static void drop_all_but(const struct anpd_thread *kept)
{
    for (struct anpd_thread *thread = threads, *next; thread; thread = next) {
        next = thread->next;
        if (thread != kept)
            drop(thread);
    }
}

static void in_forked_child(void)
{
    drop_all_but(registered_self());
}

ANP_AT_LOAD(3) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, .in_child = in_forked_child};

    anp_add_thread_hooks(&hooks);
}

void anpd_threads_forget_all(void)
{
    anp_lock();
    drop_all_but(NULL);
    atomic_fetch_add(&shutdowns, 1);
    atomic_store(&id_function, NULL);
    anp_unlock();
}

int PAPI_register_thread(void)
{
    const int result = anpd_require_init();

    return result < 0 || anpd_thread_self() ? result : PAPI_ENOMEM;
}

int PAPI_thread_init(unsigned long (*thread_id)(void))
{
    const int result = PAPI_register_thread();

    if (result < 0)
        return result;
    if (!thread_id)
        return anpd_fail_null("the function that gives a thread's id");
    atomic_store(&id_function, thread_id);

    const unsigned long id = thread_id();
    anp_lock();
    own->id = id;
    anp_unlock();
    atomic_fetch_or(&anpd_init_level, PAPI_THREAD_LEVEL_INITED);
    return PAPI_OK;
}

unsigned long PAPI_thread_id(void)
{
    if (!atomic_load(&id_function))
        return (unsigned long)anpd_fail(PAPI_EMISC, "call PAPI_thread_init first.");
    return callers_id();
}

int PAPI_unregister_thread(void)
{
    struct anpd_thread *self = registered_self();

    if (!self)
        return anpd_fail(PAPI_EMISC, "this thread is not registered.");

    const int result = anpd_sets_destroy_listed(&self->sets);
    if (result < 0)
        return result;
    anp_lock();
    drop(self);
    own = NULL;
    anp_unlock();
    return PAPI_OK;
}

/* Stores each thread's id and pointer. If `all` has no arrays, it only counts the threads. */
static int gather(int tag, PAPI_all_thr_spec_t *all)
{
    const bool stores = all->id || all->data;
    int count = 0;

    if (stores && all->num <= 0)
        return anpd_fail(PAPI_EINVAL, "the arrays for the threads have a length of %d.", all->num);
    anp_lock();
    for (const struct anpd_thread *thread = threads; thread && (!stores || count < all->num);
         thread = thread->next, count++) {
        if (all->id)
            all->id[count] = thread->id;
        if (all->data)
            all->data[count] = thread->pointers[tag];
    }
    anp_unlock();
    all->num = count;
    return PAPI_OK;
}

int PAPI_list_threads(unsigned long *ids, int *count)
{
    if (!count)
        return anpd_fail_null("the pointer to the count");

    PAPI_all_thr_spec_t all = {ids ? *count : 0, ids, NULL};
    const int result = gather(0, &all);
    if (result == PAPI_OK)
        *count = all.num;
    return result;
}

static int check_tag(int tag)
{
    if (tag < 0 || tag >= PAPI_NUM_TLS)
        return anpd_fail(PAPI_EINVAL, "tag %d is not PAPI_USR1_TLS or PAPI_USR2_TLS.", tag);
    return PAPI_register_thread();
}

int PAPI_get_thr_specific(int tag, void **pointer)
{
    const int slot = tag & ~PAPI_TLS_ALL_THREADS;
    const int result = pointer ? check_tag(slot) : anpd_fail_null("the place for the pointer");

    if (result < 0)
        return result;
    if (tag & PAPI_TLS_ALL_THREADS)
        return gather(slot, (PAPI_all_thr_spec_t *)pointer);
    *pointer = own->pointers[slot];
    return PAPI_OK;
}

int PAPI_set_thr_specific(int tag, void *pointer)
{
    const int result = check_tag(tag);

    if (result == PAPI_OK)
        own->pointers[tag] = pointer;
    return result;
}

static int use_lock(int lock, int (*action)(pthread_mutex_t *))
{
    if (lock < 0 || lock >= PAPI_NUM_LOCK)
        return anpd_fail(PAPI_EINVAL, "lock %d is not PAPI_USR1_LOCK or PAPI_USR2_LOCK.", lock);
    (void)action(&user_locks[lock]);
    return PAPI_OK;
}

int PAPI_lock(int lock)
{
    return use_lock(lock, pthread_mutex_lock);
}

int PAPI_unlock(int lock)
{
    return use_lock(lock, pthread_mutex_unlock);
}
