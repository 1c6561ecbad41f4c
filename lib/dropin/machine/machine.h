/* Facts about the machine and the process. Nothing here needs PAPI_library_init(). */
#ifndef ANPD_MACHINE_H
#define ANPD_MACHINE_H

#include "lib/dropin/machine/common.h"

#define ANPD_CPU_ROOT "/sys/devices/system/cpu"

/* The number that begins the value of a file's "field: value" line, in C's notation, or 0. */
long long anpd_field_number(const char *path, const char *field);

/* The highest clock rate, read once; or 0. */
int anpd_clock_mhz(void);

/* Read once. What is unknown stays 0. */
const PAPI_hw_info_t *anpd_hardware(void);
const PAPI_exe_info_t *anpd_executable(void);

/* NULL if memory has run out. */
const PAPI_shlib_info_t *anpd_shared_libraries(void);

/* The size is 0 if /proc cannot be read. */
PAPI_dmem_info_t anpd_memory_use(void);

/* NUMA nodes. */
int anpd_node_of_cpu(int cpu);
int anpd_cpus_in_node(int node);
long long anpd_megabytes_in_node(int node);

void anpd_describe_caches(PAPI_mh_info_t *memory);

/* What only x86's CPUID tells: the TLBs and the hypervisor. */
void anpd_add_cpuid_facts(PAPI_hw_info_t *info);

/* The rate of PAPI_get_real_cyc() where the CPU states it, or 0. */
int anpd_cycle_timer_mhz(void);

#endif
