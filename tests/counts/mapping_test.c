/* When a set of software events is mapped, and what it does when that fails. */
#include "tests/support/support.h"
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DIRECT .backend = ANYPAPI_BACKEND_PERF

enum { OFTEN = 100, HIGHEST_DESCRIPTOR = 8192, STRAY_FAULTS = SANITIZED ? 1000 : 0 };

static anypapi_set *started(const char *events, uint32_t flags)
{
    anypapi_set *set = anypapi_open(events, OPTIONS(DIRECT, .flags = flags));

    REQUIRE(set && anypapi_start(set) == 0);
    return set;
}

static int read_often(anypapi_set *set)
{
    int64_t counts[4];
    int failed = 0;

    for (int i = 0; i < OFTEN; i++)
        failed |= anypapi_read(set, counts);
    return failed;
}

/* Of the first event, while so many pages are touched; or -1. */
static int64_t faults_counted(anypapi_set *set, size_t pages)
{
    int64_t counts[4] = {0};

    touch_pages(1);
    if (anypapi_reset(set) < 0)
        return -1;
    touch_pages(pages);
    return anypapi_read(set, counts) < 0 ? -1 : counts[0];
}

static long reads_by_this_thread(void)
{
    char text[512] = "";
    const int fd = open("/proc/thread-self/io", O_RDONLY | O_CLOEXEC);
    const char *line =
        fd >= 0 && read(fd, text, sizeof text - 1) > 0 ? strstr(text, "syscr:") : NULL;

    close(fd);
    return line ? strtol(line + strlen("syscr:"), NULL, 10) : -1;
}

static void a_set_that_is_read_often_makes_no_call(void)
{
    SKIP_UNLESS(reads_by_this_thread() >= 0, "io-accounting");

    anypapi_set *set = started("page-faults,minor-faults,major-faults", 0);
    int64_t counts[3] = {0};
    int failed = read_often(set);
    const long before = reads_by_this_thread();

    for (int i = 0; i < OFTEN; i++)
        failed |= anypapi_read(set, counts) | anypapi_accumulate(set, counts) | anypapi_reset(set) |
                  anypapi_stop(set, counts) | usleep(1) | anypapi_start(set);
    CHECK_EQUAL(reads_by_this_thread() - before, 1);
    CHECK_OK(failed);
    CHECK_RANGE(faults_counted(set, 700), 700, 700 + STRAY_FAULTS);
    anypapi_close(set);
}

static void the_clock_makes_a_call_only_after_a_switch(void)
{
    SKIP_UNLESS(reads_by_this_thread() >= 0, "io-accounting");

    anypapi_set *set = started("task-clock,page-faults", 0);
    int failed = read_often(set);
    const long before = reads_by_this_thread();

    for (int i = 0; i < OFTEN; i++)
        failed |= read_often(set);
    CHECK_RANGE(reads_by_this_thread() - before, 1, OFTEN * OFTEN / 10);
    CHECK_OK(failed);
    anypapi_close(set);
}

static void mapping_adds_no_fault_to_the_count(void)
{
    anypapi_close(started("page-faults", 0));

    anypapi_set *set = started("page-faults,minor-faults", 0);
    int64_t counts[2] = {0};
    CHECK_OK(anypapi_read(set, counts) | anypapi_reset(set) | read_often(set));
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_RANGE(counts[0], 0, STRAY_FAULTS);
    CHECK_EQUAL(count_perf_mappings(), 2);
    anypapi_close(set);
}

static int mappings_after_runs(int runs, size_t faults_in_each)
{
    anypapi_set *set = started("page-faults,task-clock", 0);
    int64_t counts[2] = {0};

    for (int run = 0; run < runs; run++) {
        touch_pages(faults_in_each);
        CHECK_OK(anypapi_stop(set, counts) | anypapi_start(set));
    }

    const int mappings = count_perf_mappings();
    anypapi_close(set);
    return mappings;
}

static void a_set_is_mapped_only_where_that_pays(void)
{
    CHECK_EQUAL(mappings_after_runs(1, 1), 0);
    CHECK_EQUAL(mappings_after_runs(OFTEN, 5), 0);
    CHECK(SANITIZED || mappings_after_runs(OFTEN, 2) == 1);
}

