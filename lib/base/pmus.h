/* The kernel's PMUs, as sysfs lists them. Everything here needs the lock. */
#ifndef ANP_PMUS_H
#define ANP_PMUS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ANP_PMU_ROOT "/sys/bus/event_source/devices"

struct anp_pmu {
    char *name;
    char *cpus; /* a core PMU's own CPUs, or those to ask a package's PMU on; or NULL */
    uint32_t type;
    bool core;
};

struct anp_pmus {
    struct anp_pmu *all;
    size_t count;
};

/* Reads the file below ANP_PMU_ROOT that the format names: 1 if it exists, and 0 if not. It fails
 * only for want of resources. */
int anp_read_pmu_file(char *text, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* Reads the list afresh: drivers come and go, and CPU masks follow hotplug. */
int anp_pmus_read(struct anp_pmus *pmus);
void anp_pmus_free(struct anp_pmus *pmus);

/* The core PMUs: none without a PMU, and one for each kind of core. They last for good. */
int anp_core_pmus(const struct anp_pmus **cores);

#endif
