#include "tests/backends/contract/contract.h"
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* The set still has its one event, its count of 100, and the power to count. */
static void check_as_it_was(anypapi_set *set)
{
    int64_t count = 0;

    CHECK_EQUAL(anypapi_size(set), 1);
    CHECK_OK(anypapi_read(set, &count));
    CHECK_FAULTS(count, 100);
    CHECK_FAULTS(faults_of_run(set, 100), 100);
}

static anypapi_set *set_that_counted_100(void)
{
    anypapi_set *set = must_open("page-faults", NULL);

    CHECK_FAULTS(faults_of_run(set, 100), 100);
    return set;
}

void wrong_state_is_refused(void)
{
    anypapi_set *set = set_that_counted_100();

    CHECK_EQUAL(anypapi_stop(set, NULL), ANYPAPI_ESTOPPED);
    CHECK_OK(anypapi_start(set));
    CHECK_EQUAL(anypapi_is_running(set), 1);
    CHECK_EQUAL(anypapi_start(set), ANYPAPI_ERUNNING);
    CHECK_EQUAL(anypapi_resume(set), ANYPAPI_ERUNNING);
    CHECK_EQUAL(anypapi_add(set, "task-clock"), ANYPAPI_ERUNNING);
    CHECK_EQUAL(anypapi_remove(set, 0), ANYPAPI_ERUNNING);
    CHECK_EQUAL(anypapi_set_options(set, NULL), ANYPAPI_ERUNNING);
    CHECK_ERROR_SAYS("Stop it first");
    CHECK_OK(anypapi_reset(set));
    touch_pages(100);
    CHECK_OK(anypapi_stop(set, NULL));
    CHECK_EQUAL(anypapi_is_running(set), 0);
    check_as_it_was(set);
    CHECK_OK(anypapi_start(set));
    anypapi_close(set);
}

void bad_names_leave_the_set_as_it_was(void)
{
    anypapi_set *set = set_that_counted_100();

    CHECK_EQUAL(anypapi_add(set, "task-clock,instrctions"), ANYPAPI_ENAME);
    CHECK_ERROR_SAYS("\"instrctions\"");
    CHECK_ERROR_SAYS("Did you mean \"instructions\"?");
    check_as_it_was(set);
    CHECK_EQUAL(anypapi_add(set, "PAPI_L3_TMC"), ANYPAPI_ENAME);
    CHECK_ERROR_SAYS("Did you mean \"PAPI_L3_TCM\"?");
    CHECK_EQUAL(anypapi_add(set, "qzqzqzqz"), ANYPAPI_ENAME);
    CHECK_ERROR_SAYS("anypapi list");
    CHECK_EQUAL(anypapi_add(set, " ,\n"), ANYPAPI_EINVAL);
    CHECK_ERROR_SAYS("empty");
    CHECK_EQUAL(anypapi_add_event(set, "task-clock,cpu-clock"), ANYPAPI_ENAME);
    check_as_it_was(set);
    /* Success does not wipe out the explanation. */
    CHECK_OK(anypapi_add(set, "task-clock"));
    CHECK_ERROR_SAYS("is a list");
    anypapi_close(set);
}

void bad_arguments_are_refused(void)
{
    anypapi_set *set = set_that_counted_100();
    int64_t count = 0;
    const int results[] = {
        anypapi_start(NULL),
        anypapi_resume(NULL),
        anypapi_stop(NULL, &count),
        anypapi_read(NULL, &count),
        anypapi_read(set, NULL),
        anypapi_reset(NULL),
        anypapi_accumulate(set, NULL),
        anypapi_accumulate(NULL, &count),
        anypapi_write(set, NULL),
        anypapi_add(set, NULL),
        anypapi_add(NULL, "cs"),
        anypapi_remove(set, 1),
        anypapi_describe(set, 0, NULL),
        anypapi_describe(set, 0, &(anypapi_count_info){0}),
        anypapi_get_options(set, NULL),
        anypapi_set_options(set, OPTIONS(.backend = 9)),
        anypapi_set_options(set, OPTIONS(.domain = 64)),
        anypapi_set_options(set, OPTIONS(.flags = 1U << 30)),
        anypapi_set_options(set, OPTIONS(.target_id = 1)),
        anypapi_set_options(set, OPTIONS(.target = ANYPAPI_TARGET_THREAD)),
        anypapi_describe_machine(NULL),
        anypapi_list(ANYPAPI_KIND_PRESET, NULL, NULL),
    };

    for (size_t i = 0; i < LENGTH(results); i++)
        CHECK_EQUAL(results[i] * 100 - (int)i, ANYPAPI_EINVAL * 100 - (int)i);
    CHECK(!anypapi_open(NULL, NULL) && !anypapi_open("", NULL) && !anypapi_resolve(NULL, NULL));
    anypapi_close(NULL);
    check_as_it_was(set);
    anypapi_close(set);
}