/* The kernel's faults are those of copying into fresh pages. */
static void each_ring_keeps_to_its_domain(void)
{
    SKIP_UNLESS(may_count_kernel(), "kernel-mode");

    const size_t size = 30 * (size_t)getpagesize();
    anypapi_set *set = started("page-faults:u,page-faults:k,page-faults:u:k", 0);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);
    char *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    int64_t counts[3] = {0};

    REQUIRE(area != MAP_FAILED);
    (void)madvise(area, size, MADV_NOHUGEPAGE);
    touch_pages(1);
    CHECK_OK(read_often(set));
    CHECK_EQUAL(count_perf_mappings(), 3);
    CHECK_OK(anypapi_reset(set));
    touch_pages(100);
    CHECK_EQUAL(read(zeros, area, size), size);
    CHECK_OK(anypapi_read(set, counts));
    CHECK_RANGE(counts[0], 100, 100 + STRAY_FAULTS);
    CHECK_RANGE(counts[1], 30, 30 + STRAY_FAULTS);
    CHECK_EQUAL(counts[2], counts[0] + counts[1]);
    anypapi_close(set);
    CHECK_OK(munmap(area, size) | close(zeros));
}

static void a_resume_leaves_out_the_pause(void)
{
    for (uint32_t parks = 0; parks <= 1; parks++) {
        anypapi_set *set = started("page-faults", parks ? 0 : ANYPAPI_NO_PARK);
        int64_t stopped = 0;
        int64_t resumed = 0;

        CHECK_OK(anypapi_stop(set, NULL) | anypapi_resume(set) | read_often(set));
        CHECK_EQUAL(count_perf_mappings(), 1);
        touch_pages(10);
        CHECK_OK(anypapi_stop(set, &stopped));
        touch_pages(2000);
        CHECK_OK(anypapi_resume(set));
        touch_pages(20);
        CHECK_OK(anypapi_read(set, &resumed));
        CHECK_RANGE(resumed - stopped, 20, 20 + STRAY_FAULTS);
        anypapi_close(set);
    }
}

static void a_change_of_events_starts_over(void)
{
    anypapi_set *set = started("page-faults", 0);

    CHECK_OK(read_often(set) | anypapi_stop(set, NULL));
    CHECK_EQUAL(count_perf_mappings(), 1);
    CHECK_OK(anypapi_add(set, "task-clock"));
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(count_perf_mappings(), 0);
    CHECK_RANGE(faults_counted(set, 30), 30, 30 + STRAY_FAULTS);
    CHECK_OK(read_often(set));
    CHECK_EQUAL(count_perf_mappings(), 1);
    CHECK_RANGE(faults_counted(set, 700), 700, 700 + STRAY_FAULTS);
    anypapi_close(set);
}

/* Returns the lowest of the library's descriptors on which the request worked. */
static int control_counters(unsigned long request, unsigned long argument)
{
    int lowest = -1;

    for (int fd = HIGHEST_DESCRIPTOR; fd > STDERR_FILENO; fd--)
        lowest = syscall(SYS_ioctl, fd, request, argument) == 0 ? fd : lowest;
    return lowest;
}

static int go_on_after_a_stalled_ring(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT, .flags = ANYPAPI_NO_PARK));
    int64_t count = 0;

    (void)unused;
    if (anypapi_start(set) < 0 || read_often(set) < 0 ||
        control_counters(PERF_EVENT_IOC_PAUSE_OUTPUT, 1) < 0)
        return 1;
    touch_pages(10);
    if (anypapi_stop(set, &count) != ANYPAPI_ELOST || !strstr(anypapi_last_error(), "mapped pages"))
        return 2;
    if (anypapi_start(set) < 0 || read_often(set) < 0)
        return 3;
    count = faults_counted(set, 300);
    return count >= 300 && count <= 300 + STRAY_FAULTS ? 0 : 4;
}

/* In a child, as the library never trusts a ring again. */
static void a_ring_that_misses_faults_is_reported_and_dropped(void)
{
    CHECK_OK(in_child(go_on_after_a_stalled_ring, NULL));
}

