/* The numbers of a process's dumps start again after an exec. So a thread takes each dump as soon as
 * it is written, before another can replace it. That also keeps the directory small. */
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
        (totals->watched = inotify_add_watch(totals->watch, directory, IN_OPEN | IN_CLOSE_WRITE)) >= 0) {
        errno = pthread_create(&totals->reader, NULL, take_dumps, totals);
        totals->is_reading = errno == 0;
    }
    free(path);
    return totals->is_reading ||
           cli_fail("cannot watch %s with inotify: %s.", directory, strerror(errno));
}

size_t sim_totals_end(struct sim_totals *totals)
{
    if (!totals->is_reading)
        return 0;
    totals->is_reading = false;
    (void)inotify_rm_watch(totals->watch, totals->watched);
    (void)pthread_join(totals->reader, NULL);
    close(totals->watch);

    /* The backend takes a file that is missing or short as lost counts. */
    const char *path = anp_or_empty(getenv(ANP_SIM_TOTALS_VARIABLE));
    FILE *file = totals->has_command && !totals->has_gap ? fopen(path, "we") : NULL;
    if (file) {
        (void)fwrite(totals->costs, sizeof totals->costs, 1, file);
        (void)fclose(file);
    }

    const size_t started = sim_directory_each_log(totals->directory, NULL, NULL);
    return started > totals->ended ? started - totals->ended : 0;
}
