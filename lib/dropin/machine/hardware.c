/* The CPU: its identity, its clock, and how its threads form cores, sockets and NUMA nodes. */
#include "lib/base/cpu.h"
#include "lib/base/platform.h"
#include "lib/base/sysfile.h"
#include "machine.h"
#include <stdlib.h>

#define CPUINFO "/proc/cpuinfo"
#define NODE_ROOT "/sys/devices/system/node"

enum { LIST_BYTES = 4096 };

long long anpd_field_number(const char *path, const char *field)
{
    char value[32];

    anp_read_field(path, field, value, sizeof value);
    return strtoll(value, NULL, 0);
}

static int list_size(const char *list)
{
    int size = 0;

    for (int cpu = anp_next_cpu(list, -1); cpu >= 0; cpu = anp_next_cpu(list, cpu))
        size++;
    return size;
}

/* 1 if the file cannot be read. */
static int list_size_in(const char *path)
{
    char list[LIST_BYTES];
    const int size = anp_read_text(path, list, sizeof list) == 0 ? list_size(list) : 0;

    return size > 0 ? size : 1;
}

static void add_topology(PAPI_hw_info_t *info)
{
    const int in_socket = list_size_in(ANPD_CPU_ROOT "/cpu0/topology/core_siblings_list");

    info->totalcpus = anp_online_cpus();
    info->threads = list_size_in(ANPD_CPU_ROOT "/cpu0/topology/thread_siblings_list");
    info->cores = (in_socket + info->threads - 1) / info->threads;
    info->sockets = (info->totalcpus + in_socket - 1) / in_socket;
    info->nnodes = list_size_in(NODE_ROOT "/online");
    info->ncpu = (info->totalcpus + info->nnodes - 1) / info->nnodes;
}

static void identify_arm(PAPI_hw_info_t *info, int implementer)
{
    static const char *const vendors[] = {
        [PAPI_VENDOR_ARM_ARM] = "ARM_ARM",
        [PAPI_VENDOR_ARM_BROADCOM] = "ARM_BROADCOM",
        [PAPI_VENDOR_ARM_CAVIUM] = "ARM_CAVIUM",
        [PAPI_VENDOR_ARM_FUJITSU] = "ARM_FUJITSU",
        [PAPI_VENDOR_ARM_HISILICON] = "ARM_HISILICON",
        [PAPI_VENDOR_ARM_APM] = "ARM_APM",
        [PAPI_VENDOR_ARM_QUALCOMM] = "ARM_QUALCOMM",
    };
    const bool has_code = (size_t)implementer < ANP_LENGTH(vendors) && vendors[implementer];

    info->vendor = has_code ? implementer : PAPI_VENDOR_ARM;
    ANPD_COPY(info->vendor_string, has_code ? vendors[implementer] : "ARM");
    info->cpuid_family = (int)anpd_field_number(CPUINFO, "CPU architecture");
    info->cpuid_model = (int)anpd_field_number(CPUINFO, "CPU part");
    info->cpuid_stepping = (int)anpd_field_number(CPUINFO, "CPU variant");
    info->revision = (float)anpd_field_number(CPUINFO, "CPU revision");
}

static void identify_by_vendor_id(PAPI_hw_info_t *info)
{
    anp_cpuinfo_field("vendor_id", info->vendor_string, sizeof info->vendor_string);
    if (strcmp(info->vendor_string, "GenuineIntel") == 0)
        info->vendor = PAPI_VENDOR_INTEL;
    else if (strcmp(info->vendor_string, "AuthenticAMD") == 0)
        info->vendor = PAPI_VENDOR_AMD;
    else if (strncmp(info->vendor_string, "IBM", 3) == 0)
        info->vendor = PAPI_VENDOR_IBM;
    info->cpuid_family = (int)anpd_field_number(CPUINFO, "cpu family");
    info->cpuid_model = (int)anpd_field_number(CPUINFO, "model");
    info->cpuid_stepping = (int)anpd_field_number(CPUINFO, "stepping");
    info->revision = (float)info->cpuid_stepping;
}

