/* anypapi report */
#include "tools/cli.h"
#include "tools/report/report.h"

static const char help[] =
    "Usage: anypapi report [OPTION]... PATH...\n"
    "       anypapi report [OPTION]... --diff BEFORE AFTER\n"
    "Merges results, and shows their regions with counts, metrics and the spread across\n"
    "threads and ranks. A PATH is a file or a directory of files, from anypapi's regions,\n"
    "from PAPI's high-level API or from \"anypapi stat --json\".\n\n"
    "  -M, --metrics LIST  also show these metrics: built-in names or NAME=FORMULA\n"
    "      --flat          merge the regions of one name, whatever is around them\n"
    "      --csv           print CSV\n"
    "      --json          print JSON\n"
    "      --folded EVENT  print stacks for flame-graph tools; EVENT may be \"time\"\n"
    "      --diff          compare two PATHs, by their means per run\n"
    "      --limit EVENT[@REGION]=PERCENT%\n"
    "                      with --diff: fail if an event or a metric rose by more, or with\n"
    "                      a minus sign fell by more; may be repeated\n"
    "      --markdown      with --diff: print Markdown, for a pull request\n"
    "  -h, --help          show this help\n\n"
    "The exit status is 3 if a limit fails. Otherwise it is 1 if a file cannot be read or\n"
    "added to the others; that file is named and skipped, and no limit then passes.\n\n"
    "Examples:\n"
    "  anypapi report anypapi_output\n"
    "  anypapi report -M 'faults/call = page-faults / calls' papi_hl_output\n"
    "  anypapi report --folded cycles anypapi_output | flamegraph.pl >cycles.svg\n"
    "  anypapi report --diff before after --limit instructions=0.5%\n";

enum {
    CSV_OPTION = CLI_OPTION_OWN,
    FOLDED_OPTION,
    MARKDOWN_OPTION,
    DIFF_OPTION,
    LIMIT_OPTION,
    FLAT_OPTION
};
enum { GO_ON = -1, EXIT_PAST_LIMIT = 3 };

static const struct option options[] = {
    {"metrics", required_argument, NULL, 'M'},
    {"flat", no_argument, NULL, FLAT_OPTION},
    {"csv", no_argument, NULL, CSV_OPTION},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"folded", required_argument, NULL, FOLDED_OPTION},
    {"diff", no_argument, NULL, DIFF_OPTION},
    {"limit", required_argument, NULL, LIMIT_OPTION},
    {"markdown", no_argument, NULL, MARKDOWN_OPTION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    char *metric_list;
    anypapi_metrics *metrics;
    const char *folded;
    const char **limits;
    size_t limit_count;
    int format, formats_given;
    bool diff, flat, markdown;
};

static bool take_option(int option, struct request *request)
{
    request->formats_given += option >= CLI_OPTION_JSON && option <= MARKDOWN_OPTION;
    if (option == 'M')
        cli_append(&request->metric_list, ",", optarg);
    else if (option == CSV_OPTION || option == CLI_OPTION_JSON)
        request->format = option == CSV_OPTION ? ANYPAPI_CSV : ANYPAPI_JSON;
    else if (option == FOLDED_OPTION)
        request->folded = optarg;
    else if (option == LIMIT_OPTION)
        *(const char **)cli_need(
            anp_append(&request->limits, &request->limit_count, sizeof(char *))) = optarg;
    request->markdown |= option == MARKDOWN_OPTION;
    request->diff |= option == DIFF_OPTION;
    request->flat |= option == FLAT_OPTION;
    return option == 'M' || option >= CLI_OPTION_JSON;
}

/* Returns GO_ON or the exit status. */
static int parse(int argc, char **argv, struct request *request)
{
    for (int option; (option = cli_next_option(argc, argv, "M:h", options)) != -1;)
        if (!take_option(option, request))
            return option == 'h' ? cli_help(help) : CLI_EXIT_USAGE;
    if (request->formats_given > 1)
        return cli_usage_error("give only one of --csv, --json, --markdown and --folded.");
    if (request->diff && (request->folded || argc - optind != 2))
        return cli_usage_error("--diff takes exactly two paths, and no --folded.");
    if (!request->diff && (request->limit_count || request->markdown))
        return cli_usage_error("--limit and --markdown go with --diff.");
    if (optind == argc)
        return cli_usage_error("name a file or directory of results, such as anypapi_output.");
    if (request->metric_list && !(request->metrics = anypapi_metrics_parse(request->metric_list)))
        return cli_usage_error("%s", anypapi_last_error());
    return GO_ON;
}

