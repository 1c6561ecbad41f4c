// The C++ scope guard.
#include "tests/support/support.h"
#include <anypapi/regions.hpp>
#include <cstring>
#include <stdexcept>

static void write_no_file()
{
    static bool configured;
    anypapi_region_options options = {};

    options.size = sizeof options;
    options.flags = ANYPAPI_REGIONS_NO_FILE;
    if (!configured)
        CHECK_OK(anypapi_regions_configure(&options));
    configured = true;
}

static void a_guard_ends_its_region_when_an_exception_passes()
{
    anypapi_region_info inner = {};

    inner.size = sizeof inner;
    write_no_file();
    try {
        const anypapi::region outer("outer");
        const anypapi::region guard("inner");

        CHECK_OK(guard.status());
        CHECK_OK(guard.items(3));
        CHECK_EQUAL(guard.items(-1), ANYPAPI_EINVAL);
        throw std::runtime_error("leaving");
    } catch (const std::runtime_error &) {
        CHECK_EQUAL(anypapi_region_end("outer"), ANYPAPI_EINVAL);
    }

    anypapi_results *results = anypapi_results_of_regions(nullptr);
    CHECK_OK(anypapi_results_region(results, 1, &inner));
    CHECK_EQUAL(inner.calls, 1);
    CHECK_EQUAL(inner.parent, 0);
    anypapi_results_free(results);
}

static int64_t calls_of(const char *name)
{
    anypapi_results *results = anypapi_results_of_regions(nullptr);
    anypapi_region_info info = {};
    int64_t calls = 0;

    info.size = sizeof info;
    for (size_t i = 0; anypapi_results_region(results, i, &info) == 0; i++)
        if (strcmp(info.name, name) == 0)
            calls += static_cast<int64_t>(info.calls);
    anypapi_results_free(results);
    return calls;
}

static void a_name_may_change_or_vanish()
{
    write_no_file();
    /* The second round takes the hot path. */
    for (int round = 0; round < 2; round++) {
        char full[] = "full";
        char roomy[16] = "roomy";
        const char(&seen_as_const)[16] = roomy;
        std::string text = "pointer";
        const anypapi::region temporary(std::string("a name that is too long for ") + "the stack");
        const anypapi::region of_array(full);
        const anypapi::region of_const_array(seen_as_const);
        const anypapi::region of_pointer(text.c_str());

        full[0] = roomy[0] = text[0] = 'X';
    }
    CHECK_EQUAL(calls_of("a name that is too long for the stack"), 2);
    CHECK_EQUAL(calls_of("full"), 2);
    CHECK_EQUAL(calls_of("roomy"), 2);
    CHECK_EQUAL(calls_of("pointer"), 2);
}

static int nest(int levels)
{
    const anypapi::region guard(std::string("level"));

    return levels > 1 ? nest(levels - 1) : guard.status();
}

static void a_guard_that_cannot_begin_ends_no_other_region()
{
    write_no_file();
    CHECK_EQUAL(nest(ANYPAPI_MAX_REGION_DEPTH + 2), ANYPAPI_ELIMIT);
    CHECK_EQUAL(calls_of("level"), ANYPAPI_MAX_REGION_DEPTH);

    const anypapi::region nameless(nullptr);
    CHECK_EQUAL(nameless.status(), ANYPAPI_EINVAL);
    CHECK_OK(nest(1));
}

int main(int argc, char **argv)
{
    static const test tests[] = {
        TEST(a_guard_ends_its_region_when_an_exception_passes),
        TEST(a_name_may_change_or_vanish),
        TEST(a_guard_that_cannot_begin_ends_no_other_region),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
