/* Describes the machine and the events that it can count, as XML for front ends. */
#include "utility.h"

const char usage[] = "Usage: papi_xml_event_info [-p | -n] [-c INDEX] [EVENT]...\n"
                     "Prints as XML the events that can be counted along with the given ones.\n\n"
                     "  -p          only presets\n"
                     "  -n          only native events\n"
                     "  -c INDEX    only this component\n";

static PAPI_event_info_t info;

static void print_attribute(const char *name, const char *text)
{
    printf(" %s=\"", name);
    for (; *text; text++) {
        if (strchr("\"&'<>\t\n", *text))
            printf("&#%d;", *text);
        else
            putchar((unsigned char)*text < ' ' ? ' ' : *text);
    }
    putchar('"');
}

#define VALUE(element, format, value) printf("  <" element " value=\"" format "\"/>\n", value)

static void print_hardware(const PAPI_hw_info_t *cpu)
{
    printf("<hardware>\n  <vendor");
    print_attribute("string", cpu->vendor_string);
    printf("/>\n  <vendorCode value=\"%d\"/>\n  <model", cpu->vendor);
    print_attribute("string", cpu->model_string);
    puts("/>");
    VALUE("modelCode", "%d", cpu->model);
    VALUE("cpuRevision", "%f", cpu->revision);
    printf("  <cpuID>\n    <family value=\"%d\"/>\n    <model value=\"%d\"/>\n"
           "    <stepping value=\"%d\"/>\n  </cpuID>\n",
           cpu->cpuid_family, cpu->cpuid_model, cpu->cpuid_stepping);
    VALUE("cpuMaxMegahertz", "%d", cpu->cpu_max_mhz);
    VALUE("cpuMinMegahertz", "%d", cpu->cpu_min_mhz);
    VALUE("threads", "%d", cpu->threads);
    VALUE("cores", "%d", cpu->cores);
    VALUE("sockets", "%d", cpu->sockets);
    VALUE("nodes", "%d", cpu->nnodes);
    VALUE("cpuPerNode", "%d", cpu->ncpu);
    VALUE("totalCPUs", "%d", cpu->totalcpus);
    puts("</hardware>");
}

static void print_event(int set, int code, int index)
{
    static PAPI_event_info_t mask;
    int usable = code;

    while (!fits(set, usable))
        if (IS_PRESET(code) || !next_mask(&usable, &mask))
            return;
    printf("    <event index=\"%d\"", index);
    print_attribute("name", short_name(&info));
    print_attribute("desc", info.long_descr);
    puts(">");
    while (!IS_PRESET(code) && next_mask(&code, &mask)) {
        if (!fits(set, code))
            continue;
        printf("        <modifier");
        print_attribute("name", short_name(&mask));
        print_attribute("desc", mask.long_descr);
        puts("> </modifier>");
    }
    puts("    </event>");
}

static void print_component(int component, int set, bool natives, bool presets)
{
    printf("<component index=\"%d\" type=\"%s\"", component, component ? "Unknown" : "CPU");
    print_attribute("id", PAPI_get_component_info(component)->name);
    puts(">");
    if (natives) {
        puts("  <eventset type=\"NATIVE\">");
        for (int code = 0, index = 0; next_event(component, &code, &info); index++)
            print_event(set, code, index);
        puts("  </eventset>");
    }
    if (presets) {
        puts("  <eventset type=\"PRESET\">");
        for (int index = 0; component == 0 && index < PAPI_END_idx; index++)
            if (PAPI_get_event_info(PAPI_PRESET_MASK | index, &info) == PAPI_OK && info.count)
                print_event(set, PAPI_PRESET_MASK | index, index);
        puts("  </eventset>");
    }
    puts("</component>");
}

static int parse_component(const char *text)
{
    char *end = NULL;
    const long index = strtol(text, &end, 10);

    if (end != text && !*end && index >= 0 && index < PAPI_num_components())
        return (int)index;
    (void)fprintf(stderr, "There is no component %s. The indexes are 0 to %d.\n", text,
                  PAPI_num_components() - 1);
    exit(EXIT_FAILURE);
}

int main(int argc, char **argv)
{
    bool natives = false;
    bool presets = false;
    int only = -1;
    int set = PAPI_NULL;

    for (int option; (option = next_option(argc, argv, "c:hnp", NULL)) != -1;) {
        natives |= option == 'n';
        presets |= option == 'p';
        only = option == 'c' ? parse_component(optarg) : only;
    }
    begin();
    if (PAPI_create_eventset(&set) < 0)
        return EXIT_FAILURE;
    for (int i = optind; i < argc; i++)
        if (add_or_explain(set, argv[i]) < 0)
            return EXIT_FAILURE;
    if (only < 0 && optind < argc)
        only = PAPI_get_eventset_component(set);
    puts("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<eventinfo>");
    print_hardware(PAPI_get_hardware_info());
    for (int component = 0; component < PAPI_num_components(); component++) {
        if (only < 0 || component == only)
            print_component(component, set, natives || !presets, presets || !natives);
        if (only < 0)
            (void)PAPI_cleanup_eventset(set);
    }
    puts("</eventinfo>");
    return finish(EXIT_SUCCESS);
}
