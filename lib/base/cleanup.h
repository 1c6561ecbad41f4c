/*
 * A clean-up that also runs when the program leaves our frame by longjmp, as its signal handlers
 * may. glibc unwinds these buffers in every longjmp; with another libc, only the pop runs it.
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
} anp_cleanup;

#define anp_cleanup_push(cleanup, routine, data) (*(cleanup) = (anp_cleanup){routine, data})
#define anp_cleanup_pop(cleanup) (cleanup)->routine((cleanup)->data)
#endif

#endif