static void a_file_that_took_a_counters_number_is_not_mapped(void)
{
    anypapi_set *set = started("page-faults,minor-faults", 0);
    uint64_t id = 0;
    const int member = control_counters(PERF_EVENT_IOC_ID, (unsigned long)&id);
    const int zeros = open("/dev/zero", O_RDONLY | O_CLOEXEC);

    REQUIRE(member >= 0 && dup2(zeros, member) == member);
    CHECK(read_often(set) < 0);
    CHECK_EQUAL(count_perf_mappings(), 0);
    anypapi_close(set);
    CHECK_OK(close(member) | close(zeros));
}

enum { THREADS = SANITIZED ? 200 : 2000, STRANGER = 65533 };

static pthread_barrier_t all_counting;
static atomic_int wrong_counts;

static void *count_beside_the_others(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));
    const bool reads = set && anypapi_start(set) == 0 && read_often(set) == 0;

    pthread_barrier_wait(&all_counting);

    const int64_t count = reads ? faults_counted(set, 20) : -1;
    wrong_counts += count < 20 || count > 20 + STRAY_FAULTS;
    anypapi_close(set);
    return unused;
}

/* The kernel allows each user some pages whatever the limit. This takes all but a few of them. */
static void use_up_the_allowance(void)
{
    struct perf_event_attr attr = {.size = sizeof attr,
                                   .type = PERF_TYPE_SOFTWARE,
                                   .config = PERF_COUNT_SW_DUMMY,
                                   .exclude_kernel = 1};

    /* At perf_event_paranoid -1 the kernel never refuses, hence the bound. */
    for (size_t pages = 128, taken = 0; pages >= 16 && taken < 1000; taken++) {
        const int fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

        if (mmap(NULL, (pages + 1) * (size_t)getpagesize(), PROT_READ, MAP_SHARED, fd, 0) ==
            MAP_FAILED)
            pages /= 2;
        close(fd);
    }
}

static int count_without_locked_memory(void *unused)
{
    static pthread_t threads[THREADS];
    struct rlimit files;
    pthread_attr_t small;

    (void)unused;
    getrlimit(RLIMIT_NOFILE, &files);
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) < 0 ||
        setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) < 0)
        return 1;
    /* Only under a user of its own, or other tests would go short. */
    if (setuid(STRANGER) == 0 && !may_count())
        return 77;
    if (getuid() == STRANGER)
        use_up_the_allowance();
    pthread_barrier_init(&all_counting, NULL, THREADS);
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, (size_t)256 * 1024);
    for (size_t i = 0; i < THREADS; i++)
        if (pthread_create(&threads[i], &small, count_beside_the_others, NULL) != 0)
            return 2;
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return wrong_counts ? 3 : 0;
}

static void two_thousand_threads_count_without_locked_memory(void)
{
    const int result = in_child(count_without_locked_memory, NULL);

    SKIP_UNLESS(result != 77, "counting-by-anyone");
    CHECK_OK(result);
}

static void the_programs_locked_memory_is_left_alone(void)
{
    const long most = count_online_cpus() * 256 * 1024 / getpagesize() / 2;
    anypapi_set *set = anypapi_create(OPTIONS(DIRECT));

    for (long i = 0; i <= most && i < ANYPAPI_MAX_EVENTS; i++)
        CHECK_OK(anypapi_add(set, "major-faults"));
    CHECK_OK(anypapi_start(set));
    for (int i = 0; i < OFTEN; i++)
        CHECK_OK(anypapi_reset(set));
    CHECK_RANGE(count_perf_mappings(), 0, most);
    anypapi_close(set);
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_set_that_is_read_often_makes_no_call),
        TEST(the_clock_makes_a_call_only_after_a_switch),
        TEST(mapping_adds_no_fault_to_the_count),
        TEST(a_set_is_mapped_only_where_that_pays),
        TEST(each_ring_keeps_to_its_domain),
        TEST(a_resume_leaves_out_the_pause),
        TEST(a_change_of_events_starts_over),
        TEST(a_ring_that_misses_faults_is_reported_and_dropped),
        TEST(a_file_that_took_a_counters_number_is_not_mapped),
        TEST(two_thousand_threads_count_without_locked_memory),
        TEST(the_programs_locked_memory_is_left_alone),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
