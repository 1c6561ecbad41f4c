/* Lists of metrics, and their values. */
#include "tests/support/support.h"

enum { UNTOUCHED = -7 };

struct outcome {
    int result;
    int64_t thousandths;
};

static struct outcome evaluate(const char *list, const char *first, int64_t a, const char *second,
                               int64_t b)
{
    anypapi_metrics *metrics = anypapi_metrics_parse(list);
    const char *const names[] = {first, second};
    const int64_t counts[] = {a, b};
    const anypapi_metric_inputs inputs = {sizeof inputs, 2, names, counts, .elapsed_ns = 500000000};
    double value = UNTOUCHED;

    REQUIRE(metrics);

    const int result = anypapi_metrics_evaluate(metrics, 0, &inputs, &value);
    anypapi_metrics_free(metrics);
    return (struct outcome){result, (int64_t)(value * 1000)};
}

#define CHECK_VALUE(call, expected)                                                                \
    do {                                                                                           \
        CHECK_EQUAL((call).result, ANYPAPI_METRIC_MEASURED);                                       \
        CHECK_EQUAL((call).thousandths, (expected)*1000);                                          \
    } while (0)
#define CHECK_NO_VALUE(call)                                                                       \
    do {                                                                                           \
        CHECK_EQUAL((call).result, ANYPAPI_METRIC_NOT_AVAILABLE);                                  \
        CHECK_EQUAL((call).thousandths, UNTOUCHED * 1000);                                         \
    } while (0)

static void builtins_have_their_usual_meaning(void)
{
    CHECK_VALUE(evaluate("ipc", "instructions", 300, "cycles", 200), 1.5);
    CHECK_VALUE(evaluate("branch-miss-rate", "branches", 200, "branch-misses", 5), 2.5);
    CHECK_VALUE(evaluate("branch-mpki", "instructions", 4000, "branch-misses", 6), 1.5);
    CHECK_VALUE(evaluate("cache-miss-rate", "cache-references", 8, "cache-misses", 1), 12.5);
    CHECK_VALUE(evaluate("l1d-miss-rate", "L1-dcache-loads", 8, "L1-dcache-load-misses", 2), 25);
    CHECK_VALUE(evaluate("l1d-miss-rate", "PAPI_L1_DCA", 8, "PAPI_L1_DCM", 4), 50);
    CHECK_VALUE(evaluate("l1d-mpki", "PAPI_TOT_INS", 2000, "PAPI_L1_DCM", 4), 2);
    CHECK_VALUE(evaluate("llc-miss-rate", "LLC-loads", 10, "LLC-load-misses", 1), 10);
    CHECK_VALUE(evaluate("llc-mpki", "instructions", 500, "L3_TCM", 1), 2);
    CHECK_VALUE(evaluate("tlb-miss-rate", "dTLB-loads", 400, "dTLB-load-misses", 1), 0.25);
    CHECK_VALUE(evaluate("tlb-mpki", "instructions", 1000, "PAPI_TLB_DM", 3), 3);
}

static void events_match_under_other_spellings(void)
{
    CHECK_VALUE(evaluate("IPC", "PAPI_TOT_INS", 4, "cpu-cycles", 2), 2);
    CHECK_VALUE(evaluate("ipc", "instructions:u", 4, "cycles:u", 2), 2);
    CHECK_VALUE(evaluate("ipc", "perf::INSTRUCTIONS", 4, "PAPI_TOT_CYC", 2), 2);
    CHECK_VALUE(evaluate("kernel = cycles:k / cycles:u", "cycles:u", 4, "cycles:k", 2), 0.5);
    CHECK_NO_VALUE(evaluate("ipc", "instructions:u", 4, "cycles:k", 2));
}

static void missing_inputs_and_zero_divisors_give_no_value(void)
{
    CHECK_NO_VALUE(evaluate("ipc", "instructions", 4, "page-faults", 2));
    CHECK_NO_VALUE(evaluate("ipc", "instructions", ANYPAPI_NO_COUNT, "cycles", 2));
    CHECK_NO_VALUE(evaluate("ipc", "instructions", 0, "cycles", 0));
    CHECK_NO_VALUE(evaluate("huge = a * 1e308 * b", "a", 10, "b", 10));
    CHECK_VALUE(evaluate("ipc", "instructions", 0, "cycles", 2), 0);
    CHECK_VALUE(evaluate("rate = (a + b) / elapsed", "a", 1, "b", 2), 6);
}

