/* PAPI_get_hardware_info(). */
#include "hardware.h"
#include <stdlib.h>
#include <unistd.h>

#define CPUINFO "/proc/cpuinfo"

static int list_size_in(const char *path)
{
    char list[4096];

    anpd_read_line(list, sizeof list, "%s", path);

    const int size = anpd_list_size(list);
    return size > 0 ? size : 1;
}

static void add_topology(PAPI_hw_info_t *info)
{
    const int in_socket = list_size_in(ANPD_CPU_ROOT "/cpu0/topology/core_siblings_list");

    info->totalcpus = (int)sysconf(_SC_NPROCESSORS_ONLN);
    info->threads = list_size_in(ANPD_CPU_ROOT "/cpu0/topology/thread_siblings_list");
    info->cores = (in_socket + info->threads - 1) / info->threads;
    info->sockets = (info->totalcpus + in_socket - 1) / in_socket;
    info->nnodes = list_size_in(ANPD_NODE_ROOT "/online");
    info->ncpu = (info->totalcpus + info->nnodes - 1) / info->nnodes;
}

static void identify_arm(PAPI_hw_info_t *info, int implementer)
{
    static const char *const makers[] = {
        [PAPI_VENDOR_ARM_ARM] = "ARM_ARM",
        [PAPI_VENDOR_ARM_BROADCOM] = "ARM_BROADCOM",
        [PAPI_VENDOR_ARM_CAVIUM] = "ARM_CAVIUM",
        [PAPI_VENDOR_ARM_FUJITSU] = "ARM_FUJITSU",
        [PAPI_VENDOR_ARM_HISILICON] = "ARM_HISILICON",
        [PAPI_VENDOR_ARM_APM] = "ARM_APM",
        [PAPI_VENDOR_ARM_QUALCOMM] = "ARM_QUALCOMM",
    };
    const bool has_code = (size_t)implementer < ANPD_LENGTH(makers) && makers[implementer];

    info->vendor = has_code ? implementer : PAPI_VENDOR_ARM;
    ANPD_COPY(info->vendor_string, has_code ? makers[implementer] : "ARM");
    info->cpuid_family = (int)anpd_read_number(CPUINFO, "CPU architecture");
    info->cpuid_model = (int)anpd_read_number(CPUINFO, "CPU part");
    info->cpuid_stepping = (int)anpd_read_number(CPUINFO, "CPU variant");
    info->revision = (float)anpd_read_number(CPUINFO, "CPU revision");
}

static void identify_by_vendor_id(PAPI_hw_info_t *info)
{
    anpd_read_field(info->vendor_string, sizeof info->vendor_string, CPUINFO, "vendor_id");
    if (strcmp(info->vendor_string, "GenuineIntel") == 0)
        info->vendor = PAPI_VENDOR_INTEL;
    else if (strcmp(info->vendor_string, "AuthenticAMD") == 0)
        info->vendor = PAPI_VENDOR_AMD;
    else if (strncmp(info->vendor_string, "IBM", 3) == 0)
        info->vendor = PAPI_VENDOR_IBM;
    info->cpuid_family = (int)anpd_read_number(CPUINFO, "cpu family");
    info->cpuid_model = (int)anpd_read_number(CPUINFO, "model");
    info->cpuid_stepping = (int)anpd_read_number(CPUINFO, "stepping");
    info->revision = (float)info->cpuid_stepping;
}

static void identify(PAPI_hw_info_t *info)
{
    const int implementer = (int)anpd_read_number(CPUINFO, "CPU implementer");
    anypapi_machine_info machine = {.size = sizeof machine};

    if (implementer > 0)
        identify_arm(info, implementer);
    else
        identify_by_vendor_id(info);
    info->model = info->cpuid_model;
    anpd_read_field(info->model_string, sizeof info->model_string, CPUINFO, "model name");
    if (!info->model_string[0] && anypapi_describe_machine(&machine) == 0) {
        ANPD_COPY(info->model_string, machine.cpu);
        info->virtualized = machine.virtual_machine == 1;
    }
    if (strncmp(info->model_string, "POWER", 5) == 0) {
        info->vendor = PAPI_VENDOR_IBM;
        ANPD_COPY(info->vendor_string, "IBM");
    }
}

static int cpufreq_mhz(const char *limit)
{
    char khz[32];

    anpd_read_line(khz, sizeof khz, ANPD_CPU_ROOT "/cpu0/cpufreq/cpuinfo_%s_freq", limit);
    return (int)(strtol(khz, NULL, 10) / 1000);
}

static void add_clock(PAPI_hw_info_t *info)
{
    int mhz = cpufreq_mhz("max");

    if (!mhz)
        mhz = (int)anpd_read_number(CPUINFO, "cpu MHz");
    if (!mhz)
        mhz = (int)anpd_read_number(CPUINFO, "clock");
    if (!mhz)
        mhz = anpd_cycle_timer_mhz();
    info->cpu_max_mhz = info->clock_mhz = mhz;
    info->mhz = (float)mhz;
    info->cpu_min_mhz = cpufreq_mhz("min");
    if (!info->cpu_min_mhz)
        info->cpu_min_mhz = mhz;
}

const PAPI_hw_info_t *anpd_hardware(void)
{
    static PAPI_hw_info_t current;
    static PAPI_hw_info_t before_7_0; /* when all of Arm's licensees had one code */
    static atomic_bool known;

    if (!atomic_load(&known)) {
        PAPI_hw_info_t info = {0};

        add_topology(&info);
        identify(&info);
        add_clock(&info);
        anpd_describe_caches(&info.mem_hierarchy);
        anpd_add_cpuid_facts(&info);
        anpd_lock();
        if (!atomic_load(&known)) {
            current = before_7_0 = info;
            if (info.vendor >= PAPI_VENDOR_ARM_ARM)
                before_7_0.vendor = PAPI_VENDOR_ARM;
            atomic_store(&known, true);
        }
        anpd_unlock();
    }
    return anpd_caller_is_before(7, 0) ? &before_7_0 : &current;
}

const PAPI_hw_info_t *PAPI_get_hardware_info(void)
{
    return anpd_require_init() < 0 ? NULL : anpd_hardware();
}
