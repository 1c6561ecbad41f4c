/* Counting with sets, above all where the drop-in does better than PAPI. */
#include "dropin.h"
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int state_of(int set)
{
    int state = 0;

    CHECK_OK(PAPI_state(set, &state));
    return state;
}

static void counts_are_read_accumulated_and_written(void)
{
    long long values[2];
    long long totals[2] = {1000, 0};
    long long cycles = 0;

    begin();

    const int set = set_of(FAULTS, MINOR_FAULTS);
    CHECK_OK(PAPI_start(set));
    touch_pages(300);
    CHECK_OK(PAPI_read_ts(set, values, &cycles));
    CHECK_FAULTS(values[1], 300);
    CHECK_RANGE(cycles, 1, PAPI_get_real_cyc());
    CHECK_OK(PAPI_accum(set, totals));
    CHECK_FAULTS(totals[0], 1300);
    CHECK_OK(PAPI_write(set, (long long[]){5000, 7000}));
    touch_pages(100);
    CHECK_OK(PAPI_stop(set, NULL));
    touch_pages(100);
    CHECK_OK(PAPI_read(set, values));
    CHECK_FAULTS(values[0], 5100);
    CHECK_FAULTS(values[1], 7100);
}

static void removing_the_first_event_keeps_the_others_right(void)
{
    long long value = 0;

    begin();

    const int set = set_of("perf::MAJOR-FAULTS", FAULTS);
    const int second = set_of(MINOR_FAULTS, NULL);
    CHECK_OK(PAPI_remove_named_event(set, "perf::MAJOR-FAULTS"));
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_start(second));
    touch_pages(200);
    CHECK_OK(PAPI_stop(set, &value));
    CHECK_FAULTS(value, 200);
    CHECK_OK(PAPI_stop(second, &value));
    CHECK_FAULTS(value, 200);
}

static void options_are_taken_before_any_event(void)
{
    PAPI_option_t option;
    int set = PAPI_NULL;

    begin();
    CHECK_OK(PAPI_create_eventset(&set));
    CHECK_OK(PAPI_set_multiplex(set));
    CHECK_OK(PAPI_attach(set, (unsigned long)getpid()));
    CHECK_OK(PAPI_add_named_event(set, FAULTS));
    CHECK_EQUAL(state_of(set), PAPI_STOPPED | PAPI_MULTIPLEXING | PAPI_ATTACHED);
    option.attach.eventset = set;
    CHECK_EQUAL(PAPI_get_opt(PAPI_ATTACH, &option), 1);
    CHECK_EQUAL(option.attach.tid, getpid());
    CHECK_OK(PAPI_start(set));
    CHECK_EQUAL(PAPI_detach(set), PAPI_EISRUN);
    CHECK_OK(PAPI_stop(set, NULL));
    CHECK_OK(PAPI_detach(set));
    CHECK_EQUAL(PAPI_detach(set), PAPI_EINVAL);
    CHECK_EQUAL(PAPI_attach(set, INT_MAX), PAPI_ESYS);
    CHECK_EQUAL(PAPI_attach(set, 1UL + INT_MAX), PAPI_ESYS);
    CHECK_EQUAL(state_of(set), PAPI_STOPPED | PAPI_MULTIPLEXING);
    CHECK_OK(PAPI_cleanup_eventset(set));
    CHECK_EQUAL(state_of(set), PAPI_STOPPED);
}

/* 300 faults in user mode, and 200 in the kernel. */
static void fault_in_both_modes(int set, long long *counts)
{
    const size_t size = 200 * (size_t)getpagesize();
    char *pages = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const int zero = open("/dev/zero", O_RDONLY);

    REQUIRE(pages != MAP_FAILED && zero >= 0);
    (void)madvise(pages, size, MADV_NOHUGEPAGE);
    CHECK_OK(PAPI_start(set));
    touch_pages(300);
    /* A page at a time, as an overflow's signal cuts a longer read short. A sanitizer's own
     * read() would fault in its shadow memory. */
    for (size_t at = 0; at < size; at += size / 200)
        CHECK_EQUAL(syscall(SYS_read, zero, pages + at, 1), 1);
    CHECK_OK(PAPI_stop(set, counts));
    close(zero);
    munmap(pages, size);
}

static int overflows;

static void count_overflow(int set, void *address, long long vector, void *context)
{
    (void)set, (void)address, (void)vector, (void)context;
    overflows++;
}

