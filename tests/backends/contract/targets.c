#include "tests/backends/contract/contract.h"
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static void *touch_1000(void *unused)
{
    (void)unused;
    touch_pages(1000);
    return NULL;
}

static int touch_2000(void *unused)
{
    (void)unused;
    touch_pages(2000);
    return 0;
}

static void *attach_and_start(void *data)
{
    anypapi_set **set = data;

    *set = anypapi_open("page-faults",
                        OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = getpid()));
    if (*set)
        (void)anypapi_start(*set);
    touch_pages(5000);
    return NULL;
}

void attaching_to_a_thread_outlives_the_attacher(void)
{
    SKIP_UNLESS_OPTIONS_WORK();

    anypapi_set *set = NULL;
    int64_t count = 0;
    in_thread(attach_and_start, &set);
    REQUIRE(anypapi_is_running(set));
    touch_pages(600);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 600, 600 + SPAWN_FAULTS);
    CHECK_FAULTS(faults_of_run(set, 100), 100);
    anypapi_close(set);
}

static void *touch_when_told(void *line)
{
    char byte = 0;

    if (write(*(int *)line, &byte, 1) == 1 && read(*(int *)line, &byte, 1) == 1)
        touch_pages(1000);
    return NULL;
}

/* Two threads that exist before the attach, and one that begins after it. */
static void be_the_target(int line)
{
    pthread_t early;

    if (pthread_create(&early, NULL, touch_when_told, &line) != 0)
        _exit(1);
    pthread_join(early, NULL);
    touch_pages(1000);
    in_thread(touch_1000, NULL);
    _exit(0);
}

void attaching_to_a_process_counts_all_its_threads(void)
{
    SKIP_UNLESS_OPTIONS_WORK();

    int line[2];
    char byte = 0;
    int64_t count = 0;
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, line) == 0);

    const pid_t child = fork();
    if (child == 0) {
        close(line[0]);
        be_the_target(line[1]);
    }
    close(line[1]);
    CHECK_EQUAL(read(line[0], &byte, 1), 1);

    anypapi_set *set =
        anypapi_open("page-faults", OPTIONS(.target = ANYPAPI_TARGET_PROCESS, .target_id = child,
                                            .flags = on_papi() ? ANYPAPI_INHERIT : 0));
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(write(line[0], &byte, 1), 1);
    close(line[0]);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 3000, 3000 + 2 * SPAWN_FAULTS);
    anypapi_close(set);
}

void sets_that_start_together_count_from_that_start(void)
{
    /* PAPI's start opens new counters, which earlier children do not have. */
    SKIP_UNLESS(!on_papi(), "perf-backend");

    int line[2];
    char byte = 0;
    anypapi_set *sets[3];
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, line) == 0);

    const pid_t child = fork();
    if (child == 0) {
        close(line[0]);
        (void)touch_when_told(&line[1]);
        be_the_target(line[1]);
    }
    close(line[1]);
    CHECK_EQUAL(read(line[0], &byte, 1), 1);
    for (size_t i = 0; i < LENGTH(sets); i++)
        sets[i] =
            anypapi_open("page-faults", OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = child,
                                                .flags = ANYPAPI_INHERIT));
    CHECK_EQUAL(anypapi_start_all((anypapi_set *[]){sets[0], NULL, sets[1]}, 3), ANYPAPI_EINVAL);
    CHECK(anypapi_is_running(sets[0]) && !anypapi_is_running(sets[1]));
    CHECK_EQUAL(write(line[0], &byte, 1), 1);
    CHECK_EQUAL(read(line[0], &byte, 1), 1);
    CHECK_OK(anypapi_start_all(sets + 1, 2));
    CHECK_EQUAL(write(line[0], &byte, 1), 1);
    close(line[0]);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    /* The thread that began before the second start has inherited every set. */
    for (size_t i = 0; i < LENGTH(sets); i++) {
        const int64_t pages = i == 0 ? 4000 : 3000;
        int64_t count = 0;

        CHECK_OK(anypapi_stop(sets[i], &count));
        CHECK_RANGE(count, pages, pages + INT64_C(3) * SPAWN_FAULTS);
        anypapi_close(sets[i]);
    }
}

