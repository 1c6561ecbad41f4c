/* The threads that have used the drop-in. */
#ifndef ANPD_THREADS_H
#define ANPD_THREADS_H

#include "library.h"

/* The set behind the calls that take no handle. */
struct anpd_implicit {
    int set; /* or PAPI_NULL */
    int kind; /* which calls it serves */
    int code;
    long long total;
    long long first_real_ns, first_cpu_ns;
    long long last_real_ns, last_cpu_ns;
};

struct anpd_thread {
    struct anpd_thread *next;
    struct anpd_thread **link; /* the pointer that leads here */
    uint64_t serial; /* never 0, and never used again */
    unsigned long id;
    _Atomic(void *) pointers[PAPI_NUM_TLS];
    struct anpd_implicit implicit;
};

/* Registers the caller if need be, and takes no lock otherwise. NULL after a reported failure. */
struct anpd_thread *anpd_thread_self(void);

/* With the lock held, in a forked child. */
void anpd_threads_keep_only_caller(void);
void anpd_threads_forget_all(void);

#endif
