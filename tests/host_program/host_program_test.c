/* The library lives in somebody else's process, among its fork handlers, threads and signals. */
#include "tests/support/support.h"
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

#define DIRECT .backend = ANYPAPI_BACKEND_PERF

enum { STRAY_FAULTS = SANITIZED ? 400 : 40 };

static void (*before_fork)(void), (*in_forked_child)(void);

static void run_before_fork(void)
{
    if (before_fork)
        before_fork();
}

static void run_in_forked_child(void)
{
    if (in_forked_child)
        in_forked_child();
}

static pthread_mutex_t programs_mutex = PTHREAD_MUTEX_INITIALIZER;

static void lock_programs_mutex(void)
{
    pthread_mutex_lock(&programs_mutex);
}

static void unlock_programs_mutex(void)
{
    pthread_mutex_unlock(&programs_mutex);
}

/* Before the library's constructor, as in a program that loads the library with dlopen. So these
 * run after its handler before a fork, and before its handlers afterwards. */
static void add_fork_handlers(void)
{
    pthread_atfork(lock_programs_mutex, unlock_programs_mutex, unlock_programs_mutex);
    pthread_atfork(run_before_fork, NULL, run_in_forked_child);
}

BEFORE_THE_LIBRARY(add_fork_handlers)

static anypapi_set *parents, *childs;
static int read_in_handler, stop_in_handler;

static void read_the_parents(void)
{
    read_in_handler = anypapi_read(parents, (int64_t[2]){0});
}

static void stop_the_parents_and_start_another(void)
{
    read_the_parents();
    stop_in_handler = anypapi_stop(parents, NULL);
    childs = anypapi_open("page-faults", OPTIONS(DIRECT));
    (void)anypapi_start(childs);
}

static int count_in_child(void *unused)
{
    int64_t count = 0;

    (void)unused;
    touch_pages(1000);
    if (read_in_handler != ANYPAPI_ELOST || stop_in_handler != ANYPAPI_ESTOPPED)
        return 1;
    return anypapi_stop(childs, &count) < 0 || count < 1000 ? 2 : 0;
}

static void fork_handlers_may_count(void)
{
    int64_t counts[2] = {0};

    /* A hardware counter is read from a page that the child does not have. */
    parents = anypapi_open(have_pmu() ? "instructions" : "page-faults",
                           OPTIONS(DIRECT, .flags = ANYPAPI_NO_PARK));
    before_fork = read_the_parents;
    in_forked_child = stop_the_parents_and_start_another;
    CHECK_OK(anypapi_start(parents));
    CHECK_OK(in_child(count_in_child, NULL));
    before_fork = in_forked_child = NULL;
    CHECK_OK(read_in_handler);
    CHECK_OK(anypapi_reset(parents));
    touch_pages(1000);
    CHECK_OK(anypapi_stop(parents, counts));
    CHECK_RANGE(counts[0], 1000, INT64_MAX);
    anypapi_close(parents);
}

static atomic_bool holds_mutex, is_forking;

static void note_the_fork(void)
{
    is_forking = true;
}

static void *open_while_holding_the_mutex(void *opened)
{
    lock_programs_mutex();
    holds_mutex = true;
    while (!is_forking)
        usleep(100);
    *(anypapi_set **)opened = anypapi_open("page-faults", OPTIONS(DIRECT));
    unlock_programs_mutex();
    /* So that the fork finds no thread halfway through its exit. */
    while (is_forking)
        usleep(100);
    return NULL;
}

static int open_a_set(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));

    (void)unused;
    anypapi_close(set);
    return !set;
}

static void a_fork_handler_may_wait_for_a_thread_that_calls_us(void)
{
    anypapi_set *set = NULL;
    pthread_t thread;

    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    before_fork = note_the_fork;
    REQUIRE(pthread_create(&thread, NULL, open_while_holding_the_mutex, &set) == 0);
    while (!holds_mutex)
        usleep(100);
    CHECK_OK(in_child(open_a_set, NULL));
    is_forking = false;
    pthread_join(thread, NULL);
    before_fork = NULL;
    CHECK(set);
    anypapi_close(set);
}

static pthread_key_t key;

static void stop_in_destructor(void *count)
{
    touch_pages(300);
    (void)anypapi_stop(childs, count);
}

static void *start_and_exit(void *count)
{
    pthread_setspecific(key, count);
    (void)anypapi_start(childs);
    touch_pages(200);
    return NULL;
}

static void a_set_counts_through_the_programs_key_destructors(void)
{
    int64_t count = 0;

    REQUIRE(pthread_key_create(&key, stop_in_destructor) == 0);
    childs = anypapi_open("page-faults", OPTIONS(DIRECT));
    in_thread(start_and_exit, &count);
    CHECK_RANGE(count, 500, 500 + STRAY_FAULTS);
    anypapi_close(childs);
}

