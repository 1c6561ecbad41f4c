/* anypapi explain: its options, and gathering the definitions. */
#include "lib/base/cpu.h"
#include "tools/cli.h"
#include "tools/explain/explain.h"
#include "tools/sim/simulation.h"
#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: anypapi explain [OPTION]... EVENT...\n"
    "Shows what each name stands for: its formula, whether that is exact, its name on\n"
    "each backend, what the kernel is asked for, and the same for \"perf stat -e\".\n"
    "An EVENT may also be a list, @FILE, or a built-in metric such as topdown.\n\n"
    "      --cpu ID    answer for another CPU of any architecture, by its identity\n"
    "      --pmu NAME  answer for another CPU of this architecture, by libpfm4's name\n"
    "      --json      print JSON\n"
    "  -h, --help      show this help\n\n"
    "Examples:\n"
    "  anypapi explain PAPI_L3_TCM cycles:u\n"
    "  anypapi explain --cpu GenuineIntel-6-CF PAPI_DP_OPS topdown\n"
    "  anypapi explain --cpu 0x410fd840 PAPI_PRF_DM\n"
    "  anypapi explain --json LLC-load-misses | jq '.events[].perf.terms[].attr'\n";

#if defined(__x86_64__) || defined(__i386__)
#define PMU_EXAMPLES "hsw_ep, skx, icx, spr, amd64_fam17h_zen2 or amd64_fam19h_zen3"
#elif defined(__aarch64__)
#define PMU_EXAMPLES "arm_ac53, arm_ac57, arm_n1 or arm_n2"
#else
#define PMU_EXAMPLES "the one that \"anypapi doctor\" shows on that machine"
#endif

enum { PMU_OPTION = CLI_OPTION_OWN, CPU_OPTION };

static const struct option options[] = {
    {"cpu", required_argument, NULL, CPU_OPTION},
    {"pmu", required_argument, NULL, PMU_OPTION},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    struct other_cpu other;
    bool json;
    struct explanation *explanations;
    size_t count;
};

/* libpfm4 reads the variable once, so this must be the first use of the library's names. */
static bool force_pmu(const char *name)
{
    anypapi_machine_info machine = {.size = sizeof machine};

    if (unsetenv("ANYPAPI_CPU") < 0 || setenv("LIBPFM_FORCE_PMU", name, 1) < 0)
        return cli_fail("out of memory.");
    if (anypapi_describe_machine(&machine) < 0)
        return cli_fail_library();
    /* libpfm4 takes the first PMU whose name begins so, which may be another CPU. */
    if (name[0] && strcasecmp(machine.libpfm_pmu, name) == 0)
        return true;
    return cli_fail(
        "libpfm4 has no core PMU \"%s\" on this architecture. Use a name such as %s, or --cpu.",
        name, name[0] && machine.libpfm_pmu[0] ? machine.libpfm_pmu : PMU_EXAMPLES);
}

/* libpfm4 is kept from finding this machine's CPU, and may encode the other one's names. */
static bool stand_in(struct other_cpu *other)
{
    anypapi_machine_info machine = {.size = sizeof machine};

    if (setenv("ANYPAPI_CPU", other->id, 1) < 0 || setenv("LIBPFM_FORCE_PMU", "perf", 1) < 0 ||
        setenv("LIBPFM_ENCODE_INACTIVE", "1", 1) < 0)
        return cli_fail("out of memory.");
    if (anypapi_describe_machine(&machine) < 0)
        return cli_fail_library();
    (void)snprintf(other->table, sizeof other->table, "%s", machine.preset_table);
    return true;
}

static bool read_terms(struct definition *definition)
{
    if (anypapi_event_describe(definition->event, &definition->info) < 0)
        return false;
    definition->terms = cli_need(calloc(definition->info.terms + 1, sizeof *definition->terms));
    for (size_t i = 0; i < definition->info.terms; i++) {
        definition->terms[i].size = sizeof *definition->terms;
        if (anypapi_event_term(definition->event, i, &definition->terms[i]) < 0)
            return false;
    }
    return true;
}

static struct definition define(const char *name, int backend)
{
    const anypapi_options how = {sizeof how, .backend = (uint32_t)backend};
    struct definition definition = {backend, anypapi_resolve(name, &how),
                                    .info.size = sizeof definition.info};

    if (!definition.event || !read_terms(&definition)) {
        definition.reason = trial_last_reason(name);
        anypapi_event_free(definition.event);
        definition.event = NULL;
    }
    return definition;
}

static void free_definition(struct definition *definition)
{
    anypapi_event_free(definition->event);
    free(definition->reason);
    free(definition->terms);
}

static char *spell_for_perf(const struct definition *on_perf)
{
    char *list = cli_format("%s", "");

    for (size_t i = 0; on_perf->event && i < on_perf->info.terms; i++)
        cli_append(&list, ",", on_perf->terms[i].perf);
    return list;
}

static struct definition *definition_on(const struct explanation *explanation, int backend)
{
    return &explanation->definitions[backend - CLI_FIRST_BACKEND];
}

/* A trial shows which backend would count it. Without one that worked, the perf one says more.
 * A simulation is chosen only by those who ask for it. */
