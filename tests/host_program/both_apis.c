/* The drop-in, loaded by dlopen into a program whose threads already count with the unified API. */
#include "include/dropin/papi.h"
#include "tests/support/support.h"
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

enum { THREADS = 3, ROUNDS = 20, PAGES = 50 };

static _Atomic(void *) dropin;
static atomic_int rounds_without_dropin, failures;

#define PAPI(function) ((__typeof__(&PAPI_##function))dlsym(dropin, "PAPI_" #function))

static bool counts_with_unified_api(void)
{
    anypapi_set *set = anypapi_open("page-faults", NULL);
    int64_t count = 0;
    int result = anypapi_region_begin("unified") | anypapi_start(set);

    touch_pages(PAGES);
    result |= anypapi_stop(set, &count) | anypapi_region_end("unified");
    anypapi_close(set);
    return result == 0 && count >= PAGES;
}

static bool counts_with_dropin(void)
{
    int set = PAPI_NULL;
    long long count = 0;
    int result = PAPI(hl_region_begin)("high-level");

    result |= PAPI(create_eventset)(&set);
    result |= PAPI(add_named_event)(set, "page-faults");
    result |= PAPI(start)(set);
    touch_pages(PAGES);
    result |= PAPI(stop)(set, &count);
    result |= PAPI(cleanup_eventset)(set);
    result |= PAPI(destroy_eventset)(&set);
    result |= PAPI(hl_region_end)("high-level");
    return result == PAPI_OK && count >= PAGES;
}

/* Each round has a thread of its own, so that the exit hooks run while the drop-in adds its own. */
static void *count_once(void *with_dropin)
{
    failures += !counts_with_unified_api() || (with_dropin && !counts_with_dropin());
    return NULL;
}

static void *count_until_done(void *unused)
{
    while (!dropin) {
        in_thread(count_once, NULL);
        rounds_without_dropin++;
    }
    for (int round = 0; round < ROUNDS; round++)
        in_thread(count_once, dropin);
    return unused;
}

static int count_in_child(void *unused)
{
    (void)unused;
    return !counts_with_unified_api() || !counts_with_dropin();
}

static pthread_key_t next_key(void)
{
    pthread_key_t key = 0;

    REQUIRE(pthread_key_create(&key, NULL) == 0 && pthread_key_delete(key) == 0);
    return key;
}

static void they_share_one_runtime(void)
{
    pthread_t threads[THREADS];
    char path[4096];

    (void)snprintf(path, sizeof path, "%s/papi/lib/libpapi.so.7.2", getenv("BUILD_DIR"));
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, count_until_done, NULL) == 0);
    while (rounds_without_dropin < THREADS)
        sched_yield();

    const pthread_key_t key_before = next_key();
    void *library = dlopen(path, RTLD_NOW);
    REQUIRE(library);
    CHECK_EQUAL(next_key(), key_before);

    __typeof__(PAPI_library_init) *init = dlsym(library, "PAPI_library_init");
    CHECK_EQUAL(init(PAPI_VER_CURRENT), PAPI_VER_CURRENT);
    dropin = library;
    /* A sanitizer's allocator may be locked in the child of a process whose other threads run. */
    for (int round = 0; !SANITIZED && round < ROUNDS; round++)
        CHECK_OK(in_child(count_in_child, NULL));
    for (size_t i = 0; i < THREADS; i++)
        CHECK_OK(pthread_join(threads[i], NULL));
    CHECK_EQUAL(failures, 0);
    CHECK(counts_with_unified_api() && counts_with_dropin());
    CHECK_OK(in_child(count_in_child, NULL));
}

int main(int argc, char **argv)
{
    static const struct test tests[] = {TEST(they_share_one_runtime)};

    return run_tests(argc, argv, tests, LENGTH(tests));
}
