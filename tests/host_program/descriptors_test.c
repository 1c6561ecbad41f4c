/* A program may close our descriptors and open its own, and needs some of its own to open. */
#include "tests/support/support.h"
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#define DIRECT .backend = ANYPAPI_BACKEND_PERF

enum { LIMIT = 256, STRAY_FAULTS = SANITIZED ? 200 : 20 };

static bool is_counter(int fd)
{
    char path[32];
    char target[64] = "";

    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return readlink(path, target, sizeof target - 1) > 0 && strstr(target, "[perf_event]");
}

static void close_all(void)
{
    for (int fd = 3; fd < LIMIT; fd++)
        close(fd);
}

static int open_data(void)
{
    const int fd = memfd_create("data", 0);

    CHECK_OK(ftruncate(fd, 4096));
    return fd;
}

static void check_counts_again(anypapi_set *set)
{
    int64_t counts[3] = {0};

    CHECK_OK(anypapi_start(set));
    touch_pages(300);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_RANGE(counts[0], 300, 300 + STRAY_FAULTS);
}

static void a_running_set_reports_the_loss(void)
{
    static const uint32_t flags[] = {0, ANYPAPI_NO_PARK, ANYPAPI_MULTIPLEX};

    for (size_t i = 0; i < LENGTH(flags); i++) {
        anypapi_set *set =
            anypapi_open("page-faults,task-clock", OPTIONS(DIRECT, .flags = flags[i]));
        int64_t counts[2];
        uint32_t statuses[2];
        int empty_pipe[2];

        CHECK_OK(anypapi_start(set));
        close_all();

        const int data = open_data();
        CHECK_OK(pipe(empty_pipe));
        CHECK_EQUAL(anypapi_read_values(set, counts, statuses, NULL), ANYPAPI_ELOST);
        CHECK_ERROR_SAYS("closed the file descriptor");
        CHECK_EQUAL(statuses[1], ANYPAPI_LOST);
        CHECK_EQUAL(anypapi_reset(set), ANYPAPI_ELOST);
        CHECK_EQUAL(anypapi_stop(set, counts), ANYPAPI_ELOST);
        CHECK_EQUAL(counts[0], ANYPAPI_NO_COUNT);
        check_counts_again(set);
        anypapi_close(set);
        CHECK_EQUAL(lseek(data, 0, SEEK_CUR), 0);
        close_all();
    }
}

/* In a child, as PAPI takes the thread's set for running ever after. */
static int read_through_papi_after_closing(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    int64_t count = 0;
    int empty_pipe[2];

    (void)unused;
    if (anypapi_start(set) < 0)
        return 1;
    close_all();
    for (int i = 0; i < 8; i++)
        if (pipe(empty_pipe) != 0)
            return 2;
    alarm(60);
    return anypapi_read(set, &count) == ANYPAPI_ELOST && anypapi_stop(set, &count) == ANYPAPI_ELOST
               ? 0
               : 3;
}

static void papi_does_not_read_the_programs_pipe(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    CHECK_EQUAL(in_child(read_through_papi_after_closing, NULL), 0);
}

static void a_stopped_set_gets_new_counters(void)
{
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++) {
        anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = backend));
        int files[4];

        for (int adds = 0; adds < 2; adds++) {
            check_counts_again(set);
            close_all();
            for (size_t i = 0; i < LENGTH(files); i++)
                files[i] = open_data();
            if (adds)
                CHECK_OK(anypapi_add(set, "minor-faults"));
            check_counts_again(set);
        }
        anypapi_close(set);
        for (size_t i = 0; i < LENGTH(files); i++)
            CHECK_EQUAL(lseek(files[i], 0, SEEK_CUR), 0);
        close_all();
    }
}

/* New counters would miss the children that had the old ones. */
static void an_inheriting_set_says_so_once(void)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT, .flags = ANYPAPI_INHERIT));

    close_all();
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_ELOST);
    check_counts_again(set);
    anypapi_close(set);
}

static void a_later_set_does_not_take_the_number(void)
{
    anypapi_set *earlier = anypapi_open("page-faults", OPTIONS(DIRECT));
    int64_t count = 0;

    CHECK_OK(anypapi_start(earlier));
    close_all();

    anypapi_set *later = anypapi_open("page-faults", OPTIONS(DIRECT));
    check_counts_again(later);
    CHECK_EQUAL(anypapi_read(earlier, &count), ANYPAPI_ELOST);
    anypapi_close(earlier);
    check_counts_again(later);
    anypapi_close(later);
}

static int descriptor_is_open(void *fd)
{
    return fcntl(*(int *)fd, F_GETFD) >= 0;
}

static void a_file_under_our_number_is_no_count_and_stays_open(void)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(DIRECT));
    const int data = open_data();
    int64_t count = 0;
    int fd = LIMIT - 1;

    CHECK_OK(anypapi_start(set));
    while (fd > 0 && !is_counter(fd))
        fd--;
    REQUIRE(fd > 0 && dup2(data, fd) == fd);
    CHECK_EQUAL(in_child(descriptor_is_open, &fd), 1);
    CHECK_EQUAL(anypapi_read(set, &count), ANYPAPI_ELOST);

    CHECK_EQUAL(anypapi_stop(set, &count), ANYPAPI_ELOST);
    anypapi_close(set);
    CHECK_EQUAL(lseek(fd, 0, SEEK_CUR), 0);
    close_all();
}

