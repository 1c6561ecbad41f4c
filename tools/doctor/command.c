/* anypapi doctor: its options and its output. */
#include "tools/commands.h"
#include "tools/doctor/doctor.h"
#include "tools/json.h"

static const char help[] =
    "Usage: anypapi doctor [--json]\n"
    "Checks what this machine and this user can count, and gives the command or\n"
    "setting that mends each problem. It changes nothing.\n\n"
    "      --json  print JSON\n"
    "  -h, --help  show this help\n\n"
    "The exit status is 1 if not even software events can be counted.\n\n"
    "Examples:\n"
    "  anypapi doctor\n"
    "  anypapi doctor --json | jq '.checks[] | select(.ok | not)'\n";

enum { TITLE_WIDTH = 18 };

static const struct option options[] = {
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

static void print_text(const struct diagnosis *diagnosis)
{
    size_t problems = 0;

    for (size_t i = 0; i < diagnosis->count; i++) {
        const struct finding *finding = &diagnosis->findings[i];

        printf("%c %-*s", finding->remedy ? '!' : ' ', TITLE_WIDTH, finding->title);
        cli_print_plain(stdout, finding->text);
        if (finding->remedy) {
            printf("\n  %*s-> ", TITLE_WIDTH, "");
            cli_print_plain(stdout, finding->remedy);
            problems++;
        }
        putchar('\n');
    }
    if (problems)
        printf("\n%zu problem%s, marked with \"!\".\n", problems, problems == 1 ? "" : "s");
    else
        puts("\nNo problems.");
}

#ifdef HAVE_JANSSON
static json_t *number_or_null(int32_t number)
{
    return number == ANYPAPI_UNKNOWN ? json_null() : json_integer(number);
}

static json_t *describe_machine(const anypapi_machine_info *machine)
{
    json_t *object = json_object();

    cli_json_set(object, "cpu", cli_json_optional(machine->cpu));
    cli_json_set(object, "virtual_machine", json_boolean(machine->virtual_machine));
    cli_json_set(object, "container", json_boolean(machine->container));
    cli_json_set(object, "pmus", cli_json_optional(machine->kernel_pmus));
    cli_json_set(object, "hybrid", json_boolean(machine->core_pmus > 1));
    cli_json_set(object, "counters", number_or_null(machine->counters));
    cli_json_set(object, "software_events", json_boolean(!machine->software_error));
    cli_json_set(object, "hardware_events", json_boolean(!machine->hardware_error));
    cli_json_set(object, "kernel_mode", json_boolean(!machine->kernel_error));
    cli_json_set(object, "paranoid", number_or_null(machine->paranoid));
    cli_json_set(object, "watchdog", number_or_null(machine->watchdog));
    cli_json_set(object, "user_reads", json_boolean(machine->user_reads));
    cli_json_set(object, "libpfm_path", cli_json_optional(machine->libpfm_path));
    cli_json_set(object, "libpfm_pmu", cli_json_optional(machine->libpfm_pmu));
    cli_json_set(object, "preset_table", cli_json_optional(machine->preset_table));
    return object;
}

static json_t *describe_papi(const struct diagnosis *diagnosis)
{
    json_t *object = json_object();

    cli_json_set(object, "major", json_integer(diagnosis->papi_version >> 24));
    cli_json_set(object, "minor", json_integer((diagnosis->papi_version >> 16) & 0xff));
    cli_json_set(object, "path", cli_json_text(diagnosis->papi_path));
    cli_json_set(object, "own_libpfm", cli_json_optional(diagnosis->papi_own_libpfm));
    return object;
}

static json_t *describe_finding(const struct finding *finding)
{
    json_t *object = json_object();

    cli_json_set(object, "id", json_string(finding->id));
    cli_json_set(object, "ok", json_boolean(!finding->remedy));
    cli_json_set(object, "finding", cli_json_text(finding->text));
    cli_json_set(object, "remedy", finding->remedy ? cli_json_text(finding->remedy) : json_null());
    return object;
}

static void print_json(const struct diagnosis *diagnosis)
{
    json_t *document = cli_json_document("anypapi-doctor");
    json_t *checks = json_array();

    for (size_t i = 0; i < diagnosis->count; i++)
        cli_json_append(checks, describe_finding(&diagnosis->findings[i]));
    cli_json_set(document, "machine", describe_machine(&diagnosis->machine));
    cli_json_set(document, "papi", diagnosis->papi_path ? describe_papi(diagnosis) : json_null());
    cli_json_set(document, "checks", checks);
    cli_json_print(stdout, document);
}
#endif

int command_doctor(int argc, char **argv)
{
    struct diagnosis diagnosis;
    bool json = false;

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option != CLI_OPTION_JSON)
            return option == 'h' ? cli_help(help) : CLI_EXIT_USAGE;
        json = true;
    }
    if (optind < argc)
        return cli_usage_error("it takes no argument, but got \"%s\".", argv[optind]);
    if ((json && !cli_json_available()) || !doctor_examine(&diagnosis))
        return EXIT_FAILURE;
#ifdef HAVE_JANSSON
    if (json)
        print_json(&diagnosis);
#endif
    if (!json)
        print_text(&diagnosis);
    doctor_free(&diagnosis);
    return diagnosis.machine.software_error ? EXIT_FAILURE : EXIT_SUCCESS;
}
