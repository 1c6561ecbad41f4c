/* Facts about the machine that several parts of the library need. */
#ifndef ANP_HOST_H
#define ANP_HOST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The number in a file such as a sysctl's, or ANYPAPI_UNKNOWN. */
int32_t anp_read_number(const char *path);

int32_t anp_paranoid_level(void);
int32_t anp_watchdog_setting(void);
bool anp_in_virtual_machine(void);
bool anp_in_container(void);

/* The first value of a field of /proc/cpuinfo, or "". */
void anp_cpuinfo_field(const char *field, char *value, size_t size);

/* The CPU's highest clock rate in Hz, or 0 if the kernel does not tell. */
uint64_t anp_cpu_hertz(void);

/* Fails unless a few descriptors are free. libpfm4 and PAPI never recover from starting without. */
int anp_require_descriptors(const char *library);

/* Steps through a list such as "0-3,8": the lowest CPU above `after`, or -1. */
int anp_next_cpu(const char *list, int after);

#endif
