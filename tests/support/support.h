/* What the CUnit tests share: a main, checks that show their values, and exact workloads. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include "tests/support/machine.h"
#include <CUnit/Basic.h>
#include <anypapi.h>
#include <dlfcn.h>
#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED 1
#else
#define SANITIZED 0
#endif

/* For SKIP_UNLESS(GLIBC, "glibc"), where the manual promises something only with that libc. */
#ifdef __GLIBC__
#define GLIBC 1
#else
#define GLIBC 0
#endif

/* Calls `function` before the library registers its fork handlers. musl runs no .preinit_array, so
 * there the first registration is intercepted. */
#ifdef __GLIBC__
#define BEFORE_THE_LIBRARY(function)                                                               \
    __attribute__((used, section(".preinit_array"))) static void (*const early)(void) = function;
#else
#define BEFORE_THE_LIBRARY(function)                                                               \
    int pthread_atfork(void (*before)(void), void (*parent)(void), void (*child)(void))            \
    {                                                                                              \
        static __typeof__(pthread_atfork) *libcs;                                                  \
        if (!libcs) {                                                                              \
            libcs = dlsym(RTLD_NEXT, "pthread_atfork");                                            \
            function();                                                                            \
        }                                                                                          \
        return libcs(before, parent, child);                                                       \
    }
#endif

struct test {
    const char *name;
    void (*run)(void);
};

#define TEST(function)                                                                             \
    {                                                                                              \
#function, function                                                                        \
    }
#define LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define OPTIONS(...) (&(anypapi_options){.size = sizeof(anypapi_options), __VA_ARGS__})

/*
 * Runs the tests named in argv, or all. A test that neither checks nor skips fails. Returns main's
 * exit status, which is Automake's 77 if everything was skipped.
 */
int run_tests(int argc, char **argv, const struct test *tests, size_t count);

/* The same for tests that count, which are all skipped where this user may count nothing. */
int run_counting_tests(int argc, char **argv, const struct test *tests, size_t count);

/*
 * Returns from a test that cannot run here. The condition comes from machine.h or from the build,
 * never from anypapi. `need` is one word for what is missing, as in tests/skips.txt.
 */
#define SKIP_UNLESS(condition, need)                                                               \
    do {                                                                                           \
        if (!(condition)) {                                                                        \
            note_skip(need);                                                                       \
            return;                                                                                \
        }                                                                                          \
    } while (0)

void note_skip(const char *need);

/* Only the thread that runs the test may check. A failed REQUIRE ends the test. */
#define CHECK(condition) check_that(!!(condition), #condition, __FILE__, __LINE__)
#define REQUIRE(condition)                                                                         \
    do {                                                                                           \
        const bool holds = !!(condition);                                                          \
        check_that(holds, #condition, __FILE__, __LINE__);                                         \
        if (!holds)                                                                                \
            end_test();                                                                            \
    } while (0)
#define CHECK_RANGE(value, low, high)                                                              \
    check_range((int64_t)(value), (int64_t)(low), (int64_t)(high), #value, __FILE__, __LINE__)
#define CHECK_EQUAL(value, expected)                                                               \
    check_near((int64_t)(value), (int64_t)(expected), 0, #value, __FILE__, __LINE__)
#define CHECK_NEAR(value, expected, margin)                                                        \
    check_near((int64_t)(value), (int64_t)(expected), (int64_t)(margin), #value, __FILE__, __LINE__)
#define CHECK_OK(call) CHECK_EQUAL(call, 0)
#define CHECK_CONTAINS(text, part) check_text(text, part, false, __FILE__, __LINE__)
#define CHECK_TEXT(text, expected) check_text(text, expected, true, __FILE__, __LINE__)
#define CHECK_ERROR_SAYS(part) CHECK_CONTAINS(anypapi_last_error(), part)

void check_that(bool holds, const char *what, const char *file, int line);
void check_range(int64_t value, int64_t low, int64_t high, const char *what, const char *file,
                 int line);
void check_near(int64_t value, int64_t expected, int64_t margin, const char *what, const char *file,
                int line);
void check_text(const char *text, const char *wanted, bool whole, const char *file, int line);
__attribute__((noreturn)) void end_test(void);

/* Small pages that nothing has touched. */
void *map_pages(size_t count);
void unmap_pages(void *area, size_t count);

/* Causes exactly this many page faults in user mode. */
void touch_pages(size_t count);

/* On arm64 and x86-64, runs this many instructions, an even number, and a few for the call. */
void run_instructions(uint64_t count);

/* Spins until this thread has had so much more CPU time. */
void burn_cpu(int milliseconds);

/* The process's perf_event descriptors and mappings. */
int count_perf_descriptors(void);
int count_perf_mappings(void);

/* Where a loop over the backends starts: at PAPI, or else after noting that PAPI is skipped. */
uint32_t first_backend(void);

/* Runs `work` in a forked child, and returns its result, or 128 plus the signal that ended it. */
int in_child(int (*work)(void *), void *data);

/* Runs `work` in a new thread, and waits for it to exit. */
void in_thread(void *(*work)(void *), void *data);

#ifdef __cplusplus
}
#endif

#endif