static void estimates_are_marked_and_time_may_be_unknown(void)
{
    anypapi_metrics *metrics =
        anypapi_metrics_parse("joules = energy * 2, watts = energy / elapsed");
    const anypapi_metric_inputs inputs = {sizeof inputs,
                                          1,
                                          (const char *[]){"energy"},
                                          (int64_t[]){12},
                                          (double[]){0.25},
                                          .statuses = (uint32_t[]){ANYPAPI_SCALED}};
    double value = 0;

    CHECK_EQUAL(anypapi_metrics_evaluate(metrics, 0, &inputs, &value), ANYPAPI_METRIC_ESTIMATED);
    CHECK_EQUAL(value, 6);
    CHECK_EQUAL(anypapi_metrics_evaluate(metrics, 1, &inputs, &value),
                ANYPAPI_METRIC_NOT_AVAILABLE);
    CHECK_EQUAL(anypapi_metrics_evaluate(metrics, 2, &inputs, &value), ANYPAPI_EINVAL);
    anypapi_metrics_free(metrics);
}

static void commas_inside_an_event_do_not_split(void)
{
    anypapi_metrics *metrics =
        anypapi_metrics_parse("a=cpu/event=1,umask=2/ / cycles,ipc,b = mem:0x10/8:w,ipc");
    anypapi_metric_info info = {.size = sizeof info};

    CHECK_EQUAL(anypapi_metrics_size(metrics), 3);
    CHECK_OK(anypapi_metrics_describe(metrics, 0, &info));
    CHECK_TEXT(info.formula, "cpu/event=1,umask=2/ / cycles");
    anypapi_metrics_free(metrics);
}

static void bad_lists_say_what_is_wrong(void)
{
    static const char *const cases[][2] = {
        {"", "empty"},           {"ipcc", "Use ipc, "},      {"=cycles", "no name"},
        {"a=cycles /", "\"a\""}, {"a=1,a=2", "two metrics"}, {"a=(1", "\")\""}};

    for (size_t i = 0; i < LENGTH(cases); i++) {
        CHECK(!anypapi_metrics_parse(cases[i][0]));
        CHECK_ERROR_SAYS(cases[i][1]);
    }
    CHECK(!anypapi_metrics_parse(NULL));
}

static void a_metric_adds_only_the_events_that_are_missing(void)
{
    anypapi_metrics *metrics = anypapi_metrics_parse("minor = minor-faults / page-faults");
    anypapi_metrics *bad = anypapi_metrics_parse("bad = major-faults / no-such-event");
    anypapi_set *set = anypapi_open("faults", NULL);
    int64_t counts[2] = {1, 1};
    double value = 0;

    REQUIRE(set);
    CHECK_OK(anypapi_metrics_add_events(metrics, set));
    CHECK_OK(anypapi_metrics_add_events(metrics, set));
    CHECK_EQUAL(anypapi_metrics_add_events(bad, set), ANYPAPI_ENAME);
    REQUIRE(anypapi_size(set) == 2);
    CHECK_EQUAL(anypapi_metrics_evaluate_set(metrics, 0, set, counts, 0, &value),
                ANYPAPI_METRIC_NOT_AVAILABLE);
    CHECK_OK(anypapi_start(set));
    touch_pages(500);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_OK(anypapi_metrics_evaluate_set(metrics, 0, set, counts, 0, &value));
    CHECK_NEAR(value * 100, 100, 2);
    anypapi_close(set);
    anypapi_metrics_free(metrics);
    anypapi_metrics_free(bad);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(builtins_have_their_usual_meaning),
        TEST(events_match_under_other_spellings),
        TEST(missing_inputs_and_zero_divisors_give_no_value),
        TEST(estimates_are_marked_and_time_may_be_unknown),
        TEST(commas_inside_an_event_do_not_split),
        TEST(bad_lists_say_what_is_wrong),
        TEST(a_metric_adds_only_the_events_that_are_missing),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
