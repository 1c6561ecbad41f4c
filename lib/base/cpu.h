/* The CPU's identity and speed, and the kernel's lists of CPUs. */
#ifndef ANP_CPU_H
#define ANP_CPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct anp_pmu;

/* The bits of a MIDR that name the core, and not its revision. */
#define ANP_MIDR_PART UINT32_C(0xff0ffff0)

enum { ANP_ANY_STEPPING = -1, ANP_MAX_CORE_KINDS = 8 };

/* All zero for a CPU that is not x86, Arm or POWER. */
struct anp_cpu_id {
    /* As perf's tables write it, without the stepping or revision: "GenuineIntel-6-CF",
     * "AuthenticAMD-26-2" (the family in decimal, the model in hexadecimal), "0x410fd840" on Arm
     * or "0x004e0000" on POWER. */
    char text[32];
    char vendor[13]; /* "" except on x86 */
    uint32_t family, model; /* on POWER, 0 and the upper half of the PVR */
    int32_t stepping;
    uint32_t midr; /* Arm's identification register, with the revision; 0 elsewhere */
};

/* The kinds of core of an Intel hybrid CPU share one identity, and differ in their PMU's name:
 * cpu_core, cpu_atom or cpu_lowpower. Those of an Arm CPU each have their own. */
struct anp_core_kind {
    struct anp_cpu_id id;
    const struct anp_pmu *pmu; /* NULL on a machine with no PMU */
};

struct anp_core_kinds {
    struct anp_core_kind all[ANP_MAX_CORE_KINDS];
    size_t count; /* at least 1 */
    bool stands_in; /* ANYPAPI_CPU names another CPU, which is one kind with no PMU */
};

/* This machine's kinds of core, one for each core PMU. They last for good. Needs the lock. */
int anp_core_kinds(const struct anp_core_kinds **kinds);

/* Asks the hardware about one CPU. Fails only for want of descriptors or memory. */
int anp_identify_cpu(int cpu, struct anp_cpu_id *id);

struct anp_cpu_id anp_x86_id(const char *vendor, uint32_t family, uint32_t model, int32_t stepping);
struct anp_cpu_id anp_arm_id(uint32_t midr);
struct anp_cpu_id anp_power_id(uint32_t pvr);

/* Reads an identity in any letter case, with or without a stepping ("GenuineIntel-6-55-4") or
 * leading zeros. Fails with ANYPAPI_EINVAL, and a message that shows the forms. */
int anp_parse_cpu_id(const char *text, struct anp_cpu_id *id);

/* `pattern` is the first column of a mapfile.csv: an extended regular expression for x86, or a
 * MIDR or PVR, whose revision is ignored. An identity without a stepping matches any stepping.
 * Returns 1 or 0, or ANYPAPI_EINVAL for a malformed pattern. */
int anp_cpu_id_matches(const struct anp_cpu_id *id, const char *pattern);

/* The first value of a field of /proc/cpuinfo, or "". */
void anp_cpuinfo_field(const char *field, char *value, size_t size);

/* Whether /proc/cpuinfo can state a clock rate. The kernel takes long to write that file. */
#ifdef __aarch64__
#define ANP_CPUINFO_HAS_CLOCK 0
#else
#define ANP_CPUINFO_HAS_CLOCK 1
#endif

/* The CPU's highest clock rate in Hz, or 0 if the kernel does not tell. */
uint64_t anp_cpu_hertz(void);

/* Steps through a list such as "0-3,8": the lowest CPU above `after`, or -1. */
int anp_next_cpu(const char *list, int after);

#endif
