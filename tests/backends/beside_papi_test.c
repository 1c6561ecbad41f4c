/*
 * A program that links the real PAPI, and calls it too, keeps working. PAPI crashes on some CPUs
 * when it is initialised again after a shutdown, so each test gets a process of its own.
 */
#include "tests/support/support.h"
#include <papi.h>
#include <stdlib.h>
#include <unistd.h>

#define ON_PAPI OPTIONS(.backend = ANYPAPI_BACKEND_PAPI)
#define PAPIS_PAGE_FAULTS "perf_event:::PERF_COUNT_SW_PAGE_FAULTS"

static int run_and_count_failures(void *test)
{
    const unsigned before = CU_get_number_of_failures();

    ((const struct test *)test)->run();
    return CU_get_number_of_failures() != before;
}

#define IN_OWN_PROCESS(function)                                                                   \
    CHECK_EQUAL(in_child(run_and_count_failures, &(struct test)TEST(function)), 0)

static int count_with_papi(size_t pages)
{
    long long counts[2] = {0};
    int set = PAPI_NULL;

    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_add_named_event(set, "perf::MINOR-FAULTS"));
    CHECK_OK(PAPI_add_named_event(set, "perf::MAJOR-FAULTS"));
    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, counts));
    CHECK_RANGE(counts[0], pages, pages + 30);
    return set;
}

/* A forked child also faults on the pages that it shares with its parent. */
static void count_with_ours(anypapi_set *set, size_t pages)
{
    int64_t counts[2] = {0};

    CHECK_OK(anypapi_start(set));
    touch_pages(pages);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_RANGE(counts[0], pages, pages + 30);
}

static void count_in_turn_then_shut_down(void)
{
    anypapi_set *ours = anypapi_open("page-faults,task-clock", ON_PAPI);
    int64_t counts[2] = {0};

    (void)count_with_papi(300);
    count_with_ours(ours, 200);
    CHECK_OK(anypapi_start(ours));
    PAPI_shutdown();
    CHECK_EQUAL(anypapi_stop(ours, counts), ANYPAPI_ELOST);
    CHECK_EQUAL(counts[0], ANYPAPI_NO_COUNT);
    CHECK_EQUAL(anypapi_start(ours), ANYPAPI_EBACKEND);
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
    anypapi_close(ours);
}

static void both_count_in_turn_until_a_shutdown(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    IN_OWN_PROCESS(count_in_turn_then_shut_down);
}

static void open_after_a_shutdown(void)
{
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    PAPI_shutdown();
    CHECK(!anypapi_open("page-faults", ON_PAPI));
    CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EBACKEND);
    CHECK_ERROR_SAYS("has shut PAPI down");

    /* The shutdown has also terminated libpfm4, which the second name needs. */
    anypapi_set *set = anypapi_open(PAPIS_PAGE_FAULTS ",perf::PAGE-FAULTS:u=1", NULL);
    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PERF);
    count_with_ours(set, 200);
    anypapi_close(set);
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
}

static void start_after_a_shutdown(void)
{
    anypapi_set *set = anypapi_open(PAPIS_PAGE_FAULTS ",perf::PAGE-FAULTS:u=1", NULL);

    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PAPI);
    PAPI_shutdown();
    count_with_ours(set, 200);
    CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PERF);
    anypapi_close(set);
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
}

static void papi_is_never_initialised_after_a_shutdown(void)
{
    IN_OWN_PROCESS(open_after_a_shutdown);
    SKIP_UNLESS(have_papi(), "papi");
    IN_OWN_PROCESS(start_after_a_shutdown);
}

