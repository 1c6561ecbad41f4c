/* anypapi explain: its options, and gathering the definitions. */
#include "tools/commands.h"
#include "tools/event_list.h"
#include "tools/explain/explain.h"
#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: anypapi explain [OPTION]... EVENT...\n"
    "Shows what each name stands for: its formula, whether that is exact, its name on\n"
    "each backend, what the kernel is asked for, and the same for \"perf stat -e\".\n"
    "An EVENT may also be a list, or @FILE.\n\n"
    "      --pmu NAME  answer for another CPU of this architecture, by libpfm4's name\n"
    "      --json      print JSON\n"
    "  -h, --help      show this help\n\n"
    "Examples:\n"
    "  anypapi explain PAPI_L3_TCM cycles:u\n"
    "  anypapi explain --pmu skx PAPI_PRF_DM\n"
    "  anypapi explain --json LLC-load-misses | jq '.events[].perf.terms[].attr'\n";

#if defined(__x86_64__) || defined(__i386__)
#define PMU_EXAMPLES "hsw_ep, skx, icx, spr, amd64_fam17h_zen2 or amd64_fam19h_zen3"
#elif defined(__aarch64__)
#define PMU_EXAMPLES "arm_ac53, arm_ac57, arm_n1 or arm_n2"
#else
#define PMU_EXAMPLES "the one that \"anypapi doctor\" shows on that machine"
#endif

enum { PMU_OPTION = CLI_OPTION_OWN };

static const struct option options[] = {
    {"pmu", required_argument, NULL, PMU_OPTION},
    {"json", no_argument, NULL, CLI_OPTION_JSON},
    {"help", no_argument, NULL, 'h'},
    {0},
};

struct request {
    const char *pmu;
    bool json;
    struct explanation *explanations;
    size_t count;
};

/* libpfm4 reads the variable once, so this must be the first use of the library's names. */
static bool force_pmu(const char *name)
{
    anypapi_machine_info machine = {.size = sizeof machine};

    if (setenv("LIBPFM_FORCE_PMU", name, 1) < 0)
        return cli_fail("out of memory.");
    if (anypapi_describe_machine(&machine) < 0)
        return cli_fail_library();
    /* libpfm4 takes the first PMU whose name begins so, which may be another CPU. */
    if (name[0] && strcasecmp(machine.libpfm_pmu, name) == 0)
        return true;
    return cli_fail("libpfm4 has no core PMU \"%s\" on this architecture. Use a name such as %s.",
                    name, name[0] && machine.libpfm_pmu[0] ? machine.libpfm_pmu : PMU_EXAMPLES);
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

static char *spell_for_perf(const struct definition *direct)
{
    char *list = cli_format("%s", "");

    for (size_t i = 0; direct->event && i < direct->info.terms; i++)
        cli_append(&list, ",", direct->terms[i].perf);
    return list;
}

static struct definition *definition_on(const struct explanation *explanation, int backend)
{
    return &explanation->definitions[backend - CLI_FIRST_BACKEND];
}

/* A trial shows which backend would count it. Without one that worked, the direct one says more. */
static const struct definition *choose(const struct explanation *explanation)
{
    const int preferred[] = {explanation->trial.backend, ANYPAPI_BACKEND_PERF};

    for (size_t i = 0; i < ANP_LENGTH(preferred); i++)
        if (preferred[i] && definition_on(explanation, preferred[i])->event)
            return definition_on(explanation, preferred[i]);
    for (size_t i = 0; i < explanation->definition_count; i++)
        if (explanation->definitions[i].event)
            return &explanation->definitions[i];
    return NULL;
}

static void explain(struct explanation *explanation, bool on_this_cpu)
{
    for (int id = CLI_FIRST_BACKEND; cli_is_backend(id); id++) {
        struct definition *definition = cli_need(anp_append(
            &explanation->definitions, &explanation->definition_count, sizeof *definition));

        *definition = define(explanation->name, id);
    }

    const struct definition *direct = definition_on(explanation, ANYPAPI_BACKEND_PERF);
    struct definition *papi = definition_on(explanation, ANYPAPI_BACKEND_PAPI);
    if (!on_this_cpu && !papi->event && direct->event &&
        direct->info.kind == ANYPAPI_KIND_GENERIC) {
        free(papi->reason);
        papi->reason =
            cli_format("--pmu hides the kernel's generic events from PAPI. Ask without it.");
    }
    explanation->perf = spell_for_perf(direct);
    explanation->tried = on_this_cpu;
    if (on_this_cpu)
        explanation->trial = trial_run(explanation->name, ANYPAPI_BACKEND_DEFAULT);
    explanation->chosen = choose(explanation);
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

    for (size_t i = 0; i < request->count; i++) {
        struct explanation *explanation = &request->explanations[i];

        explain(explanation, !request->pmu);
        if (!explanation->chosen) {
            all_defined = cli_fail("\"%s\": %s", explanation->name,
                                   definition_on(explanation, ANYPAPI_BACKEND_PERF)->reason);
        } else if (!request->json) {
            explain_print_text(explanation);
            (void)fputs(i + 1 < request->count ? "\n" : "", stdout);
            (void)fflush(stdout);
        }
    }
    if (request->json)
        explain_print_json(request->explanations, request->count, request->pmu);
    return all_defined;
}

static int run(struct request *request, char **arguments)
{
    const bool done = (!request->pmu || force_pmu(request->pmu)) && cli_check_definitions() &&
                      gather_names(request, arguments) && explain_all(request);

    for (size_t i = 0; i < request->count; i++) {
        struct explanation *explanation = &request->explanations[i];

        for (size_t k = 0; k < explanation->definition_count; k++)
            free_definition(&explanation->definitions[k]);
        free(explanation->definitions);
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

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (option == '?')
            return CLI_EXIT_USAGE;
        if (option == PMU_OPTION)
            request.pmu = optarg;
        request.json |= option == CLI_OPTION_JSON;
    }
    if (optind == argc)
        return cli_usage_error("name an event, such as PAPI_L3_TCM.");
    return run(&request, argv + optind);
}
