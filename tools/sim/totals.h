/* Adding up the costs of a whole command, from the *dumps* that Callgrind writes as it goes. */
#ifndef TOOLS_SIM_TOTALS_H
#define TOOLS_SIM_TOTALS_H

#include "lib/base/simulator.h"
#include <pthread.h>
#include <sys/types.h>

/* A process's last dump has this name and its id. Earlier ones add a dot and a number. */
#define SIM_DUMP "dump."

struct sim_totals {
    const char *directory;
    pid_t command;
    int watch, watched; /* inotify's descriptor, and its number for the directory */
    pthread_t reader;
    bool is_reading;
    uint64_t costs[ANP_SIM_COSTS];
    size_t ended; /* processes whose last dump has been added */
    size_t unfinished; /* those that left none, because they were killed or still run */
    size_t programs, log_openings; /* dumps that are a program's first, and what checks that */
    bool has_command, has_gap;
};

/* Begins to watch, and tells the backend where the totals will be. Reports its own failure. */
bool sim_totals_begin(struct sim_totals *totals, const char *directory, pid_t command);

/* Hands the totals to the backend, if they are whole. Does nothing unless it is watching. */
void sim_totals_end(struct sim_totals *totals);

#endif
