#include "tests/backends/contract/contract.h"
#include <sched.h>
#include <signal.h>
#include <stdlib.h>

struct tally {
    volatile int64_t calls, periods, in_workload, total;
    volatile uint32_t index;
};

static void note(const anypapi_overflow *overflow, void *data)
{
    struct tally *tally = data;
    const uintptr_t offset = (uintptr_t)overflow->address - (uintptr_t)touch_pages;

    tally->calls++;
    tally->periods += (int64_t)overflow->periods;
    tally->in_workload += overflow->context && offset < 1024;
    tally->index = overflow->index;
}

void overflow_calls_back_every_period(void)
{
    anypapi_set *set = must_open("major-faults,page-faults", NULL);
    struct tally tally = {0};
    int64_t counts[2];

    CHECK_EQUAL(anypapi_on_overflow(set, 1, 0, 0, note, &tally), ANYPAPI_EINVAL);
    CHECK_OK(anypapi_on_overflow(set, 1, 100, 0, note, &tally));
    for (int round = 0; round < 2; round++) {
        tally.calls = tally.in_workload = 0;
        CHECK_FAULTS(faults_of_run(set, 2050), 0);
        CHECK_OK(anypapi_read(set, counts));
        CHECK_RANGE(counts[1], 2050, 2080);
        CHECK_EQUAL(tally.calls, 20);
        CHECK_EQUAL(tally.index, 1);
#ifndef __SANITIZE_THREAD__
        CHECK_EQUAL(tally.in_workload, 20);
#endif
    }
    /* What was left of the period carries over a resume. */
    CHECK_OK(anypapi_resume(set));
    touch_pages(60);
    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_EQUAL(tally.calls, 21);
    CHECK_OK(anypapi_on_overflow(set, 1, 0, 0, NULL, NULL));
    CHECK_FAULTS(faults_of_run(set, 500), 0);
    CHECK_EQUAL(tally.calls, 21);
    anypapi_close(set);
}

void overflow_can_be_driven_by_a_timer(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    struct tally tally = {0};
    int64_t count = 0;

    CHECK_OK(anypapi_on_overflow(set, 0, 100, 1000000, note, &tally));
    CHECK_OK(anypapi_start(set));
    touch_pages(1050);
    for (int wait = 0; wait < 500 && tally.periods < 10; wait++)
        burn_cpu(10);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_EQUAL(tally.periods, 10);
    CHECK_RANGE(tally.calls, 1, 10);
    anypapi_close(set);
}

static void drain_then_stop(const anypapi_overflow *overflow, void *data)
{
    struct tally *tally = data;
    int64_t total = tally->total;

    if (anypapi_accumulate(overflow->set, &total) == 0)
        tally->total = total;
    if (++tally->calls == 5)
        (void)anypapi_stop(overflow->set, NULL);
}

void overflow_handlers_may_use_the_set(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    struct tally tally = {0};

    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, drain_then_stop, &tally));
    CHECK_OK(anypapi_start(set));
    for (int i = 0; i < 100; i++)
        touch_pages(10);
    CHECK_EQUAL(anypapi_is_running(set), 0);
    CHECK_EQUAL(tally.calls, 5);
    /* ThreadSanitizer holds a signal back until the next call that it intercepts. */
    CHECK_RANGE(tally.total, 500, SANITIZED ? 1010 : 510);
    anypapi_close(set);
}

void a_pinned_set_can_be_stopped_by_its_callback(void)
{
    anypapi_set *set = must_open("page-faults", OPTIONS(.flags = ANYPAPI_PIN));
    struct tally tally = {0};
    cpu_set_t before;
    cpu_set_t after;

    CHECK_OK(sched_getaffinity(0, sizeof before, &before));
    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, drain_then_stop, &tally));
    CHECK_OK(anypapi_start(set));
    touch_pages(1000);
    CHECK_EQUAL(anypapi_stop(set, NULL), ANYPAPI_ESTOPPED);
    CHECK_OK(sched_getaffinity(0, sizeof after, &after));
    CHECK(CPU_EQUAL(&before, &after));
    anypapi_close(set);
}

static volatile sig_atomic_t urgent_signals;

static void on_urgent(int signal)
{
    (void)signal;
    urgent_signals++;
}

void overflow_keeps_the_programs_signal_handler(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    struct tally tally = {0};
    sigset_t urgent;

    sigemptyset(&urgent);
    sigaddset(&urgent, SIGURG);
    CHECK(signal(SIGURG, on_urgent) != SIG_ERR);
    CHECK_OK(anypapi_on_overflow(set, 0, 100, 0, note, &tally));
    pthread_sigmask(SIG_BLOCK, &urgent, NULL);
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_ENOTSUP);
    CHECK_ERROR_SAYS("SIGURG");
    pthread_sigmask(SIG_UNBLOCK, &urgent, NULL);
    CHECK_RANGE(faults_of_run(set, 550), 550, 580);
    CHECK_EQUAL(tally.calls, 5);
    CHECK_EQUAL(urgent_signals, 0);
    CHECK_OK(raise(SIGURG));
    CHECK_EQUAL(urgent_signals, 1);
    anypapi_close(set);
}
