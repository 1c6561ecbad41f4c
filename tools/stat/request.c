/* The options of "anypapi stat", and which of them go together. */
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include "tools/stat/stat.h"
#include <fcntl.h>

/* The lists of -p, -t and -C. */

enum { HIGHEST_CPU = 65535 };

static int compare(const void *left, const void *right)
{
    return *(const int32_t *)left - *(const int32_t *)right;
}

static void sort_without_repeats(struct stat_ids *ids)
{
    size_t kept = 0;

    qsort(ids->all, ids->count, sizeof *ids->all, compare);
    for (size_t i = 0; i < ids->count; i++)
        if (kept == 0 || ids->all[i] != ids->all[kept - 1])
            ids->all[kept++] = ids->all[i];
    ids->count = kept;
}

static bool add_item(struct stat_ids *ids, char *item, bool are_cpus)
{
    char *dash = are_cpus ? strchr(item, '-') : NULL;
    uint64_t first, last;

    if (dash)
        *dash = '\0';
    if (!anp_parse_unsigned(anp_trim(item), 10, &first) ||
        !anp_parse_unsigned(anp_trim(dash ? dash + 1 : item), 10, &last) || first > last ||
        (are_cpus ? last > HIGHEST_CPU : first < 1 || last > INT32_MAX))
        return false;
    for (uint64_t id = first; id <= last; id++)
        *(int32_t *)cli_need(anp_append(&ids->all, &ids->count, sizeof *ids->all)) = (int32_t)id;
    sort_without_repeats(ids);
    return true;
}

bool stat_add_ids(struct stat_ids *ids, const char *list, bool are_cpus)
{
    char *copy = cli_format("%s", list);
    bool is_valid = true;

    for (char *rest = copy; is_valid && rest;)
        is_valid = add_item(ids, strsep(&rest, ","), are_cpus);
    free(copy);
    return is_valid;
}

bool stat_has_id(const struct stat_ids *ids, int32_t id)
{
    return ids->count && bsearch(&id, ids->all, ids->count, sizeof id, compare);
}

/* The library sums the tracepoints that match a pattern. As in perf, here each gets a line. */

#define BREAKS ",{}" ANP_SPACES

/* The matching names, each with the pattern's modifiers; or NULL if the word is no such pattern. */
static char *expand(const char *word)
{
    const anypapi_options on_perf = {sizeof on_perf, .backend = ANYPAPI_BACKEND_PERF};
    const char *colon = strchr(word, ':');
    anypapi_event_info info = {.size = sizeof info};
    anypapi_term_info term = {.size = sizeof term};
    char *names = NULL;

    if (!colon || !strpbrk(word, "*?[") || strchr(word, '/') || strstr(word, "::"))
        return NULL;

    anypapi_event *event = anypapi_resolve(word, &on_perf);
    if (event && anypapi_event_describe(event, &info) == 0 &&
        info.kind == ANYPAPI_KIND_TRACEPOINT) {
        for (size_t i = 0; i < info.terms && anypapi_event_term(event, i, &term) == 0; i++) {
            cli_append(&names, ",", term.name);
            cli_append(&names, "", strchrnul(colon + 1, ':'));
        }
    }
    anypapi_event_free(event);
    return names;
}

/* Replaces each pattern of tracepoints in the list, which may be NULL, by the names that match. */
static void expand_patterns(char **list)
{
    struct anp_text expanded = {0};

    if (!*list || !strpbrk(*list, "*?["))
        return;
    for (const char *at = *list; *at;) {
        const int length = (int)strcspn(at, BREAKS);
        const int gap = (int)strspn(at + length, BREAKS);
        char *word = cli_format("%.*s", length, at);
        char *names = expand(word);

        anp_text_add(&expanded, "%s%.*s", names ? names : word, gap, at + length);
        free(names);
        free(word);
        at += length + gap;
    }
    free(*list);
    if (anp_text_finish(&expanded, list) < 0)
        cli_need(NULL);
}

