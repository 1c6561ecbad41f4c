/* Lists the native events of each component. */
#include "utility.h"
#include <dlfcn.h>

const char usage[] =
    "Usage: papi_native_avail [-c] [-i TEXT] [-x TEXT] [--noqual] [-e EVENT] [-sde FILE]\n"
    "Lists each component's native events, with their unit masks.\n\n"
    "  -c, --check    mark with <NA> those that cannot be counted now\n"
    "  -i TEXT        only events whose name holds TEXT\n"
    "  -x TEXT        no event whose name holds TEXT\n"
    "  --noqual       leave out the unit masks\n"
    "  -e EVENT       describe one event\n"
    "  -sde FILE      also the events that FILE and its libraries define with libsde\n"
    "--darr, --dear, --iarr, --iear and --opcm select Itanium's events, so none.\n";

struct choices {
    const char *include, *exclude; /* each may be NULL */
    bool check, masks, only_itanium;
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
    for (int code = 0; !choices->only_itanium && next_event(component, &code, &info);) {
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

    if (!find_or_explain(name, &code, &info))
        return EXIT_FAILURE;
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

/* libsde's functions, in the order of the struct that a library's hook takes. */
static const char *const sde_functions[] = {"init",
                                            "shutdown",
                                            "register_counter",
                                            "register_counter_cb",
                                            "unregister_counter",
                                            "describe_counter",
                                            "add_counter_to_group",
                                            "create_counter",
                                            "inc_counter",
                                            "create_recorder",
                                            "create_counting_set",
                                            "counting_set_insert",
                                            "counting_set_remove",
                                            "record",
                                            "reset_recorder",
                                            "reset_counter",
                                            "get_counter_handle"};

static void call_sde_hook(const char *path)
{
    void *functions[sizeof sde_functions / sizeof *sde_functions];
    void *library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
    void *(*hook)(void *functions) = NULL;
    char name[64];

    if (library)
        hook = __extension__(void *(*)(void *)) dlsym(library, "papi_sde_hook_list_events");
    if (!hook)
        return;

    void *libsde = dlopen("libsde.so.1.0", RTLD_NOW | RTLD_GLOBAL);
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        (void)snprintf(name, sizeof name, "papi_sde_%s", sde_functions[i]);
        functions[i] = dlsym(libsde ? libsde : library, name);
    }
    if (functions[0])
        (void)hook(functions);
}

/* A program cannot be opened, but the libraries that ldd lists for it can. */
static void register_sde_events(const char *file)
{
    char *path = realpath(file, NULL);
    char line[4096];

    if (!path) {
        perror(file);
        exit(EXIT_FAILURE);
    }
    (void)setenv("SDE_FILE", path, 1);

    /* NOLINTNEXTLINE(cert-env33-c): the command is a constant. */
    FILE *listing = popen("ldd \"$SDE_FILE\" | sed -n 's/.* => //; s/^\t//; s/ (0x.*//p'", "r");
    while (listing && fgets(line, sizeof line, listing)) {
        line[strcspn(line, "\n")] = '\0';
        call_sde_hook(line);
    }
    if (listing)
        (void)pclose(listing);
    call_sde_hook(path);
    free(path);
    /* Only now, as the component looks for libsde when PAPI is loaded. */
    if (PAPI_get_component_index("sde") < 0)
        (void)fputs("-sde needs an installed PAPI that has the component sde.\n", stderr);
}

int main(int argc, char **argv)
{
    /* Only POWER's events came in groups, so there are none to leave out. */
    static const struct option options[] = {
        {"check", no_argument, NULL, 'c'},    {"noqual", no_argument, NULL, 'q'},
        {"nogroups", no_argument, NULL, 'g'}, {"darr", no_argument, NULL, 'I'},
        {"dear", no_argument, NULL, 'I'},     {"iarr", no_argument, NULL, 'I'},
        {"iear", no_argument, NULL, 'I'},     {"opcm", no_argument, NULL, 'I'},
        {"help", no_argument, NULL, 'h'},     {0}};
    struct choices choices = {.masks = true};
    const char *event = NULL;
    const char *sde_file = NULL;
    int total = 0;

    for (int option; (option = next_option(argc, argv, "ce:hi:s:x:", options)) != -1;) {
        /* To getopt, -sde is -s with the argument "de". */
        if (option == 's' && (strcmp(optarg, "de") != 0 || optind == argc))
            fail_usage();
        sde_file = option == 's' ? argv[optind++] : sde_file;
        choices.only_itanium |= option == 'I';
        choices.check |= option == 'c';
        choices.masks &= option != 'q';
        choices.include = option == 'i' ? optarg : choices.include;
        choices.exclude = option == 'x' ? optarg : choices.exclude;
        event = option == 'e' ? optarg : event;
    }
    if (optind < argc)
        fail_usage();
    begin();
    if (sde_file)
        register_sde_events(sde_file);
    print_heading("Available native events and hardware information.");
    if (event)
        return finish(describe_one(event));
    for (int component = 0; component < PAPI_num_components(); component++)
        total += list_component(component, &choices);
    printf("\nTotal events reported: %d\n", total);
    return finish(EXIT_SUCCESS);
}
