/*
 * Usage: cost BATCHES EVENT...
 * Prints "name nanoseconds floor" for each call of a subject. Each figure is the best of the
 * batches, which alternate with those of the floor: one read(2) of as many software events. With
 * no batches it prints only the first count, which a process can measure once.
 */
#include "bench/measure.h"
#include "bench/subject.h"
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static int batches;
static int floor_fd = -1;

void give_up(const char *what, const char *why)
{
    (void)fprintf(stderr, "%s: %s\n", what, why);
    exit(EXIT_FAILURE);
}

static void open_floor(int count)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_PAGE_FAULTS,
                                   .exclude_kernel = 1,
                                   .read_format = PERF_FORMAT_GROUP};

    for (int i = 0; i < count; i++) {
        const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, floor_fd, 0);

        if (fd < 0)
            give_up("perf_event_open", "refused");
        floor_fd = i ? floor_fd : fd;
    }
}

static void read_floor(void)
{
    static uint64_t values[MOST_EVENTS + 1];

    if (read(floor_fd, values, sizeof values) < 0)
        give_up("read", "failed");
}

static void report(const char *name, void (*step)(void), int steps)
{
    double best = 0;
    double floor = 0;

    for (int batch = 0; batch < batches; batch++) {
        time_batch(read_floor, 200, &floor);
        time_batch(step, steps, &best);
    }
    printf("%s %.1f %.1f\n", name, best, floor);
}

static void start_stop(void)
{
    (void)subject_start_stop();
}

static void lifecycle(void)
{
    subject_build();
    start_stop();
    subject_drop();
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc - 2 > MOST_EVENTS)
        give_up("usage", "cost BATCHES EVENT...");
    batches = (int)strtol(argv[1], NULL, 10);
    /* The first counter on an idle system takes the kernel milliseconds: pay that up front. */
    open_floor(argc - 2);

    const double begin = now();
    subject_first_count(argv + 2, argc - 2);
    printf("first_count %.0f 0\n", now() - begin);
    if (batches == 0)
        return 0;

    report("start_stop", start_stop, 100);
    printf("empty_region %lld 0\n", (long long)subject_start_stop());
    subject_start();
    report("read", subject_read, 200);
    report("accum", subject_accumulate, 200);
    report("reset", subject_reset, 200);
    subject_stop();
    subject_drop();
    /* The kernel frees counters later and in bursts, so fewer of these batches are undisturbed. */
    batches *= 3;
    report("lifecycle", lifecycle, 5);
    return 0;
}
