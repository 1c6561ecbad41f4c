/* anypapi validate: its options, and which events it checks. */
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include "tools/validate/workloads.h"

static const char help[] =
    "Usage: anypapi validate [-b BACKEND] [--json] [EVENT]...\n"
    "Counts small workloads whose answers are known, and says whether each event\n"
    "agrees. An EVENT is a preset, or a generic name that means one. With none, it\n"
    "checks every preset.\n\n"
    "  -b, --backend NAME  " CLI_BACKENDS "\n"
    "      --json          print JSON, with the CPU and the kernel\n"
    "  -h, --help          show this help\n\n"
    "The exit status is 1 if any event disagrees, and 2 if nothing could be run.\n\n"
    "Examples:\n"
    "  anypapi validate\n"
    "  anypapi validate PAPI_L2_DCM branch-misses\n"
    "  taskset -c 0 anypapi validate --json >validation.json\n";

static const struct option options[] = {
    {"backend", required_argument, NULL, 'b'},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static int add_check(const anypapi_entry *entry, void *data)
{
    struct checks *checks = data;
    struct check *check = cli_need(anp_append(&checks->all, &checks->count, sizeof *check));

    *check = (struct check){.event = cli_format("%s", entry->name)};
    return 0;
}

/* A mistyped name is an error, where an event that this machine lacks is only unavailable. */
static bool is_a_name(const char *name, uint32_t backend)
{
    const anypapi_options lookup = {sizeof lookup, .backend = backend};
    anypapi_event *event = anypapi_resolve(name, &lookup);
    const bool known = event || anypapi_last_code() != ANYPAPI_ENAME;

    anypapi_event_free(event);
    return known || cli_fail_library();
}

static bool choose_events(struct checks *checks, char *const *arguments, uint32_t backend)
{
    char *list = NULL;
    bool done = true;

    if (!*arguments)
        return anypapi_list(ANYPAPI_KIND_PRESET, add_check, checks) == 0 || cli_fail_library();
    for (; done && *arguments; arguments++)
        done = event_list_append(&list, *arguments);
    done = done && (anypapi_split(list, add_check, checks) == 0 || cli_fail_library());
    free(list);
    for (size_t i = 0; done && i < checks->count; i++)
        done = is_a_name(checks->all[i].event, backend);
    return done && (checks->count > 0 || cli_fail("the list of events is empty."));
}

static int validate(char *const *arguments, uint32_t backend, bool json)
{
    struct checks checks = {0};
    struct machine machine;
    int status = CLI_EXIT_USAGE;

    if (cli_check_definitions() && choose_events(&checks, arguments, backend) &&
        machine_set_up(&machine, backend)) {
        struct workloads workloads = workloads_create(&machine);

        for (size_t i = 0; i < checks.count; i++)
            check_run(&checks.all[i], &workloads);
        if (json)
            checks_print_json(&checks, &machine);
        else
            checks_print_text(&checks, &machine, *arguments != NULL);
        if (cli_flush(stdout, "the standard output"))
            status = checks_with(&checks, DISAGREES) ? EXIT_FAILURE : EXIT_SUCCESS;
        workloads_free(&workloads);
    }
    for (size_t i = 0; i < checks.count; i++)
        check_free(&checks.all[i]);
    free(checks.all);
    return status;
}

int command_validate(int argc, char **argv)
{
    const char *backend_name = NULL;
    bool json = false;

    for (int option; (option = cli_next_option(argc, argv, "b:h", options)) != -1;) {
        if (option == 'b')
            backend_name = optarg;
        else if (option == CLI_OPTION_JSON)
            json = true;
        else
            return option == 'h' ? cli_help(help) : CLI_EXIT_USAGE;
    }

    uint32_t backend;
    if (!backend_name && anypapi_backend_named(NULL) < 0) {
        (void)cli_fail_library();
        return CLI_EXIT_USAGE;
    }
    if (!cli_parse_backend(backend_name, &backend))
        return CLI_EXIT_USAGE;
    if (sim_is_wanted(backend) && !sim_is_inside()) {
        const int status = sim_run_self(argv);

        return status > EXIT_FAILURE ? CLI_EXIT_USAGE : status;
    }
    return validate(argv + optind, backend, json);
}
