/* The unified API on the simulated CPU. run_test.sh starts this with "anypapi run -b sim". */
#include "tests/support/support.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LOOP = 2000000, LINE = 64, STREAM = 64 << 20, THREADS = 8 };

/* What start and stop add, in instructions: with optimisation, and at most. */
enum { CALLS = 200, SLOW_CALLS = 5000 };

static anypapi_set *must_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_open(events, options);

    REQUIRE(set);
    return set;
}

static anypapi_count_info described(anypapi_set *set, size_t index)
{
    anypapi_count_info info = {.size = sizeof info};

    CHECK_OK(anypapi_describe(set, index, &info));
    return info;
}

static int64_t count_loop(anypapi_set *set, uint64_t instructions)
{
    int64_t count = ANYPAPI_NO_COUNT;

    if (anypapi_start(set) == 0) {
        run_instructions(instructions);
        (void)anypapi_stop(set, &count);
    }
    return count;
}

static int64_t count_in_a_new_set(uint64_t instructions)
{
    anypapi_set *set = anypapi_open("instructions", NULL);
    const int64_t count = set ? count_loop(set, instructions) : ANYPAPI_NO_COUNT;

    anypapi_close(set);
    return count;
}

static void a_loop_counts_and_is_simulated(void)
{
    anypapi_set *set = must_open("PAPI_TOT_INS", NULL);

    CHECK_RANGE(count_loop(set, LOOP), LOOP, LOOP + CALLS);
    CHECK_RANGE(count_loop(set, LOOP), LOOP, LOOP + CALLS);
    CHECK_TEXT(anypapi_status_name((int)described(set, 0).status), "simulated");
    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_SIM);
    anypapi_close(set);
}

/* The values go unused, and Valgrind drops such loads unless it is told not to. */
static void each_line_of_a_stream_misses_once(void)
{
    anypapi_set *set = must_open("PAPI_L3_TCM,PAPI_L2_DCM,PAPI_L1_DCM,PAPI_L3_STM", NULL);
    const size_t pages = STREAM / (size_t)getpagesize();
    char *area = map_pages(pages);
    int64_t counts[4];

    CHECK_OK(anypapi_start(set));
    for (const volatile char *at = area; at < area + STREAM; at += (ptrdiff_t)2 * LINE) {
        (void)at[0];
        (void)at[LINE];
    }
    CHECK_OK(anypapi_stop(set, counts));
    for (size_t i = 0; i < 3; i++)
        CHECK_NEAR(counts[i], STREAM / LINE, 1000);
    CHECK_RANGE(counts[3], 0, 100);
    CHECK_CONTAINS(described(set, 0).note, "I1=32K:8:64,D1=32K:8:64,L2=512K:8:64,LL=8M:16:64");
    unmap_pages(area, pages);
    anypapi_close(set);
}

static void cycles_follow_their_formula(void)
{
    anypapi_set *set = must_open("cycles,instructions,PAPI_L1_TCM,branch-misses,PAPI_L3_TCM", NULL);
    int64_t counts[5];

    CHECK_OK(anypapi_start(set));
    touch_pages(100);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK(counts[3] > 0 && counts[4] > 0);
    CHECK_EQUAL(counts[0], counts[1] + 10 * (counts[2] + counts[3]) + 100 * counts[4]);
    CHECK(described(set, 0).approximate && !described(set, 1).approximate);
    anypapi_close(set);
}

static void results_of_a_set_are_simulated_and_have_no_time(void)
{
    anypapi_set *set = must_open("instructions", NULL);
    const int64_t count = count_loop(set, LOOP);
    anypapi_results *results = anypapi_results_of_set("loop", set, &count, 1000, NULL);
    anypapi_totals totals = {.size = sizeof totals};
    double value;

    REQUIRE(results);
    CHECK_OK(anypapi_results_totals(results, 0, 0, &totals));
    CHECK_EQUAL(totals.inclusive, count);
    CHECK_EQUAL(totals.status, ANYPAPI_SIMULATED);
    CHECK_OK(anypapi_results_totals(results, 0, ANYPAPI_TIME, &totals));
    CHECK_EQUAL(totals.inclusive, ANYPAPI_NO_COUNT);
    CHECK_EQUAL(totals.status, ANYPAPI_UNAVAILABLE);
    CHECK_EQUAL(anypapi_results_metric(results, 0, "half = instructions / 2", &value),
                ANYPAPI_METRIC_SIMULATED);
    anypapi_results_free(results);
    anypapi_close(set);
}

