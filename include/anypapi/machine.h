/* What this machine offers. Include <anypapi.h>. */
#ifndef ANYPAPI_MACHINE_H
#define ANYPAPI_MACHINE_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ANYPAPI_UNKNOWN INT32_MIN

/* Facts, found by trial where a trial can tell. A number may be ANYPAPI_UNKNOWN, a text "". */
typedef struct anypapi_machine_info {
    uint32_t size;
    int32_t software_error; /* 0 if this process can count page faults, or else the code */
    int32_t hardware_error; /* the same for cycles */
    int32_t kernel_error; /* the same for page faults in kernel mode */
    int32_t core_pmus; /* 0 with no PMU, and more than 1 on a hybrid CPU */
    int32_t counters; /* general counters that a set can fill now */
    int32_t user_reads; /* 1 if hardware counters are read without a system call */
    int32_t virtual_machine; /* 1 or 0 */
    int32_t container; /* 1 or 0 */
    int32_t paranoid; /* kernel.perf_event_paranoid */
    int32_t watchdog; /* kernel.nmi_watchdog */
    int32_t user_access; /* kernel.perf_user_access on arm64, the PMU's rdpmc file on x86 */
    int32_t libpfm_counters; /* general and fixed counters in libpfm4's model of this CPU */
    char cpu[128]; /* the model's name */
    char kernel_pmus[128]; /* the kernel's names for the core PMUs, with commas between */
    char libpfm_pmu[64]; /* libpfm4's name for the core PMU */
    char libpfm_path[512];
    char preset_table[128]; /* the family whose presets apply; on a hybrid CPU, "A; B" */
} anypapi_machine_info;

/* Does not load PAPI. */
ANYPAPI_API int anypapi_describe_machine(anypapi_machine_info *info);

/* The installed PAPI, never the drop-in. The strings last as long as the process. */
typedef struct anypapi_papi_info {
    uint32_t size;
    int32_t version; /* as PAPI_VER_CURRENT: major << 24 | minor << 16 */
    const char *path;
    const char *own_libpfm; /* the libpfm4 that it ships, if this process loaded another; or "" */
    void *(*symbol)(const char *name); /* one of its functions, or NULL */
} anypapi_papi_info;

/*
 * For what only PAPI knows, such as its components and devices: loads and initialises it,
 * registers this thread, and calls `work` while no other thread is looking names up. `work` must
 * not shut PAPI down. Returns what `work` returns, or ANYPAPI_EBACKEND if there is no PAPI.
 */
ANYPAPI_API int anypapi_with_papi(int (*work)(const anypapi_papi_info *papi, void *data),
                                  void *data);

#ifdef __cplusplus
}
#endif

#endif
