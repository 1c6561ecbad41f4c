/* The programs that bench/sim.sh runs under the simulator. Usage: sim work | sim reads COUNT */
#include <anypapi.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { NUMBERS = 300000, WARM_UP_READS = 10 };

static long disk_blocks;

static int add_blocks(const char *path, const struct stat *status, int type)
{
    (void)path;
    disk_blocks += type == FTW_F ? status->st_blocks : 0;
    return 0;
}

/* The script gives each run a TMPDIR of its own. */
static long disk_kb(void)
{
    const char *directory = getenv("TMPDIR");

    disk_blocks = 0;
    if (!directory || ftw(directory, add_blocks, 2) != 0)
        abort();
    return disk_blocks / 2;
}

/* Valgrind is in the same process, so this includes its memory. */
static long memory_kb(void)
{
    FILE *status = fopen("/proc/self/status", "re");
    char line[256] = "";

    while (status && fgets(line, sizeof line, status) && strncmp(line, "VmRSS:", 6) != 0)
        continue;
    if (!status || fclose(status) != 0)
        abort();
    return strtol(line + 6, NULL, 10);
}

static double microseconds(clockid_t clock)
{
    struct timespec now;

    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static void read_often(anypapi_set *set, long reads)
{
    int64_t counts[4];

    for (long i = 0; i < reads; i++) {
        if (!set || anypapi_read(set, counts) < 0) {
            (void)fprintf(stderr, "%s\n", anypapi_last_error());
            exit(EXIT_FAILURE);
        }
    }
}

static void measure_reads(long reads)
{
    anypapi_set *set = anypapi_open("instructions,cycles,PAPI_L1_DCM,PAPI_L3_TCM", NULL);

    if (set)
        (void)anypapi_start(set);
    read_often(set, WARM_UP_READS);

    const long disk = disk_kb();
    const long memory = memory_kb();
    const double wall = microseconds(CLOCK_MONOTONIC);
    const double cpu = microseconds(CLOCK_THREAD_CPUTIME_ID);
    read_often(set, reads);
    printf("  a read takes %.0f us (%.0f us of CPU); ",
           (microseconds(CLOCK_MONOTONIC) - wall) / (double)reads,
           (microseconds(CLOCK_THREAD_CPUTIME_ID) - cpu) / (double)reads);
    printf("%ld reads add %ld kB of memory and %ld kB of disk\n", reads, memory_kb() - memory,
           disk_kb() - disk);
    anypapi_close(set);
}

static int compare(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;

    return (left > right) - (left < right);
}

/* Only "anypapi run" sets the variable, and only there can the program count itself. */
static void work(void)
{
    static uint32_t numbers[NUMBERS];
    anypapi_set *set = getenv("ANYPAPI_BACKEND") ? anypapi_open("instructions", NULL) : NULL;

    if (set)
        (void)anypapi_start(set);
    for (uint32_t i = 0; i < NUMBERS; i++)
        numbers[i] = i * i * 2654435761U;
    qsort(numbers, NUMBERS, sizeof *numbers, compare);
    if (set)
        read_often(set, 1);
    anypapi_close(set);
}

int main(int argc, char **argv)
{
    if (argc > 2)
        measure_reads(strtol(argv[2], NULL, 10));
    else
        work();
    return EXIT_SUCCESS;
}
