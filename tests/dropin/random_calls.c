/*
 * Usage: random_calls SEED STEPS
 * Makes seeded random calls of PAPI and prints each result, for comparing one library with another.
 * It keeps clear of the differences that docs/porting.md lists.
 */
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Counts are printed in batches, which hides the few faults that a library takes itself. */
enum { SETS = 2, EVENTS = 4, BATCH = 128 };

static const char *const names[EVENTS] = {"perf::PAGE-FAULTS", "perf::MINOR-FAULTS",
                                          "perf::MAJOR-FAULTS", "perf::PERF_COUNT_SW_PAGE_FAULTS"};
static int codes[EVENTS];
static int sets[SETS] = {PAPI_NULL, PAPI_NULL};
static bool has_counts[SETS]; /* it has been started since its events changed */
static unsigned seed;

static int pick(int choices)
{
    return rand_r(&seed) / 16 % choices;
}

static void touch_batch(void)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, BATCH * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        exit(EXIT_FAILURE);
    (void)madvise((void *)memory, BATCH * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < BATCH; i++)
        memory[i * page] = 1;
    munmap((void *)memory, BATCH * page);
}

static int state_of(int set)
{
    int state = 0;

    return PAPI_state(set, &state) == PAPI_OK ? state : 0;
}

static int position_in(const int *list, int length, int code)
{
    while (length-- > 0 && list[length] != code)
        continue;
    return length;
}

static void show(const char *call, int which, int result)
{
    int listed[EVENTS];
    int count = EVENTS;

    printf("%s %d: %d, state %d, events", call, which, result, state_of(sets[which]));
    if (PAPI_list_events(sets[which], listed, &count) == PAPI_OK)
        for (int i = 0; i < count; i++)
            printf(" %d", position_in(codes, EVENTS, listed[i]));
    printf("\n");
}

static void collect(const char *name, int (*call)(int, long long *), int which)
{
    long long values[EVENTS];

    for (int i = 0; i < EVENTS; i++)
        values[i] = 3LL * BATCH;

    const int result = call(sets[which], values);
    show(name, which, result);
    for (int i = 0; result == PAPI_OK && has_counts[which] && i < PAPI_num_events(sets[which]); i++)
        printf("    count %lld\n", values[i] / BATCH);
}

static void change(const char *name, int which, int result)
{
    has_counts[which] = has_counts[which] && result < 0;
    show(name, which, result);
}

/* PAPI corrupts a set unless the event that goes is the last, and may crash if there is none. */
static void remove_last_or_absent(int which, int code)
{
    int listed[EVENTS];
    int count = EVENTS;

    if (PAPI_num_events(sets[which]) == 0)
        return;
    if (PAPI_list_events(sets[which], listed, &count) == PAPI_OK &&
        position_in(listed, count, code) >= 0)
        code = listed[count - 1];
    change("remove", which, PAPI_remove_event(sets[which], code));
}

static void start(int which)
{
    const int result = PAPI_start(sets[which]);

    has_counts[which] = has_counts[which] || result == PAPI_OK;
    show("start", which, result);
}

static void step(void)
{
    const int running = state_of(sets[0]) & PAPI_RUNNING   ? 0
                        : state_of(sets[1]) & PAPI_RUNNING ? 1
                                                           : -1;
    const int which = running < 0 ? pick(SETS) : running; /* PAPI runs one set in a thread */
    const int event = pick(EVENTS);
    const int set = sets[which];

    switch (pick(16)) {
    case 0:
        show("create", which, PAPI_create_eventset(&sets[which]));
        break;
    case 1:
        show("destroy", which, PAPI_destroy_eventset(&sets[which]));
        break;
    case 2:
        change("cleanup", which, PAPI_cleanup_eventset(set));
        break;
    case 3:
        change("add", which, PAPI_add_event(set, codes[event]));
        break;
    case 4:
        change("add_named", which, PAPI_add_named_event(set, names[event]));
        break;
    case 5:
        change("add_two", which,
               PAPI_add_events(set, (int[]){codes[event], codes[pick(EVENTS)]}, 2));
        break;
    case 6:
        remove_last_or_absent(which, codes[event]);
        break;
    case 7:
        start(which);
        break;
    case 8:
        collect("stop", PAPI_stop, which);
        break;
    case 9:
    case 10:
        collect("read", PAPI_read, which);
        break;
    case 11:
        collect("accum", PAPI_accum, which);
        break;
    case 12:
        show("reset", which, PAPI_reset(set));
        break;
    case 13:
        show("component", which, PAPI_get_eventset_component(set));
        break;
    default:
        touch_batch();
    }
}

int main(int argc, char **argv)
{
    if (argc != 3 || PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return EXIT_FAILURE;
    seed = (unsigned)strtoul(argv[1], NULL, 10);
    for (int i = 0; i < EVENTS; i++)
        if (PAPI_event_name_to_code(names[i], &codes[i]) != PAPI_OK)
            return EXIT_FAILURE;
    (void)fprintf(stderr, "%s\n", PAPI_get_component_info(0)->description);
    for (long steps = strtol(argv[2], NULL, 10); steps > 0; steps--)
        step();
    return EXIT_SUCCESS;
}