static void *open_in_thread(void *failed)
{
    *(int *)failed = open_a_set(NULL);
    return NULL;
}

static int wait_for_a_thread(const anypapi_entry *entry, void *failed)
{
    (void)entry;
    in_thread(open_in_thread, failed);
    return 7;
}

static void a_visitor_may_wait_for_another_thread(void)
{
    int failed = -1;

    CHECK_EQUAL(anypapi_list(ANYPAPI_KIND_GENERIC, wait_for_a_thread, &failed), 7);
    CHECK_OK(failed);
    failed = -1;
    CHECK_EQUAL(anypapi_list_masks("perf::PERF_COUNT_HW_CACHE_L1D", wait_for_a_thread, &failed), 7);
    CHECK_OK(failed);
}

static volatile sig_atomic_t chained_calls;
static sigset_t mask_in_handler;

static void note_the_mask(int signal)
{
    (void)signal;
    chained_calls++;
    pthread_sigmask(SIG_BLOCK, NULL, &mask_in_handler);
}

static void count_call(const anypapi_overflow *overflow, void *calls)
{
    (void)overflow;
    ++*(atomic_int *)calls;
}

static void a_chained_handler_keeps_its_mask_and_flags(void)
{
    struct sigaction action = {.sa_handler = note_the_mask,
                               .sa_flags = (int)(SA_NODEFER | SA_RESETHAND)};
    atomic_int callbacks = 0;

    SKIP_UNLESS(!SANITIZED, "no-sanitizer");

    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));
    sigaddset(&action.sa_mask, SIGUSR1);
    CHECK_OK(sigaction(SIGURG, &action, NULL));
    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, count_call, &callbacks));
    CHECK_OK(anypapi_start(set));
    CHECK_OK(raise(SIGURG));
    CHECK_OK(raise(SIGURG));
    touch_pages(350);
    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_EQUAL(callbacks, 3);
    CHECK_EQUAL(chained_calls, 1);
    CHECK(sigismember(&mask_in_handler, SIGUSR1) && !sigismember(&mask_in_handler, SIGURG));
    CHECK_OK(sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL}, &action));
    CHECK(!(action.sa_flags & SA_RESTART));
    anypapi_close(set);
}

/* The counts go to a fresh page, whose fault overflows in the middle of the read. */
static void a_callback_that_had_to_wait_is_not_the_programs_signal(void)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));
    int64_t *counts = map_pages(1);
    atomic_int callbacks = 0;

    chained_calls = 0;
    CHECK_OK(sigaction(SIGURG, &(struct sigaction){.sa_handler = note_the_mask}, NULL));
    CHECK_OK(anypapi_on_overflow(set, 0, 1, 0, count_call, &callbacks));
    CHECK_OK(anypapi_start(set));
    CHECK_OK(anypapi_read(set, counts));
    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_RANGE(callbacks, *counts + 1, INT32_MAX);
    CHECK_EQUAL(chained_calls, 0);
    CHECK_OK(sigaction(SIGURG, &(struct sigaction){.sa_handler = SIG_DFL}, NULL));
    unmap_pages(counts, 1);
    anypapi_close(set);
}

static sigjmp_buf out_of_read;

static void jump_out(int signal)
{
    (void)signal;
    siglongjmp(out_of_read, 1);
}

/* Writing the counts brings the signal. */
static void *jump_out_of_a_read(void *set)
{
    int64_t *counts = map_pages(1);

    (void)mprotect(counts, 1, PROT_READ);
    (void)sigaction(
        SIGSEGV, &(struct sigaction){.sa_handler = jump_out, .sa_flags = (int)SA_RESETHAND}, NULL);
    if (sigsetjmp(out_of_read, 1) == 0)
        (void)anypapi_read(set, counts);
    unmap_pages(counts, 1);
    return NULL;
}

static void callbacks_go_on_after_a_jump_out_of_a_read(void)
{
    atomic_int callbacks = 0;

    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    SKIP_UNLESS(GLIBC, "glibc");

    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));
    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, count_call, &callbacks));
    CHECK_OK(anypapi_start(set));
    (void)jump_out_of_a_read(set);
    touch_pages(350);
    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_EQUAL(callbacks, 3);
    anypapi_close(set);
}

static void *be_cancelled_in_a_read(void *set)
{
    pthread_cancel(pthread_self());
    (void)anypapi_read(set, &(int64_t){0});
    return NULL;
}

static void *(*reader)(void *);

