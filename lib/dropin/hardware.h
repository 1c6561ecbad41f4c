/* Facts about the machine, from /proc, /sys and the CPU itself. */
#ifndef ANPD_HARDWARE_H
#define ANPD_HARDWARE_H

#include "library.h"

#define ANPD_CPU_ROOT "/sys/devices/system/cpu"
#define ANPD_NODE_ROOT "/sys/devices/system/node"

/* The first line of a file, without its end; "" if it cannot be read. */
__attribute__((format(printf, 3, 4))) void anpd_read_line(char *line, size_t size,
                                                          const char *path_format, ...);

/* The value of the first "key: value" line of a file; "" if there is none. */
void anpd_read_field(char *value, size_t size, const char *path, const char *key);

/* The number that such a value begins with, in C's notation, or 0. */
long long anpd_read_number(const char *path, const char *key);

/* Of a list such as "0-3,8": how many numbers it has, and whether it has this one. */
int anpd_list_size(const char *list);
bool anpd_list_has(const char *list, long number);

/* Needs no initialisation, and never fails: what is unknown stays 0. */
const PAPI_hw_info_t *anpd_hardware(void);

void anpd_describe_caches(PAPI_mh_info_t *memory);

/* What only x86's CPUID tells: the TLBs and the hypervisor. */
void anpd_add_cpuid_facts(PAPI_hw_info_t *info);

/* The handle of a PAPI_DEV_TYPE_ID__*, or NULL. */
void *anpd_device_handle(int id);

/* The rate of PAPI_get_real_cyc() where the CPU states it, or 0. */
int anpd_cycle_timer_mhz(void);

#endif
