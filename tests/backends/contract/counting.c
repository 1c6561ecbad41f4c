#include "tests/backends/contract/contract.h"
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

void touched_pages_count_as_faults(void)
{
    anypapi_set *set =
        must_open("page-faults,perf::PERF_COUNT_SW_PAGE_FAULTS_MIN,major-faults", NULL);
    int64_t counts[3];

    CHECK_OK(anypapi_start(set));
    touch_pages(4000);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_FAULTS(counts[0], 4000);
    touch_pages(6000);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_FAULTS(counts[0], 10000);
    CHECK_FAULTS(counts[1], 10000);
    CHECK_FAULTS(counts[2], 0);
    anypapi_close(set);
}

void start_counts_from_zero_and_resume_goes_on(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    int64_t count = -5;

    CHECK_OK(anypapi_read(set, &count));
    CHECK_EQUAL(count, 0);
    CHECK_FAULTS(faults_of_run(set, 500), 500);
    touch_pages(700);
    CHECK_FAULTS(faults_of_run(set, 300), 300);
    touch_pages(700);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_FAULTS(count, 300);
    for (int round = 1; round <= 3; round++) {
        CHECK_OK(anypapi_resume(set));
        touch_pages(100);
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_FAULTS(count, 300 + 100 * round);
        touch_pages(700);
    }
    CHECK_FAULTS(faults_of_run(set, 50), 50);
    anypapi_close(set);
}

void reset_accumulate_and_write_move_the_counts(void)
{
    anypapi_set *set = must_open("page-faults", NULL);
    int64_t count = 0;
    int64_t total = 1000000;

    CHECK_OK(anypapi_start(set));
    touch_pages(500);
    CHECK_OK(anypapi_reset(set));
    touch_pages(200);
    CHECK_OK(anypapi_accumulate(set, &total));
    touch_pages(300);
    CHECK_OK(anypapi_accumulate(set, &total));
    CHECK_FAULTS(total, 1000500);
    touch_pages(100);
    CHECK_OK(anypapi_write(set, &(int64_t){7000}));
    touch_pages(50);
    CHECK_OK(anypapi_stop(set, &count));
    CHECK_FAULTS(count, 7050);
    total = 0;
    CHECK_OK(anypapi_accumulate(set, &total));
    CHECK_EQUAL(total, count);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_EQUAL(count, 0);
    anypapi_close(set);
}

void adding_and_removing_keep_the_other_counts(void)
{
    anypapi_set *set = must_open("major-faults,page-faults", NULL);
    int64_t counts[3];

    CHECK_FAULTS(faults_of_run(set, 400), 0);
    CHECK_OK(anypapi_add(set, "minor-faults"));
    CHECK_EQUAL(info_of(set, 1).status, ANYPAPI_COUNTED);
    CHECK_EQUAL(info_of(set, 2).status, ANYPAPI_NOT_STARTED);
    CHECK_OK(anypapi_remove(set, 0));
    CHECK_EQUAL(anypapi_size(set), 2);
    CHECK_EQUAL(anypapi_find(set, "minor-faults"), 1);
    CHECK_EQUAL(anypapi_find(set, "major-faults"), ANYPAPI_ENAME);
    CHECK_OK(anypapi_resume(set));
    touch_pages(100);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_FAULTS(counts[0], 500);
    CHECK_FAULTS(counts[1], 100);
    CHECK_OK(anypapi_remove(set, 1));
    CHECK_OK(anypapi_remove(set, 0));
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_EINVAL);
    CHECK_OK(anypapi_add_event(set, "task-clock"));
    CHECK(faults_of_run(set, 10) > 0);
    /* Behind an enabled leader of another kind, a new member would count nothing. */
    CHECK_OK(anypapi_add_event(set, "page-faults"));
    CHECK(faults_of_run(set, 200) > 0);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_FAULTS(counts[1], 200);
    anypapi_close(set);
}

void an_event_may_be_listed_twice(void)
{
    anypapi_set *set = must_open("page-faults,page-faults,faults", NULL);
    int64_t counts[3];

    CHECK_FAULTS(faults_of_run(set, 300), 300);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_FAULTS(counts[1], 300);
    CHECK_FAULTS(counts[2], 300);
    CHECK_OK(anypapi_remove(set, 2));
    CHECK_FAULTS(faults_of_run(set, 200), 200);
    CHECK_OK(anypapi_add(set, "faults"));
    CHECK_OK(anypapi_read(set, counts));
    CHECK_FAULTS(counts[1], 200);
    CHECK_EQUAL(counts[2], 0);
    anypapi_close(set);
}