/* With this variable, a further PAPI_library_init shuts PAPI down and initialises it again. */
static void open_while_papi_may_be_stolen(void)
{
    int theirs = PAPI_NULL;

    setenv("PAPI_ALLOW_STOLEN", "1", 1);
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    CHECK_OK(PAPI_create_eventset(&theirs));

    anypapi_set *ours = anypapi_open(PAPIS_PAGE_FAULTS, NULL);
    CHECK_EQUAL(anypapi_backend_of(ours),
                have_papi() ? ANYPAPI_BACKEND_PAPI : ANYPAPI_BACKEND_PERF);
    count_with_ours(ours, 200);
    anypapi_close(ours);
    CHECK_TEXT(getenv("PAPI_ALLOW_STOLEN"), "1");
    CHECK_OK(PAPI_destroy_eventset(&theirs));
}

static void papi_is_not_taken_from_the_program(void)
{
    IN_OWN_PROCESS(open_while_papi_may_be_stolen);
}

/* Without its uncore component, PAPI is not known to crash here. */
static int initialise_twice(void *unused)
{
    (void)unused;
    (void)PAPI_disable_component_by_name("perf_event_uncore");
    (void)PAPI_library_init(PAPI_VER_CURRENT);
    PAPI_shutdown();
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
}

static void count_after_the_program_initialises_again(void)
{
    (void)PAPI_disable_component_by_name("perf_event_uncore");
    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);

    anypapi_set *ours = anypapi_open("page-faults,task-clock", ON_PAPI);
    PAPI_shutdown();

    /* This takes the handle that ours had, and has as many events. */
    const int theirs = count_with_papi(400);
    count_with_ours(ours, 200);
    CHECK_OK(anypapi_start(ours));
    CHECK_EQUAL(PAPI_stop(theirs, NULL), PAPI_ENOTRUN);
    anypapi_close(ours);
    CHECK_EQUAL(PAPI_num_events(theirs), 2);
}

static void a_handle_that_the_program_reuses_is_left_alone(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    SKIP_UNLESS(in_child(initialise_twice, NULL) == 0, "second-papi-init");
    IN_OWN_PROCESS(count_after_the_program_initialises_again);
}

/* Where the CPU lets it, PAPI turns this on by itself. */
static void count_others_while_papi_reads_by_instruction(void)
{
    const anypapi_options others[] = {
        {sizeof others[0], .target = ANYPAPI_TARGET_THREAD, .target_id = getppid()},
        {sizeof others[0], .target = ANYPAPI_TARGET_THREAD, .target_id = getpid()},
        {sizeof others[0], .target = ANYPAPI_TARGET_CPU},
    };

    CHECK_EQUAL(PAPI_library_init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    ((PAPI_component_info_t *)PAPI_get_component_info(0))->fast_counter_read = 1;
    for (size_t i = 0; i < LENGTH(others); i++) {
        anypapi_options options = others[i];

        if (have_pmu() && may_count_cpu()) {
            anypapi_set *set = anypapi_open("PAPI_TOT_INS", &options);

            CHECK_EQUAL(anypapi_backend_of(set), ANYPAPI_BACKEND_PERF);
            anypapi_close(set);
        }
        options.backend = ANYPAPI_BACKEND_PAPI;
        CHECK(!anypapi_open("instructions", &options));
        CHECK_EQUAL(anypapi_last_code(), ANYPAPI_ENOTSUP);
        CHECK_ERROR_SAYS(is_hybrid() && i < 2 ? "hybrid" : "the reader's own counter");
    }
}

static void an_old_papi_is_not_trusted_with_other_targets(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    SKIP_UNLESS(PAPI_VERSION < PAPI_VERSION_NUMBER(7, 1, 0, 0), "papi-before-7.1");
    IN_OWN_PROCESS(count_others_while_papi_reads_by_instruction);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(both_count_in_turn_until_a_shutdown),
                                        TEST(papi_is_never_initialised_after_a_shutdown),
                                        TEST(papi_is_not_taken_from_the_program),
                                        TEST(a_handle_that_the_program_reuses_is_left_alone),
                                        TEST(an_old_papi_is_not_trusted_with_other_targets)};

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