static void a_mode_that_a_name_leaves_out_follows_the_domain(void)
{
    long long counts[2];

    SKIP_UNLESS(may_count_kernel(), "kernel-mode");
    begin();

    const int set = set_of(FAULTS ":k=1", MINOR_FAULTS ":u=1");
    fault_in_both_modes(set, counts);
    CHECK_FAULTS(counts[0], 500);
    CHECK_FAULTS(counts[1], 300);
    CHECK_OK(PAPI_overflow(set, code_of(FAULTS ":k=1"), 150, 0, count_overflow));
    CHECK_OK(PAPI_set_opt(PAPI_DOMAIN, &(PAPI_option_t){.domain = {0, set, PAPI_DOM_KERNEL}}));
    CHECK_OK(PAPI_read(set, counts));
    CHECK_FAULTS(counts[0], 500);
    fault_in_both_modes(set, counts);
    CHECK_FAULTS(counts[0], 200);
    CHECK_FAULTS(counts[1], 500);
    CHECK_EQUAL(overflows, 1);
}

static void so_does_one_that_a_definition_leaves_out(void)
{
    char path[] = "/tmp/dropin-modes-XXXXXX";
    long long counts[2];

    SKIP_UNLESS(may_count_kernel(), "kernel-mode");

    const int file = mkstemp(path);
    REQUIRE(file >= 0);
    dprintf(file, "EVENT,WITH_KERNEL,NOT_DERIVED," FAULTS ":k=1\n"
                  "EVENT,KERNEL_ALONE,NOT_DERIVED," MINOR_FAULTS ":k=1:u=0\n");
    close(file);
    begin();
    CHECK_OK(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = path}));
    unlink(path);
    fault_in_both_modes(set_of("WITH_KERNEL", "KERNEL_ALONE"), counts);
    CHECK_FAULTS(counts[0], 500);
    CHECK_FAULTS(counts[1], 200);
    CHECK_OK(PAPI_set_opt(PAPI_USER_EVENTS_FILE, &(PAPI_option_t){.events_file = NULL}));
}

static void attaching_to_0_counts_the_caller(void)
{
    long long count = 0;

    begin();

    const int set = set_of(FAULTS, NULL);
    CHECK_OK(PAPI_attach(set, 0));
    CHECK_EQUAL(state_of(set), PAPI_STOPPED | PAPI_ATTACHED);
    CHECK_OK(PAPI_start(set));
    touch_pages(300);
    CHECK_OK(PAPI_stop(set, &count));
    CHECK_FAULTS(count, 300);
}

static void *touch_5000(void *unused)
{
    touch_pages(5000);
    return unused;
}

static long long faults_with_a_thread(int set)
{
    long long value = 0;

    CHECK_OK(PAPI_start(set));
    in_thread(touch_5000, NULL);
    CHECK_OK(PAPI_stop(set, &value));
    return value;
}

static void options_set_after_adding_take_effect(void)
{
    begin();

    const int set = set_of(FAULTS, NULL);
    CHECK_RANGE(faults_with_a_thread(set), 0, 2000);
    CHECK_OK(PAPI_set_opt(PAPI_INHERIT, &(PAPI_option_t){.inherit = {set, PAPI_INHERIT_ALL}}));
    CHECK_RANGE(faults_with_a_thread(set), 5000, 7000);
    CHECK_OK(PAPI_set_granularity(PAPI_GRN_PROC));
    CHECK_RANGE(faults_with_a_thread(set_of(FAULTS, NULL)), 5000, 7000);
    CHECK_EQUAL(PAPI_set_granularity(PAPI_GRN_PROCG), PAPI_EINVAL);
}

static long long switches_in_three_sleeps(void)
{
    const int set = set_of("perf::CONTEXT-SWITCHES", NULL);
    long long value = 0;

    CHECK_OK(PAPI_start(set));
    for (int i = 0; i < 3; i++)
        usleep(1000);
    CHECK_OK(PAPI_stop(set, &value));
    return value;
}

static void the_default_domain_is_user_for_every_event(void)
{
    begin();

    const int available = PAPI_get_component_info(0)->available_domains;
    CHECK_EQUAL(switches_in_three_sleeps(), 0);
    CHECK_OK(PAPI_set_domain(PAPI_DOM_ALL));
    CHECK_EQUAL(PAPI_get_opt(PAPI_DEFDOM, NULL), available);
    CHECK_EQUAL(!!(available & PAPI_DOM_KERNEL), may_count_kernel());
    if (may_count_kernel())
        CHECK(switches_in_three_sleeps() > 0);
    else
        CHECK_EQUAL(PAPI_set_domain(PAPI_DOM_KERNEL), PAPI_ENOSUPP);
}

