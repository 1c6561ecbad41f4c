/* The anypapi command: finds the subcommand and runs it. */
#include "tools/cli.h"
#include <string.h>

static const struct command {
    const char *name;
    const char *summary;
    int (*run)(int argc, char **argv);
} commands[] = {
    {"stat", "count events in a command or a running process", command_stat},
    {"list", "show the events that can be counted here", command_list},
    {"explain", "show what an event's name stands for", command_explain},
    {"import", "define the names in a vendor's tables of events", command_import},
    {"doctor", "check this machine, and say how to mend what is wrong", command_doctor},
    {"validate", "check events against workloads whose counts are known", command_validate},
    {"prefix", "show where the drop-in libpapi is, to build against it", command_prefix},
    {"run", "run a program that was linked against PAPI on the drop-in", command_run},
    {"report", "merge and show the results of regions", command_report},
};

static void print_help(FILE *out)
{
    (void)fputs("Usage: anypapi COMMAND [ARGUMENT]...\n"
                "Counts performance events, through PAPI, the perf backend or a simulator.\n\n"
                "Commands:\n",
                out);
    for (size_t i = 0; i < ANP_LENGTH(commands); i++)
        (void)fprintf(out, "  %-10s%s\n", commands[i].name, commands[i].summary);
    (void)fputs("\nOptions:\n"
                "  -h, --help     show this help; \"anypapi COMMAND --help\" shows a command's\n"
                "  -V, --version  show the version\n\n"
                "Examples:\n"
                "  anypapi doctor\n"
                "  anypapi list cache\n"
                "  anypapi explain PAPI_L3_TCM\n"
                "  anypapi stat -e PAPI_TOT_INS,page-faults -- gzip -k big.log\n",
                out);
}

static int run_command(int argc, char **argv)
{
    for (size_t i = 0; i < ANP_LENGTH(commands); i++) {
        if (strcmp(argv[0], commands[i].name) == 0) {
            cli_set_command(commands[i].name);
            return commands[i].run(argc, argv);
        }
    }
    return cli_usage_error("there is no %s \"%s\".", argv[0][0] == '-' ? "option" : "command",
                           argv[0]);
}

static bool is_option(const char *argument, const char *brief, const char *full)
{
    return strcmp(argument, brief) == 0 || strcmp(argument, full) == 0;
}

static int dispatch(int argc, char **argv)
{
    if (argc < 2) {
        print_help(stderr);
        return CLI_EXIT_USAGE;
    }
    if (strcmp(argv[1], "help") == 0 && argc > 2)
        return run_command(2, (char *[]){argv[2], "--help", NULL});
    if (strcmp(argv[1], "help") == 0 || is_option(argv[1], "-h", "--help"))
        print_help(stdout);
    else if (is_option(argv[1], "-V", "--version"))
        printf("anypapi %s\n", anypapi_version());
    else
        return run_command(argc - 1, argv + 1);
    return EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    const int status = dispatch(argc, argv);

    if (status == EXIT_SUCCESS && !cli_flush(stdout, "the standard output"))
        return EXIT_FAILURE;
    return status;
}
