/* What a read costs under "anypapi run -b sim". Usage: sim READS */
#include <anypapi.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { WARM_UP_READS = 10, THREADS = 100, DEPTH = 10000 };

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

static void measure_reads(const char *where, long reads)
{
    anypapi_set *set = anypapi_open("instructions,cycles,PAPI_L1_DCM,PAPI_L3_TCM", NULL);

    if (set)
        (void)anypapi_start(set);
    read_often(set, WARM_UP_READS);
    (void)memory_kb();

    const long memory = memory_kb();
    const double start = microseconds(CLOCK_THREAD_CPUTIME_ID);
    read_often(set, reads);

    const double each = (microseconds(CLOCK_THREAD_CPUTIME_ID) - start) / (double)reads;
    printf("  %s, a read takes %.2f us of CPU, and %ld reads add %ld kB of memory\n", where, each,
           reads, memory_kb() - memory);
    anypapi_close(set);
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void descend(int depth, long reads)
{
    volatile int left = depth;

    if (left)
        descend(left - 1, reads);
    else
        measure_reads("10,000 calls deep", reads);
    left = 0;
}

static void *wait_for_ever(void *unused)
{
    pause();
    return unused;
}

int main(int argc, char **argv)
{
    const long reads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    pthread_t thread;

    measure_reads("alone", reads);
    descend(DEPTH, reads);
    for (int i = 0; i < THREADS; i++)
        if (pthread_create(&thread, NULL, wait_for_ever, NULL) != 0)
            return EXIT_FAILURE;
    measure_reads("among 100 threads", reads);
    return EXIT_SUCCESS;
}
