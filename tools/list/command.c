/* anypapi list */
#include "tools/cli.h"
#include "tools/list/catalogue.h"
#include "tools/sim/simulation.h"
#include <string.h>

static const char help[] =
    "Usage: anypapi list [OPTION]... [PATTERN]\n"
    "Shows the events and metrics that can be counted here now, by trying each.\n"
    "PATTERN is part of a name, or a glob for all of it, in any letter case.\n"
    "Tracepoints are shown only with a PATTERN or --all.\n\n"
    "  -a, --all           add the events that cannot be counted, with the reasons\n"
    "  -b, --backend NAME  try them on " CLI_BACKENDS "\n"
    "      --names         print every event's name that matches, and try none\n"
    "      --json          print JSON\n"
    "  -h, --help          show this help\n\n"
    "Examples:\n"
    "  anypapi list\n"
    "  anypapi list --all 'PAPI_L?_TCM'\n"
    "  anypapi list --json tlb | jq -r '.events[].name'\n";

enum { NAMES_OPTION = CLI_OPTION_OWN, NAME_WIDTH = 38 };

static const struct option options[] = {
    {"all", no_argument, NULL, 'a'},
    {"backend", required_argument, NULL, 'b'},
    {"names", no_argument, NULL, NAMES_OPTION},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *pattern;
    uint32_t backend;
    bool all, names, json;
};

static bool is_shown(const struct listed *event, const struct request *request)
{
    return !event->needs_mask && (request->all || !event->trial.error);
}

static void print_event(const struct listed *event, struct reasons *reasons)
{
    printf("  %-*s ", NAME_WIDTH, event->name);
    if (event->trial.error)
        (void)fputs("[unavailable] ", stdout);
    else if (event->trial.approximate)
        (void)fputs("[approximate] ", stdout);
    cli_print_plain(stdout, event->description);
    for (const struct listed *alias = event->next_alias; alias; alias = alias->next_alias)
        printf("%s%s%s", alias == event->next_alias ? " (also " : "", alias->name,
               alias->next_alias ? ", " : ")");
    if (event->trial.error)
        reasons_cite(reasons, event->trial.reason);
    putchar('\n');
}

static void print_metrics(const struct catalogue *catalogue, const struct request *request,
                          struct reasons *reasons)
{
    size_t shown = 0;

    for (size_t i = 0; i < catalogue->metric_count; i++) {
        if (!is_shown(&catalogue->metrics[i], request))
            continue;
        if (shown++ == 0)
            puts("metrics, for -M:");
        print_event(&catalogue->metrics[i], reasons);
    }
    if (!catalogue->count && shown < catalogue->metric_count)
        printf("%zu of %zu metrics can be measured here. --all adds the rest, with reasons.\n",
               shown, catalogue->metric_count);
    else if (catalogue->count && shown)
        putchar('\n');
}

static void print_table(const struct catalogue *catalogue, const struct request *request,
                        struct reasons *reasons)
{
    size_t known = 0;
    size_t countable = 0;
    size_t untried = 0;
    uint32_t kind = 0;

    for (size_t i = 0; i < catalogue->count; i++) {
        const struct listed *event = &catalogue->events[i];

        if (event->alias_of)
            continue;
        known += !event->needs_mask;
        countable += !event->trial.error;
        untried += !event->tried;
        if (!is_shown(event, request))
            continue;
        if (event->kind != kind)
            printf("%s%s events:\n", kind ? "\n" : "", cli_kind_name(event->kind));
        kind = event->kind;
        print_event(event, reasons);
    }
    reasons_print(reasons);
    printf("%s%zu of %zu events can be counted here.%s\n", kind ? "\n" : "", countable, known,
           countable < known && !request->all ? " --all adds the rest, with reasons." : "");
    if (untried)
        printf("%zu of the tracepoints are judged by a trial of the first few.\n", untried);
}

static void put_event(struct anp_json *json, const struct listed *event)
{
    const struct trial *trial = &event->trial;

    anp_json_object(json, NULL);
    anp_json_text(json, "name", event->name);
    anp_json_text(json, "kind", cli_kind_name(event->kind));
    cli_json_optional(json, "pmu", event->pmu);
    anp_json_text(json, "description", event->description);
    cli_json_optional(json, "alias_of", event->alias_of ? event->alias_of->name : "");
    cli_json_trial(json, trial);
    anp_json_bool(json, "tried", event->tried);
    if (trial->error)
        anp_json_null(json, "approximate");
    else
        anp_json_bool(json, "approximate", trial->approximate);
    anp_json_end(json);
}

