/* The little that each thread keeps in thread-local storage. */
#ifndef ANP_LOCAL_H
#define ANP_LOCAL_H

#include <signal.h>
#include <stdbool.h>
#include <sys/types.h>

#define ANP_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define ANP_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ANP_ALWAYS_INLINE static inline __attribute__((always_inline))
#define ANP_LENGTH(array) (sizeof(array) / sizeof((array)[0]))

/*
 * Storage that is reached without a call that may allocate, so signal handlers can use it. With
 * glibc that is the initial-exec kind, which dlopen takes from a small reserve: keep it small.
 * musl's dlopen refuses that kind, but allocates the usual kind at once for every thread.
 */
#ifdef __GLIBC__
#define ANP_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define ANP_THREAD_LOCAL __thread
#endif

struct anp_failure {
    char *message;
    const char *cause; /* fixed text of a signal-safe failure, which is newer than `message` */
    int code;
    int system_error;
};

struct anp_local {
    struct anp_thread *hot_thread; /* `thread`, but NULL during a fork, which bars the hot path */
    struct anp_thread *thread; /* NULL until the thread needs cleaning up after */
    struct anp_failure failure;
    char subject[48]; /* the event of a signal-safe failure */
    bool wants_no_cause; /* the caller does not tell an unknown name from another CPU's */
    int lock_depth;
    int signal_blocks; /* see lock.h */
    pid_t forking_in; /* from our first fork handler to our last, the parent process; else 0 */
    volatile sig_atomic_t deferral_depth; /* overflow callbacks must wait */
    volatile sig_atomic_t deferred; /* one of them is waiting */
};

extern ANP_THREAD_LOCAL struct anp_local anp_local;

#endif
