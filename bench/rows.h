/*
 * The rows of bench/peers. ROW(name, expression) times an expression that is true on success, and
 * prints "name<TAB>nanoseconds", or "name<TAB>failed".
 */
#ifndef BENCH_ROWS_H
#define BENCH_ROWS_H

#include "bench/measure.h"
#include <stdbool.h>
#include <stdio.h>

/* Short batches, as the best of them is then likely to be one that nothing interrupted. */
enum { SHORTEST_BATCH_NS = 200000, BATCHES = 3 };

static struct {
    const char *name;
    long steps, steps_left;
    int batches;
    double begin, best;
    bool works;
} row;

static void begin_row(const char *name)
{
    row.name = name;
    row.steps = row.steps_left = 1;
    row.batches = -1; /* the first step is not timed */
    row.works = true;
}

/* False when the row has had all its batches. */
static bool end_batch(void)
{
    const double taken = now() - row.begin;

    if (row.batches < 0)
        row.batches = 0;
    else if (row.batches == 0 && taken < SHORTEST_BATCH_NS)
        row.steps *= 2;
    else if (row.batches++ == 0 || taken < row.best)
        row.best = taken;
    if (row.works && row.batches < BATCHES) {
        row.steps_left = row.steps - 1;
        row.begin = now();
        return true;
    }
    if (row.works)
        printf("%s\t%.1f\n", row.name, row.best / (double)row.steps);
    else
        printf("%s\tfailed\n", row.name);
    (void)fflush(stdout);
    return false;
}

#define ROW(name, ...)                                                                             \
    for (begin_row(name); row.steps_left-- > 0 || end_batch();)                                    \
    row.works &= (__VA_ARGS__)

/* Software events, which any machine counts. */
enum { LARGE_SET = 10 };
static const char *const event_names[LARGE_SET] = {"perf::PAGE-FAULTS",
                                                   "perf::MINOR-FAULTS",
                                                   "perf::MAJOR-FAULTS",
                                                   "perf::CONTEXT-SWITCHES",
                                                   "perf::CPU-MIGRATIONS",
                                                   "perf::PAGE-FAULTS:u=1:k=0",
                                                   "perf::MINOR-FAULTS:u=1:k=0",
                                                   "perf::MAJOR-FAULTS:u=1:k=0",
                                                   "perf::CPU-CLOCK",
                                                   "perf::TASK-CLOCK"};

/* "TEXT, N events", until the next call but one. */
static const char *sized(const char *text, int events)
{
    static char names[2][128];
    static int turn;

    turn = !turn;
    (void)snprintf(names[turn], sizeof names[turn], "%s, %d event%s", text, events,
                   events == 1 ? "" : "s");
    return names[turn];
}

static const char *new_unknown_name(void)
{
    static char name[32];
    static unsigned number;

    (void)snprintf(name, sizeof name, "NO_SUCH_EVENT_%u", number++);
    return name;
}

#endif
