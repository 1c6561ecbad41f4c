/*
 * A shelter is a stretch of our code that the program cannot break into. Its signals wait, so no
 * handler leaves by exit() or longjmp halfway. Its malloc still runs and may call us, so such calls
 * ask first whether they are nested.
 */
#ifndef ANP_SHELTER_H
#define ANP_SHELTER_H

#include "lib/base/local.h"

/* Shelters nest. Each takes two system calls, so they are for slow paths. */
void anp_shelter_begin(sigset_t *programs_mask);
void anp_shelter_end(const sigset_t *programs_mask);

/* True for a call that the library itself has led to, as through the program's malloc. */
static inline bool anp_call_is_nested(void)
{
    return (anp_local.shelters | anp_local.lock_depth) != 0;
}

#endif