static void *start_and_be_read(void *set)
{
    (void)anypapi_start(set);
    touch_pages(200);
    in_thread(reader, set);
    return NULL;
}

static void a_thread_exits_though_its_reader_never_returned(void)
{
    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++) {
        SKIP_UNLESS(GLIBC || backend == ANYPAPI_BACKEND_PAPI, "glibc");

        anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = backend));
        int64_t count = 0;

        /* Only PAPI's read is a point of cancellation. */
        reader = backend == ANYPAPI_BACKEND_PAPI ? be_cancelled_in_a_read : jump_out_of_a_read;
        in_thread(start_and_be_read, set);
        CHECK_OK(anypapi_read(set, &count));
        CHECK_RANGE(count, 200, INT64_MAX);
        anypapi_close(set);
    }
}

struct race {
    anypapi_set *set;
    atomic_bool in_callback, callback_done, closed;
};

static void stop_and_linger(const anypapi_overflow *overflow, void *data)
{
    struct race *race = data;

    (void)anypapi_stop(overflow->set, NULL);
    race->in_callback = true;
    usleep(50000);
    race->callback_done = true;
}

static void *overflow_once(void *data)
{
    struct race *race = data;

    (void)anypapi_start(race->set);
    touch_pages(200);
    while (!race->closed)
        usleep(100);
    return NULL;
}

static void a_close_waits_for_a_callback_that_has_stopped_the_set(void)
{
    struct race race = {.set = anypapi_open("page-faults", OPTIONS(DIRECT))};
    pthread_t thread;

    CHECK_OK(anypapi_on_overflow(race.set, 0, 100, 0, stop_and_linger, &race));
    REQUIRE(pthread_create(&thread, NULL, overflow_once, &race) == 0);
    while (!race.in_callback)
        usleep(100);
    anypapi_close(race.set);
    CHECK(race.callback_done);
    race.closed = true;
    pthread_join(thread, NULL);
}

#ifdef __x86_64__
enum { TRAP_FLAG = 0x100 };

static volatile sig_atomic_t stepping, steps, wrong_reads;

/* With the flag set, the CPU raises the signal again after each instruction. */
static void read_at_each_step(int signal, siginfo_t *info, void *context)
{
    greg_t *flags = &((ucontext_t *)context)->uc_mcontext.gregs[REG_EFL];
    int64_t counts[3] = {0};

    (void)signal;
    (void)info;
    steps++;
    wrong_reads +=
        anypapi_read(parents, counts) < 0 || counts[0] < 300 || counts[0] > 300 + STRAY_FAULTS;
    *flags = stepping ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}

static void a_signal_handler_may_read_at_any_instruction_of_a_stop(void)
{
    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    sigaction(SIGTRAP,
              &(struct sigaction){.sa_sigaction = read_at_each_step, .sa_flags = SA_SIGINFO}, NULL);
    static const uint32_t flags[] = {0, ANYPAPI_NO_PARK, ANYPAPI_MULTIPLEX};
    /* So many reads get a set mapped, unless it has two clocks. */
    static const char *const events[] = {"page-faults", "page-faults,task-clock,cpu-clock"};
    for (size_t i = 0; i < LENGTH(flags) * LENGTH(events); i++) {
        parents = anypapi_open(events[i / LENGTH(flags)],
                               OPTIONS(DIRECT, .flags = flags[i % LENGTH(flags)]));
        CHECK_OK(anypapi_start(parents));
        touch_pages(300);
        steps = 0;
        stepping = true;
        (void)raise(SIGTRAP);

        const int result = anypapi_stop(parents, NULL);
        stepping = false;
        CHECK_OK(result);
        CHECK_RANGE(steps, 50, INT32_MAX);
        CHECK_EQUAL(wrong_reads, 0);
        anypapi_close(parents);
    }
}
#else
static void a_signal_handler_may_read_at_any_instruction_of_a_stop(void)
{
    note_skip("x86_64");
}
#endif

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(fork_handlers_may_count),
        TEST(a_fork_handler_may_wait_for_a_thread_that_calls_us),
        TEST(a_set_counts_through_the_programs_key_destructors),
        TEST(a_visitor_may_wait_for_another_thread),
        TEST(a_chained_handler_keeps_its_mask_and_flags),
        TEST(a_callback_that_had_to_wait_is_not_the_programs_signal),
        TEST(callbacks_go_on_after_a_jump_out_of_a_read),
        TEST(a_thread_exits_though_its_reader_never_returned),
        TEST(a_close_waits_for_a_callback_that_has_stopped_the_set),
        TEST(a_signal_handler_may_read_at_any_instruction_of_a_stop),
    };

    alarm(60);
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
