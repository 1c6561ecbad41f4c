#include "tests/backends/contract/contract.h"
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

/* A new thread also faults in its stack. */
#define CHECK_THREAD_FAULTS(value, expected) CHECK_RANGE(value, expected, (expected) + SPAWN_FAULTS)

struct job {
    anypapi_set *set;
    size_t pages;
    int64_t count;
    int result;
};

static void *open_and_count(void *data)
{
    struct job *job = data;
    anypapi_set *set = anypapi_open("page-faults", NULL);

    job->count = faults_of_run(set, job->pages);
    anypapi_close(set);
    return NULL;
}

void threads_count_only_themselves(void)
{
    pthread_t threads[8];
    struct job jobs[LENGTH(threads)];

    for (size_t i = 0; i < LENGTH(threads); i++) {
        jobs[i] = (struct job){.pages = 500 * (i + 1)};
        REQUIRE(pthread_create(&threads[i], NULL, open_and_count, &jobs[i]) == 0);
    }
    for (size_t i = 0; i < LENGTH(threads); i++) {
        pthread_join(threads[i], NULL);
        CHECK_THREAD_FAULTS(jobs[i].count, jobs[i].pages);
    }
}

static void *resume_and_exit(void *data)
{
    struct job *job = data;

    job->result = anypapi_resume(job->set);
    touch_pages(job->pages);
    return NULL;
}

void a_set_follows_the_thread_that_starts_it(void)
{
    struct job job = {.set = must_open("page-faults", NULL), .pages = 700};

    CHECK_FAULTS(faults_of_run(job.set, 100), 100);
    in_thread(resume_and_exit, &job);
    CHECK_OK(job.result);
    CHECK_OK(anypapi_stop(job.set, &job.count));
    CHECK_THREAD_FAULTS(job.count, 800);
    CHECK_FAULTS(faults_of_run(job.set, 200), 200);
    anypapi_close(job.set);
}

static void *read_then_stop(void *data)
{
    struct job *job = data;
    int64_t last = 0;

    touch_pages(job->pages);
    job->result = anypapi_read(job->set, &job->count);
    if (job->result == 0)
        job->result = anypapi_stop(job->set, &last);
    return NULL;
}

void another_thread_may_read_and_stop(void)
{
    struct job job = {.set = must_open("page-faults", NULL), .pages = 5000};
    int64_t count = 0;

    CHECK_OK(anypapi_start(job.set));
    touch_pages(300);
    in_thread(read_then_stop, &job);
    CHECK_OK(job.result);
    CHECK_THREAD_FAULTS(job.count, 300);
    touch_pages(300);
    CHECK_OK(anypapi_read(job.set, &count));
    CHECK_THREAD_FAULTS(count, 300);
    CHECK_FAULTS(faults_of_run(job.set, 50), 50);
    anypapi_close(job.set);
}

void thread_exit_stops_and_releases_its_sets(void)
{
    const int descriptors = count_perf_descriptors();
    const int mappings = count_perf_mappings();
    struct job job = {.set = must_open("page-faults,task-clock", NULL), .pages = 400};
    int64_t counts[2];

    in_thread(resume_and_exit, &job);
    CHECK_OK(job.result);
    CHECK_EQUAL(anypapi_is_running(job.set), 0);
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
    CHECK_EQUAL(count_perf_mappings(), mappings);
    CHECK_OK(anypapi_read(job.set, counts));
    CHECK_THREAD_FAULTS(counts[0], 400);
    CHECK_EQUAL(info_of(job.set, 0).status, ANYPAPI_COUNTED);
    CHECK_OK(anypapi_stop(job.set, counts));
    CHECK_EQUAL(anypapi_stop(job.set, counts), ANYPAPI_ESTOPPED);
    anypapi_close(job.set);
}

static int meddle_and_count(void *set)
{
    int64_t count = 0;

    if (anypapi_read(set, &count) != ANYPAPI_ELOST || count != ANYPAPI_NO_COUNT)
        return 1;
    if (anypapi_stop(set, NULL) != ANYPAPI_ESTOPPED || anypapi_reset(set) != 0)
        return 2;
    /* The first run also copies the pages that the fork left shared. */
    (void)faults_of_run(set, 1);
    count = faults_of_run(set, 3000);
    anypapi_close(set);
    return count >= 3000 && count <= 3000 + STRAY_FAULTS ? 0 : 3;
}

void a_child_leaves_the_parent_alone(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    int64_t before = 0;
    int64_t after = 0;

    CHECK_OK(anypapi_start(set));
    touch_pages(1000);
    CHECK_OK(in_child(meddle_and_count, set));
    CHECK_OK(anypapi_read(set, &before));
    CHECK_RANGE(before, 1000, 1000 + SPAWN_FAULTS);
    touch_pages(1000);
    CHECK_OK(anypapi_stop(set, &after));
    CHECK_FAULTS(after - before, 1000);
    anypapi_close(set);
}

static int allowed_cpus(void *unused)
{
    cpu_set_t allowed;

    (void)unused;
    return sched_getaffinity(0, sizeof allowed, &allowed) < 0 ? -1 : CPU_COUNT(&allowed);
}

void pinning_is_undone(void)
{
    const int before = allowed_cpus(NULL);
    const int cpu = sched_getcpu();
    anypapi_set *outer =
        must_open("page-faults", OPTIONS(.flags = ANYPAPI_PIN_TO_CPU, .pin_cpu = cpu));
    anypapi_set *inner =
        anypapi_open("page-faults", OPTIONS(.flags = ANYPAPI_PIN, .backend = ANYPAPI_BACKEND_PERF));

    CHECK_OK(anypapi_start(outer));
    CHECK_EQUAL(allowed_cpus(NULL), 1);
    CHECK_EQUAL(sched_getcpu(), cpu);
    CHECK_EQUAL(in_child(allowed_cpus, NULL), before);
    CHECK_OK(anypapi_start(inner));
    CHECK_OK(anypapi_stop(outer, NULL));
    CHECK_EQUAL(allowed_cpus(NULL), 1);
    anypapi_close(inner);
    CHECK_EQUAL(allowed_cpus(NULL), before);
    CHECK_OK(anypapi_start(outer));
    CHECK_EQUAL(allowed_cpus(NULL), 1);
    CHECK_OK(anypapi_stop(outer, NULL));
    CHECK_EQUAL(allowed_cpus(NULL), before);
    CHECK_OK(anypapi_set_options(outer, OPTIONS(.flags = ANYPAPI_PIN_TO_CPU, .pin_cpu = 8000)));
    CHECK_EQUAL(anypapi_start(outer), ANYPAPI_ETARGET);
    CHECK_ERROR_SAYS("CPU 8000");
    anypapi_close(outer);
}