static void check_simulated_call(const anypapi_call *call)
{
    REQUIRE(call->statuses);
    CHECK_NEAR(call->counts[0], LOOP, SLOW_CALLS);
    CHECK_EQUAL(call->statuses[0], ANYPAPI_SIMULATED);
    CHECK_EQUAL(call->statuses[1], ANYPAPI_UNAVAILABLE);
}

static void every_way_to_read_says_simulated(void)
{
    const anypapi_region_options options = {sizeof options, ANYPAPI_REGIONS_NO_FILE,
                                            .events = "instructions,page-faults"};
    anypapi_profile *profile = anypapi_profile_create(&options);
    anypapi_call call = {.size = sizeof call};

    REQUIRE(profile);
    CHECK_OK(anypapi_profile_begin(profile, "loop", NULL));
    run_instructions(LOOP);
    CHECK_OK(anypapi_profile_read(profile, "loop", &call));
    check_simulated_call(&call);
    CHECK_OK(anypapi_profile_end(profile, "loop", &call));
    check_simulated_call(&call);

    anypapi_results *results = anypapi_results_of_regions(profile);
    anypapi_totals totals = {.size = sizeof totals};
    CHECK_OK(anypapi_results_totals(results, 0, 0, &totals));
    CHECK_EQUAL(totals.status, ANYPAPI_SIMULATED);
    anypapi_results_free(results);

    anypapi_set *set = must_open("instructions", NULL);
    int64_t count;
    uint32_t status;
    CHECK_OK(anypapi_start(set));
    CHECK_OK(anypapi_read_values(set, &count, &status, NULL));
    CHECK_EQUAL(status, ANYPAPI_SIMULATED);
    anypapi_close(set);
}

static void reset_accumulate_and_resume_keep_their_meanings(void)
{
    anypapi_set *set = must_open("instructions", OPTIONS(.flags = ANYPAPI_MULTIPLEX));
    int64_t total = 0;
    int64_t count;

    CHECK_OK(anypapi_start(set));
    run_instructions(LOOP);
    CHECK_OK(anypapi_reset(set));
    run_instructions(LOOP / 2);
    CHECK_OK(anypapi_accumulate(set, &total));
    run_instructions(LOOP / 4);
    CHECK_OK(anypapi_stop(set, &count));
    run_instructions(LOOP);
    CHECK_OK(anypapi_resume(set));
    run_instructions(LOOP / 8);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_NEAR(total, LOOP / 2, SLOW_CALLS);
    CHECK_NEAR(count, LOOP / 4 + LOOP / 8, 2 * SLOW_CALLS);
    CHECK_EQUAL(described(set, 0).status, ANYPAPI_SIMULATED);
    anypapi_close(set);
}

static pthread_barrier_t step;

/* Replaces a number of instructions with what running them counted. */
static void *count_own_loop(void *instructions)
{
    int64_t *count = instructions;

    pthread_barrier_wait(&step);
    *count = count_in_a_new_set((uint64_t)*count);
    pthread_barrier_wait(&step);
    return NULL;
}

/* The second round's threads take over the numbers that Valgrind gave to the first's. */
static void threads_count_their_own(void)
{
    pthread_t threads[THREADS];
    int64_t counts[THREADS];

    REQUIRE(pthread_barrier_init(&step, NULL, THREADS) == 0);
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < THREADS; i++) {
            counts[i] = LOOP / 4 * (int64_t)(i + 1);
            REQUIRE(pthread_create(&threads[i], NULL, count_own_loop, &counts[i]) == 0);
        }
        for (int i = 0; i < THREADS; i++) {
            CHECK_OK(pthread_join(threads[i], NULL));
            CHECK_NEAR(counts[i], LOOP / 4 * (i + 1), CALLS);
        }
    }
    CHECK_OK(pthread_barrier_destroy(&step));
}

static void *run_when_counted(void *id)
{
    *(int32_t *)id = (int32_t)syscall(SYS_gettid);
    pthread_barrier_wait(&step);
    pthread_barrier_wait(&step);
    run_instructions(LOOP);
    return NULL;
}

static void *run_a_loop(void *unused)
{
    run_instructions(LOOP);
    return unused;
}

