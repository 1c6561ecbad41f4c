/* The drop-in's tests, which each file lists for main. */
#ifndef TESTS_DROPIN_H
#define TESTS_DROPIN_H

#include "include/dropin/papi.h"
#include "tests/support/support.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FAULTS "perf::PAGE-FAULTS"
#define MINOR_FAULTS "perf::MINOR-FAULTS"

/* The faults that a first call may add, in the library or in a sanitizer. */
enum { NOISE = 90 };
#define CHECK_FAULTS(count, pages) CHECK_RANGE(count, pages, (pages) + NOISE)

struct tests {
    const struct test *all;
    size_t count;
};

extern const struct tests set_tests, event_tests, misuse_tests, sampling_tests, thread_tests,
    version_tests, fork_tests;

/* Shuts down whatever an earlier test left, and initialises. */
void begin_as(int version);
void begin(void);

int code_of(const char *name);

/* A new set with one event, or two. */
int set_of(const char *first, const char *second);

#endif