void attaching_to_a_cpu_counts_what_runs_there(void)
{
    SKIP_UNLESS_OPTIONS_WORK();
    SKIP_UNLESS(may_count_cpu(), "whole-cpu");

    anypapi_set *pin =
        anypapi_open("task-clock", OPTIONS(.flags = ANYPAPI_PIN, .backend = ANYPAPI_BACKEND_PERF));
    int64_t count = 0;
    CHECK_OK(anypapi_start(pin));

    anypapi_set *set = must_open(
        "page-faults", OPTIONS(.target = ANYPAPI_TARGET_CPU, .target_id = sched_getcpu()));
    CHECK_OK(anypapi_start(set));
    in_thread(touch_1000, NULL);
    touch_pages(1000);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK(count >= 2000);
    anypapi_close(set);
    anypapi_close(pin);
}

static void touch_on(int cpu, size_t pages)
{
    cpu_set_t only;

    CPU_ZERO(&only);
    CPU_SET((size_t)cpu, &only);
    REQUIRE(sched_setaffinity(0, sizeof only, &only) == 0);
    touch_pages(pages);
}

void an_event_with_a_cpu_counts_only_there(void)
{
    const int here = sched_getcpu();
    int other = here;
    cpu_set_t allowed;
    char name[64];
    int64_t count = 0;

    REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        other = cpu != here && CPU_ISSET((size_t)cpu, &allowed) ? cpu : other;
    (void)snprintf(name, sizeof name, "perf::MINOR-FAULTS:cpu=%d", here);

    anypapi_set *set = must_open(name, NULL);
    for (int round = 0; round < 2; round++) {
        touch_on(other, 1);
        CHECK_OK(anypapi_start(set));
        touch_on(here, 1000);
        touch_on(other, 2000);
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_RANGE(count - (other == here ? 2000 : 0), 1000, 1000 + SPAWN_FAULTS);
    }
    anypapi_close(set);
    CHECK_OK(sched_setaffinity(0, sizeof allowed, &allowed));
}

void inheriting_counts_children_once(void)
{
    SKIP_UNLESS_OPTIONS_WORK();

    anypapi_set *set = must_open("page-faults", OPTIONS(.flags = ANYPAPI_INHERIT));
    int64_t counts[2];
    CHECK_OK(anypapi_add(set, "minor-faults"));
    for (int round = 0; round < 2; round++) {
        CHECK_OK(anypapi_start(set));
        in_thread(touch_1000, NULL);
        CHECK_OK(in_child(touch_2000, NULL));
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_RANGE(counts[0], 3000, 3000 + 2 * SPAWN_FAULTS);
        CHECK_RANGE(counts[1], 3000, 3000 + 2 * SPAWN_FAULTS);
    }
    anypapi_close(set);
}

void a_failed_add_keeps_the_children(void)
{
    /* PAPI has no breakpoints to run out of. */
    SKIP_UNLESS(!on_papi(), "perf-backend");

    anypapi_set *set = must_open("page-faults", OPTIONS(.flags = ANYPAPI_INHERIT));
    char too_many[40 * sizeof "mem:0x1000:w"] = "";
    pthread_t child;
    int line[2];
    char byte = 0;
    int64_t count = 0;
    for (size_t i = 0; i < 39; i++)
        memcpy(too_many + i * strlen("mem:0x1000:w,"), "mem:0x1000:w,", sizeof "mem:0x1000:w,");
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, line) == 0);
    REQUIRE(pthread_create(&child, NULL, touch_when_told, &line[1]) == 0);
    CHECK_EQUAL(read(line[0], &byte, 1), 1);
    CHECK_EQUAL(anypapi_add(set, too_many), ANYPAPI_ECONFLICT);
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(write(line[0], &byte, 1), 1);
    pthread_join(child, NULL);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 1000, 1000 + SPAWN_FAULTS);
    anypapi_close(set);
    close(line[0]);
    close(line[1]);
}