static void an_attached_thread_never_gets_its_successors_counts(void)
{
    pthread_t thread;
    int32_t id;
    int64_t count;

    REQUIRE(pthread_barrier_init(&step, NULL, 2) == 0);
    REQUIRE(pthread_create(&thread, NULL, run_when_counted, &id) == 0);
    pthread_barrier_wait(&step);

    anypapi_set *set =
        must_open("instructions", OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = id));
    CHECK_OK(anypapi_start(set));
    run_instructions(LOOP);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_RANGE(count, 0, SLOW_CALLS);
    pthread_barrier_wait(&step);
    CHECK_OK(pthread_join(thread, NULL));
    in_thread(run_a_loop, NULL);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_NEAR(count, LOOP, SLOW_CALLS);
    anypapi_close(set);
    CHECK_OK(pthread_barrier_destroy(&step));
}

static int loop_is_counted(void *set)
{
    const int64_t count = count_loop(set, LOOP);

    return llabs(count - LOOP) > SLOW_CALLS;
}

static int count_without_descriptors_or_environment(void *set)
{
    for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
        close(fd);
    return clearenv() != 0 || loop_is_counted(set);
}

static void a_forked_child_counts_itself_alone(void)
{
    anypapi_set *set = must_open("instructions", NULL);
    int64_t count;

    CHECK_OK(anypapi_start(set));
    CHECK_OK(in_child(loop_is_counted, set));
    CHECK_OK(in_child(count_without_descriptors_or_environment, set));
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 1, LOOP / 10);
    anypapi_close(set);
}

static void *count_the_main_thread(void *failed)
{
    anypapi_set *set = anypapi_open(
        "instructions", OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = getpid()));
    const int64_t count = set ? count_loop(set, LOOP) : ANYPAPI_NO_COUNT;

    *(int *)failed = count < 0 || count > SLOW_CALLS;
    anypapi_close(set);
    return NULL;
}

static int count_from_another_thread(void *unused)
{
    int failed = 1;

    (void)unused;
    in_thread(count_the_main_thread, &failed);
    return failed;
}

/* The child counts once the parent has become a shell, and tells that shell how it went. */
static int outlive_an_exec(void *unused)
{
    int to_child[2];
    int to_parent[2];
    char byte;

    (void)unused;
    if (count_in_a_new_set(LOOP) < LOOP || pipe(to_child) < 0 || pipe(to_parent) < 0)
        return 1;
    if (fork() == 0) {
        const bool counted =
            read(to_child[0], &byte, 1) == 1 && llabs(count_in_a_new_set(LOOP) - LOOP) < CALLS;

        _exit(write(to_parent[1], counted ? "0\n" : "1\n", 2) != 2);
    }
    dup2(to_parent[0], STDIN_FILENO);
    dup2(to_child[1], STDOUT_FILENO);
    close(to_parent[1]);
    return execl("/bin/sh", "sh", "-c", "echo; read status && exit $status", (char *)NULL);
}

static void a_child_counts_after_its_parent_execs(void)
{
    CHECK_OK(in_child(outlive_an_exec, NULL));
}

static void a_forked_child_finds_threads_by_id(void)
{
    CHECK_NEAR(count_in_a_new_set(LOOP), LOOP, CALLS);
    CHECK_OK(in_child(count_from_another_thread, NULL));
}

static anypapi_set *interrupted;
static volatile sig_atomic_t good_reads, bad_reads;

static void read_in_handler(int number)
{
    int64_t count;

    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): reading is async-signal-safe */
    if (anypapi_read(interrupted, &count) == 0)
        good_reads++;
    else
        bad_reads++;
}

static void read_through_an_alarm(void)
{
    const int handled = good_reads;
    int64_t earlier = 0;
    int64_t count = 0;

    (void)ualarm(2000, 0);
    for (int reads = 0; (reads < 20 || good_reads == handled) && !bad_reads; reads++) {
        if (anypapi_read(interrupted, &count) < 0 || count <= earlier)
            bad_reads++;
        earlier = count;
    }
}

static void a_handler_may_interrupt_a_read(void)
{
    interrupted = must_open("instructions", NULL);
    CHECK_OK(anypapi_start(interrupted));
    REQUIRE(signal(SIGALRM, read_in_handler) != SIG_ERR);
    for (int alarms = 0; alarms < 50 && !bad_reads; alarms++)
        read_through_an_alarm();
    (void)ualarm(0, 0);
    CHECK_EQUAL(bad_reads, 0);
    anypapi_close(interrupted);
}

static sigjmp_buf way_out;

static void leave_handler(int number)
{
    siglongjmp(way_out, number);
}

static void a_handler_may_leave_a_read_by_longjmp(void)
{
    anypapi_set *set = must_open("instructions", NULL);
    int64_t count;

    CHECK_OK(anypapi_start(set));
    REQUIRE(signal(SIGALRM, leave_handler) != SIG_ERR);
    if (sigsetjmp(way_out, 1) == 0) {
        (void)ualarm(20000, 0);
        for (;;)
            (void)anypapi_read(set, &count);
    }
    CHECK_NEAR(count_in_a_new_set(LOOP), LOOP, CALLS);
    anypapi_close(set);
}

