/*
 * Intel's top-down events say what became of the pipeline's slots. They are fractions of one
 * counter, `slots`, and the kernel opens them only in a group which that counter leads.
 */
#ifndef ANP_PERF_TOPDOWN_H
#define ANP_PERF_TOPDOWN_H

#include "lib/names/event.h"

enum { ANP_SLOTS_CONFIG = 0x400 };

/* 1 for `slots` and its fractions, 0 for any other term, or an error. Needs the lock. */
int anp_is_topdown(const struct anp_term *term);

#endif
