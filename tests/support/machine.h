/*
 * What the machine offers, for deciding which tests can run. The answers come from the kernel and
 * from the installed PAPI, and never from anypapi: a broken anypapi must not switch its tests off.
 */
#ifndef TESTS_MACHINE_H
#define TESTS_MACHINE_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Whether this user may count anything at all, kernel mode, and everything on a CPU. */
bool may_count(void);
bool may_count_kernel(void);
bool may_count_cpu(void);

bool have_pmu(void);
bool is_hybrid(void);
long count_online_cpus(void);

/* The PMU counts a known loop of instructions. A stand-in for a PMU does not. */
bool have_true_counts(void);

/* One instruction reads a counter, and no hypervisor makes that slower than a system call. */
bool have_user_reads(void);

/* PAPI is installed and can count. It cannot on a CPU that its libpfm4 does not know. */
bool have_papi(void);

/* The installed PAPI has this component, and lists events for it. */
bool papi_has_component(const char *name);

#ifdef __cplusplus
}
#endif

#endif
