#include "tools/sim/simulation.h"
#include "lib/base/valgrind.h"
#include "tools/cli.h"
#include "tools/sim/directory.h"
#include "tools/sim/totals.h"
#include "tools/stat/workload.h"
#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const common_options[] = {
    "--tool=callgrind",
    "--command-line-only=yes", /* a user's .valgrindrc must not change the counts */
    "--quiet",
    "--sigill-diagnostics=yes",
    "--vgdb=no", /* or it leaves pipes in /tmp after SIGKILL */
    "--trace-children=yes",
    "--fair-sched=try", /* or a thread that spins can starve the one that it waits for */
    "--px-default=allregs-at-each-insn", /* or a load whose value goes unused is dropped */
    "--px-file-backed=allregs-at-each-insn",
    "--cache-sim=yes",
    "--branch-sim=yes",
};

/* Callgrind forgets its costs at an exec, and a forked child inherits them. Writing them out just
 * before either clears them, so that each is counted once. */
static const char *const forks_and_execs[] = {"fork",         "_Fork",  "vfork",    "clone",
                                              "posix_spawn*", "execve", "execveat", "fexecve"};

bool sim_is_wanted(uint32_t backend)
{
    return (backend ? (int)backend : anypapi_backend_named(NULL)) == ANYPAPI_BACKEND_SIM;
}

static bool parse_geometry(const char *list, struct anp_sim_geometry *geometry)
{
    return anp_sim_parse_geometry(list, geometry) == 0 || cli_fail("%s", anypapi_last_error());
}

static void set_variable(const char *name, const char *value)
{
    if (setenv(name, value, 1) < 0)
        (void)cli_need(NULL);
}

bool sim_choose_caches(const char *list, uint32_t backend)
{
    struct anp_sim_geometry geometry;

    if (!sim_is_wanted(backend))
        return cli_fail("--caches describes the simulated caches. Add -b sim.");
    if (!parse_geometry(list, &geometry))
        return false;
    set_variable(ANP_SIM_CACHES_VARIABLE, geometry.text);
    return true;
}

bool sim_geometry(struct anp_sim_geometry *geometry)
{
    return parse_geometry(NULL, geometry);
}

bool sim_is_inside(void)
{
    const anypapi_options options = {sizeof options, .backend = ANYPAPI_BACKEND_SIM};
    anypapi_set *set = anypapi_open("instructions", &options);
    const bool opened = set != NULL;

    anypapi_close(set);
    return opened;
}

/* Valgrind would report this too, but then it could not be told from the command's own failure. */
static int check_runnable(const char *name)
{
    char *file = cli_locate(name);
    struct stat status;
    int error = ENOENT;

    /* Valgrind has to read it as well. */
    if (file && stat(file, &status) == 0)
        error = S_ISREG(status.st_mode) && access(file, R_OK | X_OK) == 0 ? 0 : EACCES;
    free(file);
    if (!error)
        return 0;
    (void)cli_fail("cannot run \"%s\": %s.", name, strerror(error));
    return error == ENOENT ? CLI_EXIT_NOT_FOUND : CLI_EXIT_CANNOT_EXECUTE;
}

static void add_word(struct simulation *simulation, char *word)
{
    *(char **)cli_need(anp_append(&simulation->command, &simulation->word_count, sizeof word)) =
        word;
}

/* In the name of a file, Valgrind expands %p to the process's id, and %% to a percent sign. */
static void add_file_option(struct simulation *simulation, const char *option, const char *name)
{
    struct anp_text text = {0};

    anp_text_add(&text, "%s=", option);
    for (const char *at = simulation->directory; *at; at++)
        anp_text_add(&text, "%c%s", *at, *at == '%' ? "%" : "");
    anp_text_add(&text, "/%s%%p", name);
    add_word(simulation, cli_need(text.failed ? NULL : text.data));
}

static void add_options(struct simulation *simulation, enum sim_purpose purpose)
{
    for (size_t i = 0; i < ANP_LENGTH(common_options); i++)
        add_word(simulation, cli_format("%s", common_options[i]));
    for (size_t i = 0; i < ANP_SIM_LEVELS; i++) {
        const struct anp_sim_cache *cache = &simulation->geometry.caches[i];

        add_word(simulation, cli_format("--%s=%u,%u,%u", cache->name, cache->bytes, cache->ways,
                                        cache->line_bytes));
    }
    add_file_option(simulation, "--log-file", ANP_SIM_LOG);
    if (purpose == SIM_FOR_READS) {
        add_word(simulation, cli_format("--callgrind-out-file=/dev/null"));
        add_word(simulation, cli_format("--combine-dumps=yes"));
        return;
    }
    add_file_option(simulation, "--callgrind-out-file", SIM_DUMP);
    for (size_t i = 0; i < ANP_LENGTH(forks_and_execs); i++)
        add_word(simulation, cli_format("--dump-before=%s", forks_and_execs[i]));
}

