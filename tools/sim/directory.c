#include "lib/base/sysfile.h"
#include "lib/base/tasks.h"
#include "tools/cli.h"
#include "tools/sim/simulation.h"
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LONGEST_DIRECTORY = 800 }; /* of its whole path, in bytes */

/* 0 unless a file of this name is a log. Valgrind names a core file after the log. */
static pid_t process_of_log(const char *name)
{
    char *end = NULL;
    const long process =
        anp_starts_with(name, SIM_LOG) ? strtol(name + strlen(SIM_LOG), &end, 10) : 0;

    return end && !*end ? (pid_t)process : 0;
}

void sim_directory_each_log(const char *path, void (*visit)(const char *log, void *data),
                            void *data)
{
    struct dirent **entries = NULL;
    const int count = anp_list_directory(path, &entries);

    for (int i = 0; i < count; i++) {
        if (!process_of_log(entries[i]->d_name))
            continue;

        char *log = cli_format("%s/%s", path, entries[i]->d_name);
        visit(log, data);
        free(log);
    }
    if (count >= 0)
        anp_free_entries(entries, count);
}

static void note_if_running(const char *log, void *running)
{
    struct anp_task task;
    const pid_t process = process_of_log(anp_file_name(log));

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

    sim_directory_each_log(path, note_if_running, &running);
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
    char *path = absolute ? cli_format("%s/anypapi-sim-XXXXXX", absolute) : NULL;
    const bool is_too_long = path && strlen(path) > LONGEST_DIRECTORY;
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