#ifdef HAVE_JANSSON
static bool merge(struct report *report, const struct request *request, char **paths, int count)
{
    struct anp_summary *summary = &report->summary;

    *report = (struct report){.runs.keeps_totals = request->diff, .flat = request->flat};
    anp_summary_init(summary);
    anp_model_add_metrics(&summary->about, request->metrics);
    for (int i = 0; i < count; i++)
        report_load(report, paths[i]);
    anp_summary_finish(summary);
    if (summary->about.failed)
        cli_need(NULL);
    if (request->diff && report->runs.guessed > 1)
        report_say("the files in %s do not record their runs. Those that began in the same second "
                   "are taken for one.",
                   paths[0]);
    return !report->lacks_files;
}

static void clear(struct report *report)
{
    report_free_runs(&report->runs);
    report_free_numbers(report->seen);
    anp_summary_clear(&report->summary);
}

static bool show(const struct anp_summary *summary, const struct request *request)
{
    if (summary->runs > 1 && (request->folded || request->format == ANYPAPI_CSV))
        report_say("the totals are those of %lld runs, added up.", (long long)summary->runs);
    if (request->folded)
        return report_write_folded(summary, request->folded);
    if (request->format == ANYPAPI_JSON)
        report_write_json(summary);
    else if ((request->format == ANYPAPI_CSV ? anp_write_csv : anp_write_table)(stdout, summary))
        cli_need(NULL);
    return true;
}

static int report_one(const struct request *request, char **paths, int count)
{
    struct report report;
    const struct anp_summary *summary = &report.summary;
    bool whole = merge(&report, request, paths, count);

    if (summary->runs > 0)
        whole &= report_check_metrics(request->metrics, summary, summary) && show(summary, request);
    clear(&report);
    return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* False if a limit fails. */
static bool compare(const struct request *request, const struct limit *limits, struct report *sides)
{
    struct comparison comparison = report_compare(&sides[BEFORE], &sides[AFTER]);

    for (size_t i = 0; i < request->limit_count; i++)
        report_apply_limit(&comparison, &limits[i]);
    if (request->markdown)
        report_write_markdown(&comparison);
    else
        report_write_diff(&comparison, request->format);
    if (request->markdown || request->format == ANYPAPI_TABLE)
        report_write_functions(request->markdown);
    report_name_breaches(&comparison);

    const bool holds = comparison.breach_count == 0;
    report_free_comparison(&comparison);
    return holds;
}

static int report_two(const struct request *request, const struct limit *limits, char **paths)
{
    struct report sides[SIDES];
    bool whole = merge(&sides[BEFORE], request, paths, 1);

    report_gather_functions(AFTER);
    whole &= merge(&sides[AFTER], request, paths + 1, 1);

    int status = EXIT_FAILURE;
    if (sides[BEFORE].runs.count && sides[AFTER].runs.count &&
        report_check_metrics(request->metrics, &sides[BEFORE].summary, &sides[AFTER].summary)) {
        if (!compare(request, limits, sides))
            status = EXIT_PAST_LIMIT;
        else if (whole)
            status = EXIT_SUCCESS;
    }
    clear(&sides[BEFORE]);
    clear(&sides[AFTER]);
    return status;
}

static int report(const struct request *request, char **paths, int count)
{
    struct limit *limits = cli_need(calloc(request->limit_count + 1, sizeof *limits));
    int status = GO_ON;

    for (size_t i = 0; status == GO_ON && i < request->limit_count; i++)
        if (!report_parse_limit(request->limits[i], &limits[i]))
            status = CLI_EXIT_USAGE;
    if (status == GO_ON)
        status =
            request->diff ? report_two(request, limits, paths) : report_one(request, paths, count);
    for (size_t i = 0; i < request->limit_count; i++)
        free(limits[i].measure);
    free(limits);
    return status;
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
    free(request.limits);
    return status;
}
