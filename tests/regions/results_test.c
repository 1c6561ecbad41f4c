/* A set's results, and writing on request. */
#include "tests/support/support.h"
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static anypapi_results *results_named(const char *name, int64_t elapsed_ns)
{
    anypapi_set *set = anypapi_open("page-faults,task-clock", NULL);
    anypapi_metrics *metrics = anypapi_metrics_parse("rate = page-faults / elapsed");
    const int64_t counts[] = {1234567, ANYPAPI_NO_COUNT};

    REQUIRE(set && anypapi_start(set) == 0 && anypapi_stop(set, NULL) == 0);

    anypapi_results *results = anypapi_results_of_set(name, set, counts, elapsed_ns, metrics);
    anypapi_close(set);
    anypapi_metrics_free(metrics);
    REQUIRE(results);
    return results;
}

static void check_output(const char *name, int64_t elapsed_ns, int format, const char *part)
{
    anypapi_results *results = results_named(name, elapsed_ns);
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);

    CHECK_OK(anypapi_results_write(results, format, stream));
    CHECK_OK(fclose(stream));
    CHECK_CONTAINS(text, part);
    free(text);
    anypapi_results_free(results);
}

static void each_format_has_counts_and_metrics(void)
{
    check_output("set", 2000000000, ANYPAPI_TABLE, "1,234,567  617283.50\n");
    check_output("set", 2000000000, ANYPAPI_CSV, "\"page-faults\",\"\",\"measured\",1,1234567,");
    check_output("set", 2000000000, ANYPAPI_JSON, "{\"value\": 617283.5, \"estimated\": false}");
    check_output("set", 2000000000, ANYPAPI_JSON, "\"status\": \"counted\", \"coverage\": 1,");
}

static void what_is_missing_is_not_a_number(void)
{
    check_output("set", 0, ANYPAPI_TABLE, "1,234,567   n/a\n");
    check_output("set", 0, ANYPAPI_CSV, "\"task-clock\",\"ns\",\"not available\",1,,,,,,,,\n");
    check_output("set", 0, ANYPAPI_JSON, "\"max\": null}], \"metrics\": [null]");
}

static void names_stay_text(void)
{
    static const char name[] = "=a\"\\\n\x1b\xc2\x9b\xff\xc3\xa9";

    check_output(name, 1, ANYPAPI_TABLE, "\n=a\"\\\\x0a\\x1b\\xc2\\x9b\\xff\xc3\xa9 ");
    check_output(name, 1, ANYPAPI_CSV, ",\"'=a\"\"\\\\x0a\\x1b\\xc2\\x9b\\xff\xc3\xa9\",");
    check_output(name, 1, ANYPAPI_JSON, "\"=a\\\"\\\\\\u000a\\u001b\\u009b\\\\xff\xc3\xa9\"");
    check_output(" @x", 1, ANYPAPI_CSV, "\n\"' @x\",");
    /* An overlong form, a surrogate and a character that is cut short. */
    check_output("\xc0\x80\xed\xa0\x80\xe2\x82", 1, ANYPAPI_TABLE,
                 "\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82 ");
}

static void saving_never_replaces_a_file(void)
{
    anypapi_results *results = results_named("set", 1);
    char directory[] = "results_XXXXXX";
    char path[64];
    struct stat first;
    struct stat second;

    REQUIRE(mkdtemp(directory));
    (void)snprintf(path, sizeof path, "%s/saved", directory);
    CHECK_OK(anypapi_results_save(results, ANYPAPI_JSON, path));
    CHECK_OK(stat(path, &first));

    const int result = anypapi_results_save(results, ANYPAPI_TABLE, path);
    const int error = errno;
    CHECK_EQUAL(result, ANYPAPI_ESYS);
    CHECK_EQUAL(error, EEXIST);
    CHECK_OK(stat(path, &second));
    CHECK_EQUAL(second.st_size, first.st_size);
    CHECK_OK(unlink(path));
    CHECK_OK(rmdir(directory));
    CHECK_EQUAL(anypapi_results_save(results, 3, path), ANYPAPI_EINVAL);
    anypapi_results_free(results);
}

static void check_write_fails(FILE *stream, const char *cause)
{
    anypapi_results *results = results_named("set", 1);

    REQUIRE(stream);
    CHECK_EQUAL(anypapi_results_write(results, ANYPAPI_JSON, stream), ANYPAPI_ESYS);
    CHECK_ERROR_SAYS(cause);
    (void)fclose(stream);
    anypapi_results_free(results);
}

static void a_failed_write_is_an_error_and_no_signal(void)
{
    int ends[2];

    REQUIRE(pipe(ends) == 0 && close(ends[0]) == 0);
    check_write_fails(fdopen(ends[1], "w"), "Broken pipe");
    check_write_fails(fopen("/dev/full", "w"), "No space left");
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {
        TEST(each_format_has_counts_and_metrics),
        TEST(what_is_missing_is_not_a_number),
        TEST(names_stay_text),
        TEST(saving_never_replaces_a_file),
        TEST(a_failed_write_is_an_error_and_no_signal),
    };

    return run_counting_tests(argc, argv, tests, LENGTH(tests));
}
