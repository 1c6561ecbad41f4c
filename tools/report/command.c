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
    "      --per-rank      show a row for each rank, or else for each process\n"
    "      --per-thread    show a row for each thread\n"
    "      --sort MEASURE  put the highest first, or with --diff the largest rise\n"
    "      --top N         show only the first N rows\n"
    "      --csv           print CSV\n"
    "      --json          print JSON\n"
    "      --folded EVENT  print stacks for flame-graph tools; EVENT may be \"time\"\n"
    "      --diff          compare two PATHs, by their means per run\n"
    "      --limit EVENT[@REGION]=PERCENT%[,floor=NUMBER]\n"
    "                      with --diff: fail if an event or a metric rose by more, or with\n"
    "                      a minus sign fell by more; may be repeated. REGION is a glob,\n"
    "                      and the most specific wins. A change below the floor passes\n"
    "      --allow-new     with --limit: let a region pass that only AFTER has\n"
    "      --markdown      with --diff: print Markdown, for a pull request\n"
    "  -h, --help          show this help\n\n"
    "The exit status is 3 if a limit fails, as it does if work may be missing. Otherwise it\n"
    "is 1 if a file cannot be read or added to the others; that file is named and skipped.\n\n"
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
    ALLOW_NEW_OPTION,
    PER_RANK_OPTION,
    PER_THREAD_OPTION,
    SORT_OPTION,
    TOP_OPTION,
    FLAT_OPTION
};
enum { GO_ON = -1, EXIT_PAST_LIMIT = 3 };

static const struct option options[] = {
    {"metrics", required_argument, NULL, 'M'},
    {"flat", no_argument, NULL, FLAT_OPTION},
    {"per-rank", no_argument, NULL, PER_RANK_OPTION},
    {"per-thread", no_argument, NULL, PER_THREAD_OPTION},
    {"sort", required_argument, NULL, SORT_OPTION},
    {"top", required_argument, NULL, TOP_OPTION},
    {"allow-new", no_argument, NULL, ALLOW_NEW_OPTION},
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
    struct report_order order;
    enum report_split split;
    bool diff, flat, markdown, allows_new;
};

static bool parse_top(const char *text, size_t *top)
{
    uint64_t number = 0;

    if (!anp_parse_unsigned(text, 10, &number) || number == 0 || number > INT32_MAX) {
        (void)cli_usage_error("--top takes a number of rows, such as 10, not \"%s\".", text);
        return false;
    }
    *top = (size_t)number;
    return true;
}

static bool take_option(int option, struct request *request)
{
    request->formats_given += option >= CLI_OPTION_JSON && option <= MARKDOWN_OPTION;
    if (option == 'M')
        cli_append(&request->metric_list, ",", optarg);
    else if (option == CSV_OPTION || option == CLI_OPTION_JSON)
        request->format = option == CSV_OPTION ? ANYPAPI_CSV : ANYPAPI_JSON;
    else if (option == FOLDED_OPTION)
        request->folded = optarg;
    else if (option == SORT_OPTION)
        request->order.measure = optarg;
    else if (option == TOP_OPTION)
        return parse_top(optarg, &request->order.top);
    else if (option == PER_THREAD_OPTION)
        request->split = REPORT_PER_THREAD;
    else if (option == PER_RANK_OPTION && request->split == REPORT_MERGED)
        request->split = REPORT_PER_RANK;
    else if (option == LIMIT_OPTION)
        *(const char **)cli_need(
            anp_append(&request->limits, &request->limit_count, sizeof(char *))) = optarg;
    request->markdown |= option == MARKDOWN_OPTION;
    request->diff |= option == DIFF_OPTION;
    request->allows_new |= option == ALLOW_NEW_OPTION;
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
    if (!request->diff && (request->limit_count || request->markdown || request->allows_new))
        return cli_usage_error("--limit, --allow-new and --markdown go with --diff.");
    if (request->diff && request->split == REPORT_PER_THREAD)
        return cli_usage_error(
            "threads have other ids in each run, so --diff takes no --per-thread.");
    if ((request->order.measure || request->order.top) && request->formats_given &&
        !request->markdown)
        return cli_usage_error("--sort and --top are for the table and for --markdown.");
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

    *report = (struct report){
        .runs.keeps_totals = request->diff, .flat = request->flat, .split = request->split};
    anp_summary_init(summary);
    anp_model_add_metrics(&summary->about, request->metrics);
    report_load(report, paths, count);
    summary->is_split = request->split != REPORT_MERGED;
    if (summary->is_split)
        report_sort_by_name(&summary->root);
    anp_summary_finish(summary);
    if (summary->about.failed)
        cli_need(NULL);
    if (request->diff && report->runs.guessed > 1)
        report_say("the files in %s do not record their runs. Those that began in the same second "
                   "are taken for one.",
                   paths[0]);

    const struct anp_node *unmarked = anp_summary_most_unmarked(summary);
    if (unmarked && (request->diff || request->folded || request->format == ANYPAPI_CSV))
        report_say("other threads, which marked no region, ran during \"%s\". " ANP_UNMARKED_ADVICE,
                   unmarked->name);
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
    struct anp_summary *summary = &report.summary;
    bool whole = merge(&report, request, paths, count);

    if (summary->runs > 0)
        whole &= report_check_metrics(request->metrics, summary, summary) &&
                 report_arrange_summary(summary, &request->order) && show(summary, request);
    clear(&report);
    return whole ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool have_one_scope(const struct report *sides)
{
    const anypapi_results *before = &sides[BEFORE].summary.about;
    const anypapi_results *after = &sides[AFTER].summary.about;

    return before->process_scope == after->process_scope ||
           report_say("cannot compare counts of a %s with counts of a %s. Run both with the same "
                      "ANYPAPI_SCOPE.",
                      anp_scope_name(before), anp_scope_name(after));
}

/* Returns the exit status. */
static int compare(const struct request *request, struct limit *limits, struct report *sides)
{
    struct comparison comparison = report_compare(&sides[BEFORE], &sides[AFTER]);

    comparison.allows_new = request->allows_new;
    report_apply_limits(&comparison, limits, request->limit_count);

    const bool is_arranged = report_arrange_comparison(&comparison, &request->order);
    if (request->markdown)
        report_write_markdown(&comparison, request->order.top);
    else
        report_write_diff(&comparison, request->format);
    if (request->markdown || request->format == ANYPAPI_TABLE)
        report_write_functions(request->markdown);
    report_name_breaches(&comparison);

    const bool holds = comparison.breach_count == 0;
    report_free_comparison(&comparison);
    return !holds ? EXIT_PAST_LIMIT : is_arranged ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int report_two(const struct request *request, struct limit *limits, char **paths)
{
    struct report sides[SIDES];
    bool whole = merge(&sides[BEFORE], request, paths, 1);

    report_gather_functions(AFTER);
    whole &= merge(&sides[AFTER], request, paths + 1, 1);

    int status = EXIT_FAILURE;
    if (sides[BEFORE].runs.count && sides[AFTER].runs.count && have_one_scope(sides) &&
        report_check_metrics(request->metrics, &sides[BEFORE].summary, &sides[AFTER].summary)) {
        status = compare(request, limits, sides);
        status = status == EXIT_SUCCESS && !whole ? EXIT_FAILURE : status;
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