static const char help[] =
    "Usage: anypapi stat [OPTION]... [--] COMMAND [ARGUMENT]...\n"
    "       anypapi stat [OPTION]... -p PIDS|-t TIDS|-a|-C CPUS [[--] COMMAND...]\n"
    "Counts events in a command and its children, in running processes or on CPUs,\n"
    "and reports on stderr. Kernel mode is included where that is permitted.\n\n"
    "What to count:\n"
    "  -e, --event LIST           events to count, or @FILE; may be repeated\n"
    "                             (default: the usual ones that work here)\n"
    "  -d, --detailed             add cache events; -dd and -ddd add more\n"
    "  -M, --metrics LIST         metrics to show, such as ipc, llc-miss-rate or\n"
    "                             NAME=FORMULA; their events are added\n"
    "      --require              fail unless every event is counted in full\n"
    "  -b, --backend NAME         " CLI_BACKENDS "\n"
    "      --functions            with -b sim, rank the functions by their own counts\n"
    "      --caches LIST          with -b sim, caches such as D1=48K:12:64,LL=32M:16:64\n\n"
    "Where to count (while COMMAND runs, or else until the end or Ctrl-C):\n"
    "  -p, --pid PIDS             in these processes, such as 4242,4250\n"
    "  -t, --tid TIDS             in these threads\n"
    "  -a, --all-cpus             on every CPU\n"
    "  -C, --cpu CPUS             on these CPUs, such as 0,4-7\n"
    "  -i, --no-inherit           leave out new threads and children\n\n"
    "When to count, and how to run COMMAND:\n"
    "  -D, --delay MS             leave out the first MS milliseconds; -1 waits for enable\n"
    "      --control fifo:PATH[,ACK] or fd:N[,ACK]\n"
    "                             read the orders enable and disable from there\n"
    "      --fixed-env            give COMMAND the same few variables everywhere\n"
    "      --env NAME[=VALUE]     the same, and add this one; may be repeated\n\n"
    "How to report:\n"
    "      --name NAME            name the result, for \"anypapi report\"\n"
    "  -r, --repeat N             run COMMAND N times, and show the mean and spread;\n"
    "                             0 reports run after run until Ctrl-C\n"
    "      --warmup N             first run COMMAND N times without reporting\n"
    "  -I, --interval-print MS    also show the counts of every MS milliseconds\n"
    "      --per-thread           with -p or -t, also show each thread's counts\n"
    "  -A, --no-aggr              with -a or -C, also show each CPU's counts\n"
    "      --per-core             the same for each core\n"
    "      --per-socket           the same for each socket\n"
    "  -o, --output FILE          write the report to FILE, which may hold {rank},\n"
    "                             {host} and {pid}\n"
    "      --log-fd N             write the report to this descriptor\n"
    "      --append               with -o, add to the end of FILE\n"
    "  -x, --field-separator SEP  print value, unit, event, status, coverage,\n"
    "                             backend and remark, with SEP between them\n"
    "      --json                 print JSON\n"
    "  -h, --help                 show this help\n\n"
    "The exit status is the command's: 128+N if signal N ended it, 126 if it cannot\n"
    "be run, 127 if it is not found, and 125 if anypapi itself or --require fails.\n\n"
    "Examples:\n"
    "  anypapi stat -- make -j4\n"
    "  anypapi stat -e PAPI_L3_TCM,cycles:u -e @more-events.txt -- ./solver\n"
    "  anypapi stat -M 'ipc, faults-per-second = page-faults / elapsed' -- ./solver\n"
    "  anypapi stat -b sim -e instructions,cache-misses -- ./solver\n"
    "  anypapi stat -r 10 --warmup 2 --require -e page-faults -- ./solver\n"
    "  anypapi stat -a -I 1000 -e context-switches\n"
    "  anypapi stat --json -o counts.json -p 4242 -- sleep 10\n";

enum {
    OPTION_CACHES = CLI_OPTION_OWN,
    OPTION_REQUIRE,
    OPTION_WARMUP,
    OPTION_FUNCTIONS,
    OPTION_PER_THREAD,
    OPTION_PER_CORE,
    OPTION_PER_SOCKET,
    OPTION_NAME,
    OPTION_CONTROL,
    OPTION_FIXED_ENV,
    OPTION_ENV,
    OPTION_LOG_FD,
    OPTION_APPEND
};

static const char letters[] = "+e:dM:b:p:t:aAC:D:ir:I:o:x:h";

