/* The CPU's identity and speed, and the kernel's lists of CPUs. */
#ifndef ANP_CPU_H
#define ANP_CPU_H

#include <stddef.h>
#include <stdint.h>

/* The first value of a field of /proc/cpuinfo, or "". */
void anp_cpuinfo_field(const char *field, char *value, size_t size);

/* The CPU's highest clock rate in Hz, or 0 if the kernel does not tell. */
uint64_t anp_cpu_hertz(void);

/* Steps through a list such as "0-3,8": the lowest CPU above `after`, or -1. */
int anp_next_cpu(const char *list, int after);

#endif