void counts_say_how_they_came_about(void)
{
    anypapi_set *set = must_open("FAULTS,task-clock", NULL);

    CHECK_EQUAL(info_of(set, 0).status, ANYPAPI_NOT_STARTED);
    CHECK_FAULTS(faults_of_run(set, 1), 1);

    const anypapi_count_info info = info_of(set, 0);
    CHECK_EQUAL(info.status, ANYPAPI_COUNTED);
    CHECK(info.coverage == 1 && info.scale == 1);
    CHECK_EQUAL(info.backend, anypapi_backend_of(set));
    CHECK_EQUAL(info.domain, ANYPAPI_USER);
    CHECK_EQUAL(info.approximate, 0);
    CHECK_TEXT(info.name, "FAULTS");
    CHECK_CONTAINS(info.formula, on_papi() ? "PERF_COUNT_SW_PAGE_FAULTS:u=1:k=0" : "page-faults");
    CHECK_TEXT(info_of(set, 1).unit, "ns");
    anypapi_close(set);
}

void unavailable_events_can_be_skipped(void)
{
    const anypapi_options *skip = OPTIONS(.flags = ANYPAPI_SKIP_UNAVAILABLE);
    anypapi_set *set = must_open("no_such_pmu/event=1/,page-faults,absent:::EVENT", skip);
    int64_t counts[3] = {0};

    CHECK_EQUAL(faults_of_run(set, 100), ANYPAPI_NO_COUNT);
    CHECK_OK(anypapi_accumulate(set, counts));
    CHECK_EQUAL(counts[0], ANYPAPI_NO_COUNT);
    CHECK_FAULTS(counts[1], 100);
    CHECK_EQUAL(counts[2], ANYPAPI_NO_COUNT);
    CHECK_EQUAL(info_of(set, 0).status, ANYPAPI_UNAVAILABLE);
    CHECK_EQUAL(info_of(set, 0).error, ANYPAPI_EUNAVAILABLE);
    CHECK_CONTAINS(info_of(set, 0).reason, "no PMU \"no_such_pmu\"");
    CHECK_EQUAL(anypapi_add(set, "page-fualts"), ANYPAPI_ENAME);
    CHECK_OK(anypapi_remove(set, 1));
    CHECK_EQUAL(faults_of_run(set, 1), ANYPAPI_NO_COUNT);
    anypapi_close(set);
}

/* The kernel takes these faults, as it fills fresh pages for read(2). */
static void fault_in_kernel(size_t pages)
{
    const size_t size = pages * (size_t)getpagesize();
    char *area = map_pages(pages);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);

    /* Not read(), for which a sanitizer would look at the pages first. */
    CHECK_EQUAL(syscall(SYS_read, zeros, area, size), size);
    close(zeros);
    unmap_pages(area, pages);
}

void domains_split_user_from_kernel(void)
{
    SKIP_UNLESS(may_count_kernel(), "kernel-mode");

    anypapi_set *set =
        must_open("page-faults,page-faults:u,faults:uk", OPTIONS(.domain = ANYPAPI_KERNEL));
    int64_t counts[3];

    for (int round = 0; round < 2; round++) {
        CHECK_OK(anypapi_start(set));
        touch_pages(100);
        fault_in_kernel(400);
        CHECK_OK(anypapi_stop(set, counts));
        CHECK_FAULTS(counts[0], round ? 100 : 400);
        CHECK_FAULTS(counts[1], 100);
        CHECK_FAULTS(counts[2], 500);
        CHECK_OK(anypapi_set_options(set, NULL));
    }
    anypapi_close(set);
}

void kernel_events_include_the_kernel(void)
{
    if (!may_count_kernel()) {
        CHECK(!anypapi_open("context-switches", NULL));
        CHECK(on_papi() || anypapi_last_code() == ANYPAPI_EPERM);
        return;
    }
    for (uint32_t strict = 0; strict <= 1; strict++) {
        anypapi_set *set = must_open("cs", OPTIONS(.flags = strict * ANYPAPI_STRICT_DOMAIN));
        int64_t count = -1;

        CHECK_OK(anypapi_start(set));
        for (int i = 0; i < 20; i++)
            usleep(1000);
        CHECK_OK(anypapi_stop(set, &count));
        CHECK_RANGE(count, strict ? 0 : 10, strict ? 0 : 1000);
        anypapi_close(set);
    }
}

void multiplexed_counts_are_marked(void)
{
    SKIP_UNLESS_OPTIONS_WORK();

    anypapi_set *set = must_open("page-faults,minor-faults", OPTIONS(.flags = ANYPAPI_MULTIPLEX));
    CHECK_FAULTS(faults_of_run(set, 2000), 2000);
    CHECK_EQUAL(info_of(set, 0).status, on_papi() ? ANYPAPI_COVERAGE_UNKNOWN : ANYPAPI_COUNTED);
    CHECK(info_of(set, 0).coverage == (on_papi() ? -1 : 1));
    CHECK_FAULTS(faults_of_run(set, 100), 100);
    anypapi_close(set);
}
