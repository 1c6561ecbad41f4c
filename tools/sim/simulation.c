#include "tools/sim/simulation.h"
#include "tools/cli.h"
#include "tools/stat/workload.h"
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const common_options[] = {
    "--tool=anypapi",
    "--command-line-only=yes", /* a user's .valgrindrc must not change the counts */
    "--quiet",
    "--sigill-diagnostics=yes",
    "--vgdb=no", /* or it leaves pipes in /tmp after SIGKILL */
    "--trace-children=yes",
    "--fair-sched=try", /* or a thread that spins can starve the one that it waits for */
    "--sim-hints=fallback-llsc", /* or writing the trace could make arm64's atomic loops fail */
    "--show-below-main=yes",
};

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

/* In the name of its log, Valgrind expands %p to the process's id, and %% to a percent sign. */
static char *log_option(const char *directory)
{
    struct anp_text text = {0};

    anp_text_add(&text, "--log-file=");
    for (const char *at = directory; *at; at++)
        anp_text_add(&text, "%c%s", *at, *at == '%' ? "%" : "");
    anp_text_add(&text, "/" SIM_LOG "%%p");
    return cli_need(text.failed ? NULL : text.data);
}

static void add_options(struct simulation *simulation)
{
    struct rlimit stack = {RLIM_INFINITY, RLIM_INFINITY};

    for (size_t i = 0; i < ANP_LENGTH(common_options); i++)
        add_word(simulation, cli_format("%s", common_options[i]));
    (void)getrlimit(RLIMIT_STACK, &stack);
    add_word(simulation, cli_format("--main-stacksize=%llu",
                                    (unsigned long long)anp_sim_stack_bytes(stack.rlim_cur)));
    add_word(simulation, log_option(simulation->directory));
    add_word(simulation, cli_format(ANP_SIM_DIRECTORY_OPTION "=%s", simulation->directory));
}

/* The room is taken now, as a full disk would later end the program with SIGBUS. -1 on failure. */
static int create_file(const char *directory, const char *name, off_t bytes)
{
    char *path = cli_format("%s/%s", directory, name);
    const int file = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    const int error = file < 0 ? errno : bytes ? posix_fallocate(file, 0, bytes) : 0;

    if (error)
        (void)cli_fail("cannot write to %s: %s. Set TMPDIR to another directory.", path,
                       strerror(error));
    if (error && file >= 0)
        close(file);
    free(path);
    return error ? -1 : file;
}

static bool create_files(struct simulation *simulation, enum sim_purpose purpose)
{
    const int functions = create_file(simulation->directory, ANP_SIM_FUNCTIONS_FILE, 0);

    if (functions < 0)
        return false;
    close(functions);

    const int file =
        create_file(simulation->directory, ANP_SIM_SHARED_FILE, sizeof *simulation->shared);
    if (file < 0)
        return false;

    struct anp_sim_shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    if (shared == MAP_FAILED)
        return cli_fail("cannot map a file in %s. Set TMPDIR to another directory.",
                        simulation->directory);
    shared->model = ANP_SIM_MODEL;
    /* For a command, the backend adds the parts that its events need. */
    shared->parts = purpose == SIM_FOR_READS ? ANP_SIM_EVERYTHING : 0;
    shared->counts_command = purpose != SIM_FOR_READS;
    shared->counts_functions = purpose == SIM_FOR_FUNCTIONS;
    shared->geometry = simulation->geometry;
    shared->unfinished = 1;
    simulation->shared = shared;
    return true;
}

#ifdef VALGRIND_VERSION
/* What "valgrind --version" prints. The caller frees it. */
static char *version_of(char *valgrind)
{
    char line[64] = "";
    pid_t child;
    FILE *output = cli_spawn(
        (char *[]){valgrind, "--command-line-only=yes", "--tool=none", "--version", NULL}, &child);

    if (output) {
        if (!fgets(line, sizeof line, output))
            line[0] = '\0';
        cli_reap(output, child);
    }
    return cli_format("%s", anp_trim(line));
}

static char *find_simulator(void)
{
    return cli_find_installed(INSTALLED_SIMULATOR, "simulator", "anypapi-" VALGRIND_PLATFORM);
}

/* The simulator holds the core of the Valgrind that it was built with, and uses that one's files.
 */
