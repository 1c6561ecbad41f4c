/* Lists the events that can be counted along with the given ones. */
#include "utility.h"

const char usage[] = "Usage: papi_event_chooser NATIVE|PRESET EVENT...\n"
                     "Lists the native events, or the presets, that still fit into a set which\n"
                     "holds the given events.\n";

static PAPI_event_info_t info;

static int list_presets(int set)
{
    int listed = 0;

    puts("    Name        Code    Deriv Description (Note)");
    for (int index = 0; index < PAPI_END_idx; index++) {
        const int code = PAPI_PRESET_MASK | index;

        if (fits(set, code) && PAPI_get_event_info(code, &info) == PAPI_OK) {
            print_preset(&info, NULL);
            listed++;
        }
    }
    return listed;
}

static int list_natives(int set)
{
    static PAPI_event_info_t mask;
    const int component = PAPI_get_eventset_component(set);
    int listed = 0;

    for (int code = 0; next_event(component, &code, &info);) {
        int at = code;
        const bool has_masks = next_mask(&at, &mask);

        if (!fits(set, at))
            continue;
        printf("%s\t%#x\n |%s|\n", short_name(&info), info.event_code, info.long_descr);
        for (bool more = has_masks; more; more = next_mask(&at, &mask))
            printf("    %#-10x%s  |%s|\n", mask.event_code, mask_name(&mask),
                   mask_description(&mask));
        print_rule('-', 73);
        listed++;
    }
    return listed;
}

static bool add_given(int set, const char *name)
{
    const int result = add_or_explain(set, name);

    if (result < 0 && PAPI_event_name_to_code(name, &(int){0}) < 0)
        (void)fprintf(stderr, "Event %s can't be found\n", name);
    else if (result < 0)
        (void)fprintf(stderr, "Event %s can't be counted with others %d\n", name, result);
    return result == PAPI_OK;
}

int main(int argc, char **argv)
{
    int set = PAPI_NULL;

    (void)next_option(argc, argv, "h", NULL);
    if (argc - optind < 2)
        fail_usage();

    const bool presets = strcmp(argv[optind], "PRESET") == 0;
    if (!presets && strcmp(argv[optind], "NATIVE") != 0)
        fail_usage();
    begin();
    print_heading("Event Chooser: Available events which can be added with given events.");
    if (PAPI_create_eventset(&set) < 0)
        return EXIT_FAILURE;
    for (int i = optind + 1; i < argc; i++)
        if (!add_given(set, argv[i]))
            return finish(EXIT_FAILURE);

    const int listed = presets ? list_presets(set) : list_natives(set);
    print_rule('-', 73);
    printf("Total events reported: %d\n", listed);
    return finish(EXIT_SUCCESS);
}
