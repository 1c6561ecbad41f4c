/* Lists the presets in the columns that scripts expect from PAPI's program of this name. */
#include "utility.h"

const char usage[] =
    "Usage: papi_avail [-a] [-d] [-e EVENT] [--KIND]...\n"
    "Lists PAPI's presets and your own events, and whether each can be counted now.\n\n"
    "  -a, --avail    only those that can (so does -c, --check)\n"
    "  -d, --detail   also their native events and formulas\n"
    "  -e EVENT       one event, in detail\n"
    "  --KIND         only the presets of the named kinds: br (branches), cache, cnd\n"
    "                 (conditional), fp (floating point), idl (idle), ins (instructions),\n"
    "                 l1, l2, l3, mem (memory), msc (miscellaneous) and tlb\n";

struct listing {
    bool only_available, detail;
    unsigned kinds; /* PAPI_PRESET_BIT_*, or 0 for all */
    int possible, available, derived;
};

static PAPI_event_info_t info;

static void print_term(unsigned i)
{
    printf(" Native Code[%u]: %#x |%s|\n", i, info.code[i], info.name[i]);
}

static void list_event(struct listing *listing)
{
    listing->possible++;
    listing->available += info.count > 0;
    listing->derived += is_derived(&info);
    if (listing->only_available && !info.count)
        return;
    if (!listing->detail) {
        print_preset(&info, listing->only_available ? NULL : info.count ? "Yes" : "No");
        return;
    }
    printf("%s\t%#x\t%u\t|%s|\n |%s|\n |%s|\n |%s|\n |%s|\n", info.symbol, info.event_code,
           info.count, info.short_descr, info.long_descr, info.note, info.derived, info.postfix);
    for (unsigned i = 0; i < info.count; i++)
        print_term(i);
}

static void print_columns(const char *title, const struct listing *listing)
{
    print_rule('=', 80);
    printf("  %s\n", title);
    print_rule('=', 80);
    if (listing->detail)
        puts("Symbol       Event Code Count   |Short Description|\n |Long Description|\n"
             " |Developer's Notes|\n |Derived|\n |PostFix|\n Native Code[n]: <hex> |name|");
    else
        printf("    Name        Code    %sDeriv Description (Note)\n",
               listing->only_available ? "" : "Avail ");
}

static int list_events(struct listing *listing)
{
    int code = PAPI_UE_MASK;

    print_columns("PAPI Preset Events", listing);
    for (int index = 0; index < PAPI_END_idx; index++) {
        if (PAPI_get_event_info(PAPI_PRESET_MASK | index, &info) < 0)
            return EXIT_FAILURE;
        if (!listing->kinds || (listing->kinds & info.event_type))
            list_event(listing);
    }
    for (int step = PAPI_ENUM_FIRST;
         getenv("PAPI_USER_EVENTS_FILE") && PAPI_enum_event(&code, step) == PAPI_OK &&
         PAPI_get_event_info(code, &info) == PAPI_OK;
         step = PAPI_ENUM_EVENTS) {
        if (step == PAPI_ENUM_FIRST) {
            putchar('\n');
            print_columns("User Defined Events", listing);
        }
        list_event(listing);
    }
    print_rule('-', 80);
    if (listing->only_available)
        printf("Of %d available events, ", listing->available);
    else
        printf("Of %d possible events, %d are available, of which ", listing->possible,
               listing->available);
    printf("%d %s derived.\n", listing->derived, listing->derived == 1 ? "is" : "are");
    return EXIT_SUCCESS;
}

static void print_field(const char *label, const char *text)
{
    printf("%-29s|%s|\n", label, text);
}

static void describe_preset(void)
{
    static PAPI_event_info_t term;

    printf("%-30s%u\n", "Number of Native Events:", info.count);
    print_field("Short Description:", info.short_descr);
    print_field("Long Description:", info.long_descr);
    print_field("Developer's Notes:", info.note);
    print_field("Derived Type:", info.derived);
    print_field("Postfix Processing String:", info.postfix);
    for (unsigned i = 0; i < info.count; i++) {
        print_term(i);
        if (PAPI_get_event_info((int)info.code[i], &term) == PAPI_OK)
            printf(" Number of Register Values: %u\n Native Event Description: |%s|\n\n",
                   term.count, term.long_descr);
    }
    if (!info.count)
        printf("\nPRESET event %s is NOT available on this architecture!\n\n", info.symbol);
}

static void describe_native(int code)
{
    printf("%-30s%u\n", "Number of Register Values:", info.count);
    print_field("Description:", info.long_descr);
    if (mask_name(&info)[0])
        return;
    for (int masks = 0; next_mask(&code, &info); masks++)
        printf("%s%-29s|%s|%s|\n", masks ? "" : "\nUnit Masks:\n", " Mask Info:", mask_name(&info),
               mask_description(&info));
}

static int describe_one(const char *name)
{
    int code = 0;

    if (!find_or_explain(name, &code, &info))
        return EXIT_FAILURE;
    printf("%-30s%s\n%-30s%#-10x\n", "Event name:", info.symbol, "Event Code:", info.event_code);
    if (IS_NATIVE(code))
        describe_native(code);
    else
        describe_preset();
    print_rule('-', 80);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    enum { KIND = 1 << 24 };
    static const struct option options[] = {
        {"avail", no_argument, NULL, 'a'},
        {"check", no_argument, NULL, 'c'},
        {"detail", no_argument, NULL, 'd'},
        {"help", no_argument, NULL, 'h'},
        {"br", no_argument, NULL, KIND | PAPI_PRESET_BIT_BR},
        {"cache", no_argument, NULL, KIND | PAPI_PRESET_BIT_CACH},
        {"cnd", no_argument, NULL, KIND | PAPI_PRESET_BIT_CND},
        {"fp", no_argument, NULL, KIND | PAPI_PRESET_BIT_FP},
        {"idl", no_argument, NULL, KIND | PAPI_PRESET_BIT_IDL},
        {"ins", no_argument, NULL, KIND | PAPI_PRESET_BIT_INS},
        {"l1", no_argument, NULL, KIND | PAPI_PRESET_BIT_L1},
        {"l2", no_argument, NULL, KIND | PAPI_PRESET_BIT_L2},
        {"l3", no_argument, NULL, KIND | PAPI_PRESET_BIT_L3},
        {"mem", no_argument, NULL, KIND | PAPI_PRESET_BIT_MEM},
        {"msc", no_argument, NULL, KIND | PAPI_PRESET_BIT_MSC},
        {"tlb", no_argument, NULL, KIND | PAPI_PRESET_BIT_TLB},
        {NULL, 0, NULL, 0}};
    struct listing listing = {0};
    const char *event = NULL;

    for (int option; (option = next_option(argc, argv, "acde:h", options)) != -1;) {
        listing.only_available |= option == 'a' || option == 'c';
        listing.detail |= option == 'd';
        listing.kinds |= option & KIND ? (unsigned)(option - KIND) : 0;
        event = option == 'e' ? optarg : event;
    }
    if (optind < argc)
        fail_usage();
    begin();
    print_heading("Available PAPI preset and user defined events plus hardware information.");
    (void)PAPI_set_debug(PAPI_VERB_ECONT);
    return finish(event ? describe_one(event) : list_events(&listing));
}
