/* anypapi run: starts a program that was linked against PAPI on the drop-in. */
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include <errno.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

static const char help[] =
    "Usage: anypapi run [-b BACKEND] [--caches LIST] [--] PROGRAM [ARGUMENT]...\n"
    "Runs a program that is dynamically linked against PAPI 5.6 to 7.3 on the drop-in libpapi.\n"
    "Its children run on the drop-in too. With -b sim, it runs any program that uses PAPI or\n"
    "anypapi on a simulated CPU, which needs Valgrind and no hardware counters.\n\n"
    "Options:\n"
    "  -b, --backend BACKEND  " CLI_BACKENDS "; the default is ANYPAPI_BACKEND, or else auto\n"
    "      --caches LIST      the simulated caches, such as D1=48K:12:64,LL=32M:16:64\n"
    "  -h, --help             show this help\n\n"
    "The exit status is the program's; or 125 if anypapi fails, 126 if the program cannot be\n"
    "executed, and 127 if it is not found.\n\n"
    "Examples:\n"
    "  anypapi run -- ./solver input.dat\n"
    "  anypapi run -b sim -- ./solver small.dat\n"
    "  anypapi run -b perf -- mpirun -n 4 ./solver\n";

/* What the program would load if it ran by itself. Each is NULL if it would load none. */
struct own_libraries {
    char *papi;
    char *libpfm;
};

static int find_interpreter(struct dl_phdr_info *command, size_t size, void *path)
{
    (void)size;
    for (size_t i = 0; i < command->dlpi_phnum; i++)
        if (command->dlpi_phdr[i].p_type == PT_INTERP)
            *(char **)path = (char *)(command->dlpi_addr + command->dlpi_phdr[i].p_vaddr);
    return 1;
}

/* Takes the path from a line such as "\tlibpfm.so.4 => /usr/lib/libpfm.so.4 (0x7f...)". */
static void note_library(const char *line, const char *name, char **path)
{
    const char *start = strstr(line, " => /");
    const char *end = strrchr(line, '(');

    if (!*path && start && end > start && anp_starts_with(line + strspn(line, "\t "), name))
        *path = cli_format("%.*s", (int)(end - start - 5), start + 4);
}

/* Asks the dynamic loader, as ldd does. For a script it lists nothing. */
static void ask_loader(char *loader, char *file, struct own_libraries *own)
{
    char *line = NULL;
    size_t room = 0;
    pid_t child;
    FILE *listing = cli_spawn((char *[]){loader, "--list", file, NULL}, &child);

    if (!listing)
        return;
    while (getline(&line, &room, listing) > 0) {
        note_library(line, "libpapi.so", &own->papi);
        note_library(line, "libpfm.so", &own->libpfm);
    }
    free(line);
    cli_reap(listing, child);
}

static int note_shipped_libpfm(const anypapi_papi_info *papi, void *path)
{
    if (papi->own_libpfm[0])
        *(char **)path = cli_format("%s", papi->own_libpfm);
    return 0;
}

/* A drop-in, this one or another, has a link to libanypapi beside it. */
static bool is_dropin(const char *library)
{
    char *beside =
        cli_format("%.*s/libanypapi.so.0", (int)(strrchr(library, '/') - library), library);
    char target[2];
    const bool has_link =
        readlink(beside, target, sizeof target) == 2 && memcmp(target, "..", 2) == 0;

    free(beside);
    return has_link;
}

static void prepend(const char *variable, const char *value)
{
    const char *earlier = getenv(variable);
    char *joined =
        cli_format("%s%s%s", value, earlier && earlier[0] ? ":" : "", earlier ? earlier : "");

    (void)cli_need(setenv(variable, joined, 1) == 0 ? joined : NULL);
    free(joined);
}

/*
 * The program keeps the PAPI that it was built with, under the drop-in. A process has one libpfm4,
 * and that PAPI's may know CPUs that ours does not, so it is loaded first.
 */
static void keep_own_papi(const char *program)
{
    const char *chosen = getenv("ANYPAPI_PAPI_LIBRARY");
    struct own_libraries own = {NULL, NULL};
    char *file = chosen && chosen[0] ? NULL : cli_locate(program);
    char *loader = NULL;

    (void)dl_iterate_phdr(find_interpreter, &loader);
    if (file && loader)
        ask_loader(loader, file, &own);
    if (own.papi && !is_dropin(own.papi)) {
        prepend("ANYPAPI_PAPI_LIBRARY", own.papi);
    } else {
        free(own.libpfm);
        own.libpfm = NULL;
        (void)anypapi_with_papi(note_shipped_libpfm, &own.libpfm);
    }
    if (own.libpfm && !strpbrk(own.libpfm, " :"))
        prepend("LD_PRELOAD", own.libpfm);
    free(own.papi);
    free(own.libpfm);
    free(file);
}

/* The search path answers to each version's file name, and preloading beats a program's rpath. */
static bool use_dropin(const char *prefix, const char *program)
{
    char *directory = cli_format("%s/lib", prefix);
    char *library = cli_format("%s/libpapi.so", directory);
    bool usable = true;

    if (access(library, R_OK) < 0) {
        usable = cli_fail("cannot read %s: %s. Build anypapi with shared libraries.", library,
                          strerror(errno));
    } else if (strpbrk(library, " :")) {
        usable = cli_fail(
            "the loader cannot preload %s. Install it in a path with no space or colon.", library);
    } else {
        keep_own_papi(program);
        prepend("LD_LIBRARY_PATH", directory);
        prepend("LD_PRELOAD", library);
        /* AddressSanitizer objects to any preloading, though we replace nothing that it does. */
        prepend("ASAN_OPTIONS", "verify_asan_link_order=0");
    }
    free(library);
    free(directory);
    return usable;
}

int command_run(int argc, char **argv)
{
    static const struct option options[] = {{"backend", required_argument, NULL, 'b'},
                                            {"caches", required_argument, NULL, CLI_OPTION_OWN},
                                            {"help", no_argument, NULL, 'h'},
                                            {NULL, 0, NULL, 0}};
    uint32_t backend = ANYPAPI_BACKEND_DEFAULT;
    const char *caches = NULL;

    for (int option; (option = cli_next_option(argc, argv, "+b:h", options)) != -1;) {
        if (option == 'h')
            return cli_help(help);
        if (option == CLI_OPTION_OWN)
            caches = optarg;
        else if (option != 'b' || !cli_parse_backend(optarg, &backend))
            return CLI_EXIT_USAGE;
    }
    if (optind == argc)
        return cli_usage_error("name the program to run.");
    if (caches && !sim_choose_caches(caches, backend))
        return CLI_EXIT_USAGE;
    if (backend != ANYPAPI_BACKEND_DEFAULT) {
        (void)unsetenv("ANYPAPI_BACKEND");
        prepend("ANYPAPI_BACKEND", anypapi_backend_name((int)backend));
    }

    char *prefix = find_dropin_prefix();
    const bool ready = prefix && use_dropin(prefix, argv[optind]);
    free(prefix);
    if (!ready)
        return CLI_EXIT_NOT_RUN;
    if (sim_is_wanted(backend) && (caches || !sim_is_inside()))
        return sim_run(&argv[optind]);
    execvp(argv[optind], &argv[optind]);

    const int cause = errno;
    (void)cli_fail("cannot run \"%s\": %s.", argv[optind], strerror(cause));
    return cause == ENOENT ? CLI_EXIT_NOT_FOUND : CLI_EXIT_CANNOT_EXECUTE;
}
