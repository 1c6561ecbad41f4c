/* Lists the components, and then those that work. */
#include "utility.h"

const char usage[] = "Usage: papi_component_avail [-d]\n"
                     "Lists the components, and says why any is disabled.\n\n"
                     "  -d    also their versions and numbers of events\n";

#define INDENT "                                "

static void print_known(int component, bool detail)
{
    const PAPI_component_info_t *about = PAPI_get_component_info(component);

    /* Asking for its first event starts it. */
    if (about->disabled == PAPI_EDELAY_INIT)
        (void)PAPI_enum_cmp_event(&(int){PAPI_NATIVE_MASK}, PAPI_ENUM_FIRST, component);
    printf("Name:   %-23s %s\n", about->name, about->description);
    if (about->disabled)
        printf("   \\-> Disabled: %s\n", about->disabled_reason);
    if (about->partially_disabled)
        printf("   \\-> Partially disabled: %s\n", about->partially_disabled_reason);
    if (detail)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Number of native events:\t%d\n" INDENT
                      "Number of preset events:\t%d\n\n",
               about->version, about->num_native_events, about->num_preset_events);
}

static void print_active(const PAPI_component_info_t *about, bool detail)
{
    printf("Name:   %-23s %s\n", about->name, about->description);
    printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", about->num_native_events,
           about->num_preset_events, about->num_cntrs);
    for (int i = 0; i < PAPI_PMU_MAX && about->pmu_names[i]; i++)
        printf("%s%s", i ? ", " : INDENT "PMUs supported: ", about->pmu_names[i]);
    puts(about->pmu_names[0] ? "\n" : "");
    if (detail)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Fast counter read:\t\t%d\n\n", about->version,
               about->fast_counter_read);
}

int main(int argc, char **argv)
{
    bool detail = false;

    while (next_option(argc, argv, "dh", NULL) != -1)
        detail = true;
    if (optind < argc)
        fail_usage();
    begin();
    print_heading("Available components and hardware information.");
    puts("Compiled-in components:");
    for (int component = 0; component < PAPI_num_components(); component++)
        print_known(component, detail);
    puts("\nActive components:");
    for (int component = 0; component < PAPI_num_components(); component++)
        if (!PAPI_get_component_info(component)->disabled)
            print_active(PAPI_get_component_info(component), detail);
    putchar('\n');
    print_rule('-', 80);
    return finish(EXIT_SUCCESS);
}
