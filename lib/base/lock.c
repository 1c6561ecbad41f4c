#include "lib/base/lock.h"
#include "lib/base/error.h"
#include <errno.h>
#include <pthread.h>
#include <sched.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static int holders_cancel_state;
static int loaders;

void anp_lock(void)
{
    int cancel_state;

    anp_defer_overflows();
    if (anp_local.lock_depth++ > 0)
        return;
    /* A thread cancelled while it reads a file would keep the lock for ever. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&mutex);
    holders_cancel_state = cancel_state;
}

void anp_unlock(void)
{
    if (--anp_local.lock_depth == 0) {
        const int cancel_state = holders_cancel_state;

        pthread_mutex_unlock(&mutex);
        pthread_setcancelstate(cancel_state, NULL);
    }
    anp_allow_overflows();
}

void anp_unlock_for_loader(void)
{
    loaders++;
    anp_defer_overflows();
    anp_unlock();
}

void anp_lock_after_loader(void)
{
    anp_lock();
    anp_allow_overflows();
    loaders--;
}

void anp_lock_for_fork(void)
{
    for (anp_lock(); loaders > 0 && anp_local.busy == 1; anp_lock()) {
        anp_unlock();
        sched_yield();
    }
}

void anp_lock_reset_in_child(void)
{
    anp_local.deferred = 0;
    loaders = 0;
    anp_unlock();
}

struct anp_failure anp_enter(void)
{
    /* Spells out a brief failure, whose subject a later one would overwrite. */
    if (anp_local.failure.cause)
        (void)anp_last_error();
    anp_lock();
    return anp_failure_take();
}

int anp_leave(struct anp_failure earlier, int result)
{
    if (result >= 0 || anp_local.failure.code == 0)
        anp_failure_put(earlier);
    else
        anp_failure_drop(earlier);
    anp_unlock();
    if (result == ANYPAPI_ESYS && anp_local.failure.system_error)
        errno = anp_local.failure.system_error;
    return result;
}
