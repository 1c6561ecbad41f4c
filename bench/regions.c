/*
 * What regions cost. bench/regions.sh runs it:
 *
 *   regions pair EVENTS      nanoseconds for a read, a pair of ours and a pair of PAPI_hl_*
 *   regions off              nanoseconds for the two pairs, to be run with ANYPAPI_REGIONS=0
 *   regions first            nanoseconds for a thread's first pair, unprepared and prepared
 *   regions memory ours|hl   kilobytes that a million pairs add
 *   regions memory threads   kilobytes that 10,000 exited threads add
 *   regions files DIR N      writes N results of 100 regions each
 *   regions run COMMAND...   a command's CPU time in milliseconds and peak memory in kilobytes
 *
 * With -DREAL_PAPI it needs no anypapi, and has "memory hl" only.
 */
#include <fcntl.h>
#include <papi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#ifndef REAL_PAPI
#include <anypapi.h>
#endif

enum { PAIRS = 1000000, THREADS = 10000, BATCHES = 25, BATCH = 200, REGIONS_PER_FILE = 100 };

static void require(int holds, const char *what)
{
    if (holds)
        return;
    (void)fprintf(stderr, "regions: %s failed\n", what);
    _exit(EXIT_FAILURE);
}

static int hl_pair(void)
{
    return PAPI_hl_region_begin("inner loop") | PAPI_hl_region_end("inner loop");
}

static long peak_kilobytes(void)
{
    char line[256];
    FILE *status = fopen("/proc/self/status", "re");
    long peak = 0;

    while (status && fgets(line, sizeof line, status))
        if (strncmp(line, "VmHWM:", strlen("VmHWM:")) == 0)
            peak = strtol(line + strlen("VmHWM:"), NULL, 10);
    require(status && fclose(status) == 0, "reading /proc/self/status");
    return peak;
}

/* From the first pair, which sets up, to the last. */
static void measure_memory(int (*pair)(void), int pairs)
{
    require(pair() == 0, "the first pair");

    const long before = peak_kilobytes();
    for (int i = 0; i < pairs; i++)
        require(pair() == 0, "a pair");
    printf("%ld\n", peak_kilobytes() - before);
}

#ifndef REAL_PAPI
static anypapi_set *set;

static int our_pair(void)
{
    return anypapi_region_begin("inner loop") | anypapi_region_end("inner loop");
}

static int one_read(void)
{
    static int64_t counts[ANYPAPI_MAX_EVENTS];

    return anypapi_read(set, counts);
}

static int nothing(void)
{
    return 0;
}

static double now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

/* The best batch is the one that nothing interrupted. */
static double best_time(int (*volatile operation)(void))
{
    double best = 1e18;

    for (int batch = 0; batch < BATCHES; batch++) {
        const double start = now();

        for (int i = 0; i < BATCH; i++)
            require(operation() == 0, "an operation");

        const double taken = (now() - start) / BATCH;
        best = taken < best ? taken : best;
    }
    return best;
}

static void measure_pair(const char *events)
{
    const anypapi_region_options options = {sizeof options, ANYPAPI_REGIONS_NO_FILE,
                                            .events = events};
    const double loop = best_time(nothing);

    set = anypapi_open(events, NULL);
    require(set && anypapi_start(set) == 0, anypapi_last_error());
    printf("%.0f ", best_time(one_read) - loop);
    anypapi_close(set);
    require(anypapi_regions_configure(&options) == 0, "configuring");
    printf("%.0f ", best_time(our_pair) - loop);
    require(anypapi_profile_release(NULL) == 0 && setenv("PAPI_EVENTS", events, 1) == 0, "setenv");
    printf("%.0f\n", best_time(hl_pair) - loop);
}

static void measure_pairs_alone(void)
{
    const double loop = best_time(nothing);

    printf("%.0f %.0f\n", best_time(our_pair) - loop, best_time(hl_pair) - loop);
}

struct first_pair {
    int prepares;
    double best;
};

static void *time_first_pair(void *data)
{
    struct first_pair *pair = data;

    require(!pair->prepares || anypapi_profile_prepare(NULL, "inner loop") == 0, "preparing");

    const double start = now();
    require(our_pair() == 0, "the first pair");

    const double taken = now() - start;
    pair->best = taken < pair->best ? taken : pair->best;
    return NULL;
}

static int time_in_new_thread(struct first_pair *pair)
{
    pthread_t thread;

    return pthread_create(&thread, NULL, time_first_pair, pair) || pthread_join(thread, NULL);
}

static int pair_in_new_thread(void)
{
    return time_in_new_thread(&(struct first_pair){0});
}

static void measure_first_pairs(void)
{
    struct first_pair pairs[] = {{0, 1e18}, {1, 1e18}};

    require(our_pair() == 0, "the first pair of the process");
    for (int batch = 0; batch < 2 * BATCHES; batch++)
        require(time_in_new_thread(&pairs[batch % 2]) == 0, "a thread");
    printf("%.0f %.0f\n", pairs[0].best, pairs[1].best);
}

static void write_files(const char *directory, long count)
{
    char text[4096];

    for (int i = 0; i < REGIONS_PER_FILE; i++) {
        (void)snprintf(text, sizeof text, "region %d", i);
        require((anypapi_region_begin(text) | anypapi_region_end(text)) == 0, "a pair");
    }

    anypapi_results *results = anypapi_results_of_regions(NULL);
    for (long rank = 0; rank < count; rank++) {
        (void)snprintf(text, sizeof text, "%s/rank%06ld.json", directory, rank);
        require(anypapi_results_save(results, ANYPAPI_JSON, text) == 0, "saving");
    }
    anypapi_results_free(results);
}

static void measure_command(char **command)
{
    const pid_t child = fork();
    struct rusage usage;
    int status = 0;

    if (child == 0) {
        dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
        execvp(command[0], command);
        _exit(EXIT_FAILURE);
    }
    require(child > 0 && wait4(child, &status, 0, &usage) == child && status == 0, command[0]);
    printf("%ld %ld\n",
           (long)((usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1000 +
                  (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1000),
           usage.ru_maxrss);
}
#endif

int main(int argc, char **argv)
{
    require(argc >= 2, "reading the arguments");
    if (strcmp(argv[1], "memory") == 0 && argc == 3 && strcmp(argv[2], "hl") == 0)
        measure_memory(hl_pair, PAIRS);
#ifndef REAL_PAPI
    else if (strcmp(argv[1], "memory") == 0 && argc == 3 && strcmp(argv[2], "threads") == 0)
        measure_memory(pair_in_new_thread, THREADS);
    else if (strcmp(argv[1], "memory") == 0)
        measure_memory(our_pair, PAIRS);
    else if (strcmp(argv[1], "pair") == 0 && argc == 3)
        measure_pair(argv[2]);
    else if (strcmp(argv[1], "off") == 0)
        measure_pairs_alone();
    else if (strcmp(argv[1], "first") == 0)
        measure_first_pairs();
    else if (strcmp(argv[1], "files") == 0 && argc == 4)
        write_files(argv[2], strtol(argv[3], NULL, 10));
    else if (strcmp(argv[1], "run") == 0 && argc >= 3)
        measure_command(argv + 2);
#endif
    else
        require(0, "reading the arguments");
    return 0;
}