void limits_are_refused_by_name(void)
{
    anypapi_set *set = set_that_counted_100();
    static char text[(ANYPAPI_MAX_EVENTS + 1) * sizeof "faults"];

    memset(text, 'x', ANYPAPI_MAX_NAME + 1);
    CHECK_EQUAL(anypapi_add(set, text), ANYPAPI_ELIMIT);
    CHECK_ERROR_SAYS("1023 bytes");
    text[ANYPAPI_MAX_NAME] = '\0';
    CHECK_EQUAL(anypapi_add(set, text), ANYPAPI_ENAME);
    for (size_t i = 0; i < ANYPAPI_MAX_EVENTS; i++)
        memcpy(text + i * strlen("faults,"), "faults,", sizeof "faults,");
    CHECK_EQUAL(anypapi_add(set, text), ANYPAPI_ELIMIT);
    CHECK_ERROR_SAYS("512 events");
    check_as_it_was(set);
    anypapi_close(set);

    static int64_t counts[ANYPAPI_MAX_EVENTS];
    set = must_open(text, NULL);
    CHECK_OK(anypapi_start(set));
    touch_pages(100);
    CHECK_OK(anypapi_stop(set, counts));
    CHECK_FAULTS(counts[ANYPAPI_MAX_EVENTS - 1], 100);
    anypapi_close(set);
}

void dead_target_is_refused(void)
{
    anypapi_set *set = set_that_counted_100();
    const pid_t child = fork();

    if (child == 0)
        _exit(0);
    REQUIRE(waitpid(child, NULL, 0) == child);
    for (uint32_t target = ANYPAPI_TARGET_THREAD; target <= ANYPAPI_TARGET_PROCESS; target++) {
        CHECK_EQUAL(anypapi_set_options(set, OPTIONS(.target = target, .target_id = child)),
                    ANYPAPI_ETARGET);
        CHECK_ERROR_SAYS("\"page-faults\": there is no ");
        CHECK_ERROR_SAYS("Check the id");
    }
    CHECK_EQUAL(anypapi_set_options(set, OPTIONS(.target = ANYPAPI_TARGET_CPU, .target_id = 60000)),
                ANYPAPI_ETARGET);
    CHECK_ERROR_SAYS("CPU 60000 is not online");
    check_as_it_was(set);
    anypapi_close(set);
}

void missing_pmu_is_explained(void)
{
    SKIP_UNLESS(!have_pmu(), "no-pmu");

    anypapi_set *set = set_that_counted_100();
    CHECK_EQUAL(anypapi_add(set, "minor-faults,cycles"), ANYPAPI_EUNAVAILABLE);
    CHECK_ERROR_SAYS("cannot count \"cycles\"");
    CHECK_ERROR_SAYS("counter");
    CHECK_ERROR_SAYS("anypapi doctor");
    check_as_it_was(set);
    anypapi_close(set);
}

void lack_of_descriptors_is_explained_and_passes(void)
{
    anypapi_set *set = set_that_counted_100();
    struct rlimit plenty;

    REQUIRE(getrlimit(RLIMIT_NOFILE, &plenty) == 0);
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0, plenty.rlim_max}) == 0);

    const int result = anypapi_add(set, "minor-faults");
    const int cause = errno;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &plenty) == 0);
    CHECK_EQUAL(result, ANYPAPI_ESYS);
    CHECK_EQUAL(cause, EMFILE);
    CHECK_ERROR_SAYS("\"minor-faults\"");
    CHECK_ERROR_SAYS("ulimit -n");
    check_as_it_was(set);
    CHECK_OK(anypapi_add(set, "minor-faults"));
    anypapi_close(set);
}

void structs_of_other_sizes_work(void)
{
    struct {
        anypapi_options known;
        uint32_t future;
    } newer = {.known.size = sizeof newer};
    anypapi_options older = {.size = offsetof(anypapi_options, domain), .domain = 999};
    anypapi_set *set = must_open("page-faults", &older);

    CHECK_OK(anypapi_set_options(set, &newer.known));
    newer.future = 1;
    CHECK_EQUAL(anypapi_set_options(set, &newer.known), ANYPAPI_ENOTSUP);
    CHECK_OK(anypapi_get_options(set, &newer.known));
    CHECK_EQUAL(newer.known.domain, ANYPAPI_USER);
    CHECK_EQUAL(newer.future, 0);
    CHECK_OK(anypapi_get_options(set, &older));
    CHECK_EQUAL(older.domain, 999);
    anypapi_close(set);
}