static int abuse_inherited_set(void *set)
{
    (void)PAPI_reset(*(int *)set);
    (void)PAPI_stop(*(int *)set, NULL);
    PAPI_shutdown();
    return PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT;
}

static void a_child_leaves_the_parent_counting(void)
{
    long long before = 0;
    long long after = 0;

    begin();

    int set = set_of(FAULTS, NULL);
    CHECK_OK(PAPI_start(set));
    touch_pages(1000);
    CHECK_OK(in_child(abuse_inherited_set, &set));
    CHECK_OK(PAPI_read(set, &before));
    touch_pages(500);
    CHECK_OK(PAPI_stop(set, &after));
    CHECK(before >= 1000);
    CHECK_FAULTS(after - before, 500);
}

static void the_calls_of_papi_5_count(void)
{
    long long value = 0;

    begin();

    int code = code_of(FAULTS);
    CHECK_EQUAL(PAPI_stop_counters(&value, 1), PAPI_ENOTRUN);
    CHECK_OK(PAPI_start_counters(&code, 1));
    CHECK_EQUAL(PAPI_start_counters(&code, 1), PAPI_EINVAL);
    touch_pages(100);
    CHECK_OK(PAPI_read_counters(&value, 1));
    CHECK_FAULTS(value, 100);
    touch_pages(200);
    CHECK_OK(PAPI_accum_counters(&value, 1));
    CHECK_FAULTS(value, 300);
    CHECK_EQUAL(PAPI_read_counters(&value, 0), PAPI_EINVAL);
    touch_pages(400);
    CHECK_OK(PAPI_stop_counters(&value, 1));
    CHECK_FAULTS(value, 400);
    CHECK_EQUAL(PAPI_num_counters(), PAPI_num_hwctrs());
}

/* Gives the count of the third call, with a million instructions before it and the second. */
static long long third_count_of_ipc(int version)
{
    float real_time, cpu_time, ipc;
    long long count = -1;

    begin_as(version);
    for (int call = 0; call < 3; call++) {
        CHECK_OK(PAPI_ipc(&real_time, &cpu_time, &count, &ipc));
        CHECK(call ? ipc > 0 && real_time > 0 : count == 0);
        run_instructions(1000000);
    }
    CHECK_OK(PAPI_rate_stop());
    CHECK_EQUAL(PAPI_rate_stop(), PAPI_ENOEVNT);
    return count;
}

static void rates_follow_the_callers_version(void)
{
    SKIP_UNLESS(have_true_counts(), "true-counts");
    CHECK_NEAR(third_count_of_ipc(PAPI_VER_CURRENT), 1000000, 50000);
    CHECK_NEAR(third_count_of_ipc(PAPI_VERSION_NUMBER(5, 7, 0, 0)), 2000000, 50000);
}

static void asking_about_events_leaves_a_running_set_alone(void)
{
    long long values[2];

    SKIP_UNLESS(have_pmu(), "pmu");
    begin();

    const int set = set_of("PAPI_TOT_INS", "PAPI_TOT_CYC");
    CHECK_OK(PAPI_start(set));
    CHECK_OK(PAPI_query_event(PAPI_TOT_INS));
    CHECK(PAPI_get_component_info(0)->num_preset_events >= 2);
    CHECK_OK(PAPI_stop(set, values));
    CHECK(values[0] > 0 && values[1] > 0);
}

static const struct test all[] = {
    TEST(asking_about_events_leaves_a_running_set_alone),
    TEST(counts_are_read_accumulated_and_written),
    TEST(removing_the_first_event_keeps_the_others_right),
    TEST(a_mode_that_a_name_leaves_out_follows_the_domain),
    TEST(so_does_one_that_a_definition_leaves_out),
    TEST(attaching_to_0_counts_the_caller),
    TEST(options_are_taken_before_any_event),
    TEST(options_set_after_adding_take_effect),
    TEST(the_default_domain_is_user_for_every_event),
    TEST(a_child_leaves_the_parent_counting),
    TEST(the_calls_of_papi_5_count),
    TEST(rates_follow_the_callers_version),
};
const struct tests set_tests = {all, LENGTH(all)};
