/* Which backend a set gets, and what only the perf backend does with software events. */
#include "tests/support/support.h"
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define BY_PAPI "perf_event:::PERF_COUNT_SW_PAGE_FAULTS"

static bool papi_is_loaded(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];
    bool found = false;

    while (maps && fgets(line, sizeof line, maps))
        found |= strstr(line, "/libpapi.so") != NULL;
    if (maps)
        (void)fclose(maps);
    return found;
}

static int backend_for(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_open(events, options);
    const int backend = set ? anypapi_backend_of(set) : anypapi_last_code();

    anypapi_close(set);
    return backend;
}

/* First, as PAPI stays loaded. */
static void without_papi_auto_falls_back_and_papi_fails(void)
{
    CHECK_EQUAL(backend_for("page-faults,task-clock", NULL), ANYPAPI_BACKEND_PERF);
    CHECK(!papi_is_loaded());
    setenv("ANYPAPI_PAPI_LIBRARY", "/nonexistent", 1);
    CHECK_EQUAL(backend_for(BY_PAPI, NULL), ANYPAPI_BACKEND_PERF);
    CHECK_EQUAL(backend_for("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI)),
                ANYPAPI_EBACKEND);
    CHECK_ERROR_SAYS("/nonexistent");
    CHECK_EQUAL(backend_for("coretemp:::hwmon0:temp1_input", NULL), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS("only PAPI has the component \"coretemp\"");
    CHECK_ERROR_SAYS("Through PAPI: ANYPAPI_PAPI_LIBRARY");
    setenv("ANYPAPI_PAPI_LIBRARY", "libm.so.6", 1);
    CHECK_EQUAL(backend_for("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI)),
                ANYPAPI_EBACKEND);
    CHECK_ERROR_SAYS("has no PAPI_");
    unsetenv("ANYPAPI_PAPI_LIBRARY");
}

static void papis_names_go_to_papi(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    CHECK_EQUAL(backend_for("task-clock," BY_PAPI, NULL), ANYPAPI_BACKEND_PAPI);
    CHECK_EQUAL(backend_for(BY_PAPI, OPTIONS(.flags = ANYPAPI_MULTIPLEX)), ANYPAPI_BACKEND_PERF);
    CHECK_EQUAL(backend_for(BY_PAPI, OPTIONS(.flags = ANYPAPI_INHERIT)), ANYPAPI_BACKEND_PERF);
    CHECK_EQUAL(backend_for(BY_PAPI ",mem:0x1000:w", NULL), ANYPAPI_BACKEND_PERF);

    anypapi_set *set = anypapi_open("task-clock", NULL);
    CHECK_OK(anypapi_add(set, BY_PAPI));
    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PAPI);
    CHECK_OK(anypapi_remove(set, 1));
    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PERF);
    anypapi_close(set);
    CHECK(!anypapi_open("perf_evnt:::CYCLES", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI)));
    CHECK_ERROR_SAYS("Did you mean \"perf_event:::CYCLES\"");
}

/* PAPI gives up at the first event of the second list, and of the first where it lacks the CPU. */
static void a_misspelling_is_one_wherever_papi_gives_up(void)
{
    CHECK_EQUAL(backend_for("page-faults,no-such-event", NULL), ANYPAPI_ENAME);
    CHECK_EQUAL(backend_for("mem:0x1000:w,no-such-event", NULL), ANYPAPI_ENAME);
    CHECK_EQUAL(backend_for(BY_PAPI ",no-such-event", NULL), ANYPAPI_ENAME);
    CHECK_ERROR_SAYS("cannot count \"no-such-event\"");
}

static void the_option_beats_the_environment(void)
{
    setenv("ANYPAPI_BACKEND", "papi", 1);
    CHECK_EQUAL(backend_for(BY_PAPI, OPTIONS(.backend = ANYPAPI_BACKEND_PERF)),
                ANYPAPI_BACKEND_PERF);
    CHECK(backend_for("mem:0x1000:w", NULL) < 0);
    setenv("ANYPAPI_BACKEND", "pref", 1);
    CHECK_EQUAL(backend_for("page-faults", NULL), ANYPAPI_EINVAL);
    CHECK_ERROR_SAYS("ANYPAPI_BACKEND is \"pref\"");
    unsetenv("ANYPAPI_BACKEND");
}