static const struct definition *choose(const struct explanation *explanation)
{
    const int preferred[] = {explanation->trial.backend,
                             sim_is_wanted(ANYPAPI_BACKEND_DEFAULT) ? ANYPAPI_BACKEND_SIM : 0,
                             ANYPAPI_BACKEND_PERF, ANYPAPI_BACKEND_PAPI};

    for (size_t i = 0; i < ANP_LENGTH(preferred); i++)
        if (preferred[i] && definition_on(explanation, preferred[i])->event)
            return definition_on(explanation, preferred[i]);
    return NULL;
}

/* The installed PAPI starts only for the CPU that it runs on, so its silence proves nothing. */
static void leave_open(struct definition *papi, const char *option)
{
    free_definition(papi);
    *papi = (struct definition){.backend = ANYPAPI_BACKEND_PAPI, .unknown = true};
    papi->reason = cli_format("PAPI cannot tell under %s. Ask on that CPU.", option);
}

static void explain_event(struct explanation *explanation, const struct other_cpu *other)
{
    for (int id = CLI_FIRST_BACKEND; cli_is_backend(id); id++) {
        struct definition *definition = cli_need(anp_append(
            &explanation->definitions, &explanation->definition_count, sizeof *definition));

        if (id != ANYPAPI_BACKEND_PAPI || !other->id)
            *definition = define(explanation->name, id);
    }

    struct definition *papi = definition_on(explanation, ANYPAPI_BACKEND_PAPI);
    if (!explanation->tried && !papi->event)
        leave_open(papi, other->id ? "--cpu" : "--pmu");
    explanation->perf = spell_for_perf(definition_on(explanation, ANYPAPI_BACKEND_PERF));
    if (explanation->tried)
        explanation->trial = trial_run(explanation->name, ANYPAPI_BACKEND_DEFAULT);
    explanation->chosen = choose(explanation);
}

static void explain_metric(struct explanation *explanation)
{
    if (strchr(explanation->name, '='))
        return;
    explanation->metrics = anypapi_metrics_parse(explanation->name);
    if (!explanation->metrics && anypapi_last_code() != ANYPAPI_EUNAVAILABLE)
        return;
    explanation->is_metric = true;
    if (explanation->tried || !explanation->metrics) {
        free(explanation->trial.reason);
        explanation->trial = trial_run_metric(explanation->name, ANYPAPI_BACKEND_DEFAULT);
    }
}

static int add_name(const anypapi_entry *entry, void *data)
{
    struct request *request = data;
    struct explanation *explanation =
        cli_need(anp_append(&request->explanations, &request->count, sizeof *explanation));

    explanation->name = cli_need(strdup(entry->name));
    return 0;
}

static bool gather_names(struct request *request, char **arguments)
{
    char *list = NULL;
    bool done = true;

    for (; done && *arguments; arguments++)
        done = event_list_append(&list, *arguments);
    done = done && (anypapi_split(list, add_name, request) == 0 || cli_fail_library());
    free(list);
    return done;
}

static bool explain_all(struct request *request)
{
    bool all_defined = true;

    if (request->other.id && !request->json)
        printf("Presets for %s: %s\n\n", request->other.id, request->other.table);
    for (size_t i = 0; i < request->count; i++) {
        struct explanation *explanation = &request->explanations[i];

        explanation->tried = !request->other.id && !request->other.pmu;
        explain_event(explanation, &request->other);
        if (!explanation->chosen)
            explain_metric(explanation);
        if (!explanation->chosen && !explanation->metrics) {
            all_defined = cli_fail("\"%s\": %s", explanation->name,
                                   explanation->is_metric
                                       ? explanation->trial.reason
                                       : definition_on(explanation, ANYPAPI_BACKEND_PERF)->reason);
        } else if (!request->json) {
            explain_print_text(explanation);
            (void)fputs(i + 1 < request->count ? "\n" : "", stdout);
            (void)fflush(stdout);
        }
    }
    if (request->json)
        explain_print_json(request->explanations, request->count, &request->other);
    return all_defined;
}

static int run(struct request *request, char **arguments)
{
    const bool done = (!request->other.pmu || force_pmu(request->other.pmu)) &&
                      (!request->other.id || stand_in(&request->other)) &&
                      cli_check_definitions() && gather_names(request, arguments) &&
                      explain_all(request);

    for (size_t i = 0; i < request->count; i++) {
        struct explanation *explanation = &request->explanations[i];

        for (size_t k = 0; k < explanation->definition_count; k++)
            free_definition(&explanation->definitions[k]);
        free(explanation->definitions);
        anypapi_metrics_free(explanation->metrics);
        free(explanation->name);
        free(explanation->perf);
        free(explanation->trial.reason);
    }
    free(request->explanations);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

int command_explain(int argc, char **argv)
{
    struct request request = {0};
    struct anp_cpu_id id;

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (option == '?')
            return CLI_EXIT_USAGE;
        if (option == PMU_OPTION)
            request.other.pmu = optarg;
        if (option == CPU_OPTION && anp_parse_cpu_id(optarg, &id) < 0)
            return cli_usage_error("%s", anypapi_last_error());
        if (option == CPU_OPTION)
            request.other.id = optarg;
        request.json |= option == CLI_OPTION_JSON;
    }
    if (request.other.id && request.other.pmu)
        return cli_usage_error("choose one of --cpu and --pmu.");
    if (optind == argc)
        return cli_usage_error("name an event, such as PAPI_L3_TCM.");
    return run(&request, argv + optind);
}