static void identify(PAPI_hw_info_t *info)
{
    const int implementer = (int)anpd_field_number(CPUINFO, "CPU implementer");
    anypapi_machine_info machine = {.size = sizeof machine};

    if (implementer > 0)
        identify_arm(info, implementer);
    else
        identify_by_vendor_id(info);
    info->model = info->cpuid_model;
    anp_cpuinfo_field("model name", info->model_string, sizeof info->model_string);
    if (!info->model_string[0] && anypapi_describe_machine(&machine) == 0) {
        ANPD_COPY(info->model_string, machine.cpu);
        info->virtualized = machine.virtual_machine == 1;
    }
    if (strncmp(info->model_string, "POWER", 5) == 0) {
        info->vendor = PAPI_VENDOR_IBM;
        ANPD_COPY(info->vendor_string, "IBM");
    }
}

int anpd_clock_mhz(void)
{
    static atomic_int known = -1;
    int mhz = atomic_load(&known);

    if (mhz >= 0)
        return mhz;
    mhz = (int)(anp_cpu_hertz() / 1000000);
    if (!mhz && ANP_CPUINFO_HAS_CLOCK)
        mhz = (int)anpd_field_number(CPUINFO, "clock");
    if (!mhz)
        mhz = anpd_cycle_timer_mhz();
    atomic_store(&known, mhz);
    return mhz;
}

static void add_clock(PAPI_hw_info_t *info)
{
    const int32_t lowest_khz = anp_read_number(ANPD_CPU_ROOT "/cpu0/cpufreq/cpuinfo_min_freq");
    const int mhz = anpd_clock_mhz();

    info->cpu_max_mhz = info->clock_mhz = mhz;
    info->mhz = (float)mhz;
    info->cpu_min_mhz = lowest_khz >= 1000 ? lowest_khz / 1000 : mhz;
}

const PAPI_hw_info_t *anpd_hardware(void)
{
    static PAPI_hw_info_t current;
    static atomic_bool known;

    if (!atomic_load(&known)) {
        PAPI_hw_info_t info = {0};

        add_topology(&info);
        identify(&info);
        add_clock(&info);
        anpd_describe_caches(&info.mem_hierarchy);
        anpd_add_cpuid_facts(&info);
        anp_lock();
        if (!atomic_load(&known))
            current = info;
        atomic_store(&known, true);
        anp_unlock();
    }
    return &current;
}

static const char *read_node_cpus(int node, char list[LIST_BYTES])
{
    char path[64];

    (void)snprintf(path, sizeof path, NODE_ROOT "/node%d/cpulist", node);
    (void)anp_read_text(path, list, LIST_BYTES);
    return list;
}

int anpd_node_of_cpu(int cpu)
{
    char list[LIST_BYTES];

    for (int node = 0; cpu >= 0 && node < anpd_hardware()->nnodes; node++)
        if (anp_next_cpu(read_node_cpus(node, list), cpu - 1) == cpu)
            return node;
    return 0;
}

/* A kernel without NUMA has one node, and no directory for it. */
int anpd_cpus_in_node(int node)
{
    char list[LIST_BYTES];

    return anpd_hardware()->nnodes == 1 && node == 0 ? anpd_hardware()->totalcpus
                                                     : list_size(read_node_cpus(node, list));
}

long long anpd_megabytes_in_node(int node)
{
    char path[64];
    char field[32];

    if (anpd_hardware()->nnodes == 1 && node == 0)
        return anpd_field_number("/proc/meminfo", "MemTotal") >> 10;
    (void)snprintf(path, sizeof path, NODE_ROOT "/node%d/meminfo", node);
    (void)snprintf(field, sizeof field, "Node %d MemTotal", node);
    return anpd_field_number(path, field) >> 10;
}
