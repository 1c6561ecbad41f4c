/*
 * Writing from inside somebody else's program. It must raise no signal, leave no half-written file
 * and replace no file but its own. Functions return 0 or an errno value.
 */
#ifndef ANP_OUTPUT_H
#define ANP_OUTPUT_H

#include <limits.h>
#include <signal.h>
#include <stdio.h>

/* Between the two calls a failed write raises no signal, and the thread is not cancelled. */
struct anp_quiet {
    sigset_t mask, pending;
    int cancel_state;
};

void anp_quiet_begin(struct anp_quiet *quiet);
void anp_quiet_end(const struct anp_quiet *quiet);

/* It need not check the stream for errors. */
typedef int anp_writer(FILE *stream, const void *data);

/* Runs `writer` quietly in the C locale, and flushes. */
int anp_write_stream(FILE *stream, anp_writer *writer, const void *data);

/* Makes `path`, whole or not at all, unless it exists. */
int anp_write_file(const char *path, anp_writer *writer, const void *data);

/*
 * The same for DIRECTORY/STEM.json, or STEM_N.json if that exists. Makes the directory. `written`
 * starts empty and is given the path. A later call replaces that file, as its results include it.
 */
int anp_write_new_json(const char *directory, const char *stem, anp_writer *writer,
                       const void *data, char written[PATH_MAX]);

int anp_make_directories(const char *path);

/* So that a later chdir does not move the output. The caller frees it; NULL without memory. */
char *anp_absolute_path(const char *path);

/* One line on stderr, quietly and without control characters. */
void anp_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The line for results that could not be written. `variable` is the one that names `directory`. */
void anp_say_unwritten(const char *results, const char *directory, const char *variable, int error);

#endif
