/*
 * A clean-up that also runs when the program leaves our frame by longjmp, as its signal handlers
 * may, or cancels the thread. glibc unwinds these buffers in both cases. musl's longjmp would leave
 * one of its buffers dangling, so there only the pop runs the clean-up, and cancellation waits.
 */
#ifndef ANP_CLEANUP_H
#define ANP_CLEANUP_H

#include <pthread.h>

#ifdef __GLIBC__
typedef struct _pthread_cleanup_buffer anp_cleanup;

void _pthread_cleanup_push(anp_cleanup *cleanup, void (*routine)(void *), void *data);
void _pthread_cleanup_pop(anp_cleanup *cleanup, int execute);

#define anp_cleanup_push _pthread_cleanup_push
#define anp_cleanup_pop(cleanup) _pthread_cleanup_pop(cleanup, 1)
#else
typedef struct {
    void (*routine)(void *);
    void *data;
    int cancel_state;
} anp_cleanup;

static inline void anp_cleanup_push(anp_cleanup *cleanup, void (*routine)(void *), void *data)
{
    *cleanup = (anp_cleanup){.routine = routine, .data = data};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cleanup->cancel_state);
}

static inline void anp_cleanup_pop(anp_cleanup *cleanup)
{
    cleanup->routine(cleanup->data);
    pthread_setcancelstate(cleanup->cancel_state, NULL);
}
#endif

#endif
