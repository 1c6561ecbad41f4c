/* Before about Linux 6.6, Arm's driver refuses a generic event that names one kind of core. */
#ifndef ANP_PERF_ARM_CODES_H
#define ANP_PERF_ARM_CODES_H

#include <linux/perf_event.h>
#include <stdint.h>

/* Rewrites a generic event as the code that it has on the PMU of type `core_type`. Returns 0, or a
 * negative errno: -ENOENT if that is not an Arm core with such an event. Needs the lock. */
int anp_use_arm_code(struct perf_event_attr *attr, uint32_t core_type);

#endif
