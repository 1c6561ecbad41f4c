#include "tests/backends/contract/contract.h"
#include <stdlib.h>
#include <string.h>

bool on_papi(void)
{
    const char *backend = getenv("ANYPAPI_BACKEND");

    return backend && strcmp(backend, "papi") == 0;
}

anypapi_set *must_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_open(events, options);

    REQUIRE(set);
    CHECK_EQUAL(anypapi_backend_of(set), on_papi() ? ANYPAPI_BACKEND_PAPI : ANYPAPI_BACKEND_PERF);
    return set;
}

anypapi_count_info info_of(anypapi_set *set, size_t index)
{
    anypapi_count_info info = {.size = sizeof info};

    REQUIRE(anypapi_describe(set, index, &info) == 0);
    return info;
}

int64_t faults_of_run(anypapi_set *set, size_t pages)
{
    int64_t counts[8] = {0};

    if (anypapi_start(set) < 0)
        return INT64_MIN;
    touch_pages(pages);
    return anypapi_stop(set, counts) < 0 ? INT64_MIN : counts[0];
}

int main(int argc, char **argv)
{
#define LIST_TEST(name) TEST(name),
    static const struct test tests[] = {CONTRACT_TESTS(LIST_TEST)};

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
