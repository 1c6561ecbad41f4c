/* This CPU's formulas for the top level of top-down analysis. */
#ifndef ANP_TOPDOWN_H
#define ANP_TOPDOWN_H

#include <stddef.h>

/* In order: front-end bound, bad speculation, back-end bound, retiring. */
enum { ANP_TOPDOWN_SHARES = 4 };

/* The share as a percentage of all the slots on every kind of core. The caller frees *formula.
 * *note says how it is approximate, or is NULL. Needs the lock. */
int anp_topdown_formula(size_t share, char **formula, const char **note);

#endif
