/* Lists the presets in the columns that scripts expect from PAPI's program of this name. */
#include "utility.h"

const char usage[] = "Usage: papi_avail [-a] [-d] [-e EVENT]\n"
                     "Lists PAPI's presets, and whether each can be counted now.\n\n"
                     "  -a, --avail    only those that can (so does -c, --check)\n"
                     "  -d, --detail   also their native events and formulas\n"
                     "  -e EVENT       one event, in detail\n";

struct choices {
    bool only_available;
    bool detail;
};

static PAPI_event_info_t info;

static void print_event(struct choices choices, bool available)
{
    print_preset(&info, choices.only_available ? NULL : available ? "Yes" : "No");
    if (choices.detail && is_derived(&info))
        printf("    %s %s\n", info.derived, info.postfix);
    for (unsigned i = 0; choices.detail && i < info.count; i++)
        printf("    Native Code[%u]: %#x |%s|\n", i, info.code[i], info.name[i]);
}

static void print_columns(struct choices choices)
{
    print_heading("Available PAPI preset and user defined events plus hardware information.");
    print_rule('=', 80);
    puts("  PAPI Preset Events");
    print_rule('=', 80);
    printf("    Name        Code    %sDeriv Description (Note)\n",
           choices.only_available ? "" : "Avail ");
}

static int list_presets(struct choices choices)
{
    int available = 0;
    int derived = 0;

    print_columns(choices);
    for (int index = 0; index < PAPI_END_idx; index++) {
        if (PAPI_get_event_info(PAPI_PRESET_MASK | index, &info) < 0)
            return 1;
        available += info.count > 0;
        derived += is_derived(&info);
        if (info.count > 0 || !choices.only_available)
            print_event(choices, info.count > 0);
    }
    print_rule('-', 80);
    if (choices.only_available)
        printf("Of %d available events, ", available);
    else
        printf("Of %d possible events, %d are available, of which ", PAPI_END_idx, available);
    printf("%d %s derived.\n", derived, derived == 1 ? "is" : "are");
    return 0;
}

static int describe_one(const char *name)
{
    int code = 0;

    if (PAPI_event_name_to_code(name, &code) < 0 || PAPI_get_event_info(code, &info) < 0)
        return 1;
    print_event((struct choices){.detail = true}, PAPI_query_event(code) == PAPI_OK);
    return 0;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {{"avail", no_argument, NULL, 'a'},
                                            {"check", no_argument, NULL, 'c'},
                                            {"detail", no_argument, NULL, 'd'},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    struct choices choices = {false, false};
    const char *event = NULL;

    for (int option; (option = next_option(argc, argv, "acde:h", options)) != -1;) {
        choices.only_available |= option == 'a' || option == 'c';
        choices.detail |= option == 'd';
        event = option == 'e' ? optarg : event;
    }
    if (optind < argc)
        fail_usage();
    begin();
    (void)PAPI_set_debug(PAPI_VERB_ECONT);
    return finish(event ? describe_one(event) : list_presets(choices));
}
