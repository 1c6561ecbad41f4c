/*
 * Fails each of the drop-in's allocations and system calls in turn. The call that meets the fault
 * must give an error or do its work, and then succeed when it is repeated.
 */
#include "dropin.h"
#include "tests/fault_injection/faults.h"

struct scene {
    int set, other;
    long long values[2];
    uint32_t bucket;
    int calls;
};

static struct scene scene;

static void count_call(int set, void *address, long long vector, void *context)
{
    scene.calls += set == scene.set && address && vector && context;
}

/* A failed stop still stops, so the whole run is one step. */
static int run(void)
{
    (void)PAPI_stop(scene.set, NULL);
    scene.calls = 0;
    scene.bucket = 0;

    const int result = PAPI_start(scene.set);
    touch_pages(200);
    return result < 0 ? result : PAPI_stop(scene.set, scene.values);
}

static int run_implicit_set(void)
{
    long long value = 0;
    int code = 0;

    (void)PAPI_stop_counters(NULL, 0);

    int result = PAPI_event_name_to_code(FAULTS, &code);
    if (result == PAPI_OK)
        result = PAPI_start_counters(&code, 1);
    touch_pages(100);
    if (result == PAPI_OK && (result = PAPI_stop_counters(&value, 1)) == PAPI_OK)
        CHECK_FAULTS(value, 100);
    return result;
}

static int describe(const char *name)
{
    PAPI_event_info_t info;
    int code = 0;
    int result = PAPI_event_name_to_code(name, &code);

    if (result == PAPI_OK && (result = PAPI_get_event_info(code, &info)) == PAPI_OK)
        CHECK_TEXT(info.symbol, name);
    return result;
}

static int watch(const char *name, bool profiles)
{
    int code = 0;
    const int result = PAPI_event_name_to_code(name, &code);

    if (result < 0 || !profiles)
        return result < 0 ? result : PAPI_overflow(scene.set, code, 80, 0, count_call);
    return PAPI_profil(&scene.bucket, sizeof scene.bucket, NULL, 2, scene.set, code, 80,
                       PAPI_PROFIL_BUCKET_32);
}

enum { STEPS = 15 };

static int take_step(int step)
{
    switch (step) {
    case 0:
        return PAPI_library_init(PAPI_VER_CURRENT);
    case 1:
        return PAPI_create_eventset(&scene.set);
    case 2:
        return PAPI_add_named_event(scene.set, "major-faults");
    case 3:
        return PAPI_add_named_event(scene.set, FAULTS);
    case 4:
        return PAPI_add_named_event(scene.set, "minor-faults");
    case 5:
        return PAPI_remove_named_event(scene.set, "major-faults");
    case 6:
        return watch(FAULTS, false);
    case 7:
        return watch("minor-faults", true);
    case 8:
        return run();
    case 9:
        return PAPI_create_eventset(&scene.other);
    case 10:
        return PAPI_set_multiplex(scene.other);
    case 11:
        return run_implicit_set();
    case 12:
        return describe("PAPI_TOT_INS");
    case 13:
        return describe("cpu-clock");
    default:
        return PAPI_get_shared_lib_info() ? PAPI_OK : PAPI_ENOMEM;
    }
}

enum { MET_THE_FAULT = 1, WENT_WRONG };

/* In a child, as the drop-in remembers events for good and would allocate for them only once. */
static int play(void *successes)
{
    const unsigned failures_before = CU_get_number_of_failures();

    scene = (struct scene){.set = PAPI_NULL, .other = PAPI_NULL};
    arm_fault(*(long *)successes);
    for (int step = 0; step < STEPS; step++)
        if (take_step(step) < 0 && !(disarm_fault() && take_step(step) >= 0)) {
            printf("step %d fails for good after %ld calls\n", step, *(long *)successes);
            (void)fflush(stdout);
            return WENT_WRONG;
        }

    const bool fired = disarm_fault();
    CHECK_FAULTS(scene.values[0], 200);
    CHECK_FAULTS(scene.values[1], 200);
#ifndef __SANITIZE_THREAD__ /* which holds signals back */
    /* A read that fails in the signal handler has nobody to tell, and costs that one call. */
    CHECK_RANGE(scene.calls, scene.values[0] / 80 - fired, scene.values[0] / 80);
    CHECK_RANGE(scene.bucket, scene.values[1] / 80 - fired, scene.values[1] / 80);
#endif
    PAPI_shutdown();
    CHECK_EQUAL(count_perf_descriptors(), 0);
    (void)fflush(stdout);
    return CU_get_number_of_failures() > failures_before ? WENT_WRONG : fired;
}

static void each_call_fails_in_turn(void)
{
    long calls = 0;
    int outcome;

    /* libpfm4 and PAPI allocate for themselves, and would only slow every child down. */
    REQUIRE(setenv("ANYPAPI_BACKEND", "perf", 1) == 0);
    anypapi_event_free(anypapi_resolve(FAULTS, NULL));
    while ((outcome = in_child(play, &calls)) == MET_THE_FAULT)
        calls++;
    printf("failed each of %ld calls\n", calls);
    CHECK_EQUAL(outcome, 0);
    CHECK(calls > 100);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(each_call_fails_in_turn)};

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
