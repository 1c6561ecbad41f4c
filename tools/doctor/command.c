/* anypapi doctor: its options and its output. */
#include "tools/cli.h"
#include "tools/doctor/doctor.h"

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

enum { TITLE_WIDTH = 19 };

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

static void put_if_known(struct anp_json *json, const char *key, int32_t number)
{
    anp_json_integer(json, key, number == ANYPAPI_UNKNOWN ? INT64_MIN : number);
}

static void put_machine(struct anp_json *json, const anypapi_machine_info *machine)
{
    anp_json_object(json, "machine");
    cli_json_optional(json, "cpu", machine->cpu);
    anp_json_bool(json, "virtual_machine", machine->virtual_machine);
    anp_json_bool(json, "container", machine->container);
    cli_json_optional(json, "pmus", machine->kernel_pmus);
    anp_json_bool(json, "hybrid", machine->core_pmus > 1);
    put_if_known(json, "counters", machine->counters);
    anp_json_bool(json, "software_events", !machine->software_error);
    anp_json_bool(json, "hardware_events", !machine->hardware_error);
    anp_json_bool(json, "kernel_mode", !machine->kernel_error);
    put_if_known(json, "paranoid", machine->paranoid);
    put_if_known(json, "watchdog", machine->watchdog);
    anp_json_bool(json, "user_reads", machine->user_reads);
    cli_json_optional(json, "libpfm_path", machine->libpfm_path);
    cli_json_optional(json, "libpfm_pmu", machine->libpfm_pmu);
    cli_json_optional(json, "preset_table", machine->preset_table);
    anp_json_end(json);
}

static void put_papi(struct anp_json *json, const struct diagnosis *diagnosis)
{
    anp_json_object(json, "papi");
    anp_json_integer(json, "major", diagnosis->papi_version >> 24);
    anp_json_integer(json, "minor", (diagnosis->papi_version >> 16) & 0xff);
    anp_json_text(json, "path", diagnosis->papi_path);
    cli_json_optional(json, "own_libpfm", diagnosis->papi_own_libpfm);
    anp_json_end(json);
}

static void put_finding(struct anp_json *json, const struct finding *finding)
{
    anp_json_object(json, NULL);
    anp_json_text(json, "id", finding->id);
    anp_json_bool(json, "ok", !finding->remedy);
    anp_json_text(json, "finding", finding->text);
    anp_json_text(json, "remedy", finding->remedy);
    anp_json_end(json);
}

static void print_json(const struct diagnosis *diagnosis)
{
    struct anp_json json =
        anp_json_begin(stdout, ANP_JSON_INDENTED, "anypapi-doctor", CLI_JSON_VERSION);

    put_machine(&json, &diagnosis->machine);
    if (diagnosis->papi_path)
        put_papi(&json, diagnosis);
    else
        anp_json_null(&json, "papi");
    anp_json_array(&json, "checks");
    for (size_t i = 0; i < diagnosis->count; i++)
        put_finding(&json, &diagnosis->findings[i]);
    anp_json_end(&json);
    anp_json_end(&json);
}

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
    if (!doctor_examine(&diagnosis))
        return EXIT_FAILURE;
    (json ? print_json : print_text)(&diagnosis);
    doctor_free(&diagnosis);
    return diagnosis.machine.software_error ? EXIT_FAILURE : EXIT_SUCCESS;
}