static int read_with_pipes_everywhere(void *backend)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = *(uint32_t *)backend));
    int64_t count = 0;
    int empty_pipe[2];

    if (anypapi_start(set) < 0 || anypapi_read(set, &count) < 0 || pipe(empty_pipe) != 0)
        return 1;
    for (int fd = 3; fd < LIMIT; fd++)
        if (is_counter(fd))
            dup2(empty_pipe[0], fd);
    usleep(1000);
    alarm(30);
    return anypapi_read(set, &count) == ANYPAPI_ELOST && anypapi_stop(set, &count) == ANYPAPI_ELOST
               ? 0
               : 2;
}

static void a_pipe_under_our_number_blocks_no_read(void)
{
    for (uint32_t backend = first_backend(); backend <= ANYPAPI_BACKEND_PERF; backend++)
        CHECK_EQUAL(in_child(read_with_pipes_everywhere, &backend), 0);
}

static int stop_papi_after_the_close(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    int files[4];
    int wrong = anypapi_start(set) < 0;

    (void)unused;
    close_all();
    for (size_t i = 0; i < LENGTH(files); i++)
        files[i] = open_data();
    wrong += anypapi_stop(set, NULL) != ANYPAPI_ELOST;
    anypapi_close(set);
    for (size_t i = 0; i < LENGTH(files); i++)
        wrong += lseek(files[i], 0, SEEK_CUR) != 0;
    return wrong;
}

/* In a child, as PAPI goes on believing that its set runs in this thread. */
static void papi_is_kept_from_the_programs_files(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    CHECK_EQUAL(in_child(stop_papi_after_the_close, NULL), 0);
}

static int count_counters(void)
{
    int count = 0;

    for (int fd = 0; fd < LIMIT; fd++)
        count += is_counter(fd);
    return count;
}

static int close_only_low_numbers(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    int64_t count = 0;

    (void)unused;
    if (anypapi_start(set) < 0 || anypapi_reset(set) < 0)
        return 1;
    for (int fd = 3; fd < LIMIT / 4; fd++)
        close(fd);
    touch_pages(300);
    if (anypapi_stop(set, &count) < 0 || count < 300)
        return 2;
    anypapi_close(set);
    return count_counters() == 0 ? 0 : 3;
}

static void papi_counts_on_if_only_low_numbers_are_closed(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    CHECK_EQUAL(in_child(close_only_low_numbers, NULL), 0);
}

/* PAPI closes and reopens a set's counters at its start, if another set ran last. */
static int start_after_another_set(void *unused)
{
    anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    int fd = LIMIT - 1;

    (void)unused;
    while (fd > 0 && !is_counter(fd))
        fd--;

    anypapi_set *other = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));
    if (anypapi_start(other) < 0 || anypapi_stop(other, NULL) < 0)
        return 1;
    close_all();
    if (dup2(open_data(), fd) != fd || anypapi_start(set) < 0 || anypapi_reset(set) < 0)
        return 2;
    if (lseek(fd, 0, SEEK_END) != 4096)
        return 3;
    return anypapi_stop(set, NULL) == 0 ? 0 : 4;
}

static void papi_does_not_close_a_file_under_its_number(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    CHECK_EQUAL(in_child(start_after_another_set, NULL), 0);
}

/* Worth running with a PAPI that has the appio component, too. */
static void papi_gives_its_numbers_back(void)
{
    SKIP_UNLESS(have_papi(), "papi");
    for (int i = 0; i < LIMIT; i++) {
        anypapi_set *set = anypapi_open("page-faults", OPTIONS(.backend = ANYPAPI_BACKEND_PAPI));

        REQUIRE(set);
        anypapi_close(set);
    }
}

static void the_program_is_left_descriptors(void)
{
    anypapi_set *sets[LIMIT];
    size_t count = 0;
    int files = 0;

    while (count < LIMIT && (sets[count] = anypapi_open("page-faults", OPTIONS(DIRECT))))
        count++;
    CHECK_EQUAL(errno, EMFILE);
    CHECK_ERROR_SAYS("ulimit -n");
    CHECK_RANGE(count, LIMIT * 3 / 4, LIMIT * 7 / 8);
    while (dup(STDERR_FILENO) >= 0)
        files++;
    CHECK_RANGE(files, LIMIT / 8, LIMIT / 4);
    while (count > 0)
        anypapi_close(sets[--count]);
    close_all();
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(a_running_set_reports_the_loss),
        TEST(papi_does_not_read_the_programs_pipe),
        TEST(a_stopped_set_gets_new_counters),
        TEST(an_inheriting_set_says_so_once),
        TEST(a_later_set_does_not_take_the_number),
        TEST(a_file_under_our_number_is_no_count_and_stays_open),
        TEST(a_pipe_under_our_number_blocks_no_read),
        TEST(papi_is_kept_from_the_programs_files),
        TEST(papi_counts_on_if_only_low_numbers_are_closed),
        TEST(papi_does_not_close_a_file_under_its_number),
        TEST(papi_gives_its_numbers_back),
        TEST(the_program_is_left_descriptors),
    };

    close_all();
    if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){LIMIT, LIMIT}) < 0)
        return 1;
    alarm(60);
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
