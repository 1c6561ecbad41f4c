#include "lib/base/shelter.h"
#include <pthread.h>

void anp_shelter_begin(sigset_t *programs_mask)
{
    /* The kernel kills a thread that causes one of these while it is blocked. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS};
    sigset_t signals;

    sigfillset(&signals);
    for (size_t i = 0; i < ANP_LENGTH(faults); i++)
        sigdelset(&signals, faults[i]);
    pthread_sigmask(SIG_BLOCK, &signals, programs_mask);
    anp_local.shelters++;
}

void anp_shelter_end(const sigset_t *programs_mask)
{
    anp_local.shelters--;
    pthread_sigmask(SIG_SETMASK, programs_mask, NULL);
}
