/*
 * A model of the kernel's side of a PMU: which groups of events it accepts, which of them get the
 * counters, and what they count. It has no clock and no descriptors. kernel.c drives it from a
 * test's script, and tests/machines/stand_in.c from a running program.
 */
#ifndef TESTS_FAKE_KERNEL_PMU_H
#define TESTS_FAKE_KERNEL_PMU_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The types of the cores' PMUs. A CPU with one kind of core has only the big one. */
enum { BIG_TYPE = 4, LITTLE_TYPE = 10 };

struct pmu {
    int counters, little_counters; /* the general ones */
    bool has_fixed_counters; /* Intel's, for instructions, cycles and reference cycles */
    bool has_paired_event; /* AMD's event 3, which takes two counters */
    bool has_watchdog; /* it counts cycles, and the check at an open does not see it */
    bool has_slots; /* top-down events need their leader, and count their unit mask a nanosecond */
    bool refuses_hybrid_form; /* of generic events, as Arm's driver once did */
    bool evicted; /* something else has all the counters */
    bool filtered; /* a hypervisor lets events run and count nothing */
    uint32_t first_index; /* of the counters, as rdpmc numbers them */
};

extern struct pmu pmu;

struct pmu_event {
    struct perf_event_mmap_page page;
    struct perf_event_attr attr;
    struct pmu_event *leader, *next;
    int context; /* only groups with the same number compete for counters */
    int cpu;
    uint64_t count, enabled_time, running_time, hardware_register;
    int holders; /* its descriptors and mappings */
    bool enabled, running;
    bool in_error; /* pinned, and found no counters: its clock stands, and a read gives nothing */
    /* For whoever drives the model. */
    int fd;
    uint64_t id, real_enabled, real_running;
};

/* The open events, of which each group's members come in the order of opening. */
extern struct pmu_event *pmu_events;

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it declares its argument. */
#define FOR_EACH_EVENT(item) for (struct pmu_event *item = pmu_events; item; item = item->next)

/* The type of the PMU that counts the event. */
uint32_t pmu_type_of(const struct perf_event_attr *attr);
bool pmu_is_on_core(const struct perf_event_attr *attr);

/* 0, or the negative errno with which the kernel would refuse to open it. `leader` may be NULL. */
int pmu_check(const struct perf_event_attr *attr, const struct pmu_event *leader);

/* The new event has one holder, and ends with its last. */
struct pmu_event *pmu_open(const struct perf_event_attr *attr, struct pmu_event *leader,
                           int context, int cpu);
void pmu_release(struct pmu_event *event);

/* Call pmu_schedule() after this, and after any change to `pmu`. */
void pmu_enable(struct pmu_event *event, bool enabled);

/* Hands out the counters, with the context's thread on the kind of core that has this type. */
void pmu_schedule(int context, uint32_t core);

/* Sends the first multiplexed group to the back. False if every group has its counters. */
bool pmu_rotate(int context, uint32_t core);

/* The thread runs so long. Instructions count 1 a nanosecond, cycles 2, and others 3. */
void pmu_run(int context, uint64_t nanoseconds);

/* What read(2) gives. */
long pmu_read(const struct pmu_event *event, void *buffer, size_t size);

/* The register that rdpmc reads for this argument. */
uint64_t pmu_register(int context, uint32_t index);

/* From now on `supply` gives the value of each rdpmc, from the fault that it raises. False where
 * the instruction does not fault, or does not exist. */
bool pmu_trap_rdpmc(uint64_t (*supply)(uint32_t index));

#endif
