/* The numbers of a process's dumps start again after an exec. So a thread takes each dump as soon
 * as it is written, before another can replace it. That also keeps the directory small. */
#include "tools/sim/totals.h"
#include "tools/cli.h"
#include "tools/sim/directory.h"
#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

/* The line of totals is a dump's last. */
static bool read_dump(const char *path, uint64_t costs[ANP_SIM_COSTS])
{
    static const char key[] = "\ntotals: ";
    char tail[512] = "";
    const off_t room = sizeof tail - 1;
    const int file = open(path, O_RDONLY | O_CLOEXEC);

    if (file < 0)
        return false;

    const off_t size = lseek(file, 0, SEEK_END);
    const ssize_t length = pread(file, tail, (size_t)room, size > room ? size - room : 0);
    const char *line = length > 0 && tail[length - 1] == '\n' ? strstr(tail, key) : NULL;
    close(file);
    if (line)
        anp_sim_parse_costs(line + strlen(key), costs);
    return line != NULL;
}

/* Callgrind numbers the blocks of code that it runs. A forked child goes on from its parent's last
 * dump, and a new program starts from 0. */
static bool begins_a_program(const char *path)
{
    static const char key[] = "desc: Timerange: Basic block ";
    FILE *file = fopen(path, "re");
    char *line = NULL;
    size_t room = 0;
    bool found = false;

    while (file && !found && getline(&line, &room, file) > 0)
        found = anp_starts_with(line, key);

    const bool begins = found && line[strlen(key)] == '0';
    free(line);
    if (file)
        (void)fclose(file);
    return begins;
}

static void take_dump(struct sim_totals *totals, const char *name)
{
    char *path = cli_format("%s/%s", totals->directory, name);
    char *rest;
    const long process = strtol(name + strlen(SIM_DUMP), &rest, 10);
    const bool is_last = *rest == '\0';
    uint64_t costs[ANP_SIM_COSTS];

    if (read_dump(path, costs)) {
        for (size_t i = 0; i < ANP_SIM_COSTS; i++)
            totals->costs[i] += costs[i];
        totals->programs += begins_a_program(path);
        totals->ended += is_last;
        totals->has_command |= is_last && process == totals->command;
        (void)unlink(path);
    } else {
        /* Callgrind creates the last dump's file early, and leaves it empty until the end. */
        totals->has_gap |= !is_last;
    }
    free(path);
}

static void *take_dumps(void *data)
{
    struct sim_totals *totals = data;
    _Alignas(struct inotify_event) char events[4096];

    for (ssize_t length; (length = read(totals->watch, events, sizeof events)) > 0;) {
        for (const char *at = events; at < events + length;) {
            const struct inotify_event *event = (const void *)at;

            if (event->mask & IN_IGNORED)
                return NULL;
            totals->has_gap |= (event->mask & IN_Q_OVERFLOW) != 0;
            if (event->mask & IN_OPEN && event->len && sim_process_of_log(event->name))
                totals->log_openings++;
            if ((event->mask & IN_CLOSE_WRITE) && anp_starts_with(event->name, SIM_DUMP))
                take_dump(totals, event->name);
            at += sizeof *event + event->len;
        }
    }
    totals->has_gap = true;
    return NULL;
}

bool sim_totals_begin(struct sim_totals *totals, const char *directory, pid_t command)
{
    char *path = cli_format("%s/totals", directory);

    *totals = (struct sim_totals){directory, command, .watch = inotify_init1(IN_CLOEXEC)};
    /* The kernel merges equal events that follow each other. With the openings, none do. */
    if (totals->watch >= 0 && setenv(ANP_SIM_TOTALS_VARIABLE, path, 1) == 0 &&
        (totals->watched = inotify_add_watch(totals->watch, directory, IN_OPEN | IN_CLOSE_WRITE)) >=
            0) {
        errno = pthread_create(&totals->reader, NULL, take_dumps, totals);
        totals->is_reading = errno == 0;
    }
    free(path);
    return totals->is_reading ||
           cli_fail("cannot watch %s with inotify: %s.", directory, strerror(errno));
}

/* The backend takes a file that is missing or short as lost counts. */
static void hand_to_backend(const struct sim_totals *totals)
{
    FILE *file = fopen(anp_or_empty(getenv(ANP_SIM_TOTALS_VARIABLE)), "we");

    if (file) {
        (void)fwrite(totals->costs, sizeof totals->costs, 1, file);
        (void)fclose(file);
    }
}

/* Each fork opens a new log, and each exec opens an old one again. Without a dump before them, a
 * fork makes a dump too many begin a program, and an exec one too few. */
static bool missed_a_fork_or_exec(const struct sim_totals *totals, size_t processes)
{
    const size_t execs = totals->log_openings - processes;

    return totals->programs > 1 + execs || totals->programs + totals->unfinished < 1 + execs;
}

void sim_totals_end(struct sim_totals *totals)
{
    if (!totals->is_reading)
        return;
    totals->is_reading = false;
    (void)inotify_rm_watch(totals->watch, totals->watched);
    (void)pthread_join(totals->reader, NULL);
    close(totals->watch);

    const size_t processes = sim_directory_each_log(totals->directory, NULL, NULL);
    totals->unfinished = processes > totals->ended ? processes - totals->ended : 0;
    if (!totals->has_command || totals->has_gap)
        return;
    /* A process that still runs may have made its log since the watch ended. */
    if (totals->log_openings >= processes && missed_a_fork_or_exec(totals, processes))
        (void)cli_fail("a program forked or replaced itself without calling the C library by name, "
                       "as a stripped static program does. The simulator cannot follow that.");
    else
        hand_to_backend(totals);
}
