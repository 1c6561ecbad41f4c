/* The private directory of one simulation, which holds Valgrind's files. */
#ifndef TOOLS_SIM_DIRECTORY_H
#define TOOLS_SIM_DIRECTORY_H

#include <stddef.h>
#include <sys/types.h>

/*
 * Makes one in TMPDIR, and returns its absolute path; NULL after a reported failure. If the command
 * ends without having removed it, a process in the background does so after the last simulated one.
 */
char *sim_directory_create(void);

/* Removes it, unless a simulated process still needs it. Frees the path. */
void sim_directory_release(char *path);

/* 0 unless a file of this name is a log. */
pid_t sim_process_of_log(const char *name);

/* Calls `visit`, unless it is NULL, with the path of each process's log. Returns their number. */
size_t sim_directory_each_log(const char *path, void (*visit)(const char *log, void *data),
                              void *data);

/* Tells the user what Valgrind said that matters to them, or everything with ANYPAPI_LOG. */
void sim_relay_messages(const char *path);

#endif