static bool write_geometry(const char *directory, const struct anp_sim_geometry *geometry)
{
    char *path = cli_format("%s/" ANP_SIM_GEOMETRY, directory);
    FILE *file = fopen(path, "we");
    const bool written = file && (fputs(geometry->text, file) >= 0) + (fclose(file) == 0) == 2;

    if (!written)
        (void)cli_fail("cannot write to %s: %s. Set TMPDIR to another directory.", path,
                       strerror(errno));
    free(path);
    return written;
}

/* Valgrind puts its descriptors at the limit, and cannot start with the billion that some
 * containers allow. */
static void limit_descriptors(void)
{
    enum { MOST_DESCRIPTORS = 16384 };
    struct rlimit files;

    if (getrlimit(RLIMIT_NOFILE, &files) == 0 && files.rlim_cur > MOST_DESCRIPTORS) {
        files.rlim_cur = MOST_DESCRIPTORS;
        (void)setrlimit(RLIMIT_NOFILE, &files);
    }
}

static bool set_up(struct simulation *simulation, char **command, enum sim_purpose purpose)
{
    if (anp_ask_valgrind(ANP_IS_VALGRIND_THERE, NULL))
        return cli_fail("one simulation cannot run inside another. Run this command by itself.");
    if (!sim_geometry(&simulation->geometry))
        return false;

    char *valgrind = cli_locate("valgrind");
    if (!valgrind)
        return cli_fail("the sim backend needs Valgrind, which is not in PATH. Install it, for "
                        "example with \"apt install valgrind\" or \"dnf install valgrind\".");
    add_word(simulation, valgrind);
    simulation->directory = sim_directory_create();
    if (!simulation->directory)
        return false;
    limit_descriptors();
    add_options(simulation, purpose);
    add_word(simulation, cli_format("--"));
    for (; *command; command++)
        add_word(simulation, cli_format("%s", *command));
    add_word(simulation, NULL);
    return purpose != SIM_FOR_READS || write_geometry(simulation->directory, &simulation->geometry);
}

int sim_prepare(struct simulation *simulation, char **command, enum sim_purpose purpose)
{
    *simulation = (struct simulation){0};
    return set_up(simulation, command, purpose) ? check_runnable(command[0]) : CLI_EXIT_NOT_RUN;
}

void sim_finish(struct simulation *simulation)
{
    if (simulation->directory)
        sim_relay_messages(simulation->directory);
    sim_directory_release(simulation->directory);
    for (size_t i = 0; i < simulation->word_count; i++)
        free(simulation->command[i]);
    free(simulation->command);
    *simulation = (struct simulation){0};
}

static void die_of(int number)
{
    sigset_t only;

    /* A core file of ours would only mislead. */
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    (void)signal(number, SIG_DFL);
    sigemptyset(&only);
    sigaddset(&only, number);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    (void)raise(number);
}

static int run_and_wait(struct workload *workload, char **command)
{
    int status = CLI_EXIT_NOT_RUN;

    if (workload_prepare(workload, command, NULL)) {
        workload_forward_more_signals(workload);
        status = workload_release(workload);
        status = status ? status : workload_wait(workload, 0);
    }
    workload_finish(workload);
    return status;
}

int sim_run(char **command)
{
    struct simulation simulation;
    struct workload workload = {0};
    int status = sim_prepare(&simulation, command, SIM_FOR_READS);

    set_variable("ANYPAPI_BACKEND", "sim");
    /* Or the first count would include the loader's search for the function that stops it. */
    if (!getenv("LD_BIND_NOW"))
        set_variable("LD_BIND_NOW", "1");
    if (status == 0)
        status = run_and_wait(&workload, simulation.command);
    sim_finish(&simulation);
    if (workload.fatal_signal)
        die_of(workload.fatal_signal);
    return status;
}

int sim_run_self(char **arguments)
{
    size_t count = 0;

    while (arguments[count])
        count++;

    char **command = cli_need(calloc(count + 2, sizeof *command));
    command[0] = cli_need(realpath("/proc/self/exe", NULL));
    memcpy(command + 1, arguments, count * sizeof *command);

    const int status = sim_run(command);
    free(command[0]);
    free(command);
    return status;
}
