/* What a large file of definitions adds to a process's first count. */
#include "bench/measure.h"
#include "lib/base/cpu.h"
#include <anypapi.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFINITIONS = 3000, RUNS = 21 };

/* Lines as "anypapi import" prints them, for this CPU. */
static bool write_definitions(FILE *file)
{
    struct anp_cpu_id cpu;

    if (anp_identify_cpu(0, &cpu) < 0 || !cpu.text[0])
        return false;
    (void)fprintf(file, "CPU,%s\n", cpu.text);
    for (int i = 0; i < DEFINITIONS; i++)
        (void)fprintf(
            file,
            "EVENT,OCR.DEMAND_DATA_RD.L3_HIT.SOURCE_%d,NOT_DERIVED,r12a/config1=%#x/,"
            "LDESC,\"Counts demand data reads that hit in the level 3 cache, where a snoop "
            "was sent to another core of this socket, which forwarded its line.\"\n",
            i, 0x10001 + i);
    (void)fprintf(file, "EVENT,LAST,NOT_DERIVED,page-faults\n");
    return fflush(file) == 0;
}

static void count_first(const char *event, double *nanoseconds)
{
    const double begin = now();
    anypapi_set *set = anypapi_open(event, NULL);
    int64_t count;

    if (!set || anypapi_start(set) < 0 || anypapi_read(set, &count) < 0) {
        (void)fprintf(stderr, "%s\n", anypapi_last_error());
        _exit(EXIT_FAILURE);
    }
    *nanoseconds = now() - begin;
    _exit(EXIT_SUCCESS);
}

/* Each count is the first of a new process. */
static bool time_first_count(const char *event, const char *path, double *nanoseconds)
{
    int status = 0;
    const pid_t child = setenv("PAPI_USER_EVENTS_FILE", path, 1) < 0 ? -1 : fork();

    if (child == 0)
        count_first(event, nanoseconds);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median_ms(double *times)
{
    qsort(times, RUNS, sizeof *times, compare);
    return times[RUNS / 2] / 1e6;
}

int main(void)
{
    double *times = mmap(NULL, sizeof(double[2 * RUNS]), PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    FILE *file = tmpfile();
    char path[32];

    if (times == MAP_FAILED || !file || !write_definitions(file))
        return EXIT_FAILURE;
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(file));
    for (int run = 0; run < RUNS; run++)
        if (!time_first_count("page-faults", "", &times[run]) ||
            !time_first_count("LAST", path, &times[RUNS + run]))
            return EXIT_FAILURE;

    const double without = median_ms(times);
    const double with = median_ms(times + RUNS);
    printf(
        "definitions: a first count takes %.2f ms, and %.2f ms with %d of them (%ld kB): %.2f ms "
        "more\n",
        without, with, DEFINITIONS, ftell(file) / 1000, with - without);
    return EXIT_SUCCESS;
}
