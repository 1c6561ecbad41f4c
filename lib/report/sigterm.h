/* Writing results when SIGTERM comes, if ANYPAPI_WRITE_ON_SIGTERM asks for that. */
#ifndef ANP_SIGTERM_H
#define ANP_SIGTERM_H

#include <stdbool.h>

struct anp_sigterm_writer {
    void (*write)(void); /* runs in a thread of ours, beside the program's */
    struct anp_sigterm_writer *next;
    bool listed;
};

/* Needs the lock. Call it again in a forked child; further calls do nothing. */
void anp_write_on_sigterm(struct anp_sigterm_writer *writer);

/* At exit: a SIGTERM that is being handled must still have its effect. */
void anp_await_sigterm(void);

#endif
