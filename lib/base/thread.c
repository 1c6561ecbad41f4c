#include "lib/base/thread.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static pthread_key_t exit_key;
static bool installed;
static struct anp_thread_hooks *top_layer;

void anp_add_thread_hooks(struct anp_thread_hooks *hooks)
{
    hooks->below = top_layer;
    top_layer = hooks;
}

static void at_thread_exit(void *record)
{
    struct anp_thread *thread = record;

    /* A key that is set again has its destructor called again, after those of the other keys. */
    if (thread->postpones_exit && pthread_setspecific(exit_key, thread) == 0) {
        thread->postpones_exit = false;
        return;
    }
    for (const struct anp_thread_hooks *hooks = top_layer; hooks; hooks = hooks->below)
        hooks->at_exit();
    anp_local.thread = NULL;
    anp_failure_drop(anp_failure_take());
    free(record);
}

static void in_forked_child(void)
{
    for (const struct anp_thread_hooks *hooks = top_layer; hooks; hooks = hooks->below)
        hooks->in_child();
    if (anp_local.thread)
        anp_local.thread->id = (pid_t)syscall(SYS_gettid);
    anp_lock_reset_in_child();
}

/* At load, because a fork may come while another thread makes the first call. */
ANP_AT_LOAD(0) static void install(void)
{
    installed = pthread_key_create(&exit_key, at_thread_exit) == 0 &&
                pthread_atfork(anp_lock_for_fork, anp_unlock, in_forked_child) == 0;
}

struct anp_thread *anp_thread_self(void)
{
    struct anp_thread *thread = anp_local.thread;

    if (thread || !installed)
        return thread;
    thread = calloc(1, sizeof *thread);
    if (!thread || pthread_setspecific(exit_key, thread) != 0) {
        free(thread);
        return NULL;
    }
    thread->id = (pid_t)syscall(SYS_gettid);
    anp_local.thread = thread;
    return thread;
}

void anp_watch_thread_exit(void)
{
    struct anp_thread *thread = anp_thread_self();

    if (thread)
        thread->postpones_exit = true;
}