static char *check_valgrind(char *valgrind)
{
    char *version = version_of(valgrind);
    char *directory = find_simulator();
    char *preload =
        cli_format("%s/vgpreload_core-" VALGRIND_PLATFORM ".so", anp_or_empty(directory));
    char *problem = NULL;

    if (!directory)
        problem =
            cli_format("the simulator is not in %s. Install anypapi again.", INSTALLED_SIMULATOR);
    else if (strcmp(version, "valgrind-" VALGRIND_VERSION) != 0)
        problem = cli_format(
            "the simulator was built for Valgrind " VALGRIND_VERSION
            ", but %s is \"%s\". Put the matching Valgrind first in PATH, or build anypapi again.",
            valgrind, version);
    else if (access(preload, R_OK) < 0)
        problem = cli_format("the Valgrind that the simulator was built with is gone, as %s leads "
                             "nowhere. Build anypapi again.",
                             preload);
    else if (strpbrk(directory, " :"))
        problem = cli_format(
            "the loader cannot preload %s. Install it in a path with no space or colon.", preload);
    free(preload);
    free(directory);
    free(version);
    return problem;
}
#else
static char *find_simulator(void)
{
    return NULL;
}

static char *check_valgrind(const char *valgrind)
{
    (void)valgrind;
    return cli_format("this anypapi was built without the simulator, which needs Valgrind's "
                      "headers and libraries for x86-64 or arm64. Install them, with \"apt install "
                      "valgrind\" or \"dnf install valgrind-tools-devel\", and build it again.");
}
#endif

char *sim_find_valgrind(char **problem)
{
    /* Where the environment was cleared, that of the build may be in no usual place. */
    char *valgrind = getenv("PATH") ? NULL : cli_locate(BUILT_VALGRIND);

    if (!valgrind)
        valgrind = cli_locate("valgrind");
    *problem =
        valgrind
            ? check_valgrind(valgrind)
            : cli_format("the sim backend needs Valgrind, which is not in PATH. Install it, for "
                         "example with \"apt install valgrind\" or \"dnf install valgrind\".");
    if (!*problem)
        return valgrind;
    free(valgrind);
    return NULL;
}

static bool add_valgrind(struct simulation *simulation)
{
    char *problem;
    char *valgrind = sim_find_valgrind(&problem);

    if (!valgrind) {
        (void)cli_fail("%s", problem);
        free(problem);
        return false;
    }

    char *directory = cli_need(find_simulator());
    add_word(simulation, valgrind);
    set_variable("VALGRIND_LIB", directory);
    free(directory);
    return true;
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
    if (anp_sim_ask(ANP_IS_VALGRIND_THERE, 0, 0))
        return cli_fail("one simulation cannot run inside another. Run this command by itself.");
    /* Before VALGRIND_LIB is ours, with which Valgrind could not say its version. */
    (void)unsetenv("VALGRIND_LIB");
    if (!sim_geometry(&simulation->geometry) || !add_valgrind(simulation))
        return false;
    if (!getenv(SIM_WAIT_VARIABLE))
        set_variable(SIM_WAIT_VARIABLE, SIM_WAIT_POLICY);
    simulation->directory = sim_directory_create();
    if (!simulation->directory)
        return false;
    limit_descriptors();
    add_options(simulation);
    add_word(simulation, cli_format("--"));
    for (; *command; command++)
        add_word(simulation, cli_format("%s", *command));
    add_word(simulation, NULL);
    return create_files(simulation, purpose);
}

int sim_prepare(struct simulation *simulation, char **command, enum sim_purpose purpose)
{
    *simulation = (struct simulation){0};
    return set_up(simulation, command, purpose) ? check_runnable(command[0]) : CLI_EXIT_NOT_RUN;
}

bool sim_show_to_backend(const struct simulation *simulation)
{
    char *path = cli_format("%s/" ANP_SIM_SHARED_FILE, simulation->directory);
    const bool is_set = setenv(ANP_SIM_TOTALS_VARIABLE, path, 1) == 0;

    free(path);
    return is_set || cli_fail("cannot set a variable: %s.", strerror(errno));
}

void sim_finish(struct simulation *simulation)
{
    if (simulation->directory)
        sim_relay_messages(simulation->directory);
    if (simulation->shared)
        (void)munmap(simulation->shared, sizeof *simulation->shared);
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
