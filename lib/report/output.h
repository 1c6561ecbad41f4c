/*
 * Writing from inside somebody else's program. It must raise no signal, leave no half-written file
 * and replace no file but its own. Functions return 0 or an errno value.
 */
#ifndef ANP_OUTPUT_H
#define ANP_OUTPUT_H

#include <limits.h>
#include <signal.h>
#include <stdbool.h>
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
 * A *marker* is a hidden file that stands for results which have not been written yet. Its name is
 * this prefix, a text that tells its process from all others, a hyphen and a number.
 */
#define ANP_MARKER_PREFIX ".begun_"

/* One process's file of results. Starts zeroed. */
struct anp_output {
    char marker[PATH_MAX], written[PATH_MAX]; /* each is empty while there is none */
    void *hold; /* keeps a lock on the marker, which shows that its process lives */
};

/* Makes the directory. A failure is left for the results to report. Needs the lock. */
void anp_leave_marker(struct anp_output *output, const char *directory, anp_writer *writer,
                      const void *data);
void anp_remove_marker(struct anp_output *output);

/* Whoever moves a directory of results aside holds it with LOCK_EX, and whoever changes a marker in
 * it with LOCK_SH. This does not wait: it gives EWOULDBLOCK, or ENOENT if the directory has just
 * been moved. Unlock it whatever the result. */
int anp_lock_directory(const char *directory, int operation, int *descriptor);
void anp_unlock_directory(int descriptor);

/* 0 if the marker's process has ended, and EWOULDBLOCK if it lives. */
int anp_probe_marker(const char *path);

/* Renames the marker of a process that has ended. False if another process was first. */
bool anp_claim_marker(struct anp_output *output);

/* In a forked child: another thread of the parent may have been writing. */
void anp_forget_draft(void);

/*
 * Replaces the marker by DIRECTORY/STEM.json, or by STEM_N.json if that exists. A later call
 * replaces that file, as its results include it. While the results are frozen, this neither
 * allocates nor needs a free descriptor.
 */
int anp_write_new_json(const char *directory, const char *stem, anp_writer *writer,
                       const void *data, struct anp_output *output);

int anp_make_directories(const char *path);

/* So that a later chdir does not move the output. The caller frees it; NULL without memory. */
char *anp_absolute_path(const char *path);

/* One line on stderr, quietly and without control characters. */
void anp_say(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* The line for results that could not be written. `variable` is the one that names `directory`. */
void anp_say_unwritten(const char *results, const char *directory, const char *variable, int error);

#endif
