/* Describes the CPU, and counts and names the GPUs that the installed PAPI finds. */
#include "utility.h"

const char usage[] = "Usage: papi_hardware_avail\n"
                     "Describes the machine's devices.\n";

#define FACT(label, format, ...) printf("%-38s: " format "\n", label, __VA_ARGS__)

struct kind {
    void *handle;
    const char *vendor, *status;
    int id, count;
};

static bool next_kind(struct kind *kind)
{
    *kind = (struct kind){.vendor = "", .status = ""};
    if (PAPI_enum_dev_type(PAPI_DEV_TYPE_ENUM__ALL, &kind->handle) != PAPI_OK)
        return false;
    (void)PAPI_get_dev_type_attr(kind->handle, PAPI_DEV_TYPE_ATTR__INT_PAPI_ID, &kind->id);
    (void)PAPI_get_dev_type_attr(kind->handle, PAPI_DEV_TYPE_ATTR__INT_COUNT, &kind->count);
    (void)PAPI_get_dev_type_attr(kind->handle, PAPI_DEV_TYPE_ATTR__CHAR_NAME,
                                 (void *)&kind->vendor);
    (void)PAPI_get_dev_type_attr(kind->handle, PAPI_DEV_TYPE_ATTR__CHAR_STATUS,
                                 (void *)&kind->status);
    return true;
}

static int number(void *handle, int id, int attribute)
{
    int value = 0;

    (void)PAPI_get_dev_attr(handle, id, (PAPI_dev_attr_e)attribute, &value);
    return value;
}

static void print_cpu(void *handle, const PAPI_hw_info_t *cpu)
{
    static const char *const caches[] = {"L1i Cache", "L1d Cache", "L2 Cache", "L3 Cache"};

    FACT("Vendor", "%s (%d,0x%x)", cpu->vendor_string, cpu->vendor, cpu->vendor);
    FACT("Id", "%d", 0);
    FACT("Name", "%s", cpu->model_string);
    FACT("CPUID", "Family/Model/Stepping %d/%d/%d 0x%02x/0x%02x/0x%02x", cpu->cpuid_family,
         cpu->cpuid_model, cpu->cpuid_stepping, cpu->cpuid_family, cpu->cpuid_model,
         cpu->cpuid_stepping);
    FACT("Sockets", "%d", cpu->sockets);
    FACT("Numa regions", "%d", cpu->nnodes);
    FACT("Cores per socket", "%d", cpu->cores);
    FACT("Cores per NUMA region", "%d", cpu->ncpu);
    FACT("SMT threads per core", "%d", cpu->threads);
    for (int i = 0; i < 4; i++)
        if (number(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE + i))
            FACT(caches[i], "Size/LineSize/Lines/Assoc %dKB/%dB/%d/%d",
                 number(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_SIZE + i) / 1024,
                 number(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_SIZE + i),
                 number(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_LINE_COUNT + i),
                 number(handle, 0, PAPI_DEV_ATTR__CPU_UINT_L1I_CACHE_ASSOC + i));
    for (int node = 0; node < cpu->nnodes; node++) {
        printf("Numa Node %d %-26s: %dMB\n", node, "Memory",
               number(handle, node, PAPI_DEV_ATTR__CPU_UINT_NUMA_MEM_SIZE));
        printf("Numa Node %d %-26s: ", node, "Threads");
        for (int thread = 0; thread < cpu->totalcpus; thread++)
            if (number(handle, thread, PAPI_DEV_ATTR__CPU_UINT_THR_NUMA_AFFINITY) == node)
                printf("%d ", thread);
        putchar('\n');
    }
    putchar('\n');
}

static void print_gpus(const struct kind *kind)
{
    FACT("Vendor", "%s", kind->vendor);
    for (int id = 0; id < kind->count; id++) {
        const char *name = "";

        (void)PAPI_get_dev_attr(kind->handle, id,
                                kind->id == PAPI_DEV_TYPE_ID__CUDA
                                    ? PAPI_DEV_ATTR__CUDA_CHAR_DEVICE_NAME
                                    : PAPI_DEV_ATTR__ROCM_CHAR_DEVICE_NAME,
                                (void *)&name);
        FACT("Id", "%d", id);
        FACT("Name", "%s\n", name);
    }
}

int main(int argc, char **argv)
{
    struct kind kind;

    if (next_option(argc, argv, "h", NULL) != -1 || optind < argc)
        fail_usage();
    begin();
    printf("\nDevice Summary ");
    print_rule('-', 65);
    puts("Vendor           DevCount ");
    while (next_kind(&kind))
        printf("%-18s (%d)\n \\-> Status: %s\n\n", kind.vendor, kind.count, kind.status);
    printf("\nDevice Information ");
    print_rule('-', 61);
    while (next_kind(&kind)) {
        if (kind.id == PAPI_DEV_TYPE_ID__CPU)
            print_cpu(kind.handle, PAPI_get_hardware_info());
        else if (kind.count > 0)
            print_gpus(&kind);
    }
    print_rule('-', 80);
    return finish(EXIT_SUCCESS);
}
