/* Last-level cache misses and prefetch misses of each thread, counted from outside by its id. */
#include <anypapi.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { EVENTS = 3, THREADS = 2, BYTES = 4 << 20 };

static pthread_barrier_t step;
static struct worker {
    pthread_t thread;
    int32_t id;
    anypapi_set *set;
    volatile char memory[BYTES];
} workers[THREADS];

/* The workers make no calls to anypapi. */
static void *work(void *data)
{
    struct worker *worker = data;

    worker->id = (int32_t)syscall(SYS_gettid);
    pthread_barrier_wait(&step); /* the ids are known */
    pthread_barrier_wait(&step); /* the sets are running */
    for (size_t i = 0; i < BYTES; i += 64)
        worker->memory[i] = 1;
    return NULL;
}

static void require(int succeeded)
{
    if (!succeeded) {
        (void)fprintf(stderr, "%s\n", anypapi_last_error());
        exit(1);
    }
}

static void attach(struct worker *worker)
{
    const anypapi_options options = {.size = sizeof options,
                                     .flags = ANYPAPI_SKIP_UNAVAILABLE,
                                     .target = ANYPAPI_TARGET_THREAD,
                                     .target_id = worker->id};

    worker->set = anypapi_open("PAPI_L3_TCM, PAPI_PRF_DM, page-faults", &options);
    require(worker->set && anypapi_start(worker->set) == 0);
}

static void report(const struct worker *worker)
{
    int64_t counts[EVENTS];

    require(anypapi_stop(worker->set, counts) == 0);
    printf("thread %d, through %s\n", worker->id,
           anypapi_backend_name(anypapi_backend_of(worker->set)));
    for (size_t i = 0; i < EVENTS; i++) {
        anypapi_count_info info = {.size = sizeof info};

        require(anypapi_describe(worker->set, i, &info) == 0);
        if (info.error)
            printf("  %-12s unavailable: %s\n", info.name, info.reason);
        else
            printf("  %-12s %" PRId64 "%s%s\n", info.name, counts[i],
                   info.approximate ? " approximate: " : "", info.approximate ? info.note : "");
    }
    anypapi_close(worker->set);
}

int main(void)
{
    pthread_barrier_init(&step, NULL, THREADS + 1);
    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&workers[i].thread, NULL, work, &workers[i]) != 0)
            return 1;
    pthread_barrier_wait(&step);
    for (size_t i = 0; i < THREADS; i++)
        attach(&workers[i]);
    pthread_barrier_wait(&step);
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(workers[i].thread, NULL);
        report(&workers[i]);
    }
    return 0;
}
