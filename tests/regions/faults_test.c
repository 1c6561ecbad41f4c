/*
 * Fails each allocation and system call of regions and of PAPI_hl_* in turn, up to the file at
 * exit. Whatever is written must be right: each count is its own event's, or is missing.
 */
#include "lib/regions/recorder.h"
#include "tests/fault_injection/faults.h"
#include "tests/support/support.h"
#include <fcntl.h>
#include <ftw.h>
#include <glob.h>
#include <jansson.h>
#include <papi.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define EVENTS "major-faults,page-faults,minor-faults"

enum { PAGES = 200, SLACK = SANITIZED ? 1000 : 100, PAIRS = 1000 };

/* A sanitizer's search for leaks takes far longer than a run, so only one run in so many has it. */
enum { RUNS_PER_LEAK_SEARCH = 32 };

struct interface {
    int (*begin)(const char *name);
    int (*end)(const char *name);
    const char *files;
    /* How many of the file's counts of "pages" are there. It checks them. */
    int (*check)(const json_t *file);
};

static const struct interface *interface;
static bool *fired;
static bool skips_leak_search;

/* After the library's own, which write the files. */
__attribute__((destructor(101))) static void note_fault(void)
{
    if (fired)
        *fired = disarm_fault();
    if (skips_leak_search)
        _exit(EXIT_SUCCESS);
}

static void *mark(void *unused)
{
    (void)interface->begin("outer");
    for (int i = 0; i < PAIRS; i++)
        (void)(interface->begin("pair") | interface->end("pair"));
    (void)interface->begin("pages");
    touch_pages(PAGES);
    (void)interface->end("pages");
    (void)interface->end("outer");
    return unused;
}

static int check_count(const char *event, int64_t count)
{
    if (strcmp(event, "major-faults") == 0)
        CHECK_RANGE(count, 0, PAGES / 2);
    else
        CHECK_RANGE(count, PAGES, PAGES + SLACK);
    return 1;
}

static bool is_pages(const json_t *region)
{
    return strcmp(json_string_value(json_object_get(region, "name")), "pages") == 0;
}

static int check_ours(const json_t *file)
{
    const json_t *thread = json_array_get(json_object_get(file, "threads"), 0);
    const json_t *regions = json_object_get(thread, "regions");
    const json_t *events = json_object_get(file, "events");
    int found = 0;

    for (size_t r = 0; r < json_array_size(regions); r++) {
        const json_t *region = json_array_get(regions, r);

        for (size_t i = 0; is_pages(region) && i < json_array_size(events); i++) {
            const json_t *count =
                json_object_get(json_array_get(json_object_get(region, "counts"), i), "inclusive");
            const char *event =
                json_string_value(json_object_get(json_array_get(events, i), "name"));

            if (json_is_integer(count) && strstr(EVENTS, event))
                found += check_count(event, json_integer_value(count));
        }
    }
    return found;
}

static int check_papis(const json_t *file)
{
    json_t *regions =
        json_object_get(json_object_get(json_object_get(file, "threads"), "0"), "regions");
    const char *number = NULL;
    const char *key = NULL;
    json_t *region = NULL;
    json_t *count = NULL;
    int found = 0;

    json_object_foreach(regions, number, region)
    {
        json_object_foreach(region, key, count)
        {
            if (is_pages(region) && strstr(EVENTS, key))
                found += check_count(key, strtoll(json_string_value(count), NULL, 10));
        }
    }
    return found;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status;
    (void)type;
    return place->level ? remove(path) : 0;
}

/* The number of counts that reached the file. */
static int play(long successes)
{
    int status = 0;
    int found = 0;
    glob_t files;

    (void)fflush(NULL);
    if (fork() == 0) {
        (void)dup2(open("stderr", O_WRONLY | O_CREAT, 0600), STDERR_FILENO);
        skips_leak_search = SANITIZED && successes % RUNS_PER_LEAK_SEARCH != 0;
        arm_fault(successes);
        in_thread(mark, NULL);
        exit(EXIT_SUCCESS);
    }
    CHECK(wait(&status) > 0 && status == 0);
    if (glob(interface->files, 0, NULL, &files) == 0) {
        json_t *file = json_load_file(files.gl_pathv[0], 0, NULL);

        CHECK(file);
        found = interface->check(file);
        json_decref(file);
        globfree(&files);
    } else {
        struct stat said;

        /* Only the message may take the place of the file. */
        CHECK(stat("stderr", &said) == 0 && said.st_size > 0);
    }
    CHECK_OK(nftw(".", remove_entry, 4, FTW_DEPTH | FTW_PHYS));
    return found;
}

static void fail_each_call(const struct interface *chosen)
{
    const unsigned failures = CU_get_number_of_failures();
    char directory[] = "/tmp/anypapi-faults-XXXXXX";
    long calls = 0;
    int found;

    interface = chosen;
    REQUIRE(mkdtemp(directory) && chdir(directory) == 0);
    while (found = play(calls), *fired && CU_get_number_of_failures() == failures)
        calls++;
    printf("failed each of %ld calls\n", calls);
    CHECK_EQUAL(found, 3);
    CHECK(calls > 50);
    CHECK_OK(chdir("/") | rmdir(directory));
}

static void each_call_of_regions_fails_in_turn(void)
{
    fail_each_call(&(struct interface){anypapi_region_begin, anypapi_region_end,
                                       "anypapi_output/*.json", check_ours});
}

static void each_call_of_papi_hl_fails_in_turn(void)
{
    fail_each_call(&(struct interface){PAPI_hl_region_begin, PAPI_hl_region_end,
                                       "papi_hl_output/*.json", check_papis});
}

/* Otherwise every mark would compare its name, and only the cost would show it. */
static void the_programs_literals_are_recognised(void)
{
    static char changeable[] = "name";

    CHECK(anp_is_literal("name"));
    CHECK(!anp_is_literal(changeable));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(each_call_of_regions_fails_in_turn),
                                        TEST(each_call_of_papi_hl_fails_in_turn),
                                        TEST(the_programs_literals_are_recognised)};

    fired = mmap(NULL, sizeof *fired, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (fired == MAP_FAILED || setenv("ANYPAPI_BACKEND", "perf", 1) != 0 ||
        setenv("ANYPAPI_EVENTS", EVENTS, 1) != 0 || setenv("PAPI_EVENTS", EVENTS, 1) != 0)
        return EXIT_FAILURE;
    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
