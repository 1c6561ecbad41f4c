/* Values are never bent: not clamped, not cut to a whole number, and never taken for "no count". */
#include "tests/support/support.h"
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Breakpoints count exactly. */
static volatile long first, second;

static anypapi_set *count_writes(const char *events, uint32_t flags, int to_first, int to_second)
{
    anypapi_set *set =
        anypapi_open(events, OPTIONS(.backend = ANYPAPI_BACKEND_PERF, .flags = flags));

    REQUIRE(set);
    CHECK_OK(anypapi_start(set));
    while (to_first-- > 0)
        first = 1;
    while (to_second-- > 0)
        second = 1;
    CHECK_OK(anypapi_stop(set, NULL));
    return set;
}

static void a_difference_can_be_negative(void)
{
    for (uint32_t flags = 0; flags <= ANYPAPI_MULTIPLEX; flags += ANYPAPI_MULTIPLEX) {
        anypapi_set *set = count_writes("DIFFERENCE", flags, 10, 50);
        int64_t count = 0;

        CHECK_OK(anypapi_read(set, &count));
        CHECK_EQUAL(count, -40);
        anypapi_close(set);
    }
}

static void minus_one_is_a_count(void)
{
    anypapi_set *set = count_writes("DIFFERENCE", 0, 4, 5);
    uint32_t status = 0;
    int64_t count = 0;
    double value = 0;

    /* It outlasts a rebuild, a resume and an accumulate. */
    CHECK_OK(anypapi_set_options(set, OPTIONS(.backend = ANYPAPI_BACKEND_PERF)));
    CHECK_OK(anypapi_resume(set));
    CHECK_OK(anypapi_read_values(set, &count, &status, &value));
    CHECK_EQUAL(count, -1);
    CHECK_EQUAL(status, ANYPAPI_COUNTED);
    CHECK(value == -1);
    count = 100;
    CHECK_OK(anypapi_accumulate(set, &count));
    CHECK_EQUAL(count, 99);
    anypapi_close(set);
}

static void a_formula_of_minus_one_is_a_count(void)
{
    anypapi_set *set = count_writes("NEGATIVE_RATIO", 0, 7, 7);
    uint32_t status = 0;
    int64_t total = 100;

    CHECK_OK(anypapi_read_values(set, NULL, &status, NULL));
    CHECK_EQUAL(status, ANYPAPI_COUNTED);
    CHECK_OK(anypapi_accumulate(set, &total));
    CHECK_EQUAL(total, 99);
    anypapi_close(set);
}

static void a_value_keeps_the_fraction(void)
{
    anypapi_set *set = count_writes("RATIO", 0, 9, 4);
    int64_t count = 0;
    double value = 0;

    CHECK_OK(anypapi_read_values(set, &count, NULL, &value));
    CHECK_EQUAL(count, 2);
    CHECK(value == 2.25);
    anypapi_close(set);
}

static void what_has_no_count_says_why(void)
{
    anypapi_set *set = count_writes("RATIO,absent/event=1/", ANYPAPI_SKIP_UNAVAILABLE, 9, 0);
    anypapi_count_info info = {.size = sizeof info};
    uint32_t statuses[2];
    int64_t counts[2];
    double values[2];

    CHECK_OK(anypapi_read_values(set, counts, statuses, values));
    CHECK_EQUAL(statuses[0], ANYPAPI_UNDEFINED);
    CHECK_EQUAL(statuses[1], ANYPAPI_UNAVAILABLE);
    CHECK(counts[0] == ANYPAPI_NO_COUNT && counts[1] == ANYPAPI_NO_COUNT);
    CHECK(isnan(values[0]) && isnan(values[1]));
    CHECK_OK(anypapi_describe(set, 0, &info));
    CHECK_TEXT(anypapi_status_name((int)info.status), "undefined");
    CHECK_CONTAINS(info.reason, "divides by zero");

    /* The ratio has a value as soon as its divisor has counted. */
    CHECK_OK(anypapi_resume(set));
    second = 1;
    CHECK_OK(anypapi_read_values(set, counts, statuses, values));
    CHECK_EQUAL(statuses[0], ANYPAPI_COUNTED);
    CHECK(values[0] == 9);
    anypapi_close(set);
    CHECK_EQUAL(anypapi_read_values(NULL, counts, statuses, values), ANYPAPI_EINVAL);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_difference_can_be_negative), TEST(minus_one_is_a_count),
        TEST(a_formula_of_minus_one_is_a_count), TEST(a_value_keeps_the_fraction),
        TEST(what_has_no_count_says_why)};
    static const char *const formulas[][2] = {
        {"DIFFERENCE", "N0-N1"}, {"RATIO", "N0/N1"}, {"NEGATIVE_RATIO", "0-N0/N1"}};
    char path[] = "/tmp/anypapi-values-XXXXXX";
    const int file = mkstemp(path);

    for (size_t i = 0; i < LENGTH(formulas); i++)
        dprintf(file, "EVENT,%s,DERIVED_INFIX,%s,mem:%p/8:w,mem:%p/8:w\n", formulas[i][0],
                formulas[i][1], (void *)&first, (void *)&second);
    close(file);

    const int loaded = anypapi_load_definitions(path);
    unlink(path);
    return loaded < 0 ? EXIT_FAILURE : run_counting_tests(argc, argv, tests, LENGTH(tests));
}
