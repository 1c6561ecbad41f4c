/*
 * The kernel checks a group against an empty PMU, so one that opens may still never run: the NMI
 * watchdog holds a counter. Only a trial tells. Everything here needs the lock.
 */
#ifndef ANP_PERF_TRIAL_H
#define ANP_PERF_TRIAL_H

#include "backends/perf/counters.h"

/* 1 if the lane gets its counters on every kind of core, 0 if not, or a negative errno. */
int anp_lane_runs(struct anp_perf *perf, struct anp_lane *lane);

/* The first trial times both ways to read, as a hypervisor can make the instruction the slower. */
enum anp_mapping anp_mapping_that_pays(void);

#endif
