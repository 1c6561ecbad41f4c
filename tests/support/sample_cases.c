/* One case for each way to end, which skips_test.sh runs singly. */
#include "tests/support/support.h"

static void passes(void)
{
    CHECK(true);
}

static void skips(void)
{
    SKIP_UNLESS(false, "something");
    CHECK(false);
}

static void checks_nothing(void) {}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(passes), TEST(skips), TEST(checks_nothing)};

    return run_tests(argc, argv, tests, LENGTH(tests));
}
