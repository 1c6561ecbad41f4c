/* The sequence that threaded programs commonly use. */
#include "dropin.h"
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { THREADS = 8, PAGES = 500, INSTRUCTIONS = 2000000 };

struct worker {
    pthread_t thread;
    size_t share;
    bool on_pmu;
    int failures;
    int refusal;
    long long midway;
    long long total;
};

static void do_share(const struct worker *worker)
{
    if (worker->on_pmu)
        run_instructions(worker->share * INSTRUCTIONS);
    else
        touch_pages(worker->share * PAGES);
}

static void *count_share(void *data)
{
    struct worker *worker = data;
    long long values[2] = {0};
    int set = PAPI_NULL;

    worker->failures += PAPI_register_thread() != PAPI_OK;
    worker->failures += PAPI_set_thr_specific(PAPI_USR1_TLS, worker) != PAPI_OK;
    worker->failures += PAPI_create_eventset(&set) != PAPI_OK;
    worker->refusal = PAPI_add_event(set, PAPI_FXU_IDL);
    worker->failures +=
        (worker->on_pmu ? PAPI_add_events(set, (int[]){PAPI_TOT_INS, PAPI_TOT_CYC}, 2)
                        : PAPI_add_named_event(set, FAULTS)) != PAPI_OK;
    worker->failures += PAPI_attach(set, worker->share % 2 ? (unsigned long)syscall(SYS_gettid)
                                                           : PAPI_thread_id()) != PAPI_OK;
    worker->failures += PAPI_start(set) != PAPI_OK;
    do_share(worker);
    worker->failures += PAPI_read(set, values) != PAPI_OK;
    worker->midway = values[0];
    do_share(worker);
    worker->failures += PAPI_stop(set, values) != PAPI_OK;
    worker->total = values[0];
    worker->failures += PAPI_cleanup_eventset(set) != PAPI_OK;
    worker->failures += PAPI_destroy_eventset(&set) != PAPI_OK;
    return NULL;
}

static void check_pointers_outlive_their_threads(const struct worker *workers)
{
    PAPI_thread_id_t ids[2 * THREADS];
    void *pointers[2 * THREADS];
    PAPI_all_thr_spec_t all = {2 * THREADS, ids, pointers};
    int matches = 0;

    CHECK_OK(PAPI_get_thr_specific(PAPI_USR1_TLS | PAPI_TLS_ALL_THREADS, (void **)&all));
    CHECK_EQUAL(all.num, THREADS + 1);
    for (int i = 0; i < all.num; i++)
        for (int k = 0; k < THREADS; k++)
            matches += pointers[i] == &workers[k] && ids[i] == (unsigned long)workers[k].thread;
    CHECK_EQUAL(matches, THREADS);
}

static void eight_threads_count_their_own_work(void)
{
    const bool on_pmu = have_true_counts();
    const long long unit = on_pmu ? INSTRUCTIONS : PAGES;
    const long long margin = on_pmu ? INSTRUCTIONS / 100 : NOISE;
    struct worker workers[THREADS];

    begin();
    CHECK_OK(PAPI_thread_init((unsigned long (*)(void))(void (*)(void))pthread_self));
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_LOW_LEVEL_INITED | PAPI_THREAD_LEVEL_INITED);
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (struct worker){.share = i + 1, .on_pmu = on_pmu};
        REQUIRE(pthread_create(&workers[i].thread, NULL, count_share, &workers[i]) == 0);
    }
    for (size_t i = 0; i < THREADS; i++) {
        const long long expected = (long long)workers[i].share * unit;

        pthread_join(workers[i].thread, NULL);
        CHECK_EQUAL(workers[i].failures, 0);
        CHECK_EQUAL(workers[i].refusal, PAPI_ENOEVNT);
        CHECK_RANGE(workers[i].midway, expected, expected + margin);
        CHECK_RANGE(workers[i].total, 2 * expected, 2 * expected + margin);
    }
    CHECK_EQUAL(count_perf_descriptors(), 0);
    check_pointers_outlive_their_threads(workers);
}