static void put_metric(struct anp_json *json, const struct listed *metric)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "name", metric->name);
    anp_json_text(json, "description", metric->description);
    cli_json_trial(json, &metric->trial);
    anp_json_end(json);
}

static void print_json(const struct catalogue *catalogue, const struct request *request)
{
    struct anp_json json =
        anp_json_begin(stdout, ANP_JSON_INDENTED, "anypapi-list", CLI_JSON_VERSION);

    anp_json_array(&json, "events");
    for (size_t i = 0; i < catalogue->count; i++)
        if (is_shown(&catalogue->events[i], request))
            put_event(&json, &catalogue->events[i]);
    anp_json_end(&json);
    anp_json_array(&json, "metrics");
    for (size_t i = 0; i < catalogue->metric_count; i++)
        if (is_shown(&catalogue->metrics[i], request))
            put_metric(&json, &catalogue->metrics[i]);
    anp_json_end(&json);
    anp_json_end(&json);
}

static uint32_t kinds_for(const struct request *request)
{
    const char *pattern = request->pattern;

    /* Components need PAPI loaded, which is too slow for completion unless they are asked for. */
    if (request->names)
        return pattern && strstr(pattern, ":::") ? ~0U : ~(uint32_t)ANYPAPI_KIND_COMPONENT;
    return pattern || request->all ? ~0U : ~(uint32_t)ANYPAPI_KIND_TRACEPOINT;
}

static void print_catalogue(struct catalogue *catalogue, const struct request *request)
{
    if (request->names) {
        for (size_t i = 0; i < catalogue->count; i++)
            puts(catalogue->events[i].name);
        return;
    }
    catalogue_add_metrics(catalogue);
    catalogue_try(catalogue, request->backend);
    aliases_find(catalogue);
    if (request->json) {
        print_json(catalogue, request);
        return;
    }

    struct reasons reasons = {0};
    print_metrics(catalogue, request, &reasons);
    if (catalogue->count)
        print_table(catalogue, request, &reasons);
    else
        reasons_print(&reasons);
    reasons_free(&reasons);
}

/* Otherwise a misspelt ANYPAPI_BACKEND would look like a machine that can count nothing. */
static bool check_backend(const struct request *request)
{
    const anypapi_options how = {sizeof how, .backend = request->backend};
    anypapi_event *event = anypapi_resolve("page-faults", &how);
    const bool usable =
        event || (anypapi_last_code() != ANYPAPI_EINVAL && anypapi_last_code() != ANYPAPI_EBACKEND);

    anypapi_event_free(event);
    return usable || cli_fail_library();
}

static int run(const struct request *request)
{
    struct catalogue catalogue = {.pattern = request->pattern};
    /* The other names are worth having even when the user's own cannot be read. */
    bool done = cli_check_definitions();

    if (catalogue_fill(&catalogue,
                       kinds_for(request) & ~(done ? 0 : (uint32_t)ANYPAPI_KIND_USER))) {
        print_catalogue(&catalogue, request);
        if (!catalogue.count && !catalogue.metric_count && request->pattern)
            done = cli_fail("no event's name matches \"%s\".", request->pattern);
    } else {
        done = false;
    }
    catalogue_free(&catalogue);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_list(int argc, char **argv)
{
    struct request request = {0};

    for (int option; (option = cli_next_option(argc, argv, "ab:h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (option == '?' || (option == 'b' && !cli_parse_backend(optarg, &request.backend)))
            return CLI_EXIT_USAGE;
        request.all |= option == 'a';
        request.names |= option == NAMES_OPTION;
        request.json |= option == CLI_OPTION_JSON;
    }
    if (argc - optind > 1)
        return cli_usage_error("give one pattern, in quotes if it has * or ?.");
    if (request.names && request.json)
        return cli_usage_error("choose one of --names and --json.");
    request.pattern = argv[optind];
    if (!request.names && sim_is_wanted(request.backend) && !sim_is_inside())
        return sim_run_self(argv);
    if (!request.names && !check_backend(&request))
        return EXIT_FAILURE;
    return run(&request);
}
