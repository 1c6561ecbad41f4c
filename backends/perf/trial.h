/*
 * The kernel checks a group against an empty PMU, so one that opens may still never run: the NMI
 * watchdog holds a counter. Only a trial tells. Everything here needs the lock.
 */
#ifndef ANP_PERF_TRIAL_H
#define ANP_PERF_TRIAL_H

#include "backends/perf/counters.h"

/* 1 if the lane gets its counters, 0 if not, or a negative errno. */
int anp_lane_runs(struct anp_perf *perf, struct anp_lane *lane);

/* False once a trial has shown that a hypervisor makes the instruction the slower way. */
bool anp_user_reads_pay(void);

#endif
