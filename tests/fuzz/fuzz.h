/* What the fuzz targets share. tests/fuzz/run builds and runs them. */
#ifndef FUZZ_H
#define FUZZ_H

#include <anypapi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that must hold for every input. libFuzzer keeps the input that breaks one. */
#define REQUIRE(property) ((property) ? (void)0 : fuzz_broken(#property, __FILE__, __LINE__))

_Noreturn void fuzz_broken(const char *property, const char *file, int line);

/* The input as a string, which the caller frees. */
char *fuzz_text(const uint8_t *data, size_t size);

/* The path of a file in memory that holds the input, until the next call. */
const char *fuzz_file(const uint8_t *data, size_t size);

/* The latest failure must have this code, blame the input and not the machine, and say why. */
void fuzz_require_refusal(int code);

/* Resolves a name on the perf backend. The refusal, or the event's description, must be sound. */
anypapi_event *fuzz_resolve(const char *name);

anypapi_event_info fuzz_describe(const anypapi_event *event);
anypapi_term_info fuzz_term(const anypapi_event *event, size_t index);

struct fuzz_outcome {
    int status;
    char *output, *complaints;
};

/* Runs a subcommand, which must succeed or say why not. `argv` ends with NULL. */
struct fuzz_outcome fuzz_command(int (*command)(int argc, char **argv), const char **argv);
void fuzz_forget(struct fuzz_outcome outcome);

/*
 * kernel_files.c stands in for the kernel's files, so that no fuzzed path reaches the real ones.
 * It serves a small fixed machine, and before that these lines of "PATH CONTENT", which it borrows.
 * A relative path is under sysfs's directory of PMUs.
 */
void fuzz_serve_files(const char *lines);

#endif
