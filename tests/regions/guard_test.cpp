// The C++ scope guard.
#include "tests/support/support.h"
#include <anypapi/regions.hpp>
#include <stdexcept>

static void a_guard_ends_its_region_when_an_exception_passes()
{
    anypapi_region_options options = {};
    anypapi_region_info inner = {};

    options.size = sizeof options;
    options.flags = ANYPAPI_REGIONS_NO_FILE;
    inner.size = sizeof inner;
    CHECK_OK(anypapi_regions_configure(&options));
    try {
        const anypapi::region outer("outer");
        const anypapi::region guard("inner");

        CHECK_OK(guard.status());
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

int main(int argc, char **argv)
{
    static const test tests[] = {TEST(a_guard_ends_its_region_when_an_exception_passes)};

    return run_tests(argc, argv, tests, LENGTH(tests));
}
