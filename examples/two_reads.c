/* IPC and the branch misprediction rate of a sort, from two reads of a set that keeps running. */
#include <anypapi.h>
#include <stdio.h>
#include <stdlib.h>

enum { INSTRUCTIONS, CYCLES, BRANCH_MISSES, BRANCHES, CPU_TIME, EVENTS };
enum { NUMBERS = 100000 };

static uint32_t numbers[NUMBERS];
static int64_t before[EVENTS], after[EVENTS];

static int compare(const void *a, const void *b)
{
    const uint32_t left = *(const uint32_t *)a;
    const uint32_t right = *(const uint32_t *)b;

    return (left > right) - (left < right);
}

static void print_ratio(anypapi_set *set, const char *name, size_t dividend, size_t divisor)
{
    const size_t missing = after[dividend] == ANYPAPI_NO_COUNT ? dividend : divisor;
    anypapi_count_info info = {.size = sizeof info};

    if (after[missing] == ANYPAPI_NO_COUNT && anypapi_describe(set, missing, &info) == 0)
        printf("%-18s unavailable: %s: %s\n", name, info.name, info.reason);
    else if (after[divisor] == before[divisor])
        printf("%-18s unavailable: its divisor is 0\n", name);
    else
        printf("%-18s %.4f\n", name,
               (double)(after[dividend] - before[dividend]) /
                   (double)(after[divisor] - before[divisor]));
}

static int sort_between_reads(anypapi_set *set)
{
    for (uint32_t i = 0; i < NUMBERS; i++)
        numbers[i] = i * i * 2654435761U;
    if (anypapi_read(set, before) < 0)
        return -1;
    qsort(numbers, NUMBERS, sizeof *numbers, compare);
    return anypapi_read(set, after);
}

int main(void)
{
    const anypapi_options options = {.size = sizeof options, .flags = ANYPAPI_SKIP_UNAVAILABLE};
    anypapi_set *set =
        anypapi_open("instructions, cycles, branch-misses, branches, task-clock", &options);

    if (!set || anypapi_start(set) < 0 || sort_between_reads(set) < 0) {
        (void)fprintf(stderr, "%s\n", anypapi_last_error());
        return 1;
    }
    print_ratio(set, "ipc", INSTRUCTIONS, CYCLES);
    print_ratio(set, "misses-per-branch", BRANCH_MISSES, BRANCHES);
    if (after[CPU_TIME] != ANYPAPI_NO_COUNT)
        printf("%-18s %.3f\n", "cpu-milliseconds",
               (double)(after[CPU_TIME] - before[CPU_TIME]) / 1e6);
    anypapi_close(set);
    return 0;
}
