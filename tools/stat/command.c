/* anypapi stat: its options, and the order of a run. */
#include "lib/regions/clock.h"
#include "tools/commands.h"
#include "tools/event_list.h"
#include "tools/stat/stat.h"
#include "tools/stat/workload.h"
#include <errno.h>
#include <limits.h>
#include <string.h>

static const char help[] =
    "Usage: anypapi stat [OPTION]... [--] COMMAND [ARGUMENT]...\n"
    "       anypapi stat [OPTION]... -p PID [[--] COMMAND [ARGUMENT]...]\n"
    "Counts events in a command and its children, or in a running process, and\n"
    "reports on stderr. Kernel mode is included where that is permitted.\n\n"
    "  -e, --event LIST           events to count, or @FILE; may be repeated\n"
    "                             (default: the usual ones that work here)\n"
    "  -M, --metrics LIST         metrics to show, such as ipc, llc-miss-rate or\n"
    "                             NAME=FORMULA; their events are added\n"
    "  -b, --backend NAME         " CLI_BACKENDS "\n"
    "      --caches LIST          with -b sim, caches such as D1=48K:12:64,LL=32M:16:64\n"
    "  -p, --pid PID              count this process until it ends, until Ctrl-C,\n"
    "                             or for as long as COMMAND runs\n"
    "  -o, --output FILE          write the report to FILE\n"
    "  -x, --field-separator SEP  print value, unit, event, status, coverage,\n"
    "                             backend and remark, with SEP between them\n"
    "      --json                 print JSON\n"
    "  -h, --help                 show this help\n\n"
    "The exit status is the command's: 128+N if signal N ended it, 126 if it cannot\n"
    "be run, 127 if it is not found, and 125 if anypapi itself fails.\n\n"
    "Examples:\n"
    "  anypapi stat -- make -j4\n"
    "  anypapi stat -e PAPI_L3_TCM,cycles:u -e @more-events.txt -- ./solver\n"
    "  anypapi stat -M 'ipc, faults-per-second = page-faults / elapsed' -- ./solver\n"
    "  anypapi stat -b sim -e instructions,cache-misses -- ./solver\n"
    "  anypapi stat --json -o counts.json -p 4242 -- sleep 10\n";

