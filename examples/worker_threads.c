/* Worker threads, each with its own group of counters. Prints their counts by name, as JSON. */
#include <anypapi.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>

#define EVENT_LIST                                                                                 \
    "instructions, cycles, L1-dcache-loads, L1-dcache-load-misses, cache-references, "             \
    "cache-misses, page-faults"

enum { EVENTS = 7, WORKERS = 4, MEGABYTE = 1 << 20 };

static struct worker {
    pthread_t thread;
    size_t bytes;
    anypapi_set *set; /* NULL after a failure */
    int64_t counts[EVENTS];
    volatile char memory[WORKERS * MEGABYTE];
} workers[WORKERS];

static void *work(void *data)
{
    const anypapi_options options = {.size = sizeof options, .flags = ANYPAPI_SKIP_UNAVAILABLE};
    struct worker *worker = data;
    anypapi_set *set = anypapi_open(EVENT_LIST, &options);

    if (set && anypapi_start(set) == 0) {
        for (size_t i = 0; i < worker->bytes; i += 64)
            worker->memory[i] = 1;
        if (anypapi_stop(set, worker->counts) == 0) {
            worker->set = set;
            return NULL;
        }
    }
    /* The explanation belongs to the thread that failed. */
    (void)fprintf(stderr, "%s\n", anypapi_last_error());
    anypapi_close(set);
    return NULL;
}

static void print_reasons(anypapi_set *set)
{
    anypapi_count_info info = {.size = sizeof info};

    for (size_t i = 0; i < EVENTS; i++)
        if (anypapi_describe(set, i, &info) == 0 && info.error)
            (void)fprintf(stderr, "%s unavailable: %s\n", info.name, info.reason);
}

static void print_worker(const struct worker *worker)
{
    printf("  {\"bytes\": %zu", worker->bytes);
    for (size_t i = 0; i < EVENTS; i++) {
        anypapi_count_info info = {.size = sizeof info};

        if (anypapi_describe(worker->set, i, &info) < 0)
            continue;
        if (worker->counts[i] == ANYPAPI_NO_COUNT)
            printf(", \"%s\": null", info.name);
        else
            printf(", \"%s\": %" PRId64, info.name, worker->counts[i]);
    }
    printf("}%s\n", worker < &workers[WORKERS - 1] ? "," : "");
}

int main(void)
{
    for (size_t i = 0; i < WORKERS; i++) {
        workers[i].bytes = (i + 1) * MEGABYTE;
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return 1;
    }
    for (size_t i = 0; i < WORKERS; i++)
        if (pthread_join(workers[i].thread, NULL) != 0 || !workers[i].set)
            return 1;

    print_reasons(workers[0].set);
    puts("[");
    for (size_t i = 0; i < WORKERS; i++) {
        print_worker(&workers[i]);
        anypapi_close(workers[i].set);
    }
    puts("]");
    return 0;
}