static const struct option options[] = {
    {"event", required_argument, NULL, 'e'},
    {"detailed", no_argument, NULL, 'd'},
    {"metrics", required_argument, NULL, 'M'},
    {"require", no_argument, NULL, OPTION_REQUIRE},
    {"backend", required_argument, NULL, 'b'},
    {"caches", required_argument, NULL, OPTION_CACHES},
    {"pid", required_argument, NULL, 'p'},
    {"tid", required_argument, NULL, 't'},
    {"all-cpus", no_argument, NULL, 'a'},
    {"cpu", required_argument, NULL, 'C'},
    {"no-inherit", no_argument, NULL, 'i'},
    {"repeat", required_argument, NULL, 'r'},
    {"warmup", required_argument, NULL, OPTION_WARMUP},
    {"interval-print", required_argument, NULL, 'I'},
    {"functions", no_argument, NULL, OPTION_FUNCTIONS},
    {"per-thread", no_argument, NULL, OPTION_PER_THREAD},
    {"no-aggr", no_argument, NULL, 'A'},
    {"per-core", no_argument, NULL, OPTION_PER_CORE},
    {"per-socket", no_argument, NULL, OPTION_PER_SOCKET},
    {"delay", required_argument, NULL, 'D'},
    {"control", required_argument, NULL, OPTION_CONTROL},
    {"fixed-env", no_argument, NULL, OPTION_FIXED_ENV},
    {"env", required_argument, NULL, OPTION_ENV},
    {"name", required_argument, NULL, OPTION_NAME},
    {"log-fd", required_argument, NULL, OPTION_LOG_FD},
    {"output", required_argument, NULL, 'o'},
    {"append", no_argument, NULL, OPTION_APPEND},
    {"field-separator", required_argument, NULL, 'x'},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static bool parse_number(const char *text, const char *option, const char *what, int32_t *number)
{
    uint64_t value;

    if (!anp_parse_unsigned(text, 10, &value) || value > INT32_MAX)
        return cli_fail("%s takes a whole number of %s, not \"%s\".", option, what, text);
    *number = (int32_t)value;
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

static bool choose_cpu_group(struct stat_request *request, enum stat_cpu_group group)
{
    if (request->cpu_group != STAT_ALL_TOGETHER && request->cpu_group != group)
        return cli_fail("choose one of -A, --per-core and --per-socket.");
    request->cpu_group = group;
    return true;
}

static void take_flag(struct stat_request *request, int option)
{
    request->detail += option == 'd';
    request->require |= option == OPTION_REQUIRE;
    request->all_cpus |= option == 'a';
    request->no_inherit |= option == 'i';
    request->per_thread |= option == OPTION_PER_THREAD;
    request->append |= option == OPTION_APPEND;
    request->json |= option == CLI_OPTION_JSON;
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
    case OPTION_FUNCTIONS:
        request->functions = true;
        return true;
    case OPTION_CACHES:
        request->caches = optarg;
        return true;
    case 'p':
        return stat_add_ids(&request->processes, optarg, false) ||
               cli_fail("-p takes ids of processes, such as 4242,4250, not \"%s\".", optarg);
    case 't':
        return stat_add_ids(&request->threads, optarg, false) ||
               cli_fail("-t takes ids of threads, such as 4242,4250, not \"%s\".", optarg);
    case 'C':
        return stat_add_ids(&request->cpus, optarg, true) ||
               cli_fail("-C takes numbers of CPUs, such as 0,4-7, not \"%s\".", optarg);
    case 'r':
        request->repeats = true;
        return parse_number(optarg, "-r", "runs", &request->runs);
    case OPTION_WARMUP:
        return parse_number(optarg, "--warmup", "runs", &request->warmups);
    case 'I':
        return parse_number(optarg, "-I", "milliseconds", &request->interval_ms);
    case 'o':
        return stat_fill_placeholders(optarg, &request->output);
    case OPTION_LOG_FD:
        return stat_parse_descriptor(optarg, "--log-fd", O_WRONLY, &request->log);
    case 'A':
        return choose_cpu_group(request, STAT_PER_CPU);
    case OPTION_PER_CORE:
        return choose_cpu_group(request, STAT_PER_CORE);
    case OPTION_PER_SOCKET:
        return choose_cpu_group(request, STAT_PER_SOCKET);
    case 'D':
        request->delay_ms = -1;
        return strcmp(optarg, "-1") == 0 ||
               parse_number(optarg, "-D", "milliseconds", &request->delay_ms);
    case OPTION_CONTROL:
        return stat_parse_control(request, optarg);
    case OPTION_FIXED_ENV:
        stat_fix_environment(request);
        return true;
    case OPTION_ENV:
        return stat_add_variable(request, optarg);
    case OPTION_NAME:
        request->name = optarg;
        return (*optarg && strlen(optarg) <= ANYPAPI_MAX_NAME) ||
               cli_fail("--name takes from 1 to %d bytes.", ANYPAPI_MAX_NAME);
    case 'x':
        return parse_separator(optarg, &request->separator);
    default:
        take_flag(request, option);
        return option != '?';
    }
}

static const char *mistake_in_simulation(const struct stat_request *request)
{
    if (stat_counts_tasks(request))
        return "the simulator cannot attach to a process. Give it the command.";
    if (stat_counts_cpus(request))
        return "the simulator counts a command, and not CPUs. Leave out -a and -C.";
    if (request->interval_ms)
        return "the simulator gives its counts only when the command ends. Leave out -I.";
    if (request->no_inherit)
        return "the simulator always counts threads and children. Leave out -i.";
    if (stat_may_pause(request))
        return "the simulator counts a whole command. Leave out -D and --control, and mark the "
               "part that matters as a region.";
    return NULL;
}

static const char *mistake_in_report(const struct stat_request *request)
{
    if (request->json && request->separator)
        return "choose one of -x and --json.";
    if (request->output && request->log >= 0)
        return "choose one of -o and --log-fd.";
    if (request->append && !request->output && request->log < 0)
        return "--append needs a file. Add -o FILE.";
    if (request->cpu_group != STAT_ALL_TOGETHER && !stat_counts_cpus(request))
        return "-A, --per-core and --per-socket need CPUs. Add -a or -C.";
    if (request->cpu_group != STAT_ALL_TOGETHER && request->repeats)
        return "-r shows only the total's mean. Leave out -A, --per-core and --per-socket.";
    return NULL;
}

/* Why the options do not go together, or NULL. */
static const char *mistake_in(const struct stat_request *request)
{
    if (!request->command && stat_counts_command(request))
        return "give a command to run, or one of -p, -t, -a and -C.";
    if (mistake_in_report(request))
        return mistake_in_report(request);
    if (request->delay_ms < 0 && request->control < 0)
        return "-D -1 would never count. Add --control.";
    if (stat_counts_cpus(request) && stat_counts_tasks(request))
        return "count either CPUs, with -a or -C, or processes and threads, with -p or -t.";
    if (request->per_thread && !stat_counts_tasks(request))
        return "--per-thread needs running threads. Add -p or -t.";
    if ((request->repeats || request->warmups) && !request->command)
        return "-r and --warmup need a command to repeat.";
    if (request->repeats && request->interval_ms)
        return "choose one of -r and -I: the intervals of different runs have no mean.";
    if (request->repeats && request->per_thread)
        return "choose one of -r and --per-thread: the threads may differ from run to run.";
    if (request->functions && !sim_is_wanted(request->backend))
        return "only the simulator counts each function. Add -b sim.";
    if (request->functions && request->separator)
        return "the lines of -x have no place for functions. Use --json.";
    return sim_is_wanted(request->backend) ? mistake_in_simulation(request) : NULL;
}

static bool check_request(const struct stat_request *request)
{
    const char *mistake = mistake_in(request);

    if (mistake)
        (void)cli_usage_error("%s", mistake);
    return !mistake && (!request->caches || sim_choose_caches(request->caches, request->backend)) &&
           cli_check_definitions();
}

bool stat_parse_request(struct stat_request *request, int argc, char **argv, int *status)
{
    *request = (struct stat_request){.runs = 1, .log = -1, .control = -1, .acknowledge = -1};
    *status = CLI_EXIT_NOT_RUN;
    for (int option; (option = cli_next_option(argc, argv, letters, options)) != -1;) {
        if (option == 'h')
            *status = cli_help(help);
        if (option == 'h' || !take_option(request, option))
            return false;
    }
    request->command = optind < argc ? argv + optind : NULL;
    if (!check_request(request))
        return false;
    expand_patterns(&request->events);
    return true;
}

void stat_free_request(struct stat_request *request)
{
    anypapi_metrics_free(request->metrics);
    free(request->metric_list);
    free(request->events);
    free(request->output);
    free(request->fixed.all);
    free(request->users.all);
    free(request->processes.all);
    free(request->threads.all);
    free(request->cpus.all);
}