static void loop_in_handler(int number)
{
    (void)number;
    run_instructions(LOOP); /* NOLINT(bugprone-signal-handler,cert-sig30-c) */
}

static void the_work_of_a_handler_counts(void)
{
    anypapi_set *set = must_open("instructions", NULL);
    int64_t count;

    REQUIRE(signal(SIGUSR1, loop_in_handler) != SIG_ERR);
    CHECK_OK(anypapi_start(set));
    CHECK_OK(raise(SIGUSR1));
    run_instructions(LOOP);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_NEAR(count, 2 * LOOP, SLOW_CALLS);
    anypapi_close(set);
}

static int loop_and_exec(void *unused)
{
    (void)run_a_loop(unused);
    return execl("/bin/true", "true", (char *)NULL);
}

static void wider_sets_count_threads_and_children(void)
{
    anypapi_set *process =
        must_open("instructions", OPTIONS(.target = ANYPAPI_TARGET_PROCESS, .target_id = getpid()));
    anypapi_set *family = must_open("instructions", OPTIONS(.flags = ANYPAPI_INHERIT));
    int64_t count;

    CHECK_OK(anypapi_start(process));
    CHECK_OK(anypapi_start(family));
    in_thread(run_a_loop, NULL);
    CHECK_OK(in_child(loop_and_exec, NULL));
    CHECK_OK(anypapi_stop(process, &count));
    CHECK_RANGE(count, LOOP, LOOP + LOOP / 20);
    /* The new program's loader takes more than 50,000. */
    CHECK_OK(anypapi_stop(family, &count));
    CHECK_RANGE(count, 2 * LOOP + 50000, 3 * LOOP);
    CHECK_EQUAL(described(family, 0).status, ANYPAPI_SIMULATED);
    anypapi_close(process);
    anypapi_close(family);
}

static void a_child_that_runs_or_was_killed_leaves_the_count_partial(void)
{
    anypapi_set *family = must_open("instructions", OPTIONS(.flags = ANYPAPI_INHERIT));
    int64_t count;

    CHECK_OK(anypapi_start(family));

    const pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0)
        for (;;)
            run_instructions(LOOP);
    CHECK_OK(anypapi_read(family, &count));
    CHECK_EQUAL(described(family, 0).status, ANYPAPI_PARTIAL);
    CHECK_OK(kill(child, SIGKILL));
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK_OK(anypapi_stop(family, &count));
    CHECK_EQUAL(described(family, 0).status, ANYPAPI_PARTIAL);
    CHECK(strstr(described(family, 0).reason, "killed"));
    anypapi_close(family);
}

static void marks_are_left_out(void)
{
    const anypapi_region_options options = {sizeof options, ANYPAPI_REGIONS_NO_FILE,
                                            .events = "instructions"};
    anypapi_profile *profile = anypapi_profile_create(&options);
    anypapi_call call = {.size = sizeof call};

    REQUIRE(profile);
    CHECK_OK(anypapi_profile_begin(profile, "outer", NULL));
    for (int i = 0; i < 100; i++) {
        (void)anypapi_profile_begin(profile, "inner", NULL);
        (void)anypapi_profile_end(profile, "inner", NULL);
    }
    CHECK_OK(anypapi_profile_end(profile, "outer", &call));
    /* This program has the library linked in, so the way to each pause counts. */
    CHECK_RANGE(call.counts[0], 100, 100 * 2 * CALLS);
    anypapi_profile_free(profile);
}

static void software_prefetches_fill_the_cache(void)
{
    static volatile char lines[200][3 * LINE];
    anypapi_set *set = must_open("L1-dcache-prefetch-misses,PAPI_L1_LDM", NULL);
    int64_t counts[2];

    CHECK_OK(anypapi_start(set));
    for (size_t i = 0; i < LENGTH(lines); i++) {
        __builtin_prefetch((const char *)&lines[i][LINE]);
        (void)lines[i][LINE];
    }
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_EQUAL(counts[0], LENGTH(lines));
    CHECK_RANGE(counts[1], 0, 30);
    anypapi_close(set);
}

