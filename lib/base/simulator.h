/* What the command, which starts Callgrind, and the simulated backend, which reads it, agree on. */
#ifndef ANP_SIMULATOR_H
#define ANP_SIMULATOR_H

#include <stdbool.h>
#include <stdint.h>

/* A run has a private directory, whose name starts with this. */
#define ANP_SIM_DIRECTORY "anypapi-sim-"

enum { ANP_SIM_LONGEST_DIRECTORY = 800 }; /* of its whole path, in bytes */

/* In it, each process has Valgrind's log under this name and its id. */
#define ANP_SIM_LOG "log."

/* A process that reads its counts adds this and a number to its log's name. */
#define ANP_SIM_LOG_RENAMED "-"

/* This file in it holds the geometry as text, if the program may read its own counts. */
#define ANP_SIM_GEOMETRY "caches"

/* "anypapi stat" sets this variable for itself. It names the file that will hold the command's
 * totals, as an array of ANP_SIM_COSTS uint64_t. */
#define ANP_SIM_TOTALS_VARIABLE "ANYPAPI_SIM_TOTALS"

#define ANP_SIM_CACHES_VARIABLE "ANYPAPI_SIM_CACHES"

/* In the note of an event, the geometry follows this. Result files hold such notes. */
#define ANP_SIM_CACHES_LABEL " Caches: "

/* What Callgrind counts, which it calls costs, in the order in which it prints them. */
#define ANP_SIM_COST_NAMES "Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim"

/* I is for instructions and D for data; 1 is level 1 and L the last level; m is a miss, r a read
 * and w a write. Bc and Bi are conditional and indirect branches, and there m is a misprediction.
 */
enum anp_sim_cost {
    ANP_IR,
    ANP_DR,
    ANP_DW,
    ANP_I1MR,
    ANP_D1MR,
    ANP_D1MW,
    ANP_ILMR,
    ANP_DLMR,
    ANP_DLMW,
    ANP_BC,
    ANP_BCM,
    ANP_BI,
    ANP_BIM,
    ANP_SIM_COSTS
};

/* Reads digits, and moves past them. Async-signal-safe, unlike strtoull(). */
uint64_t anp_sim_take_number(const char **text);

/* Reads a line of costs, from which Callgrind drops the zeros at the end. Async-signal-safe. */
void anp_sim_parse_costs(const char *line, uint64_t costs[ANP_SIM_COSTS]);

enum anp_sim_level { ANP_SIM_I1, ANP_SIM_D1, ANP_SIM_LL, ANP_SIM_LEVELS };

struct anp_sim_cache {
    const char *name; /* as Callgrind's option has it */
    uint32_t bytes, ways, line_bytes;
};

struct anp_sim_geometry {
    struct anp_sim_cache caches[ANP_SIM_LEVELS];
    char text[128]; /* all of it, in the form that is parsed */
};

/* The default geometry, changed by a list such as "D1=48K:12:64,LL=32M:16:64". NULL stands for the
 * value of ANYPAPI_SIM_CACHES. */
int anp_sim_parse_geometry(const char *list, struct anp_sim_geometry *geometry);

#endif
