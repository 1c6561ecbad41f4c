/* anypapi import: its options, and the CPUs that it works for. */
#include "lib/base/error.h"
#include "lib/base/pmus.h"
#include "lib/report/escape.h"
#include "tools/cli.h"
#include "tools/import/import.h"
#include <stdarg.h>
#include <string.h>
#include <strings.h>

static const char help[] =
    "Usage: anypapi import [--cpu ID] PATH...\n"
    "Reads a vendor's tables of events, and prints definitions of their names for\n"
    "PAPI_USER_EVENTS_FILE. The tables are the JSON of Intel's perfmon repository or\n"
    "of Linux's tools/perf/pmu-events. A PATH is a file, a folder, or a tree with its\n"
    "mapfile.csv, which says which tables are this CPU's.\n\n"
    "      --cpu ID  import for another CPU, such as GenuineIntel-6-CF,\n"
    "                AuthenticAMD-26-2 or 0x410fd840; GenuineIntel-6-97/cpu_atom\n"
    "                is one kind of core of a hybrid CPU\n"
    "  -h, --help    show this help\n\n"
    "Examples:\n"
    "  anypapi import perfmon > events.csv\n"
    "  anypapi import --cpu AuthenticAMD-26-2 linux/tools/perf/pmu-events >> events.csv\n";

enum { CPU_OPTION = CLI_OPTION_OWN };

static const struct option options[] = {
    {"cpu", required_argument, NULL, CPU_OPTION},
    {"help", no_argument, NULL, 'h'},
    {0},
};

bool import_fail(const char *format, ...)
{
    va_list arguments;
    char *text = NULL;

    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    anp_print(stderr, "anypapi import: ");
    anp_put_text(stderr, cli_need(length < 0 ? NULL : text));
    anp_print(stderr, "\n");
    free(text);
    return false;
}

const char *import_kind_named(const char *name)
{
    static const char *const kinds[][2] = {
        {"cpu_core", "Core"}, {"cpu_atom", "Atom"}, {"cpu_lowpower", "LowPower_Atom"}};

    for (size_t i = 0; i < ANP_LENGTH(kinds); i++)
        if (strcasecmp(name, kinds[i][0]) == 0 || strcasecmp(name, kinds[i][1]) == 0)
            return kinds[i][0];
    return NULL;
}

#ifdef HAVE_JANSSON

/* A table of one kind of core would give wrong counts on the other, and need not say which kind
 * it is for. These are the models with "hybridcore" rows in Intel's mapfile.csv. */
static bool is_hybrid_model(const struct anp_cpu_id *cpu)
{
    return anp_cpu_id_matches(
               cpu, "GenuineIntel-(6-(97|9A|AA|AC|B5|B7|BA|BD|BF|C5|C6|CC|D5|E5)|18-[13])") > 0;
}

static bool take_named_cpu(const char *text, struct import *import)
{
    char *id = cli_format("%.*s", (int)strcspn(text, "/"), text);
    const char *slash = strchr(text, '/');
    const int result = anp_parse_cpu_id(id, &import->cpu);

    free(id);
    if (result < 0)
        return import_fail("%s", anypapi_last_error());
    import->was_named = true;
    import->hybrid = is_hybrid_model(&import->cpu);
    import->kind = slash ? import_kind_named(slash + 1) : NULL;
    if (slash && (!import->kind || import->cpu.midr))
        return import_fail("\"%s\" is no kind of core. Intel's are cpu_core, cpu_atom and "
                           "cpu_lowpower, and each of Arm's has an identity of its own.",
                           slash + 1);
    return true;
}

/* One import for each identity: an Arm machine can have several. */
static bool take_this_machine(struct import *imports, size_t *count)
{
    const struct anp_core_kinds *kinds = NULL;

    if (anp_core_kinds(&kinds) < 0)
        return import_fail("%s", anypapi_last_error());
    *count = 0;
    for (size_t i = 0; i < kinds->count; i++) {
        const struct anp_core_kind *kind = &kinds->all[i];
        size_t at = 0;

        if (!kind->id.text[0])
            return import_fail("this CPU does not tell its identity. Name it with --cpu.");
        while (at < *count && strcmp(imports[at].cpu.text, kind->id.text) != 0)
            at++;
        *count += at == *count;
        imports[at].cpu = kind->id;
        imports[at].hybrid =
            kind->pmu ? import_kind_named(kind->pmu->name) != NULL : is_hybrid_model(&kind->id);
    }
    for (size_t i = 0; i < *count; i++)
        imports[i].has_siblings = *count > 1;
    return true;
}

static bool gather(struct import *import, char **paths)
{
    const bool keeps_stepping =
        import->was_named && !import->cpu.midr && import->cpu.stepping != ANP_ANY_STEPPING;
    bool done = true;

    for (; done && *paths; paths++)
        done = import_path(import, *paths);
    if (!import->steppings)
        import->steppings =
            keeps_stepping ? (uint16_t)(1U << import->cpu.stepping) : IMPORT_EVERY_STEPPING;
    return done && import_settle(import);
}

/* Nothing is printed until every table has been read. */
static int run(const char *cpu, char **paths)
{
    struct import imports[ANP_MAX_CORE_KINDS] = {0};
    size_t count = 1;

    if (cpu && !take_named_cpu(cpu, imports))
        return CLI_EXIT_USAGE;

    bool done = cpu || take_this_machine(imports, &count);
    for (size_t i = 0; done && i < count; i++)
        done = gather(&imports[i], paths);
    for (size_t i = 0; i < count; i++) {
        if (done) {
            import_print(&imports[i]);
            import_report(&imports[i]);
        }
        import_free(&imports[i]);
    }
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

#else

static int run(const char *cpu, char **paths)
{
    (void)cpu;
    (void)paths;
    (void)cli_fail("this anypapi was built without Jansson, which it needs to read JSON. Install "
                   "libjansson-dev and build it again.");
    return EXIT_FAILURE;
}

#endif

int command_import(int argc, char **argv)
{
    const char *cpu = NULL;

    for (int option; (option = cli_next_option(argc, argv, "h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (option == '?')
            return CLI_EXIT_USAGE;
        if (cpu)
            return cli_usage_error("--cpu takes one CPU. Import for each in turn, into one file.");
        cpu = optarg;
    }
    if (optind == argc)
        return cli_usage_error("name a file or a folder of event tables.");
    return run(cpu, argv + optind);
}
