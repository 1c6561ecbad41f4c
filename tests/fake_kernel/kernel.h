/*
 * A fake kernel, which the linker puts behind the perf backend's system calls and sysfs
 * reads. Its counters are those of pmu.h. On x86-64 it also supplies the value of each rdpmc, from
 * the fault that it raises.
 */
#ifndef TESTS_FAKE_KERNEL_KERNEL_H
#define TESTS_FAKE_KERNEL_KERNEL_H

#include "tests/fake_kernel/pmu.h"
#include "tests/support/support.h"

/* The thread is on one of these two, so a tree for use_sysfs() must list them under their kinds. */
enum { BIG_CPU = 0, LITTLE_CPU = 1, EVERY_CPU = 1 << BIG_CPU | 1 << LITTLE_CPU };

struct script {
    int open_error; /* the errno of every open */
    bool forbids_kernel_mode;
    uint32_t core; /* the type of the PMU where the thread runs */
    uint32_t allowed_cpus; /* the thread's affinity, with a bit for each CPU */
    bool refuses_maps;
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

/* The same, after it has moved to this kind of core. */
void run_on(uint32_t core, uint64_t nanoseconds);

/* Call after changing `script.core` or `pmu`. */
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
