/* Forked children, and the program's own fork handlers. */
#include "dropin.h"
#include <pthread.h>
#include <unistd.h>

enum { PAGES = 1000 };

static bool stops_at_the_pages(int set)
{
    long long values[2] = {0};

    touch_pages(PAGES);
    return PAPI_stop(set, values) == PAPI_OK && values[0] >= PAGES &&
           values[0] <= PAGES + 5 * NOISE;
}

static int count_pages(void *set)
{
    return PAPI_start(*(int *)set) != PAPI_OK || !stops_at_the_pages(*(int *)set);
}

static int add_and_count_pages(void *set)
{
    return PAPI_add_named_event(*(int *)set, MINOR_FAULTS) != PAPI_OK || count_pages(set);
}

static void a_set_for_the_process_counts_the_child_that_starts_it(void)
{
    begin();
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));

    int set = set_of(FAULTS, NULL);
    CHECK_OK(in_child(count_pages, &set));
    CHECK_OK(in_child(add_and_count_pages, &set));
    CHECK_OK(count_pages(&set));
}

static bool handlers_count;
static int handlers_set = PAPI_NULL;
static int handlers_failures;

static void start_a_set(void)
{
    if (!handlers_count)
        return;
    handlers_set = PAPI_NULL;
    handlers_failures += PAPI_create_eventset(&handlers_set) != PAPI_OK ||
                         PAPI_add_named_event(handlers_set, FAULTS) != PAPI_OK ||
                         PAPI_start(handlers_set) != PAPI_OK;
}

static void stop_the_set(void)
{
    if (handlers_count)
        handlers_failures += PAPI_stop(handlers_set, NULL) != PAPI_OK;
}

/* Before the library's own handlers are registered, so that these run between them. */
static void register_handlers(void)
{
    (void)pthread_atfork(start_a_set, stop_the_set, start_a_set);
}

BEFORE_THE_LIBRARY(register_handlers)

static int finish_the_handlers_set(void *unused)
{
    (void)unused;
    (void)alarm(20);
    return handlers_failures || !stops_at_the_pages(handlers_set);
}

static void the_programs_fork_handlers_can_count(void)
{
    begin();
    handlers_count = true;
    CHECK_OK(in_child(finish_the_handlers_set, NULL));
    handlers_count = false;
    CHECK_EQUAL(handlers_failures, 0);
}

static const struct test all[] = {
    TEST(a_set_for_the_process_counts_the_child_that_starts_it),
    TEST(the_programs_fork_handlers_can_count),
};
const struct tests fork_tests = {all, LENGTH(all)};
