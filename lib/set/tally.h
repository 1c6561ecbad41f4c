/* From a backend's columns to a set's counts: carrying over, scaling, formulas and status. */
#ifndef ANP_TALLY_H
#define ANP_TALLY_H

#include "lib/set/set.h"

/* The set's counts, given the current run's columns, which it overwrites. Async-signal-safe. */
void anp_tally(anypapi_set *set, int64_t *columns, const struct anp_times *times, int64_t *counts);

/* The counts of a set that is not running. */
void anp_tally_held(anypapi_set *set, int64_t *counts);

/* Keeps the times of a run that has just stopped. */
void anp_tally_hold_times(anypapi_set *set, const struct anp_times *times);

/* Before a resume: the held run joins the earlier ones. */
void anp_tally_carry(anypapi_set *set);

/* Back to zero, as though nothing had been counted. */
void anp_tally_clear(anypapi_set *set);

/* The same after adding the latest tally's counts to `totals`. Their status can still be asked. */
void anp_tally_drain(anypapi_set *set, const int64_t *counts, int64_t *totals);

/* Before the columns change: moves the counts into the slots. */
void anp_tally_fold(anypapi_set *set);

/* A count of the latest tally with its fraction, or NaN if it stands for no count. */
double anp_tally_value(const anypapi_set *set, size_t index, int64_t count);

/* For how long a multiplexed set's target ran with it enabled, as of the latest tally. */
uint64_t anp_tally_time_enabled(const anypapi_set *set);

/* An anypapi_status, as of the latest tally. */
int anp_tally_status(const anypapi_set *set, size_t index, double *coverage);

#endif
