/*
 * PAPI 7.2's interface, as anypapi's drop-in libpapi provides it.
 *
 * Calls return PAPI_OK or a negative PAPI_E* code unless they say otherwise. After
 * PAPI_set_debug(PAPI_VERB_ECONT), or with ANYPAPI_LOG=1, a failing call prints its cause.
 * anypapi's porting page lists every difference from PAPI.
 */
#ifndef ANYPAPI_DROPIN_PAPI_H
#define ANYPAPI_DROPIN_PAPI_H

#include "papiStdEventDefs.h"
#include <limits.h>
#include <signal.h>
#include <sys/types.h>

#ifdef __cplusplus
extern "C" {
#endif

#define PAPI_VERSION_NUMBER(major, minor, revision, increment)                                     \
    (((major) << 24) | ((minor) << 16) | ((revision) << 8) | (increment))
#define PAPI_VERSION_MAJOR(version) (((version) >> 24) & 0xff)
#define PAPI_VERSION_MINOR(version) (((version) >> 16) & 0xff)
#define PAPI_VERSION_REVISION(version) (((version) >> 8) & 0xff)
#define PAPI_VERSION_INCREMENT(version) ((version)&0xff)

/* Build systems match the next line as text. */
/* clang-format off */
#define PAPI_VERSION PAPI_VERSION_NUMBER(7,2,0,0)
/* clang-format on */
#define PAPI_VER_CURRENT (PAPI_VERSION & 0xffff0000)

#define IS_NATIVE(code) (((code)&PAPI_UE_MASK) == PAPI_NATIVE_MASK)
#define IS_PRESET(code) (((int)(code)&PAPI_UE_MASK) == PAPI_PRESET_MASK)
#define IS_USER_DEFINED(code) (((int)(code)&PAPI_UE_MASK) == PAPI_UE_MASK)

#define long_long long long
#define u_long_long unsigned long long

/* Results. PAPI_strerror() puts each into words. */
#define PAPI_OK 0
#define PAPI_EINVAL (-1)
#define PAPI_ENOMEM (-2)
#define PAPI_ESYS (-3)
#define PAPI_ECMP (-4)
#define PAPI_ESBSTR PAPI_ECMP
#define PAPI_ECLOST (-5)
#define PAPI_EBUG (-6)
#define PAPI_ENOEVNT (-7)
#define PAPI_ECNFLCT (-8)
#define PAPI_ENOTRUN (-9)
#define PAPI_EISRUN (-10)
#define PAPI_ENOEVST (-11)
#define PAPI_ENOTPRESET (-12)
#define PAPI_ENOCNTR (-13)
#define PAPI_EMISC (-14)
#define PAPI_EPERM (-15)
#define PAPI_ENOINIT (-16)
#define PAPI_ENOCMP (-17)
#define PAPI_ENOSUPP (-18)
#define PAPI_ENOIMPL (-19)
#define PAPI_EBUF (-20)
#define PAPI_EINVAL_DOM (-21)
#define PAPI_EATTR (-22)
#define PAPI_ECOUNT (-23)
#define PAPI_ECOMBO (-24)
#define PAPI_ECMP_DISABLED (-25)
#define PAPI_EDELAY_INIT (-26)
#define PAPI_EMULPASS (-27)
#define PAPI_PARTIAL (-28)
#define PAPI_NUM_ERRORS 29

/* The handle of no set. */
#define PAPI_NULL (-1)

/* Sizes of arrays. */
#define PAPI_MIN_STR_LEN 64
#define PAPI_MAX_STR_LEN 128
#define PAPI_2MAX_STR_LEN 256
#define PAPI_HUGE_STR_LEN 1024
#define PAPI_INIT_SLOTS 64
#define PAPI_PMU_MAX 80
#define PAPI_MAX_INFO_TERMS 12
#define PAPI_MAX_COMP_QUALS 8
#define PAPI_MH_MAX_LEVELS 6
#define PAPI_MAX_MEM_HIERARCHY_LEVELS 4

/* Bits of PAPI_is_initialized(). */
#define PAPI_NOT_INITED 0
#define PAPI_LOW_LEVEL_INITED 1
#define PAPI_HIGH_LEVEL_INITED 2
#define PAPI_THREAD_LEVEL_INITED 4

/* Bits of PAPI_state(). */
#define PAPI_STOPPED 0x1
#define PAPI_RUNNING 0x2
#define PAPI_PAUSED 0x4
#define PAPI_NOT_INIT 0x8
#define PAPI_OVERFLOWING 0x10
#define PAPI_PROFILING 0x20
#define PAPI_MULTIPLEXING 0x40
#define PAPI_ATTACHED 0x80
#define PAPI_CPU_ATTACHED 0x100

/* Domains: the processor modes to count. SUPERVISOR is the hypervisor. */
#define PAPI_DOM_USER 0x1
#define PAPI_DOM_KERNEL 0x2
#define PAPI_DOM_OTHER 0x4
#define PAPI_DOM_SUPERVISOR 0x8
#define PAPI_DOM_ALL 0xf
#define PAPI_DOM_MIN PAPI_DOM_USER
#define PAPI_DOM_MAX PAPI_DOM_ALL
#define PAPI_DOM_HWSPEC 0x80000000

/* Granularities: THR counts a thread, PROC all threads of the process, and SYS one CPU. */
#define PAPI_GRN_THR 0x1
#define PAPI_GRN_PROC 0x2
#define PAPI_GRN_PROCG 0x4
#define PAPI_GRN_SYS 0x8
#define PAPI_GRN_SYS_CPU 0x10
#define PAPI_GRN_MIN PAPI_GRN_THR
#define PAPI_GRN_MAX PAPI_GRN_SYS_CPU

/* Tags of thread-specific pointers, and locks. */
#define PAPI_USR1_TLS 0
#define PAPI_USR2_TLS 1
#define PAPI_TLS_HIGH_LEVEL 2
#define PAPI_NUM_TLS 3
#define PAPI_TLS_USR1 PAPI_USR1_TLS
#define PAPI_TLS_USR2 PAPI_USR2_TLS
#define PAPI_TLS_NUM PAPI_NUM_TLS
#define PAPI_TLS_ALL_THREADS 0x10
#define PAPI_USR1_LOCK 0
#define PAPI_USR2_LOCK 1
#define PAPI_NUM_LOCK 2
#define PAPI_LOCK_USR1 PAPI_USR1_LOCK
#define PAPI_LOCK_USR2 PAPI_USR2_LOCK
#define PAPI_LOCK_NUM PAPI_NUM_LOCK

/* Levels of PAPI_set_debug(). */
#define PAPI_QUIET 0
#define PAPI_VERB_ECONT 1
#define PAPI_VERB_ESTOP 2

/* Flags of PAPI_overflow(), PAPI_profil() and PAPI_sprofil(). FORCE_SW checks on a timer. */
#define PAPI_OVERFLOW_FORCE_SW 0x40
#define PAPI_OVERFLOW_HARDWARE 0x80
#define PAPI_PROFIL_POSIX 0x0
#define PAPI_PROFIL_RANDOM 0x1
#define PAPI_PROFIL_WEIGHTED 0x2
#define PAPI_PROFIL_COMPRESS 0x4
#define PAPI_PROFIL_BUCKET_16 0x8
#define PAPI_PROFIL_BUCKET_32 0x10
#define PAPI_PROFIL_BUCKET_64 0x20
#define PAPI_PROFIL_BUCKETS 0x38
#define PAPI_PROFIL_FORCE_SW 0x40
#define PAPI_PROFIL_DATA_EAR 0x80
#define PAPI_PROFIL_INST_EAR 0x100

/* Options of PAPI_get_opt() and PAPI_set_opt(), and values for them. */
#define PAPI_DETACH 1
#define PAPI_DEBUG 2
#define PAPI_MULTIPLEX 3
#define PAPI_DEFDOM 4
#define PAPI_DOMAIN 5
#define PAPI_DEFGRN 6
#define PAPI_GRANUL 7
#define PAPI_DEF_MPX_NS 8
#define PAPI_MAX_MPX_CTRS 11
#define PAPI_PROFIL 12
#define PAPI_PRELOAD 13
#define PAPI_CLOCKRATE 14
#define PAPI_MAX_HWCTRS 15
#define PAPI_HWINFO 16
#define PAPI_EXEINFO 17
#define PAPI_MAX_CPUS 18
#define PAPI_ATTACH 19
#define PAPI_SHLIBINFO 20
#define PAPI_LIB_VERSION 21
#define PAPI_COMPONENTINFO 22
#define PAPI_DATA_ADDRESS 23
#define PAPI_INSTR_ADDRESS 24
#define PAPI_DEF_ITIMER 25
#define PAPI_DEF_ITIMER_NS 26
#define PAPI_CPU_ATTACH 27
#define PAPI_INHERIT 28
#define PAPI_USER_EVENTS_FILE 29
#define PAPI_INHERIT_NONE 0
#define PAPI_INHERIT_ALL 1
#define PAPI_MULTIPLEX_DEFAULT 0
#define PAPI_MULTIPLEX_FORCE_SW 1

/* Makers of CPUs. The ARM_* values are Arm's implementer codes. */
#define PAPI_VENDOR_UNKNOWN 0
#define PAPI_VENDOR_INTEL 1
#define PAPI_VENDOR_AMD 2
#define PAPI_VENDOR_IBM 3
#define PAPI_VENDOR_CRAY 4
#define PAPI_VENDOR_SUN 5
#define PAPI_VENDOR_FREESCALE 6
#define PAPI_VENDOR_ARM 7
#define PAPI_VENDOR_MIPS 8
#define PAPI_VENDOR_ARM_ARM 0x41
#define PAPI_VENDOR_ARM_BROADCOM 0x42
#define PAPI_VENDOR_ARM_CAVIUM 0x43
#define PAPI_VENDOR_ARM_FUJITSU 0x46
#define PAPI_VENDOR_ARM_HISILICON 0x48
#define PAPI_VENDOR_ARM_APM 0x50
#define PAPI_VENDOR_ARM_QUALCOMM 0x51

/* The `type` of a cache or a TLB, and macros that pick its parts. */
#define PAPI_MH_TYPE_EMPTY 0x0
#define PAPI_MH_TYPE_INST 0x1
#define PAPI_MH_TYPE_DATA 0x2
#define PAPI_MH_TYPE_UNIFIED 0x3
#define PAPI_MH_TYPE_VECTOR 0x4
#define PAPI_MH_TYPE_TRACE 0x8
#define PAPI_MH_TYPE_WT 0x0
#define PAPI_MH_TYPE_WB 0x10
#define PAPI_MH_TYPE_UNKNOWN 0x0
#define PAPI_MH_TYPE_LRU 0x100
#define PAPI_MH_TYPE_PSEUDO_LRU 0x200
#define PAPI_MH_TYPE_FIFO 0x400
#define PAPI_MH_TYPE_TLB 0x1000
#define PAPI_MH_TYPE_PREF 0x2000
#define PAPI_MH_TYPE_RD_ALLOC 0x10000
#define PAPI_MH_TYPE_WR_ALLOC 0x20000
#define PAPI_MH_TYPE_RW_ALLOC 0x40000
#define PAPI_MH_CACHE_TYPE(type) ((type)&0xf)
#define PAPI_MH_CACHE_WRITE_POLICY(type) ((type)&0xf0)
#define PAPI_MH_CACHE_REPLACEMENT_POLICY(type) ((type)&0xf00)
#define PAPI_MH_CACHE_ALLOCATION_POLICY(type) ((type)&0xf0000)

/* Positions in the array of PAPIF_get_dmem_info. */
#define PAPIF_DMEM_VMPEAK 1
#define PAPIF_DMEM_VMSIZE 2
#define PAPIF_DMEM_RESIDENT 3
#define PAPIF_DMEM_HIGH_WATER 4
#define PAPIF_DMEM_SHARED 5
#define PAPIF_DMEM_TEXT 6
#define PAPIF_DMEM_LIBRARY 7
#define PAPIF_DMEM_HEAP 8
#define PAPIF_DMEM_LOCKED 9
#define PAPIF_DMEM_STACK 10
#define PAPIF_DMEM_PAGESIZE 11
#define PAPIF_DMEM_PTE 12
#define PAPIF_DMEM_MAXVAL 12

/* Where PAPI_enum_event() goes next. */
enum {
    PAPI_ENUM_EVENTS,
    PAPI_ENUM_FIRST,
    PAPI_PRESET_ENUM_FIRST_COMP,
    PAPI_PRESET_ENUM_AVAIL,
    PAPI_PRESET_ENUM_MSC,
    PAPI_PRESET_ENUM_INS,
    PAPI_PRESET_ENUM_IDL,
    PAPI_PRESET_ENUM_BR,
    PAPI_PRESET_ENUM_CND,
    PAPI_PRESET_ENUM_MEM,
    PAPI_PRESET_ENUM_CACH,
    PAPI_PRESET_ENUM_L1,
    PAPI_PRESET_ENUM_L2,
    PAPI_PRESET_ENUM_L3,
    PAPI_PRESET_ENUM_TLB,
    PAPI_PRESET_ENUM_FP,
    PAPI_PRESET_ENUM_CPU,
    PAPI_PRESET_ENUM_CPU_AVAIL,
    PAPI_NTV_ENUM_UMASKS,
    PAPI_NTV_ENUM_UMASK_COMBOS,
    PAPI_NTV_ENUM_IARR,
    PAPI_NTV_ENUM_DARR,
    PAPI_NTV_ENUM_OPCM,
    PAPI_NTV_ENUM_IEAR,
    PAPI_NTV_ENUM_DEAR,
    PAPI_NTV_ENUM_GROUPS
};
#define PAPI_ENUM_ALL PAPI_ENUM_EVENTS
#define PAPI_NTV_GROUP_AND_MASK 0xff0000
#define PAPI_NTV_GROUP_SHIFT 16
#define PAPI_DERIVED 0x1

/* A preset's categories, in `event_type`. */
#define PAPI_PRESET_BIT_MSC (1 << PAPI_PRESET_ENUM_MSC)
#define PAPI_PRESET_BIT_INS (1 << PAPI_PRESET_ENUM_INS)
#define PAPI_PRESET_BIT_IDL (1 << PAPI_PRESET_ENUM_IDL)
#define PAPI_PRESET_BIT_BR (1 << PAPI_PRESET_ENUM_BR)
#define PAPI_PRESET_BIT_CND (1 << PAPI_PRESET_ENUM_CND)
#define PAPI_PRESET_BIT_MEM (1 << PAPI_PRESET_ENUM_MEM)
#define PAPI_PRESET_BIT_CACH (1 << PAPI_PRESET_ENUM_CACH)
#define PAPI_PRESET_BIT_L1 (1 << PAPI_PRESET_ENUM_L1)
#define PAPI_PRESET_BIT_L2 (1 << PAPI_PRESET_ENUM_L2)
#define PAPI_PRESET_BIT_L3 (1 << PAPI_PRESET_ENUM_L3)
#define PAPI_PRESET_BIT_TLB (1 << PAPI_PRESET_ENUM_TLB)
#define PAPI_PRESET_BIT_FP (1 << PAPI_PRESET_ENUM_FP)

/* How a component's event is to be read: fields of PAPI_event_info_t. */
enum { PAPI_LOCATION_CORE, PAPI_LOCATION_CPU, PAPI_LOCATION_PACKAGE, PAPI_LOCATION_UNCORE };
enum { PAPI_DATATYPE_INT64, PAPI_DATATYPE_UINT64, PAPI_DATATYPE_FP64, PAPI_DATATYPE_BIT64 };
enum { PAPI_VALUETYPE_RUNNING_SUM, PAPI_VALUETYPE_ABSOLUTE };
enum {
    PAPI_TIMESCOPE_SINCE_START,
    PAPI_TIMESCOPE_SINCE_LAST,
    PAPI_TIMESCOPE_UNTIL_NEXT,
    PAPI_TIMESCOPE_POINT
};
enum {
    PAPI_UPDATETYPE_ARBITRARY,
    PAPI_UPDATETYPE_PUSH,
    PAPI_UPDATETYPE_PULL,
    PAPI_UPDATETYPE_FIXEDFREQ
};

typedef enum {
    PAPI_DEV_TYPE_ID__CPU,
    PAPI_DEV_TYPE_ID__CUDA,
    PAPI_DEV_TYPE_ID__ROCM,
    PAPI_DEV_TYPE_ID__MAX_NUM
} PAPI_dev_type_id_e;

enum {
    PAPI_DEV_TYPE_ENUM__FIRST = 0,
    PAPI_DEV_TYPE_ENUM__CPU = 1,
    PAPI_DEV_TYPE_ENUM__CUDA = 2,
    PAPI_DEV_TYPE_ENUM__ROCM = 4,
    PAPI_DEV_TYPE_ENUM__ALL = 7
};

/* Each attribute's name gives the type of its value. CHAR is a `const char *`. */
typedef enum {
    PAPI_DEV_TYPE_ATTR__INT_PAPI_ID,
    PAPI_DEV_TYPE_ATTR__INT_VENDOR_ID,
    PAPI_DEV_TYPE_ATTR__CHAR_NAME,
    PAPI_DEV_TYPE_ATTR__INT_COUNT,
    PAPI_DEV_TYPE_ATTR__CHAR_STATUS
} PAPI_dev_type_attr_e;

typedef enum {
    PAPI_DEV_ATTR__CPU_CHAR_NAME,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_LINE_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_LINE_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_LINE_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC,
    PAPI_DEV_ATTR__CPU_UINT_L1D_CACHE_ASSOC,
    PAPI_DEV_ATTR__CPU_UINT_L2U_CACHE_ASSOC,
    PAPI_DEV_ATTR__CPU_UINT_L3U_CACHE_ASSOC,
    PAPI_DEV_ATTR__CPU_UINT_SOCKET_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_NUMA_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_CORE_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_THREAD_COUNT,
    PAPI_DEV_ATTR__CPU_UINT_FAMILY,
    PAPI_DEV_ATTR__CPU_UINT_MODEL,
    PAPI_DEV_ATTR__CPU_UINT_STEPPING,
    PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE,
    PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY,
    PAPI_DEV_ATTR__CPU_UINT_THR_PER_NUMA,
    PAPI_DEV_ATTR__CUDA_ULONG_UID,
    PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME,
    PAPI_DEV_ATTR__CUDA_UINT_WARP_SIZE,
    PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_BLK,
    PAPI_DEV_ATTR__CUDA_UINT_SHM_PER_SM,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_X,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Y,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_DIM_Z,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_X,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Y,
    PAPI_DEV_ATTR__CUDA_UINT_GRD_DIM_Z,
    PAPI_DEV_ATTR__CUDA_UINT_THR_PER_BLK,
    PAPI_DEV_ATTR__CUDA_UINT_SM_COUNT,
    PAPI_DEV_ATTR__CUDA_UINT_MULTI_KERNEL,
    PAPI_DEV_ATTR__CUDA_UINT_MAP_HOST_MEM,
    PAPI_DEV_ATTR__CUDA_UINT_MEMCPY_OVERLAP,
    PAPI_DEV_ATTR__CUDA_UINT_UNIFIED_ADDR,
    PAPI_DEV_ATTR__CUDA_UINT_MANAGED_MEM,
    PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MAJOR,
    PAPI_DEV_ATTR__CUDA_UINT_COMP_CAP_MINOR,
    PAPI_DEV_ATTR__CUDA_UINT_BLK_PER_SM,
    PAPI_DEV_ATTR__ROCM_ULONG_UID,
    PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME,
    PAPI_DEV_ATTR__ROCM_UINT_WAVEFRONT_SIZE,
    PAPI_DEV_ATTR__ROCM_UINT_WORKGROUP_SIZE,
    PAPI_DEV_ATTR__ROCM_UINT_WAVE_PER_CU,
    PAPI_DEV_ATTR__ROCM_UINT_SHM_PER_WG,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_X,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Y,
    PAPI_DEV_ATTR__ROCM_UINT_WG_DIM_Z,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_X,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Y,
    PAPI_DEV_ATTR__ROCM_UINT_GRD_DIM_Z,
    PAPI_DEV_ATTR__ROCM_UINT_CU_COUNT,
    PAPI_DEV_ATTR__ROCM_UINT_SIMD_PER_CU,
    PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MAJOR,
    PAPI_DEV_ATTR__ROCM_UINT_COMP_CAP_MINOR
} PAPI_dev_attr_e;

typedef void *vptr_t;
typedef unsigned long PAPI_thread_id_t;
typedef char *PAPI_user_defined_events_file_t;
typedef int (*PAPI_debug_handler_t)(int code);

/* Runs in a signal handler. PAPI_get_overflow_event_index() turns `vector` into positions. */
typedef void (*PAPI_overflow_handler_t)(int set, void *address, long long vector, void *context);

/* For PAPI_TLS_ALL_THREADS: `num` is the room in both arrays, and then the number filled. */
typedef struct _papi_all_thr_spec {
    int num;
    PAPI_thread_id_t *id;
    void **data;
} PAPI_all_thr_spec_t;

/* A histogram of pr_size bytes. An address falls in bucket (address - pr_off) * pr_scale >> 17. */
typedef struct _papi_sprofil {
    void *pr_base;
    unsigned pr_size;
    vptr_t pr_off;
    unsigned pr_scale;
} PAPI_sprofil_t;

typedef struct event_info {
    unsigned int event_code;
    char symbol[PAPI_HUGE_STR_LEN];
    char short_descr[PAPI_MIN_STR_LEN];
    char long_descr[PAPI_HUGE_STR_LEN];
    int component_index;
    char units[PAPI_MIN_STR_LEN];
    int location, data_type, value_type, timescope, update_type, update_freq;
    unsigned int count; /* a preset's native events; 0 if it cannot be counted here */
    unsigned int event_type;
    char derived[PAPI_MIN_STR_LEN]; /* NOT_DERIVED, DERIVED_ADD, DERIVED_SUB or DERIVED_POSTFIX */
    char postfix[PAPI_2MAX_STR_LEN]; /* such as "N0|N1|4|*|+|" */
    unsigned int code[PAPI_MAX_INFO_TERMS];
    char name[PAPI_MAX_INFO_TERMS][PAPI_2MAX_STR_LEN];
    char note[PAPI_HUGE_STR_LEN];
    int num_quals;
    char quals[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
    char quals_descrs[PAPI_MAX_COMP_QUALS][PAPI_HUGE_STR_LEN];
} PAPI_event_info_t;

typedef struct _papi_component_option {
    char name[PAPI_MAX_STR_LEN];
    char short_name[PAPI_MIN_STR_LEN];
    char description[PAPI_MAX_STR_LEN];
    char version[PAPI_MIN_STR_LEN];
    char support_version[PAPI_MIN_STR_LEN];
    char kernel_version[PAPI_MIN_STR_LEN];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled;
    char partially_disabled_reason[PAPI_HUGE_STR_LEN];
    int partially_disabled;
    int initialized;
    int CmpIdx;
    int num_cntrs, num_mpx_cntrs, num_preset_events, num_native_events;
    int default_domain, available_domains;
    int default_granularity, available_granularities;
    int hardware_intr_sig;
    int component_type;
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[8];
    unsigned int hardware_intr : 1, precise_intr : 1, posix1b_timers : 1;
    unsigned int kernel_profile : 1, kernel_multiplex : 1;
    unsigned int fast_counter_read : 1, fast_real_timer : 1, fast_virtual_timer : 1;
    unsigned int attach : 1, attach_must_ptrace : 1, cntr_umasks : 1, cpu : 1, inherit : 1;
    unsigned int reserved_bits : 19;
} PAPI_component_info_t;

/* An associativity of SHRT_MAX means full. */
typedef struct _papi_mh_tlb_info {
    int type, num_entries, page_size, associativity;
} PAPI_mh_tlb_info_t;

typedef struct _papi_mh_cache_info {
    int type, size, line_size, num_lines, associativity;
} PAPI_mh_cache_info_t;

typedef struct _papi_mh_level_info {
    PAPI_mh_tlb_info_t tlb[PAPI_MH_MAX_LEVELS];
    PAPI_mh_cache_info_t cache[PAPI_MH_MAX_LEVELS];
} PAPI_mh_level_t;

typedef struct _papi_mh_info {
    int levels;
    PAPI_mh_level_t level[PAPI_MAX_MEM_HIERARCHY_LEVELS];
} PAPI_mh_info_t;

typedef struct _papi_hw_info {
    int ncpu; /* in a NUMA node */
    int threads; /* in a core */
    int cores; /* in a socket */
    int sockets, nnodes, totalcpus;
    int vendor;
    char vendor_string[PAPI_MAX_STR_LEN];
    int model;
    char model_string[PAPI_MAX_STR_LEN];
    float revision;
    int cpuid_family, cpuid_model, cpuid_stepping;
    int cpu_max_mhz, cpu_min_mhz;
    PAPI_mh_info_t mem_hierarchy;
    int virtualized;
    char virtual_vendor_string[PAPI_MAX_STR_LEN];
    char virtual_vendor_version[PAPI_MAX_STR_LEN];
    float mhz;
    int clock_mhz;
    int reserved[8];
} PAPI_hw_info_t;

typedef struct _papi_address_map {
    char name[PAPI_HUGE_STR_LEN];
    vptr_t text_start, text_end, data_start, data_end, bss_start, bss_end;
} PAPI_address_map_t;

typedef struct _papi_program_info {
    char fullname[PAPI_HUGE_STR_LEN];
    PAPI_address_map_t address_info;
} PAPI_exe_info_t;

typedef struct _papi_shared_lib_info {
    PAPI_address_map_t *map;
    int count;
} PAPI_shlib_info_t;

/* In kilobytes, but for pagesize, which is in bytes. */
typedef struct _dmem_t {
    long long peak, size, resident, high_water_mark, shared, text, library, heap, locked, stack;
    long long pagesize, pte;
} PAPI_dmem_info_t;

typedef struct _papi_mpx_info {
    int timer_sig, timer_num, timer_us;
} PAPI_mpx_info_t;

typedef struct _papi_preload_option {
    char lib_preload_env[PAPI_MAX_STR_LEN];
    char lib_preload_sep;
    char lib_dir_env[PAPI_MAX_STR_LEN];
    char lib_dir_sep;
} PAPI_preload_info_t;

typedef struct _papi_debug_option {
    int level;
    PAPI_debug_handler_t handler;
} PAPI_debug_option_t;

typedef struct _papi_inherit_option {
    int eventset, inherit;
} PAPI_inherit_option_t;

typedef struct _papi_granularity_option {
    int def_cidx, eventset, granularity;
} PAPI_granularity_option_t;

typedef struct _papi_domain_option {
    int def_cidx, eventset, domain;
} PAPI_domain_option_t;

typedef struct _papi_attach_option {
    int eventset;
    unsigned long tid;
} PAPI_attach_option_t;

typedef struct _papi_cpu_option {
    int eventset;
    unsigned int cpu_num;
} PAPI_cpu_option_t;

typedef struct _papi_multiplex_option {
    int eventset, ns, flags;
} PAPI_multiplex_option_t;

typedef struct _papi_itimer_option {
    int itimer_num, itimer_sig, ns, flags;
} PAPI_itimer_option_t;

typedef struct _papi_addr_range_option {
    int eventset;
    vptr_t start, end;
    int start_off, end_off;
} PAPI_addr_range_option_t;

typedef union {
    PAPI_preload_info_t preload;
    PAPI_debug_option_t debug;
    PAPI_inherit_option_t inherit;
    PAPI_granularity_option_t granularity, defgranularity;
    PAPI_domain_option_t domain, defdomain;
    PAPI_attach_option_t attach;
    PAPI_cpu_option_t cpu;
    PAPI_multiplex_option_t multiplex;
    PAPI_itimer_option_t itimer;
    PAPI_hw_info_t *hw_info;
    PAPI_shlib_info_t *shlib_info;
    PAPI_exe_info_t *exe_info;
    PAPI_component_info_t *cmp_info;
    PAPI_addr_range_option_t addr;
    PAPI_user_defined_events_file_t events_file;
} PAPI_option_t;

/* A call through the PLT costs more, and the first one would be counted with its lazy binding. */
#if defined(__has_attribute)
#if __has_attribute(noplt)
#define ANYPAPI_HOT_CALL __attribute__((noplt))
#endif
#endif
#ifndef ANYPAPI_HOT_CALL
#define ANYPAPI_HOT_CALL
#endif

#pragma GCC visibility push(default)

/* Pass PAPI_VER_CURRENT, which is also the result on success. */
int PAPI_library_init(int version);
int PAPI_is_initialized(void);
/* Destroys every set, of every thread. */
void PAPI_shutdown(void);

/* The library owns the text. NULL for a number that is no code. */
char *PAPI_strerror(int code);
/* Prints this thread's latest failure to stderr. */
void PAPI_perror(const char *prefix);
int PAPI_set_debug(int level);

/* `*set` must be PAPI_NULL to be created, and must have no events to be destroyed. */
int PAPI_create_eventset(int *set);
int PAPI_destroy_eventset(int *set);
/* Removes the events and the options. */
int PAPI_cleanup_eventset(int set);
int PAPI_assign_eventset_component(int set, int component);
int PAPI_get_eventset_component(int set);
int PAPI_state(int set, int *state);

/* The calls that take arrays return the number done if they fail after the first. */
int PAPI_add_event(int set, int code);
int PAPI_add_events(int set, int *codes, int count);
int PAPI_add_named_event(int set, const char *name);
int PAPI_remove_event(int set, int code);
int PAPI_remove_events(int set, int *codes, int count);
int PAPI_remove_named_event(int set, const char *name);
int PAPI_num_events(int set);
/* `*count` is the room in `codes`, and then the number filled. With 0, it becomes the total. */
int PAPI_list_events(int set, int *codes, int *count);

/* `values` has one element for each event, in the order of adding. PAPI_stop() accepts NULL. */
ANYPAPI_HOT_CALL int PAPI_start(int set);
ANYPAPI_HOT_CALL int PAPI_stop(int set, long long *values);
ANYPAPI_HOT_CALL int PAPI_read(int set, long long *values);
ANYPAPI_HOT_CALL int PAPI_read_ts(int set, long long *values, long long *cycles);
/* Adds the counts to `values`, and sets them to zero. */
ANYPAPI_HOT_CALL int PAPI_accum(int set, long long *values);
ANYPAPI_HOT_CALL int PAPI_reset(int set);
int PAPI_write(int set, long long *values);

/* `name` has room for PAPI_MAX_STR_LEN bytes. */
int PAPI_event_code_to_name(int code, char *name);
int PAPI_event_name_to_code(const char *name, int *code);
/* PAPI_OK if the event can be counted now. */
int PAPI_query_event(int code);
int PAPI_query_named_event(const char *name);
int PAPI_get_event_info(int code, PAPI_event_info_t *info);
int PAPI_get_event_component(int code);
/* Replace `*code` by the next one. PAPI_ENOEVNT follows the last. */
int PAPI_enum_event(int *code, int modifier);
int PAPI_enum_cmp_event(int *code, int modifier, int component);

int PAPI_get_opt(int option, PAPI_option_t *value);
int PAPI_get_cmp_opt(int option, PAPI_option_t *value, int component);
int PAPI_set_opt(int option, PAPI_option_t *value);
/* These four set the defaults of sets that have no events yet. */
int PAPI_set_domain(int domain);
int PAPI_set_cmp_domain(int domain, int component);
int PAPI_set_granularity(int granularity);
int PAPI_set_cmp_granularity(int granularity, int component);
/* `thread` is the kernel's id of a thread or a process. */
int PAPI_attach(int set, unsigned long thread);
int PAPI_detach(int set);
int PAPI_multiplex_init(void);
int PAPI_set_multiplex(int set);
/* 1 if the set is multiplexed, or 0. */
int PAPI_get_multiplex(int set);

/* Act on every `threshold` counts of an event that is in the set. A threshold of 0 ends that. */
int PAPI_overflow(int set, int code, int threshold, int flags, PAPI_overflow_handler_t handler);
int PAPI_profil(void *buckets, unsigned bytes, vptr_t offset, unsigned scale, int set, int code,
                int threshold, int flags);
int PAPI_sprofil(PAPI_sprofil_t *regions, int count, int set, int code, int threshold, int flags);
int PAPI_get_overflow_event_index(int set, long long vector, int *positions, int *count);

int PAPI_thread_init(unsigned long (*thread_id)(void));
unsigned long PAPI_thread_id(void);
int PAPI_register_thread(void);
/* Also destroys the sets that this thread created. */
int PAPI_unregister_thread(void);
int PAPI_list_threads(unsigned long *ids, int *count);
int PAPI_get_thr_specific(int tag, void **pointer);
int PAPI_set_thr_specific(int tag, void *pointer);
int PAPI_lock(int lock);
int PAPI_unlock(int lock);

/* Real time is the wall clock's, and virtual time is this thread's CPU time. */
long long PAPI_get_real_cyc(void);
long long PAPI_get_real_nsec(void);
long long PAPI_get_real_usec(void);
long long PAPI_get_virt_cyc(void);
long long PAPI_get_virt_nsec(void);
long long PAPI_get_virt_usec(void);

/* Component 0 is perf_event. The others are those of the installed PAPI, if there is one. */
int PAPI_num_components(void);
int PAPI_get_component_index(const char *name);
int PAPI_num_cmp_hwctrs(int component);
int PAPI_num_hwctrs(void);
/* Before PAPI_library_init() only. */
int PAPI_disable_component(int component);
int PAPI_disable_component_by_name(const char *name);

/* The library owns these results. NULL on failure. */
const PAPI_component_info_t *PAPI_get_component_info(int component);
const PAPI_hw_info_t *PAPI_get_hardware_info(void);
const PAPI_exe_info_t *PAPI_get_executable_info(void);
const PAPI_shlib_info_t *PAPI_get_shared_lib_info(void);
int PAPI_get_dmem_info(PAPI_dmem_info_t *info);

/* Gives the next kind of device that `kinds` selects, and PAPI_EINVAL after the last. */
int PAPI_enum_dev_type(int kinds, void **handle);
int PAPI_get_dev_type_attr(void *handle, PAPI_dev_type_attr_e attribute, void *value);
int PAPI_get_dev_attr(void *handle, int id, PAPI_dev_attr_e attribute, void *value);

/* The first call starts counting. Each later one gives the seconds and counts since the last. */
int PAPI_flips_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflips);
int PAPI_flops_rate(int code, float *real_time, float *cpu_time, long long *count, float *mflops);
int PAPI_ipc(float *real_time, float *cpu_time, long long *count, float *ipc);
int PAPI_epc(int code, float *real_time, float *cpu_time, long long *reference_cycles,
             long long *cycles, long long *count, float *epc);
int PAPI_rate_stop(void);

/* Named regions, counted with the events in PAPI_EVENTS and written out at exit. */
int PAPI_hl_region_begin(const char *region);
int PAPI_hl_read(const char *region);
int PAPI_hl_region_end(const char *region);
int PAPI_hl_stop(void);

/* What PAPI 6 removed: one set for each thread, and rates whose times and counts are totals. */
int PAPI_num_counters(void);
int PAPI_start_counters(int *codes, int count);
int PAPI_read_counters(long long *values, int count);
int PAPI_accum_counters(long long *values, int count);
int PAPI_stop_counters(long long *values, int count);
int PAPI_flips(float *real_time, float *cpu_time, long long *count, float *mflips);
int PAPI_flops(float *real_time, float *cpu_time, long long *count, float *mflops);

#pragma GCC visibility pop

#define PAPI_COMPONENT_INDEX(code) PAPI_get_event_component(code)
#define PAPI_descr_error(code) PAPI_strerror(code)

#ifdef __cplusplus
}
#endif

#endif