#ifdef __x86_64__
/* Valgrind imitates these by way of the stack. Compilers use them for a switch, for example. */
static void bit_tests_of_registers_access_no_memory(void)
{
    anypapi_set *set = must_open("PAPI_LST_INS", NULL);
    int64_t count;

    CHECK_OK(anypapi_start(set));
    __asm__ volatile("mov $10000, %%ecx\n"
                     "1: bt %%ecx, %%eax; bts %%rcx, %%r8; btr %%cx, %%r8w; btc %%rcx, %%rax\n"
                     "dec %%ecx; jnz 1b"
                     :
                     :
                     : "rax", "rcx", "r8", "cc");
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 0, CALLS);
    anypapi_close(set);
}

/* Compilers that work at run time emit such jumps. */
static void a_jump_to_a_constant_in_a_register_counts(void)
{
    /* movabs $0, %rax; jmp *%rax; ret */
    static const unsigned char jump[] = {0x48, 0xb8, [10] = 0xff, 0xe0, 0xc3};
    anypapi_set *set = must_open("PAPI_BR_UCN", NULL);
    char *code = map_pages(1);
    const char *target = code + sizeof jump - 1;
    void (*function)(void);
    int64_t count;

    memcpy(code, jump, sizeof jump);
    memcpy(code + 2, &target, sizeof target);
    memcpy(&function, &code, sizeof function);
    REQUIRE(mprotect(code, sizeof jump, PROT_READ | PROT_EXEC) == 0);
    CHECK_OK(anypapi_start(set));
    for (int i = 0; i < 10000; i++)
        function();
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 30000, 30000 + CALLS);
    unmap_pages(code, 1);
    anypapi_close(set);
}
#endif

static void check_refusal(const char *event, const anypapi_options *options, int code,
                          const char *reason)
{
    CHECK(!anypapi_open(event, options));
    CHECK_EQUAL(anypapi_last_code(), code);
    CHECK_ERROR_SAYS(reason);
}

static void ignore_overflow(const anypapi_overflow *overflow, void *data)
{
    (void)overflow;
    (void)data;
}

static void what_is_not_modelled_is_refused_with_the_reason(void)
{
    static const char *const events[][2] = {
        {"PAPI_RES_STL", "does not model"},  {"r412e", "no native events"},
        {"instructions:k", "user mode"},     {"task-clock", "measure Valgrind"},
        {"page-faults", "measure Valgrind"},
    };
    const anypapi_options *const targets[] = {
        OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = getppid()),
        OPTIONS(.target = ANYPAPI_TARGET_CPU),
    };
    anypapi_set *set = must_open("instructions", NULL);

    for (size_t i = 0; i < LENGTH(events); i++)
        check_refusal(events[i][0], NULL, ANYPAPI_EUNAVAILABLE, events[i][1]);
    for (size_t i = 0; i < LENGTH(targets); i++)
        check_refusal("instructions", targets[i], ANYPAPI_ENOTSUP, "anypapi stat -b sim");
    check_refusal("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PERF), ANYPAPI_EUNAVAILABLE,
                  "runs inside the simulator");
    check_refusal("instructions", OPTIONS(.backend = ANYPAPI_BACKEND_AUTO), ANYPAPI_EUNAVAILABLE,
                  "runs inside the simulator");
    CHECK_EQUAL(anypapi_on_overflow(set, 0, LOOP, 0, ignore_overflow, NULL), ANYPAPI_ENOTSUP);
    CHECK_ERROR_SAYS("overflow");
    anypapi_close(set);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_child_counts_after_its_parent_execs),
        TEST(a_loop_counts_and_is_simulated),
        TEST(each_line_of_a_stream_misses_once),
        TEST(cycles_follow_their_formula),
        TEST(results_of_a_set_are_simulated_and_have_no_time),
        TEST(every_way_to_read_says_simulated),
        TEST(reset_accumulate_and_resume_keep_their_meanings),
        TEST(threads_count_their_own),
        TEST(an_attached_thread_never_gets_its_successors_counts),
        TEST(a_forked_child_counts_itself_alone),
        TEST(a_forked_child_finds_threads_by_id),
        TEST(a_handler_may_interrupt_a_read),
        TEST(a_handler_may_leave_a_read_by_longjmp),
        TEST(the_work_of_a_handler_counts),
        TEST(wider_sets_count_threads_and_children),
        TEST(a_child_that_runs_or_was_killed_leaves_the_count_partial),
        TEST(marks_are_left_out),
        TEST(software_prefetches_fill_the_cache),
#ifdef __x86_64__
        TEST(bit_tests_of_registers_access_no_memory),
        TEST(a_jump_to_a_constant_in_a_register_counts),
#endif
        TEST(what_is_not_modelled_is_refused_with_the_reason),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
