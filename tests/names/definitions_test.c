/* Users' own definitions, counted on both backends. */
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static char path[] = "/tmp/anypapi-definitions-XXXXXX";

static void define(const char *text)
{
    FILE *file = fopen(path, "we");

    REQUIRE(file && fputs(text, file) >= 0 && fclose(file) == 0);
    setenv("PAPI_USER_EVENTS_FILE", path, 1);
}

static void definitions_count_on_both_backends(void)
{
    define(
        "\xEF\xBB\xBF# comment\r\n"
        "CPU,no_such_cpu\r\n"
        "EVENT,ELSEWHERE,NOT_DERIVED,cycles\r\n"
        "CPU no_such_cpu\r\nCPU,perf\r\n\r\n"
        "EVENT,BOTH,DERIVED_ADD,perf::MINOR-FAULTS, major-faults ,LDESC,\"Minor, and major\",,\r\n"
        "event,TRIPLE,DERIVED_POSTFIX,N0|N1|2|*|+|,BOTH,page-faults,NOTE,'thrice'\r\n"
        "PRESET,PAPI_TLB_SD,DERIVED_INFIX,(N0-N1)*5,TRIPLE,BOTH\r\n"
        "EVENT,PERCENT,DERIVED_INFIX,100*N0/N1,BOTH,TRIPLE\r\n"
        "EVENT,NO_DIVISOR,DERIVED_POSTFIX,N0|N1|/|,BOTH,alignment-faults");
    CHECK_OK(anypapi_load_definitions(NULL));
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++) {
        anypapi_set *set =
            anypapi_open("both,TRIPLE,PAPI_TLB_SD,PERCENT", OPTIONS(.backend = backend));
        int64_t counts[5];

        REQUIRE(set);
        if (backend == ANYPAPI_BACKEND_PERF)
            CHECK_OK(anypapi_add(set, "NO_DIVISOR"));
        for (int run = 1; run <= 2; run++) {
            CHECK_OK(anypapi_resume(set));
            touch_pages(1000);
            CHECK_OK(anypapi_stop(set, counts));
            CHECK_RANGE(counts[0], 1000 * run, 1010 * run);
            CHECK_RANGE(counts[1], 3000 * run, 3030 * run);
            CHECK_RANGE(counts[2], 10000 * run, 10100 * run);
            CHECK_EQUAL(counts[3], 33);
        }
        CHECK(backend != ANYPAPI_BACKEND_PERF || counts[4] == ANYPAPI_NO_COUNT);
        anypapi_close(set);
    }

    anypapi_event *event = anypapi_resolve("BOTH", NULL);
    anypapi_event_info info = {.size = sizeof info};
    REQUIRE(anypapi_event_describe(event, &info) == 0);
    CHECK_TEXT(info.description, "Minor, and major");
    CHECK_TEXT(info.formula, "perf::MINOR-FAULTS + major-faults");
    anypapi_event_free(event);
    CHECK(!anypapi_resolve("ELSEWHERE", NULL));
}

static void a_bad_line_is_reported_with_its_place(void)
{
    static const char *const cases[][2] = {
        {"EVENT,BAD,DERIVED_MUL,cs,cs", "is no type"},
        {"EVENT,BAD,DERIVED_ADD", "names no event"},
        {"EVENT,BAD,DERIVED_POSTFIX,N0|N7|+,cs", "N7"},
        {"EVENT,BAD,DERIVED_POSTFIX,N0|+,cs", "lacks an operand"},
        {"EVENT,BAD,DERIVED_INFIX,(N0+N0,cs", "\")\""},
        {"EVENT,BAD,DERIVED_INFIX,N0 N0,cs", "needs an operator"},
        {"EVENT,BAD,NOT_DERIVED,cs,LDESC", "LDESC"},
        {"CUP,skx", "and a comma"},
        {"CPU,GenuineIntel-6", "no CPU's identity"},
        {"EVENT;BAD;NOT_DERIVED;cs", "and a comma"},
        {"EVENT,BAD,NOT_DERIVED,page-fualts", "Did you mean"},
        {"EVENT,BAD,NOT_DERIVED,BAD", "it needs \"BAD\""},
    };
    char text[256];
    char place[64];

    (void)snprintf(place, sizeof place, "%s:3: ", path);
    for (size_t i = 0; i < LENGTH(cases); i++) {
        (void)snprintf(text, sizeof text, "EVENT,GOOD,NOT_DERIVED,faults\n\n%s\n", cases[i][0]);
        define(text);
        (void)anypapi_load_definitions(NULL);
        CHECK(!anypapi_open("BAD", OPTIONS(.backend = ANYPAPI_BACKEND_PERF)));
        CHECK_ERROR_SAYS(place);
        CHECK_ERROR_SAYS(cases[i][1]);

        anypapi_set *set = anypapi_open("GOOD", NULL);
        CHECK(set);
        anypapi_close(set);
    }
}

static void a_section_for_another_machine_is_skipped(void)
{
    define("EVENT,HERE,NOT_DERIVED,faults,LDESC,<b>All</b> faults,NOTE,'it's, as'\n"
           "rocm,gfx90a\nrocm,gfx942\n"
           "EVENT,ON_GPU,NO_SUCH_TYPE,rocm:::waves\n"
           "CPU,GenuineIntel-5-2\n"
           "EVENT,HERE,NOT_DERIVED,cs\n"
           "EVENT,ON_PENTIUM,NOT_DERIVED,r16\n");
    CHECK_OK(anypapi_load_definitions(NULL));

    anypapi_event *event = anypapi_resolve("HERE", NULL);
    anypapi_event_info info = {.size = sizeof info};
    REQUIRE(anypapi_event_describe(event, &info) == 0);
    CHECK_TEXT(info.formula, "page-faults");
    CHECK_TEXT(info.description, "<b>All</b> faults");
    CHECK_TEXT(info.note, "it's, as");
    anypapi_event_free(event);
    CHECK(!anypapi_resolve("ON_GPU", NULL));
    CHECK_EQUAL(anypapi_last_code(), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS(":4 defines it, but line 2");
    CHECK(!anypapi_resolve("on_pentium:u", NULL));
    CHECK_ERROR_SAYS(":7 defines it, but line 5");
}

static void a_failed_load_keeps_the_earlier_definitions(void)
{
    define("EVENT,KEPT,NOT_DERIVED,faults\n");
    unsetenv("PAPI_USER_EVENTS_FILE");
    CHECK_OK(anypapi_load_definitions(path));
    define("nonsense\n");
    CHECK_EQUAL(anypapi_load_definitions(path), ANYPAPI_EINVAL);
    CHECK_EQUAL(anypapi_load_definitions("/nonexistent"), ANYPAPI_EINVAL);
    CHECK_ERROR_SAYS("/nonexistent");

    anypapi_event *event = anypapi_resolve("KEPT", NULL);
    CHECK(event);
    anypapi_event_free(event);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(definitions_count_on_both_backends),
                                        TEST(a_bad_line_is_reported_with_its_place),
                                        TEST(a_section_for_another_machine_is_skipped),
                                        TEST(a_failed_load_keeps_the_earlier_definitions)};

    if (close(mkstemp(path)) < 0)
        return EXIT_FAILURE;

    const int status = run_counting_tests(argc, argv, tests, LENGTH(tests));
    unlink(path);
    return status;
}