static const struct option options[] = {
    {"event", required_argument, NULL, 'e'},
    {"metrics", required_argument, NULL, 'M'},
    {"backend", required_argument, NULL, 'b'},
    {"caches", required_argument, NULL, CLI_OPTION_OWN},
    {"pid", required_argument, NULL, 'p'},
    {"output", required_argument, NULL, 'o'},
    {"field-separator", required_argument, NULL, 'x'},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool parse_pid(const char *text, pid_t *pid)
{
    char *end;
    const long long number = strtoll(text, &end, 10);

    if (*pid || *end || number < 1 || number > INT_MAX)
        return cli_fail("-p takes the id of one process, not \"%s\"%s.", text,
                        *pid ? " as well" : "");
    *pid = (pid_t)number;
    return true;
}

static bool parse_separator(const char *text, const char **separator)
{
    if (!text[0] || strpbrk(text, "\"\r\n"))
        return cli_fail("-x needs a separator without quotes or line breaks, such as \",\".");
    *separator = strcmp(text, "\\t") == 0 ? "\t" : text;
    return true;
}

static bool append_metrics(struct stat_request *request, const char *list)
{
    cli_append(&request->metric_list, ",", list);
    anypapi_metrics_free(request->metrics);
    request->metrics = anypapi_metrics_parse(request->metric_list);
    return request->metrics || cli_fail_library();
}

static bool take_option(struct stat_request *request, int option)
{
    switch (option) {
    case 'e':
        return event_list_append(&request->events, optarg);
    case 'M':
        return append_metrics(request, optarg);
    case 'b':
        return cli_parse_backend(optarg, &request->backend);
    case CLI_OPTION_OWN:
        request->caches = optarg;
        return true;
    case 'p':
        return parse_pid(optarg, &request->pid);
    case 'o':
        request->output = optarg;
        return true;
    case 'x':
        return parse_separator(optarg, &request->separator);
    case CLI_OPTION_JSON:
        request->json = true;
        return true;
    default:
        return false;
    }
}

static bool check_request(const struct stat_request *request)
{
    if (!request->command && !request->pid)
        (void)cli_usage_error("give a command to run, or -p PID.");
    else if (request->json && request->separator)
        (void)cli_usage_error("choose one of -x and --json.");
    else if (request->pid && sim_is_wanted(request->backend))
        (void)cli_usage_error("the simulator cannot attach to a process. Give it the command.");
    else
        return (!request->caches || sim_choose_caches(request->caches, request->backend)) &&
               cli_check_definitions();
    return false;
}

static bool report(FILE *out, const struct stat_result *result)
{
    const struct stat_request *request = result->request;

    if (request->separator)
        stat_print_fields(out, result);
    else if (!request->json)
        stat_print_table(out, result);
    else
        stat_print_json(out, result);
    return cli_flush(out, request->output ? request->output : "the standard error");
}

static int measure(struct stat_result *result, struct workload *workload, FILE *out)
{
    if (anypapi_start(result->set) < 0) {
        (void)cli_fail_library();
        return CLI_EXIT_NOT_RUN;
    }

    const int64_t start = anp_system_now();
    const int refusal = workload_release(workload);
    if (refusal)
        return refusal;
    result->exit_status = workload_wait(workload, result->request->pid);
    result->elapsed_ns = anp_system_now() - start;
    result->user_ns = result->request->pid ? -1 : workload->user_ns;
    result->system_ns = result->request->pid ? -1 : workload->system_ns;
    result->fatal_signal = workload->fatal_signal;
    if (result->simulation) {
        sim_totals_end(&result->totals);
        result->elapsed_ns = ANP_MISSING;
    }
    if (stat_collect(result) && report(out, result))
        return result->exit_status;
    return result->exit_status ? result->exit_status : CLI_EXIT_NOT_RUN;
}

/* The file is opened last, so that a mistake in the other options does not empty it. */
static int measure_into_output(struct stat_result *result, struct workload *workload)
{
    const char *path = result->request->output;
    FILE *out = path ? fopen(path, "we") : stderr;

    if (!out) {
        (void)cli_fail("cannot write to %s: %s.", path, strerror(errno));
        return CLI_EXIT_NOT_RUN;
    }

    const int status = measure(result, workload, out);
    if (path)
        (void)fclose(out);
    return status;
}

static int run_workload(const struct stat_request *request, const struct simulation *simulation,
                        struct workload *workload)
{
    struct stat_result result = {.request = request, .simulation = simulation};
    int status = CLI_EXIT_NOT_RUN;

    if (workload_prepare(workload, simulation ? simulation->command : request->command) &&
        (!simulation || sim_totals_begin(&result.totals, simulation->directory, workload->child)) &&
        stat_open(&result, request->pid ? request->pid : workload->child))
        status = measure_into_output(&result, workload);
    sim_totals_end(&result.totals);
    stat_free_result(&result);
    workload_finish(workload);
    return status;
}

static int run(const struct stat_request *request)
{
    const bool simulates = sim_is_wanted(request->backend);
    struct simulation simulation = {0};
    struct workload workload = {0};
    int status = simulates ? sim_prepare(&simulation, request->command, SIM_FOR_TOTALS) : 0;

    if (status == 0)
        status = run_workload(request, simulates ? &simulation : NULL, &workload);
    sim_finish(&simulation);
    workload_pass_on_interruption(&workload, status);
    return status;
}

static int parse_and_run(struct stat_request *request, int argc, char **argv)
{
    for (int option; (option = cli_next_option(argc, argv, "+e:M:b:p:o:x:h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (!take_option(request, option))
            return CLI_EXIT_NOT_RUN;
    }
    request->command = optind < argc ? argv + optind : NULL;
    if (!check_request(request))
        return CLI_EXIT_NOT_RUN;
    stat_expand_patterns(&request->events);
    return run(request);
}

int command_stat(int argc, char **argv)
{
    struct stat_request request = {0};

    /* Whole lines keep the report apart from what other processes write there. */
    (void)setvbuf(stderr, NULL, _IOLBF, BUFSIZ);

    const int status = parse_and_run(&request, argc, argv);
    anypapi_metrics_free(request.metrics);
    free(request.metric_list);
    free(request.events);
    return status;
}
