/* Counts the named events over a little work. */
#include "utility.h"

const char usage[] = "Usage: papi_command_line [-u] [-x] EVENT...\n"
                     "Tries the events: counts them over some arithmetic and a walk of memory.\n\n"
                     "  -u    print the counts as unsigned numbers\n"
                     "  -x    print them in hexadecimal\n";

/* Enough to make the common events count: floating point, branches, cache misses, page faults. */
static void work(void)
{
    enum { STEPS = 2000000, BYTES = 16 << 20, CACHE_LINE = 64 };
    static volatile char memory[BYTES];
    volatile double sum = 0;

    for (int i = 0; i < STEPS; i++)
        sum = sum * 0.5 + 1;
    for (int i = 0; i < BYTES; i += CACHE_LINE)
        memory[i]++;
}

static void print_count(const char *name, long long count, int type, const char *unit)
{
    double real;

    memcpy(&real, &count, sizeof real);
    printf("%s : \t", name);
    if (type == PAPI_DATATYPE_UINT64)
        printf("%llu(u)", (unsigned long long)count);
    else if (type == PAPI_DATATYPE_BIT64)
        printf("%#llX", (unsigned long long)count);
    else if (type == PAPI_DATATYPE_FP64)
        printf("%.3f", real);
    else
        printf("%lld", count);
    printf("%s%s\n", unit ? " " : "", unit ? unit : "");
}

static int count_and_print(int set, char **names, int count, bool as_unsigned, bool as_hex)
{
    static PAPI_event_info_t info;
    long long counts[count];
    int codes[count];

    (void)PAPI_set_debug(PAPI_VERB_ECONT);
    if (PAPI_list_events(set, codes, &(int){count}) < 0 || PAPI_start(set) < 0)
        return EXIT_FAILURE;
    work();
    if (PAPI_stop(set, counts) < 0)
        return EXIT_FAILURE;
    putchar('\n');
    for (int i = 0; i < count; i++) {
        if (PAPI_get_event_info(codes[i], &info) < 0)
            return EXIT_FAILURE;
        if (as_unsigned)
            print_count(names[i], counts[i], PAPI_DATATYPE_UINT64, NULL);
        if (as_hex)
            print_count(names[i], counts[i], PAPI_DATATYPE_BIT64, NULL);
        if (!as_unsigned && !as_hex)
            print_count(names[i], counts[i], info.data_type, info.units);
    }
    putchar('\n');
    print_rule('-', 34);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    bool as_unsigned = false;
    bool as_hex = false;
    int set = PAPI_NULL;
    int added = 0;

    for (int option; (option = next_option(argc, argv, "hux", NULL)) != -1;) {
        as_unsigned |= option == 'u';
        as_hex |= option == 'x';
    }
    begin();
    if (PAPI_create_eventset(&set) < 0)
        return EXIT_FAILURE;
    puts("\nCounting the events that can be added, over a little work.\n");

    char **names = argv + optind;
    for (char **name = names; *name; name++) {
        const int result = add_or_explain(set, *name);

        if (result < 0) {
            printf("Failed adding: %s\nbecause: %s\n", *name, PAPI_strerror(result));
        } else {
            printf("Successfully added: %s\n", *name);
            names[added++] = *name;
        }
    }
    if (added > 0)
        return finish(count_and_print(set, names, added, as_unsigned, as_hex));
    /* As in PAPI, this is no failure: scripts look for the lines above. */
    puts("No events specified!\nName one that papi_avail or papi_native_avail lists.\n");
    return finish(EXIT_SUCCESS);
}
