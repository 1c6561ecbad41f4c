/* anypapi report */
#include "tools/commands.h"
#include "tools/report/report.h"

static const char help[] =
    "Usage: anypapi report [OPTION]... PATH...\n"
    "Merges the results of regions, and shows their tree with counts, metrics and the\n"
    "spread across threads and ranks. A PATH is a file or a directory of files, from\n"
    "anypapi's regions or from PAPI's high-level API. A file that cannot be read is\n"
    "named and skipped, and the exit status is then 1.\n\n"
    "  -M, --metrics LIST  also show these metrics: built-in names or NAME=FORMULA\n"
    "      --csv           print CSV\n"
    "      --json          print JSON\n"
    "      --folded EVENT  print stacks for flame-graph tools; EVENT may be \"time\"\n"
    "      --diff          compare two PATHs, the earlier run first\n"
    "  -h, --help          show this help\n\n"
    "Examples:\n"
    "  anypapi report anypapi_output\n"
    "  anypapi report -M 'faults/s = page-faults / elapsed' papi_hl_output\n"
    "  anypapi report --folded cycles anypapi_output | flamegraph.pl >cycles.svg\n"
    "  anypapi report --diff before after\n";

enum { CSV_OPTION = CLI_OPTION_OWN, FOLDED_OPTION, DIFF_OPTION, GO_ON = -1 };

static const struct option options[] = {
    {"metrics", required_argument, NULL, 'M'},
    {"csv", no_argument, NULL, CSV_OPTION},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"folded", required_argument, NULL, FOLDED_OPTION},
    {"diff", no_argument, NULL, DIFF_OPTION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    char *metric_list;
    anypapi_metrics *metrics;
    const char *folded;
    int format, formats_given;
    bool diff;
};

/* Returns GO_ON or the exit status. */
static int parse(int argc, char **argv, struct request *request)
{
    for (int option; (option = cli_next_option(argc, argv, "M:h", options)) != -1;) {
        request->formats_given +=
            option == CSV_OPTION || option == CLI_OPTION_JSON || option == FOLDED_OPTION;
        if (option == 'M')
            cli_append(&request->metric_list, ",", optarg);
        else if (option == CSV_OPTION || option == CLI_OPTION_JSON)
            request->format = option == CSV_OPTION ? ANYPAPI_CSV : ANYPAPI_JSON;
        else if (option == FOLDED_OPTION)
            request->folded = optarg;
        else if (option == DIFF_OPTION)
            request->diff = true;
        else
            return option == 'h' ? cli_help(help) : CLI_EXIT_USAGE;
    }
    if (request->formats_given > 1)
        return cli_usage_error("give only one of --csv, --json and --folded.");
    if (request->diff && (request->folded || argc - optind != 2))
        return cli_usage_error("--diff takes exactly two paths, and no --folded.");
    if (optind == argc)
        return cli_usage_error("name a file or directory of results, such as anypapi_output.");
    if (request->metric_list && !(request->metrics = anypapi_metrics_parse(request->metric_list)))
        return cli_usage_error("%s", anypapi_last_error());
    return GO_ON;
}

#ifdef HAVE_JANSSON
static bool merge(struct anp_summary *summary, const struct request *request, char **paths,
                  int count)
{
    bool whole = true;

    anp_model_add_metrics(&summary->about, request->metrics);
    for (int i = 0; i < count; i++)
        whole &= report_load(summary, paths[i]);
    report_forget_files();
    anp_summary_finish(summary);
    if (summary->about.failed)
        cli_need(NULL);
    return whole;
}

static bool show(const struct anp_summary *summary, const struct request *request)
{
    if (request->folded)
        return report_write_folded(summary, request->folded);
    if (request->format == ANYPAPI_JSON)
        report_write_json(summary);
    else if ((request->format == ANYPAPI_CSV ? anp_write_csv : anp_write_table)(stdout, summary))
        cli_need(NULL);
    return true;
}

static int report(const struct request *request, char **paths, int count)
{
    struct anp_summary first;
    struct anp_summary second;

    anp_summary_init(&first);
    anp_summary_init(&second);

    bool whole = merge(&first, request, paths, request->diff ? 1 : count);
    if (request->diff)
        whole &= merge(&second, request, paths + 1, 1);
    if (first.members[ANP_PROCESSES] && second.members[ANP_PROCESSES])
        report_write_diff(&first, &second, request->format);
    else if (first.members[ANP_PROCESSES] && !request->diff)
        whole &= show(&first, request);
    anp_summary_clear(&first);
    anp_summary_clear(&second);
    return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}
#else
static int report(const struct request *request, char **paths, int count)
{
    (void)request;
    (void)paths;
    (void)count;
    cli_fail("this anypapi was built without Jansson, so it cannot read results. Install "
             "libjansson-dev or jansson-devel, and build it again.");
    return EXIT_FAILURE;
}
#endif

int command_report(int argc, char **argv)
{
    struct request request = {.format = ANYPAPI_TABLE};
    int status = parse(argc, argv, &request);

    if (status == GO_ON)
        status = report(&request, argv + optind, argc - optind);
    anypapi_metrics_free(request.metrics);
    free(request.metric_list);
    return status;
}
