#include "lib/base/thread.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/tasks.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

static pthread_key_t exit_key;
static bool installed;
static _Atomic(struct anp_thread_hooks *) top_layer;

/* The loader runs one constructor at a time, but other threads may be walking the list. */
void anp_add_thread_hooks(struct anp_thread_hooks *hooks)
{
    hooks->below = top_layer;
    top_layer = hooks;
}

/* The program's own key destructors may still count, so the hooks wait for the next round. */
static void at_thread_exit(void *record)
{
    static ANP_THREAD_LOCAL bool has_waited;

    if (!has_waited) {
        has_waited = true;
        if (pthread_setspecific(exit_key, record) == 0)
            return;
    }
    for (const struct anp_thread_hooks *hooks = top_layer; hooks; hooks = hooks->below)
        if (hooks->at_exit)
            hooks->at_exit();
    anp_local.thread = anp_local.hot_thread = NULL;
    anp_failure_drop(anp_failure_take());
    free(record);
}

static void before_fork(void)
{
    anp_lock_begin_fork();
    anp_local.hot_thread = NULL;
    anp_lock();
    for (const struct anp_thread_hooks *hooks = top_layer; hooks; hooks = hooks->below)
        if (hooks->before_fork)
            hooks->before_fork();
    anp_unlock();
}

static void in_parent(void)
{
    anp_local.hot_thread = anp_local.thread;
    anp_lock_end_fork_in_parent();
}

static void in_child(void)
{
    if (!anp_local.forking_in)
        return;
    anp_lock_end_fork_in_child();
    for (const struct anp_thread_hooks *hooks = top_layer; hooks; hooks = hooks->below)
        hooks->in_child();
    if (anp_local.thread)
        anp_local.thread->id = anp_caller_id();
    anp_local.hot_thread = anp_local.thread;
    anp_unlock();
}

void anp_check_for_child(void)
{
    if (anp_local.forking_in != getpid())
        in_child();
}

/* Thread exits, forks and signals call this code, so a plugin that holds the static library must
 * outlast its dlclose. */
static void stay_loaded(void)
{
    Dl_info ours;
    Dl_info program;

    if (dladdr(&exit_key, &ours) && dladdr((const void *)getauxval(AT_PHDR), &program) &&
        ours.dli_fbase != program.dli_fbase)
        (void)dlopen(ours.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

/* At load, because a fork may come while another thread makes the first call. */
ANP_AT_LOAD(0) static void install(void)
{
    stay_loaded();
    installed = pthread_key_create(&exit_key, at_thread_exit) == 0 &&
                pthread_atfork(before_fork, in_parent, in_child) == 0;
}

struct anp_thread *anp_thread_self(void)
{
    struct anp_thread *thread = anp_local.thread;

    if (thread || !installed)
        return thread;
    thread = calloc(1, sizeof *thread);
    /* The program's calloc may have called us, and so made the record. */
    if (!thread || anp_local.thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return anp_local.thread;
    }
    thread->id = anp_caller_id();
    anp_local.thread = thread;
    anp_local.hot_thread = anp_local.forking_in ? NULL : thread;
    return thread;
}
