/* Lists the native events of each component. */
#include "utility.h"

const char usage[] = "Usage: papi_native_avail [-c] [-i TEXT] [-x TEXT] [--noqual] [-e EVENT]\n"
                     "Lists each component's native events, with their unit masks.\n\n"
                     "  -c, --check    mark with <NA> those that cannot be counted now\n"
                     "  -i TEXT        only events whose name holds TEXT\n"
                     "  -x TEXT        no event whose name holds TEXT\n"
                     "  --noqual       leave out the unit masks\n"
                     "  -e EVENT       describe one event\n";

struct choices {
    const char *include, *exclude; /* each may be NULL */
    bool check, masks;
};

static PAPI_event_info_t info;

static void print_description(const char *text)
{
    enum { WIDTH = 66 };

    do {
        printf("|            %-*.*s|\n", WIDTH, WIDTH, text);
        text += strnlen(text, WIDTH);
    } while (*text);
    if (info.units[0])
        printf("|     Units: %-*s|\n", WIDTH, info.units);
}

/* An event that needs a unit mask is available if it counts with one of them. */
static bool is_available(int code)
{
    static PAPI_event_info_t mask;

    do {
        if (PAPI_query_event(code) == PAPI_OK)
            return true;
    } while (next_mask(&code, &mask));
    return false;
}

static void print_event(int code, const struct choices *choices)
{
    printf("| %-73s%4s|\n", short_name(&info), choices->check && !is_available(code) ? "<NA>" : "");
    print_description(info.long_descr);
    while (choices->masks && next_mask(&code, &info)) {
        printf("|     %-73s|\n", mask_name(&info));
        print_description(mask_description(&info));
    }
    print_rule('-', 80);
}

static int list_component(int component, const struct choices *choices)
{
    const PAPI_component_info_t *about = PAPI_get_component_info(component);
    int listed = 0;

    if (about->disabled && about->disabled != PAPI_EDELAY_INIT)
        return 0;
    print_rule('=', 79);
    printf(" Native Events in Component: %s\n", about->name);
    print_rule('=', 79);
    for (int code = 0; next_event(component, &code, &info);) {
        if ((choices->include && !strstr(short_name(&info), choices->include)) ||
            (choices->exclude && strstr(short_name(&info), choices->exclude)))
            continue;
        print_event(code, choices);
        listed++;
    }
    return listed;
}

static int describe_one(const char *name)
{
    int code = 0;

    (void)fflush(stdout);
    (void)PAPI_set_debug(PAPI_VERB_ECONT);
    if (PAPI_event_name_to_code(name, &code) < 0 || PAPI_get_event_info(code, &info) < 0) {
        printf("Sorry, an event by the name '%s' could not be found.\n", name);
        return EXIT_FAILURE;
    }
    (void)PAPI_set_debug(PAPI_QUIET);
    printf("Event name:     %s\nDescription:    %s\n", info.symbol, info.long_descr);
    if (mask_name(&info)[0])
        return EXIT_SUCCESS;
    for (int masks = 0; next_mask(&code, &info); masks++) {
        if (masks == 0)
            puts("\nQualifiers:         Name -- Description");
        printf("      Info:   %10s -- %s\n", mask_name(&info), mask_description(&info));
    }
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    /* Only POWER's events came in groups, so there are none to leave out. */
    static const struct option options[] = {{"check", no_argument, NULL, 'c'},
                                            {"noqual", no_argument, NULL, 'q'},
                                            {"nogroups", no_argument, NULL, 'g'},
                                            {"help", no_argument, NULL, 'h'},
                                            {0}};
    struct choices choices = {.masks = true};
    const char *event = NULL;
    int total = 0;

    for (int option; (option = next_option(argc, argv, "ce:hi:x:", options)) != -1;) {
        choices.check |= option == 'c';
        choices.masks &= option != 'q';
        choices.include = option == 'i' ? optarg : choices.include;
        choices.exclude = option == 'x' ? optarg : choices.exclude;
        event = option == 'e' ? optarg : event;
    }
    if (optind < argc)
        fail_usage();
    begin();
    print_heading("Available native events and hardware information.");
    if (event)
        return finish(describe_one(event));
    for (int component = 0; component < PAPI_num_components(); component++)
        total += list_component(component, &choices);
    printf("\nTotal events reported: %d\n", total);
    return finish(EXIT_SUCCESS);
}
