#include "tests/support/support.h"
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static CU_pTest last_skipped;
static unsigned empty_tests;

static void record(bool holds, const char *message, const char *file, int line)
{
    if (!holds)
        (void)fprintf(stderr, "%s:%d: %s\n    last error: %s\n", file, line, message,
                      anypapi_last_error());
    (void)CU_assertImplementation(holds, (unsigned)line, message, file, "", CU_FALSE);
}

void check_that(bool holds, const char *what, const char *file, int line)
{
    record(holds, what, file, line);
}

void check_range(int64_t value, int64_t low, int64_t high, const char *what, const char *file,
                 int line)
{
    const bool holds = value >= low && value <= high;
    char message[512];

    message[0] = '\0';
    if (!holds)
        (void)snprintf(message, sizeof message, "%s is %" PRId64 ", not %" PRId64 " to %" PRId64,
                       what, value, low, high);
    record(holds, message, file, line);
}

void check_near(int64_t value, int64_t expected, int64_t margin, const char *what, const char *file,
                int line)
{
    check_range(value, expected - margin, expected + margin, what, file, line);
}

void check_text(const char *text, const char *wanted, bool whole, const char *file, int line)
{
    const bool holds = text && (whole ? strcmp(text, wanted) == 0 : strstr(text, wanted) != NULL);
    char message[1024];

    (void)snprintf(message, sizeof message, "\"%.700s\" %s \"%.200s\"", text ? text : "(null)",
                   whole ? "is not" : "lacks", wanted);
    record(holds, message, file, line);
}

void end_test(void)
{
    CU_FAIL_FATAL("the test cannot go on");
    abort();
}

/* tests/support/report-skips reads this line from the test's log. */
void note_skip(const char *need)
{
    static const char *last_need;

    if (last_skipped != CU_get_current_test() || last_need != need)
        (void)fprintf(stderr, "skipped: %s: needs %s\n", CU_get_current_test()->pName, need);
    last_skipped = CU_get_current_test();
    last_need = need;
}

uint32_t first_backend(void)
{
    if (have_papi())
        return ANYPAPI_BACKEND_PAPI;
    note_skip("papi");
    return ANYPAPI_BACKEND_PERF;
}

static void note_empty_test(CU_pTest test, CU_pSuite suite, CU_pFailureRecord failure)
{
    static unsigned checks_before;

    (void)suite;
    (void)failure;
    if (CU_get_number_of_asserts() == checks_before && test != last_skipped) {
        (void)fprintf(stderr, "%s checks nothing\n", test->pName);
        empty_tests++;
    }
    checks_before = CU_get_number_of_asserts();
}

static bool is_chosen(const char *name, int argc, char **argv)
{
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc < 2;
}

int run_tests(int argc, char **argv, const struct test *tests, size_t count)
{
    (void)setvbuf(stdout, NULL, _IONBF, 0);
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;

    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if (is_chosen(tests[i].name, argc, argv) &&
            !CU_add_test(suite, tests[i].name, tests[i].run))
            return EXIT_FAILURE;
    CU_set_test_complete_handler(note_empty_test);
    (void)CU_run_all_tests();

    const unsigned ran = CU_get_number_of_tests_run();
    const unsigned checks = CU_get_number_of_asserts();
    const unsigned failed = CU_get_number_of_tests_failed() + empty_tests;
    printf("%s: ran %u tests with %u checks, of which %u tests failed\n", argv[0], ran, checks,
           failed);
    CU_cleanup_registry();
    if (ran == 0 || ran < (unsigned)argc - 1 || failed > 0)
        return EXIT_FAILURE;
    return checks > 0 ? EXIT_SUCCESS : 77;
}

int run_counting_tests(int argc, char **argv, const struct test *tests, size_t count)
{
    if (may_count())
        return run_tests(argc, argv, tests, count);
    (void)fputs("skipped: the whole test: needs counting\n", stderr);
    return 77;
}
