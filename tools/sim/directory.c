#include "tools/sim/directory.h"
#include "lib/base/simulator.h"
#include "lib/base/sysfile.h"
#include "lib/base/tasks.h"
#include "tools/cli.h"
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

pid_t sim_process_of_log(const char *name)
{
    if (!anp_starts_with(name, ANP_SIM_LOG))
        return 0;
    name += strlen(ANP_SIM_LOG);

    /* Valgrind names a core file after the log. */
    const pid_t process = (pid_t)anp_sim_take_number(&name);
    return !*name || (anp_starts_with(name, ANP_SIM_LOG_RENAMED) && !strchr(name, '.')) ? process
                                                                                        : 0;
}

size_t sim_directory_each_log(const char *path, void (*visit)(const char *log, void *data),
                              void *data)
{
    struct dirent **entries = NULL;
    const int count = anp_list_directory(path, &entries);
    size_t logs = 0;

    for (int i = 0; i < count; i++) {
        if (!sim_process_of_log(entries[i]->d_name))
            continue;

        char *log = cli_format("%s/%s", path, entries[i]->d_name);
        if (visit)
            visit(log, data);
        free(log);
        logs++;
    }
    if (count >= 0)
        anp_free_entries(entries, count);
    return logs;
}

static void note_if_running(const char *log, void *running)
{
    struct anp_task task;
    const pid_t process = sim_process_of_log(strrchr(log, '/') + 1);

    if (anp_read_task(process, &task) == 0 && (task.state != 'Z' || task.threads > 1))
        *(bool *)running = true;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    (void)place;
    (void)remove(path);
    return 0;
}

/* Valgrind ends a process that forks or execs once it cannot make a log. */
static bool remove_if_unused(const char *path)
{
    bool running = false;

    (void)sim_directory_each_log(path, note_if_running, &running);
    if (!running)
        (void)nftw(path, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    return !running;
}

/* It must not keep open a pipe for whose end someone waits. */
static void close_all_but(int kept)
{
    struct dirent **entries = NULL;
    const int count = anp_list_directory("/proc/self/fd", &entries);

    for (int i = 0; i < count; i++) {
        const int fd = (int)strtol(entries[i]->d_name, NULL, 10);

        if (fd != kept)
            close(fd);
    }
}

/* The pipe ends when the command does, however that comes about. */
__attribute__((noreturn)) static void clean_up_afterwards(const char *path, int pipe_end)
{
    char nothing;

    close_all_but(pipe_end);
    if (chdir("/") == 0 && read(pipe_end, &nothing, 1) == 0 && access(path, F_OK) == 0) {
        do
            sleep(1);
        while (!remove_if_unused(path));
    }
    _exit(EXIT_SUCCESS);
}

/* In a session of its own, it is spared the signals that go to the program's process group. */
static bool start_cleaner(const char *path)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) < 0)
        return false;

    const pid_t child = fork();
    if (child == 0) {
        if (setsid() >= 0 && fork() == 0)
            clean_up_afterwards(path, ends[0]);
        _exit(EXIT_SUCCESS);
    }
    close(ends[0]);
    if (child > 0)
        (void)waitpid(child, NULL, 0);
    return child > 0;
}

char *sim_directory_create(void)
{
    const char *chosen = anp_or_empty(getenv("TMPDIR"));
    const char *parent = chosen[0] ? chosen : "/tmp";
    char *absolute = realpath(parent, NULL);
    char *path = absolute ? cli_format("%s/" ANP_SIM_DIRECTORY "XXXXXX", absolute) : NULL;
    const bool is_too_long = path && strlen(path) > ANP_SIM_LONGEST_DIRECTORY;
    const bool made = path && !is_too_long && mkdtemp(path);

    if (!made || !start_cleaner(path)) {
        (void)cli_fail("cannot make the simulator's directory in %s: %s. Set TMPDIR to another.",
                       parent, strerror(is_too_long ? ENAMETOOLONG : errno));
        if (made)
            (void)rmdir(path);
        free(path);
        path = NULL;
    }
    free(absolute);
    return path;
}

void sim_directory_release(char *path)
{
    if (path)
        (void)remove_if_unused(path);
    free(path);
}