static void *leave_a_set_running(void *set)
{
    if (PAPI_create_eventset(set) == PAPI_OK &&
        PAPI_add_named_event(*(int *)set, FAULTS) == PAPI_OK && PAPI_start(*(int *)set) == PAPI_OK)
        touch_pages(PAGES);
    return NULL;
}

static void an_exited_thread_is_released(void)
{
    long long value = 0;
    int set = PAPI_NULL;
    int threads = 0;

    begin();
    in_thread(leave_a_set_running, &set);
    CHECK_EQUAL(count_perf_descriptors(), 0);
    CHECK_OK(PAPI_list_threads(NULL, &threads));
    CHECK_EQUAL(threads, 1);
    CHECK_OK(PAPI_read(set, &value));
    CHECK_FAULTS(value, PAGES);
}

/* Calls of read(2) and its kin that this thread has made. */
static long long reads_so_far(void)
{
    char text[512] = "";
    FILE *file = fopen("/proc/thread-self/io", "r");

    if (!file)
        return -1;
    (void)!fread(text, 1, sizeof text - 1, file);
    (void)fclose(file);

    const char *field = strstr(text, "syscr:");
    return field ? strtoll(field + strlen("syscr:"), NULL, 10) : -1;
}

static void attaching_to_oneself_keeps_the_user_space_read(void)
{
    long long value = 0;

    SKIP_UNLESS(have_user_reads(), "user-reads");
    SKIP_UNLESS(reads_so_far() >= 0, "io-accounting");
    begin();
    CHECK(PAPI_get_component_info(0)->fast_counter_read);

    const int set = set_of("instructions", NULL);
    CHECK_OK(PAPI_attach(set, (unsigned long)syscall(SYS_gettid)));
    CHECK_OK(PAPI_start(set));

    const long long before = reads_so_far();
    for (int i = 0; i < 1000; i++)
        (void)PAPI_read(set, &value);
    CHECK_RANGE(reads_so_far() - before, 0, 10);
    CHECK(value > 1000);
}

static pthread_key_t programs_key;

static void unregister_at_exit(void *result)
{
    *(int *)result = PAPI_unregister_thread();
}

static void *register_and_exit(void *result)
{
    if (PAPI_register_thread() == PAPI_OK)
        pthread_setspecific(programs_key, result);
    return NULL;
}

static void a_thread_can_unregister_in_a_key_destructor(void)
{
    pthread_t thread;
    int result = PAPI_EBUG;

    REQUIRE(pthread_key_create(&programs_key, unregister_at_exit) == 0);
    begin();
    REQUIRE(pthread_create(&thread, NULL, register_and_exit, &result) == 0);
    pthread_join(thread, NULL);
    CHECK_OK(result);
}

static void *create_a_set(void *set)
{
    return PAPI_create_eventset(set) == PAPI_OK ? NULL : set;
}

static void unregistering_destroys_only_the_threads_own_sets(void)
{
    int theirs = PAPI_NULL;

    begin();

    const int stopped = set_of(FAULTS, NULL);
    const int running = set_of(FAULTS, NULL);
    in_thread(create_a_set, &theirs);
    CHECK_OK(PAPI_start(running));
    CHECK_EQUAL(PAPI_unregister_thread(), PAPI_EISRUN);
    CHECK_EQUAL(PAPI_num_events(stopped), 1);
    CHECK_OK(PAPI_stop(running, NULL));
    CHECK_OK(PAPI_unregister_thread());
    CHECK_EQUAL(PAPI_num_events(stopped), PAPI_ENOEVST);
    CHECK_EQUAL(PAPI_num_events(running), PAPI_ENOEVST);
    CHECK_OK(PAPI_destroy_eventset(&theirs));
}

static const struct test all[] = {
    TEST(unregistering_destroys_only_the_threads_own_sets),
    TEST(eight_threads_count_their_own_work),
    TEST(an_exited_thread_is_released),
    TEST(a_thread_can_unregister_in_a_key_destructor),
    TEST(attaching_to_oneself_keeps_the_user_space_read),
};
const struct tests thread_tests = {all, LENGTH(all)};
