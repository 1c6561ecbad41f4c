/* The two utilities that print one of the library's tables. The build defines the one's name. */
#include "utility.h"

#ifdef UTILITY_papi_error_codes

const char usage[] = "Usage: papi_error_codes\n"
                     "Lists the error codes, and what each means.\n";

int main(int argc, char **argv)
{
    int count = 0;

    if (next_option(argc, argv, "h", NULL) != -1 || optind < argc)
        fail_usage();
    putchar('\n');
    print_rule('-', 34);
    printf("For PAPI Version: %d.%d.0.0\n", PAPI_VERSION_MAJOR(PAPI_VERSION),
           PAPI_VERSION_MINOR(PAPI_VERSION));
    print_rule('-', 34);
    for (; PAPI_strerror(-count); count++)
        printf("Error code %4d: %s\n", -count, PAPI_strerror(-count));
    printf("There are %d error codes defined\n", count);
    print_rule('-', 34);
    putchar('\n');
    return finish(EXIT_SUCCESS);
}

#else

const char usage[] = "Usage: papi_decode [-a]\n"
                     "Prints the presets and their definitions as CSV.\n\n"
                     "  -a    only those that can be counted now\n";

static void print_text(const char *text)
{
    (void)fputs(*text ? ",\"" : ",", stdout);
    for (const char *at = text; *at; at++)
        printf("%s%c", *at == '"' ? "\"" : "", *at);
    (void)fputs(*text ? "\"" : "", stdout);
}

int main(int argc, char **argv)
{
    static PAPI_event_info_t info;
    bool only_available = false;

    while (next_option(argc, argv, "ah", NULL) != -1)
        only_available = true;
    if (optind < argc)
        fail_usage();
    begin();
    puts("name,derived,postfix,short_descr,long_descr,note,[native,...]\n");
    for (int index = 0; index < PAPI_END_idx; index++) {
        if (PAPI_get_event_info(PAPI_PRESET_MASK | index, &info) < 0)
            return EXIT_FAILURE;
        if (only_available && !info.count)
            continue;
        printf("%s,%s,%s", info.symbol, info.derived, info.postfix);
        print_text(info.short_descr);
        print_text(info.long_descr);
        print_text(info.note);
        for (unsigned i = 0; i < info.count; i++)
            printf(strchr(info.name[i], ',') ? ",\"%s\"" : ",%s", info.name[i]);
        putchar('\n');
    }
    return finish(EXIT_SUCCESS);
}

#endif
