/*
 * Hardware counting on any PMU. These cases use only instructions and cycles, assume no number of
 * counters, and leave room for interrupts, which add to the count of instructions on x86.
 */
#include "tests/support/support.h"
#include <pthread.h>

#define DIRECT .backend = ANYPAPI_BACKEND_PERF
#define CHECK_INSTRUCTIONS(count, expected)                                                        \
    CHECK_RANGE(count, (expected) - (expected) / 1000, (expected) + (expected) / 1000 + CALLS)

/* CALLS is for the library's own instructions, even under a sanitizer. */
enum { LOOP = 20000000, CALLS = 50000, MORE_THAN_ANY_PMU_HOLDS = 40 };

static anypapi_set *must_open(const char *events, const anypapi_options *options)
{
    anypapi_set *set = anypapi_open(events, options);

    REQUIRE(set);
    return set;
}

static int count_loop(anypapi_set *set, int64_t instructions, int64_t *counts)
{
    const int started = anypapi_start(set);

    run_instructions((uint64_t)instructions);
    return started < 0 ? started : anypapi_stop(set, counts);
}

static void a_loop_counts_on_each_backend(void)
{
    SKIP_UNLESS(have_true_counts(), "true-counts");
    /* Whether PAPI has presets depends on the CPU, so it is used only if "auto" chooses it. */
    const anypapi_options *const variants[] = {
        OPTIONS(DIRECT), OPTIONS(DIRECT, .flags = ANYPAPI_PARK),
        OPTIONS(.backend = ANYPAPI_BACKEND_AUTO, .flags = ANYPAPI_PIN)};

    for (size_t i = 0; i < LENGTH(variants); i++) {
        anypapi_set *set = must_open("PAPI_TOT_INS,PAPI_TOT_CYC", variants[i]);
        int64_t counts[2] = {0};

        for (int64_t loop = LOOP; loop <= 2 * (int64_t)LOOP; loop += LOOP) {
            CHECK_OK(count_loop(set, loop, counts));
            CHECK_INSTRUCTIONS(counts[0], loop);
            CHECK_RANGE(counts[1], loop / 16, loop * 16);
        }
        anypapi_close(set);
    }
}

static void reads_follow_a_count_past_32_bits(void)
{
    SKIP_UNLESS(have_true_counts(), "true-counts");
    const int64_t step = 450000000;
    anypapi_set *set = must_open("instructions", OPTIONS(DIRECT));
    int64_t counts[10] = {0};
    int failed = anypapi_start(set);

    for (size_t i = 0; i < LENGTH(counts); i++) {
        run_instructions((uint64_t)step);
        failed |= anypapi_read(set, &counts[i]);
    }
    CHECK_OK(failed);
    for (size_t i = 0; i < LENGTH(counts); i++)
        CHECK_INSTRUCTIONS(counts[i], step * (int64_t)(i + 1));
    anypapi_close(set);
}

/* Replaces a number of instructions with what running them counted. */
static void *count_own_loop(void *instructions)
{
    anypapi_set *set = anypapi_open("instructions", OPTIONS(DIRECT));
    int64_t *count = instructions;

    if (!set || count_loop(set, *count, count) < 0)
        *count = ANYPAPI_NO_COUNT;
    anypapi_close(set);
    return NULL;
}

static void threads_count_their_own(void)
{
    SKIP_UNLESS(have_true_counts(), "true-counts");
    pthread_t threads[4];
    int64_t counts[LENGTH(threads)];

    for (size_t i = 0; i < LENGTH(threads); i++) {
        counts[i] = LOOP * (int64_t)(i + 1);
        REQUIRE(pthread_create(&threads[i], NULL, count_own_loop, &counts[i]) == 0);
    }
    for (size_t i = 0; i < LENGTH(threads); i++) {
        CHECK_OK(pthread_join(threads[i], NULL));
        CHECK_INSTRUCTIONS(counts[i], LOOP * (int64_t)(i + 1));
    }
}

static void a_full_set_refuses_more_and_still_counts(void)
{
    SKIP_UNLESS(have_true_counts(), "true-counts");
    anypapi_set *set = must_open("instructions", OPTIONS(DIRECT));
    int64_t counts[MORE_THAN_ANY_PMU_HOLDS] = {0};
    int added = 0;

    while (added == 0 && anypapi_size(set) < LENGTH(counts))
        added = anypapi_add_event(set, "instructions");
    CHECK_EQUAL(added, ANYPAPI_ECONFLICT);
    CHECK_OK(count_loop(set, LOOP, counts));
    for (size_t i = 0; i < anypapi_size(set); i++)
        CHECK_INSTRUCTIONS(counts[i], LOOP);
    anypapi_close(set);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_loop_counts_on_each_backend),
        TEST(reads_follow_a_count_past_32_bits),
        TEST(threads_count_their_own),
        TEST(a_full_set_refuses_more_and_still_counts),
    };

    return run_tests(argc, argv, tests, LENGTH(tests));
}
