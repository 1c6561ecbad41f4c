/* The check of the invariants can fail: each is broken here on purpose. */
#include "backends/perf/counters.h"
#include "lib/set/set.h"
#include "tests/random_calls/invariants.h"
#include "tests/support/support.h"
#include <signal.h>

/* Gives the field another value for a moment. */
#define CHECK_BREAKS(field, value, words)                                                          \
    do {                                                                                           \
        __typeof__((void)0, (field)) right = (field);                                              \
        (field) = (value);                                                                         \
        CHECK_CONTAINS(broken_invariant(set), words);                                              \
        (field) = right;                                                                           \
        CHECK(!broken_invariant(set));                                                             \
    } while (0)

static anypapi_set *open_unparked(void)
{
    anypapi_set *set =
        anypapi_open("page-faults", OPTIONS(ANYPAPI_BACKEND_PERF, .flags = ANYPAPI_NO_PARK));

    REQUIRE(set && anypapi_start(set) == 0);
    return set;
}

static void each_is_noticed_in_a_running_set(void)
{
    anypapi_set *set = open_unparked();
    struct anp_perf *perf = anp_perf_of(set->binding.counters);

    CHECK_BREAKS(set->started_count, 2, "no more events");
    CHECK_BREAKS(set->binding.event_count, 2, "the binding has");
    CHECK_BREAKS(set->binding.counters, NULL, "has counters");
    CHECK_BREAKS(set->started_count, 0, "has started every event");
    CHECK_BREAKS(perf->state, ANP_GROUPS_SETTLED, "a running set's groups");
    CHECK_BREAKS(set->owner, NULL, "reads on the hot path");
    CHECK_BREAKS(set->hot_starter, set->owner, "starts on the hot path");
    CHECK_BREAKS(set->lost, "lost", "a lost set");
    CHECK_BREAKS(perf->lists->groups->mapped, 1, "how many pages");
    anypapi_close(set);
}

static void each_is_noticed_in_a_stopped_set(void)
{
    anypapi_set *set = open_unparked();

    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_BREAKS(anp_perf_of(set->binding.counters)->state, ANP_GROUPS_ENABLED, "only if it parks");
    CHECK_BREAKS(set->hot_reader, set->owner, "reads on the hot path");
    CHECK_BREAKS(set->binding.counters, NULL, "has counters");
    anypapi_close(set);
}

static int reset_a_broken_set(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PERF));

    (void)unused;
    set->started_count = 2;
    return anypapi_reset(set);
}

static void a_call_on_a_broken_set_aborts(void)
{
    CHECK_EQUAL(in_child(reset_a_broken_set, NULL), 128 + SIGABRT);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_is_noticed_in_a_running_set),
        TEST(each_is_noticed_in_a_stopped_set),
        TEST(a_call_on_a_broken_set_aborts),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