static void a_second_running_set_leaves_papi(void)
{
    SKIP_UNLESS(have_papi(), "papi");

    anypapi_set *first = anypapi_open(BY_PAPI, NULL);
    anypapi_set *second = anypapi_open(BY_PAPI, NULL);
    anypapi_set *forced = anypapi_open(BY_PAPI, OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    int64_t counts[2];
    CHECK_OK(anypapi_start(first));
    CHECK_EQUAL(anypapi_start(forced), ANYPAPI_ECONFLICT);
    CHECK_EQUAL(anypapi_backend_of(second), ANYPAPI_BACKEND_PAPI);
    CHECK_OK(anypapi_start(second));
    CHECK_OK(anypapi_reset(first));
    touch_pages(500);
    CHECK_OK(anypapi_stop(first, &counts[0]));
    CHECK_OK(anypapi_stop(second, &counts[1]));
    CHECK_RANGE(counts[0], 500, 510);
    CHECK_RANGE(counts[1], 500, 510);
    CHECK_OK(anypapi_start(second));
    CHECK_EQUAL(anypapi_backend_of(second), ANYPAPI_BACKEND_PERF);
    anypapi_close(first);
    anypapi_close(second);
    anypapi_close(forced);
}

static void a_breakpoint_counts_writes(void)
{
    static volatile uint64_t watched;
    char name[64];
    int64_t count = 0;

    (void)snprintf(name, sizeof name, "mem:%#" PRIxPTR "/8:w", (uintptr_t)&watched);

    anypapi_set *set = anypapi_open(name, NULL);
    REQUIRE(set);
    for (int round = 0; round < 2; round++) {
        CHECK_OK(anypapi_start(set));
        for (uint64_t i = 0; i < 1000; i++)
            watched = i;
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_EQUAL(count, 1000);
    }
    /* With every register taken, the set can still be rebuilt. */
    int result = 0;
    while (result == 0)
        result = anypapi_add(set, name);
    CHECK_EQUAL(result, ANYPAPI_ECONFLICT);
    CHECK_ERROR_SAYS("breakpoint registers");
    CHECK_OK(anypapi_remove(set, 0));
    anypapi_close(set);
}

static void the_time_stamp_counter_counts(void)
{
    SKIP_UNLESS(access("/sys/bus/event_source/devices/msr/events/tsc", F_OK) == 0, "msr");
    SKIP_UNLESS(may_count_cpu(), "whole-cpu");

    anypapi_set *set = anypapi_open("msr/tsc/,task-clock,TSC", NULL);
    int64_t counts[3];
    CHECK_OK(anypapi_start(set));
    burn_cpu(50);
    CHECK_OK(anypapi_stop(set, counts));
    /* Between 0.3 and 10 GHz. */
    CHECK_RANGE(counts[0], counts[1] * 3 / 10, counts[1] * 10);
    CHECK_NEAR(counts[2], counts[0], counts[0] / 100);
    anypapi_close(set);
}

static anypapi_set *signalled_set;
static volatile int64_t count_in_handler;

static void read_in_handler(int signal)
{
    int64_t count = 0;

    (void)signal;
    /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): that it is safe is the point. */
    count_in_handler = anypapi_read(signalled_set, &count) == 0 ? count : -1;
}

static void a_signal_handler_may_read(void)
{
    signalled_set = anypapi_open("page-faults", NULL);
    CHECK(signal(SIGUSR1, read_in_handler) != SIG_ERR);
    CHECK_OK(anypapi_start(signalled_set));
    touch_pages(300);
    CHECK_OK(raise(SIGUSR1));
    CHECK_RANGE(count_in_handler, 300, 320);
    anypapi_close(signalled_set);
}

static int exec_and_look_for_counters(void *unused)
{
    (void)unused;
    if (anypapi_start(anypapi_open("page-faults", NULL)) == 0)
        execl("/bin/sh", "sh", "-c", "! ls -l /proc/$$/fd | grep perf_event", (char *)NULL);
    return 99;
}

static void descriptors_do_not_survive_exec(void)
{
    CHECK_OK(in_child(exec_and_look_for_counters, NULL));
}

static void counting_can_wait_for_exec(void)
{
    int gate[2];
    char byte = 0;
    int64_t count = 0;
    REQUIRE(pipe(gate) == 0);

    const pid_t child = fork();
    if (child == 0) {
        if (read(gate[0], &byte, 1) == 1)
            touch_pages(20000);
        execl("/bin/sh", "sh", "-c", ":", (char *)NULL);
        _exit(1);
    }

    anypapi_set *set =
        anypapi_open("page-faults", OPTIONS(.target = ANYPAPI_TARGET_THREAD, .target_id = child,
                                            .flags = ANYPAPI_START_ON_EXEC));
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(write(gate[1], &byte, 1), 1);
    CHECK_EQUAL(waitpid(child, NULL, 0), child);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_RANGE(count, 1, 2000);
    anypapi_close(set);
    close(gate[0]);
    close(gate[1]);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(without_papi_auto_falls_back_and_papi_fails),
        TEST(papis_names_go_to_papi),
        TEST(a_misspelling_is_one_wherever_papi_gives_up),
        TEST(the_option_beats_the_environment),
        TEST(a_second_running_set_leaves_papi),
        TEST(a_breakpoint_counts_writes),
        TEST(the_time_stamp_counter_counts),
        TEST(a_signal_handler_may_read),
        TEST(descriptors_do_not_survive_exec),
        TEST(counting_can_wait_for_exec),
    };

    unsetenv("ANYPAPI_BACKEND");
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
