/* Running a command under the simulator, for the simulated backend. */
#ifndef TOOLS_SIM_SIMULATION_H
#define TOOLS_SIM_SIMULATION_H

#include "lib/base/simulator.h"
#include <stddef.h>
#include <sys/types.h>

/* Whether an anypapi_backend from the options, or else ANYPAPI_BACKEND, asks for the simulator. */
bool sim_is_wanted(uint32_t backend);

/* Takes the value of --caches. This and the others report their own failures. */
bool sim_choose_caches(const char *list, uint32_t backend);

/* The caches that a simulation has, both before it starts and inside it. */
bool sim_geometry(struct anp_sim_geometry *geometry);

/* True in a process that sim_run() started. */
bool sim_is_inside(void);

/*
 * Runs a command that may read its own simulated counts, and returns its exit status. If a signal
 * ends the command, it ends the caller too.
 */
int sim_run(char **command);

/* Runs this program again by sim_run(), with a subcommand's arguments, its name first. */
int sim_run_self(char **arguments);

/* Unless the user sets it. Or an idle thread of OpenMP spins for as long as the others take. */
#define SIM_WAIT_VARIABLE "OMP_WAIT_POLICY"
#define SIM_WAIT_POLICY "passive"

enum sim_purpose { SIM_FOR_READS, SIM_FOR_TOTALS, SIM_FOR_FUNCTIONS };

struct simulation {
    struct anp_sim_geometry geometry;
    char *directory;
    struct anp_sim_shared *shared; /* mapped from its file in that directory */
    char **command; /* Valgrind, its options, and the user's command */
    size_t word_count;
};

/* Returns 0, or the exit status for a command that cannot be run. */
int sim_prepare(struct simulation *simulation, char **command, enum sim_purpose purpose);

/* Tells this process's backend where the command's counts will be. */
bool sim_show_to_backend(const struct simulation *simulation);

/* Passes on Valgrind's messages, and removes its files. Also after sim_prepare() has failed. */
void sim_finish(struct simulation *simulation);

/* The path of a Valgrind that suits the simulator, or NULL. Then *problem gives the cause and the
 * remedy. The caller frees either. */
char *sim_find_valgrind(char **problem);

/* directory.c: the private directory of one simulation, which holds its files. */

/* Each process has Valgrind's log there, under this name and its id. */
#define SIM_LOG "log."

/*
 * Makes one in TMPDIR, and returns its absolute path; NULL after a reported failure. If the command
 * ends without having removed it, a process in the background does so after the last simulated one.
 */
char *sim_directory_create(void);

/* Removes it, unless a simulated process still needs it. Frees the path. */
void sim_directory_release(char *path);

/* Calls `visit` with the path of each process's log. */
void sim_directory_each_log(const char *path, void (*visit)(const char *log, void *data),
                            void *data);

/* messages.c: tells the user what Valgrind said that matters, or everything with ANYPAPI_LOG. */
void sim_relay_messages(const char *path);

#endif
