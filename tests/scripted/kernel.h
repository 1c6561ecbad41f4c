/*
 * A scripted kernel, which the linker puts behind the perf backend's system calls and sysfs
 * reads. On x86-64 it also supplies the value of each rdpmc, from the fault that it raises.
 */
#ifndef TESTS_SCRIPTED_KERNEL_H
#define TESTS_SCRIPTED_KERNEL_H

#include "tests/support/support.h"
#include <linux/perf_event.h>

enum { SCRIPTED_COUNTERS = 4, BIG_TYPE = 4, LITTLE_TYPE = 10 };

struct script {
    int open_error; /* the errno of every open */
    int held_counters; /* by the watchdog, which the check at open does not see */
    int more_counters; /* than SCRIPTED_COUNTERS */
    uint32_t core; /* the type of the PMU where the thread runs */
    bool evicted;
    bool refuses_maps;
    bool refuses_hybrid_form; /* of generic events, as Arm's driver once did */
    bool has_slots; /* top-down events need their leader, and count their unit mask a nanosecond */
    bool switches_during_rdpmc; /* once: the thread is switched out and in, to other counters */
    uint64_t rdpmc_cost; /* in nanoseconds; a read(2) takes 100 */
    uint64_t time_in_calls; /* how long the counted threads run on during each read and ioctl */
    uint64_t threads; /* how many of them run at once; 0 is 1 */
    int reads, ioctls, rdpmcs;
    struct perf_event_attr last_attr;
    int last_cpu;
};

extern struct script script;

/* The thread runs so long. Instructions count 1 a nanosecond, cycles 2, and others 3. */
void run_for(uint64_t nanoseconds);

/* Call after changing `core` or `evicted`. */
void reschedule(void);

int open_events(void);

/* False where the instruction does not fault, or does not exist. */
bool can_script_rdpmc(void);

/* "path=content" lines, to stand for the PMUs in sysfs, and for kernel.NAME as "sysctl/NAME".
 * "package/N" is the package of CPU N. */
void use_sysfs(const char *const *files);

/* Each CPU's identity, in order of their numbers and ending with NULL; the last also stands for
 * the rest. Without this call they are of no known vendor. */
void use_cpu_ids(const char *const *identities);

#endif
