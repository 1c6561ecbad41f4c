/*
 * Fails each allocation and each system call in turn. The call that meets the fault must give an
 * error or do its work, and then succeed when it is repeated. A sanitizer finds the leaked memory.
 */
#include "tests/fault_injection/faults.h"
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct scene {
    anypapi_options options;
    const char *events;
    anypapi_set *set;
    int64_t counts[8];
    bool overflows;
};

static char definitions[] = "/tmp/anypapi-faults-XXXXXX";

static void ignore_overflow(const anypapi_overflow *overflow, void *data)
{
    (void)overflow;
    (void)data;
}

static int ignore_entry(const anypapi_entry *entry, void *data)
{
    (void)entry;
    (void)data;
    return 0;
}

static int resolve(const char *name, const anypapi_options *options)
{
    anypapi_event *event = anypapi_resolve(name, options);
    const int result = event ? 0 : anypapi_last_code();

    anypapi_event_free(event);
    return result;
}

/* A failed stop still stops, so the whole run is one step. */
static int run(struct scene *scene)
{
    if (anypapi_is_running(scene->set))
        (void)anypapi_stop(scene->set, NULL);

    int result = anypapi_start(scene->set);
    /* Often enough for software events to be mapped. */
    for (int i = 0; result == 0 && i < 34; i++)
        result = anypapi_reset(scene->set);
    touch_pages(100);
    if (result == 0)
        result = anypapi_accumulate(scene->set, scene->counts);
    touch_pages(200);
    return result < 0 ? result : anypapi_stop(scene->set, scene->counts);
}

enum { STEPS = 10 };

static int take_step(struct scene *scene, int step)
{
    switch (step) {
    case 0:
        return anypapi_load_definitions(definitions);
    case 1:
        scene->set = anypapi_open(scene->events, &scene->options);
        return scene->set ? 0 : anypapi_last_code();
    case 2:
        return anypapi_add(scene->set, "{MINOR_FAULTS,task-clock},TWICE");
    case 3:
        return anypapi_remove(scene->set, 1);
    case 4:
        return anypapi_set_options(scene->set, &scene->options);
    case 5:
        return scene->overflows ? anypapi_on_overflow(scene->set, 0, 70, 0, ignore_overflow, NULL)
                                : 0;
    case 6:
        return scene->overflows
                   ? anypapi_on_overflow(scene->set, 1, 70, 1000000, ignore_overflow, NULL)
                   : 0;
    case 7:
        return run(scene);
    case 8:
        return resolve("TWICE", &scene->options);
    default:
        return anypapi_list(ANYPAPI_KIND_SYSFS | ANYPAPI_KIND_USER, ignore_entry, NULL);
    }
}

/* True if there was a call left to fail. */
static bool play(struct scene scene, long successes)
{
    const int descriptors = count_perf_descriptors();
    bool failed_before = false;

    arm_fault(successes);
    for (int step = 0; step < STEPS; step++) {
        const size_t size = anypapi_size(scene.set);

        if (take_step(&scene, step) == 0)
            continue;
        CHECK(disarm_fault() && !failed_before && anypapi_last_error()[0]);
        failed_before = true;
        CHECK_EQUAL(anypapi_size(scene.set), size);
        CHECK_EQUAL(take_step(&scene, step) * 10000L - successes, -successes);
    }

    const bool fired = disarm_fault();
    const size_t last = anypapi_size(scene.set) - 1;
    REQUIRE(scene.set);
    CHECK_RANGE(scene.counts[0], 200, 240);
    CHECK_RANGE(scene.counts[last], 400, 480);
    anypapi_close(scene.set);
    CHECK_EQUAL(count_perf_descriptors(), descriptors);
    CHECK_EQUAL(count_perf_mappings(), 0);
    return fired;
}

static void fail_each_call(struct scene scene)
{
    long calls = 0;

    scene.options.size = sizeof scene.options;
    while (play(scene, calls))
        calls++;
    printf("%s: failed each of %ld calls\n", scene.events, calls);
    CHECK(calls > 50);
}

static void on_the_direct_backend(void)
{
    fail_each_call((struct scene){.options.backend = ANYPAPI_BACKEND_PERF,
                                  .events = "page-faults,major-faults"});
}

static void with_overflow_pinning_and_skipping(void)
{
    fail_each_call((struct scene){.options.backend = ANYPAPI_BACKEND_PERF,
                                  .options.flags = ANYPAPI_PIN | ANYPAPI_SKIP_UNAVAILABLE,
                                  .events = "faults,absent/event=1/",
                                  .overflows = true});
}

static void attached_and_multiplexed(void)
{
    fail_each_call((struct scene){.options = {.flags = ANYPAPI_MULTIPLEX | ANYPAPI_INHERIT,
                                              .target = ANYPAPI_TARGET_PROCESS,
                                              .target_id = getpid()},
                                  .events = "faults,cpu-clock"});
}

static void through_papi(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    fail_each_call(
        (struct scene){.options.backend = ANYPAPI_BACKEND_PAPI, .events = "faults,major-faults"});
}

static void with_hardware_events(void)
{
    SKIP_UNLESS(have_pmu(), "pmu");
    fail_each_call((struct scene){.options.backend = ANYPAPI_BACKEND_PERF,
                                  .events = "faults,cycles,PAPI_TOT_INS"});
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(on_the_direct_backend), TEST(with_overflow_pinning_and_skipping),
        TEST(attached_and_multiplexed), TEST(through_papi), TEST(with_hardware_events)};
    const int file = mkstemp(definitions);

    if (file < 0 || dprintf(file, "EVENT,TWICE,DERIVED_POSTFIX,N0|2|*,faults,LDESC,x\n") < 0)
        return EXIT_FAILURE;
    close(file);

    const int status = run_counting_tests(argc, argv, tests, LENGTH(tests));
    unlink(definitions);
    return status;
}
