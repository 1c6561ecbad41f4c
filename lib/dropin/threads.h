/* The threads that have used the drop-in. */
#ifndef ANPD_THREADS_H
#define ANPD_THREADS_H

#include "state.h"

/* A thread's implicit set: the one behind the calls that take no handle, such as PAPI_ipc(). */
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
    struct anpd_thread **link; /* the list's pointer to this record */
    struct anpd_set *sets; /* those that it has created */
    unsigned long id;
    _Atomic(void *) pointers[PAPI_NUM_TLS];
    struct anpd_implicit implicit;
};

/* Registers the caller if need be, and takes no lock otherwise. NULL after a reported failure. */
struct anpd_thread *anpd_thread_self(void);

void anpd_threads_forget_all(void);

#endif
