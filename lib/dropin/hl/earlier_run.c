/* Moving an earlier run's directory aside, but not one that another rank or a live process uses. */
#include "hl.h"
#include "lib/base/sysfile.h"
#include "lib/base/text.h"
#include "lib/base/thread.h"
#include "lib/report/output.h"
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { START_TIME_FIELD = 22, MOST_ATTEMPTS = 1000 };

static double loaded_at;

static double seconds_of(struct timespec time)
{
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double seconds_by(clockid_t clock)
{
    struct timespec now = {0};

    (void)clock_gettime(clock, &now);
    return seconds_of(now);
}

ANP_AT_LOAD(4) static void note_load_time(void)
{
    loaded_at = seconds_by(CLOCK_REALTIME);
}

/* When the parent process started, by the real-time clock; 0 if unknown. */
static double launcher_start(void)
{
    char path[32];
    char text[1024];

    (void)snprintf(path, sizeof path, "/proc/%ld/stat", (long)getppid());

    const char *field = anp_read_text(path, text, sizeof text) == 0 ? strrchr(text, ')') : NULL;
    for (int number = 2; field && number < START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    if (!field)
        return 0;
    return seconds_by(CLOCK_REALTIME) - seconds_by(CLOCK_BOOTTIME) +
           (double)strtoull(field, NULL, 10) / (double)sysconf(_SC_CLK_TCK);
}

/* A rank may start after another has finished, but not before the launcher that started it. */
static bool is_earlier(const struct anpd_hl_settings *settings, const struct stat *status)
{
    char own_file[PATH_MAX];

    if (seconds_of(status->st_mtim) >= loaded_at)
        return false;
    (void)snprintf(own_file, sizeof own_file, "%s/rank_%06d.json", settings->directory,
                   settings->rank);
    return settings->rank < 0 || access(own_file, F_OK) == 0 ||
           seconds_of(status->st_mtim) < launcher_start();
}

/* One without results may have been made a moment ago, by a program that has no marker there yet.
 */
static bool holds_only_finished_runs(const char *directory)
{
    DIR *entries = opendir(directory);
    char path[PATH_MAX];
    bool has_run = false;
    bool is_live = false;

    if (!entries)
        return true;
    for (const struct dirent *entry; !is_live && (entry = readdir(entries));) {
        const bool is_marker = anp_starts_with(entry->d_name, ANP_MARKER_PREFIX);

        has_run = has_run || is_marker || entry->d_name[0] != '.';
        is_live = is_marker &&
                  snprintf(path, sizeof path, "%s/%s", directory, entry->d_name) < PATH_MAX &&
                  anp_probe_marker(path) == EWOULDBLOCK;
    }
    closedir(entries);
    return has_run && !is_live;
}

/* Every rank picks the same new name, so all but the first find the move done. */
static void move_if_earlier(const struct anpd_hl_settings *settings)
{
    struct stat old;
    struct stat other;
    struct tm when;
    char stamp[32];
    char target[PATH_MAX];

    if (stat(settings->directory, &old) != 0 || !S_ISDIR(old.st_mode) ||
        !is_earlier(settings, &old) || !holds_only_finished_runs(settings->directory) ||
        !localtime_r(&old.st_mtime, &when) ||
        !strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", &when))
        return;
    for (int attempt = 0; attempt < MOST_ATTEMPTS; attempt++) {
        if (snprintf(target, sizeof target, attempt ? "%s-%s-%d" : "%s-%s", settings->directory,
                     stamp, attempt) >= PATH_MAX)
            return;
        if (stat(target, &other) != 0)
            break;
        if (other.st_ino == old.st_ino)
            return;
    }
    if (rename(settings->directory, target) != 0)
        return;
    if (settings->verbose)
        anp_say("PAPI_hl moved an earlier run's output to %s.", target);
}

void anpd_hl_move_aside(const struct anpd_hl_settings *settings)
{
    int lock = -1;

    if (anp_lock_directory(settings->directory, LOCK_EX, &lock) == 0)
        move_if_earlier(settings);
    anp_unlock_directory(lock);
}
