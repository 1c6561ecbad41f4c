#include "utility.h"
#include <anypapi.h>
#include <errno.h>
#include <sys/utsname.h>

void fail_usage(void)
{
    (void)fputs(usage, stderr);
    exit(2);
}

int next_option(int argc, char **argv, const char *letters, const struct option *more)
{
    static const struct option only_help[] = {{"help", no_argument, NULL, 'h'}, {0}};
    const int option = getopt_long(argc, argv, letters, more ? more : only_help, NULL);

    if (option == '?')
        fail_usage();
    if (option == 'h')
        exit(finish(fputs(usage, stdout) < 0));
    return option;
}

void begin(void)
{
    (void)PAPI_set_debug(PAPI_VERB_ECONT);
    if (PAPI_library_init(PAPI_VER_CURRENT) < 0)
        exit(EXIT_FAILURE);
    (void)PAPI_set_debug(PAPI_QUIET);
}

int finish(int status)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return status;
    (void)fprintf(stderr, "%s: cannot write the output: %s\n", program_invocation_short_name,
                  strerror(errno));
    return EXIT_FAILURE;
}

void print_rule(char mark, int length)
{
    while (length-- > 0)
        putchar(mark);
    putchar('\n');
}

#define FACT(label, format, ...) printf("%-25s: " format "\n", label, __VA_ARGS__)

static void print_cpu(const PAPI_hw_info_t *cpu)
{
    FACT("Vendor string and code", "%s (%d, 0x%x)", cpu->vendor_string, cpu->vendor, cpu->vendor);
    FACT("Model string and code", "%s (%d, 0x%x)", cpu->model_string, cpu->model, cpu->model);
    FACT("CPU revision", "%f", cpu->revision);
    if (cpu->cpuid_family > 0)
        FACT("CPUID", "Family/Model/Stepping %d/%d/%d, 0x%02x/0x%02x/0x%02x", cpu->cpuid_family,
             cpu->cpuid_model, cpu->cpuid_stepping, cpu->cpuid_family, cpu->cpuid_model,
             cpu->cpuid_stepping);
    FACT("CPU Max MHz", "%d", cpu->cpu_max_mhz);
    FACT("CPU Min MHz", "%d", cpu->cpu_min_mhz);
    FACT("Total cores", "%d", cpu->totalcpus);
    FACT("SMT threads per core", "%d", cpu->threads);
    FACT("Cores per socket", "%d", cpu->cores);
    FACT("Sockets", "%d", cpu->sockets);
    FACT("Cores per NUMA region", "%d", cpu->ncpu);
    FACT("NUMA regions", "%d", cpu->nnodes);
    FACT("Running in a VM", "%s", cpu->virtualized ? "yes" : "no");
    if (cpu->virtualized)
        FACT("VM Vendor", "%s", cpu->virtual_vendor_string);
}

void print_heading(const char *title)
{
    struct utsname system = {0};

    (void)uname(&system);
    puts(title);
    print_rule('-', 80);
    FACT("PAPI version", "%d.%d.0.0", PAPI_VERSION_MAJOR(PAPI_VERSION),
         PAPI_VERSION_MINOR(PAPI_VERSION));
    FACT("Operating system", "%s %s", system.sysname, system.release);
    print_cpu(PAPI_get_hardware_info());
    FACT("Number Hardware Counters", "%d", PAPI_num_hwctrs());
    FACT("Max Multiplex Counters", "%d", PAPI_get_opt(PAPI_MAX_MPX_CTRS, NULL));
    FACT("Fast counter read (rdpmc)", "%s",
         PAPI_get_component_info(0)->fast_counter_read ? "yes" : "no");
    print_rule('-', 80);
    putchar('\n');
}

int add_or_explain(int set, const char *name)
{
    (void)fflush(stdout);
    (void)PAPI_set_debug(PAPI_VERB_ECONT);

    const int result = PAPI_add_named_event(set, name);
    (void)PAPI_set_debug(PAPI_QUIET);
    return result;
}

bool find_or_explain(const char *name, int *code, PAPI_event_info_t *info)
{
    (void)fflush(stdout);
    (void)PAPI_set_debug(PAPI_VERB_ECONT);

    const bool found = PAPI_event_name_to_code(name, code) == PAPI_OK &&
                       PAPI_get_event_info(*code, info) == PAPI_OK;
    (void)PAPI_set_debug(PAPI_QUIET);
    if (!found)
        printf("Sorry, an event by the name '%s' could not be found.\n", name);
    return found;
}

bool fits(int set, int code)
{
    return PAPI_add_event(set, code) == PAPI_OK && PAPI_remove_event(set, code) == PAPI_OK;
}

bool next_event(int component, int *code, PAPI_event_info_t *info)
{
    const int step = *code ? PAPI_ENUM_EVENTS : PAPI_ENUM_FIRST;

    *code |= PAPI_NATIVE_MASK;
    return PAPI_enum_cmp_event(code, step, component) == PAPI_OK &&
           PAPI_get_event_info(*code, info) == PAPI_OK;
}

bool next_mask(int *code, PAPI_event_info_t *info)
{
    return PAPI_enum_event(code, PAPI_NTV_ENUM_UMASKS) == PAPI_OK &&
           PAPI_get_event_info(*code, info) == PAPI_OK;
}

const char *short_name(const PAPI_event_info_t *info)
{
    static anypapi_machine_info machine;

    if (!machine.size) {
        machine.size = sizeof machine;
        (void)anypapi_describe_machine(&machine);
    }

    const size_t length = strlen(machine.libpfm_pmu);
    if (strncmp(info->symbol, machine.libpfm_pmu, length) == 0 &&
        strncmp(info->symbol + length, "::", 2) == 0)
        return info->symbol + length + 2;
    return info->symbol;
}

const char *mask_name(const PAPI_event_info_t *info)
{
    const char *prefix_end = strstr(info->symbol, "::");
    const char *colon =
        strchr(prefix_end ? prefix_end + strspn(prefix_end, ":") : info->symbol, ':');

    return colon ? colon : "";
}

const char *mask_description(const PAPI_event_info_t *info)
{
    const char *label = strstr(info->long_descr, "masks:");

    return label ? label + strlen("masks:") : "";
}

bool is_derived(const PAPI_event_info_t *info)
{
    return info->count > 0 && strcmp(info->derived, "NOT_DERIVED") != 0;
}

void print_preset(const PAPI_event_info_t *info, const char *available)
{
    printf("%-12s %#x  ", info->symbol, info->event_code);
    if (available)
        printf("%-6s", available);
    printf("%-5s%s", is_derived(info) ? "Yes" : "No", info->long_descr);
    if (info->note[0])
        printf(" (%s)", info->note);
    putchar('\n');
}
