#include "dropin.h"

void begin_as(int version)
{
    PAPI_shutdown();
    REQUIRE(PAPI_library_init(version) == version);
}

void begin(void)
{
    begin_as(PAPI_VER_CURRENT);
}

int code_of(const char *name)
{
    int code = 0;

    CHECK_OK(PAPI_event_name_to_code(name, &code));
    return code;
}

int set_of(const char *first, const char *second)
{
    int set = PAPI_NULL;

    CHECK_OK(PAPI_create_eventset(&set));
    REQUIRE(PAPI_add_named_event(set, first) == PAPI_OK);
    if (second)
        REQUIRE(PAPI_add_named_event(set, second) == PAPI_OK);
    return set;
}

int main(int argc, char **argv)
{
    const struct tests *const files[] = {&misuse_tests,   &set_tests,    &event_tests,
                                         &sampling_tests, &thread_tests, &version_tests,
                                         &fork_tests};
    static struct test all[96];
    size_t count = 0;

    for (size_t i = 0; i < LENGTH(files); i++)
        for (size_t k = 0; k < files[i]->count; k++) {
            if (count == LENGTH(all))
                return EXIT_FAILURE;
            all[count++] = files[i]->all[k];
        }

    const int status = run_counting_tests(argc, argv, all, count);
    PAPI_shutdown();
    return status;
}
