/* Overflow handlers and profiles. */
#include "dropin.h"
#include <setjmp.h>

static volatile int calls[2];

static void count_call(int set, void *address, long long vector, void *context)
{
    int position = 0;
    int count = 1;

    if (address && context &&
        PAPI_get_overflow_event_index(set, vector, &position, &count) == PAPI_OK)
        calls[position]++;
}

static void run_faults(int set, size_t pages)
{
    calls[0] = calls[1] = 0;
    CHECK_OK(PAPI_start(set));
    touch_pages(pages);
    CHECK_OK(PAPI_stop(set, NULL));
}

static void each_event_overflows_at_its_threshold(void)
{
    int state = 0;

    begin();

    const int set = set_of(FAULTS, MINOR_FAULTS);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, count_call));
    CHECK_OK(PAPI_overflow(set, code_of(MINOR_FAULTS), 250, 0, count_call));
    CHECK_OK(PAPI_state(set, &state));
    CHECK_EQUAL(state, PAPI_STOPPED | PAPI_OVERFLOWING);
    run_faults(set, 1020);
    CHECK_EQUAL(calls[0], 10);
    CHECK_EQUAL(calls[1], 4);
    CHECK_OK(PAPI_remove_named_event(set, FAULTS));
    run_faults(set, 1020);
    CHECK_EQUAL(calls[0], 4);
    CHECK_OK(PAPI_overflow(set, code_of(MINOR_FAULTS), 0, 0, NULL));
    CHECK_EQUAL(PAPI_overflow(set, code_of(MINOR_FAULTS), 0, 0, NULL), PAPI_EINVAL);
    run_faults(set, 1020);
    CHECK_EQUAL(calls[0], 0);
}

static void a_timer_calls_once_for_all_that_fell_due(void)
{
    begin();

    const int set = set_of(FAULTS, NULL);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, PAPI_OVERFLOW_FORCE_SW, count_call));
    calls[0] = 0;
    CHECK_OK(PAPI_start(set));
    touch_pages(1020);
    for (int i = 0; i < 200 && !calls[0]; i++)
        burn_cpu(5);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_RANGE(calls[0], 1, 9);
}

static void samples_land_in_the_buckets_of_their_addresses(void)
{
    enum { BYTES_PER_BUCKET = 1024, BUCKETS = 4096 };
    static uint32_t text[BUCKETS];
    uint32_t elsewhere = 0;
    uint16_t full = UINT16_MAX - 1;

    begin();

    char *const start = PAPI_get_executable_info()->address_info.text_start;
    PAPI_sprofil_t regions[] = {{&elsewhere, sizeof elsewhere, NULL, 2},
                                {text, sizeof text, start, 0x20000 / BYTES_PER_BUCKET}};
    const int set = set_of(FAULTS, NULL);
    CHECK_OK(PAPI_sprofil(regions, 2, set, code_of(FAULTS), 10, PAPI_PROFIL_BUCKET_32));
    run_faults(set, 1000);

    /* The faults come from touch_pages, or from a helper beside it. */
    const size_t near = ((uintptr_t)touch_pages - (uintptr_t)start) / BYTES_PER_BUCKET;
    REQUIRE(near > 0 && near < BUCKETS - 1);
    CHECK_RANGE(text[near - 1] + text[near] + text[near + 1], 96, 104);
    CHECK_RANGE(elsewhere, 0, 4);
    CHECK_OK(PAPI_profil(&full, sizeof full, NULL, 2, set, code_of(FAULTS), 10, PAPI_PROFIL_POSIX));
    run_faults(set, 100);
    CHECK_EQUAL(full, UINT16_MAX);
}

static sigjmp_buf cut_off;

static void leave_once(int set, void *address, long long vector, void *context)
{
    count_call(set, address, vector, context);
    if (calls[0] == 1)
        siglongjmp(cut_off, 1);
}

static void counting_goes_on_after_a_handler_leaves_by_longjmp(void)
{
    long long value = 0;

    SKIP_UNLESS(!SANITIZED, "no-sanitizer");
    SKIP_UNLESS(GLIBC, "glibc");
    begin();

    const int set = set_of(FAULTS, NULL);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS), 100, 0, leave_once));
    calls[0] = 0;
    CHECK_OK(PAPI_start(set));
    if (!sigsetjmp(cut_off, 1))
        touch_pages(500);
    touch_pages(1000);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_FAULTS(value, 1100);
    CHECK_EQUAL(calls[0], 11);
}

static const struct test all[] = {
    TEST(counting_goes_on_after_a_handler_leaves_by_longjmp),
    TEST(each_event_overflows_at_its_threshold),
    TEST(a_timer_calls_once_for_all_that_fell_due),
    TEST(samples_land_in_the_buckets_of_their_addresses),
};
const struct tests sampling_tests = {all, LENGTH(all)};
