/* The parts of "anypapi import". Those that return bool report their own failures. */
#ifndef TOOLS_IMPORT_H
#define TOOLS_IMPORT_H

#include "lib/base/cpu.h"
#include "tools/cli.h"

struct json_t;

enum { IMPORT_EVERY_STEPPING = 0xffff };

struct import_event {
    char *name, *description;
    char *place; /* the file, and which of its events this is */
    char *left_out; /* why it gets no definition; or NULL */
    const char *kind; /* the PMU of its kind of core; NULL on a CPU with one kind */
    uint64_t config, config1;
    bool needs_sampling;
};

/* What has been gathered for one CPU. */
struct import {
    struct anp_cpu_id cpu;
    const char *kind; /* from --cpu ID/PMU; or NULL */
    const char *unlisted; /* the first path that no mapfile.csv gives to this CPU; or NULL */
    bool was_named; /* with --cpu */
    bool has_siblings; /* it is one of this machine's, and the others have another identity */
    bool hybrid;
    uint16_t steppings; /* a bit for each that the tables are for */
    struct import_event *events;
    size_t count;
    size_t uncore_events, metrics; /* that the tables have too */
};

/* One file of events. */
struct import_table {
    const char *path;
    const char *kind; /* that mapfile.csv gives it; or NULL */
    struct json_t *standard; /* the events that ArchStdEvent names, by name in upper case */
    bool must_have_events;
};

struct import_row {
    char *pattern, *file;
    const char *kind; /* or NULL */
    size_t line;
};

/* The rows of a mapfile.csv that are for cores. */
struct import_mapfile {
    char *path;
    struct import_row *rows;
    size_t count;
};

/* command.c */

/* cli_fail(), for text from a file, which is not trusted with the terminal. */
CLI_PRINTF bool import_fail(const char *format, ...);

/* The PMU of one of Intel's kinds of core, by that name or by the role in mapfile.csv; or NULL. */
const char *import_kind_named(const char *name);

/* paths.c: a file, a folder, or a tree with its mapfile.csv. */
bool import_path(struct import *import, const char *path);

/* mapfile.c */
bool import_read_mapfile(const char *path, struct import_mapfile *mapfile);
void import_free_mapfile(struct import_mapfile *mapfile);

/* The first row for the CPU, or NULL. The others with its pattern are for the same CPU. */
const struct import_row *import_first_row(const struct import_mapfile *mapfile,
                                          const struct anp_cpu_id *cpu);

/* table.c */
bool import_read_table(struct import *import, const struct import_table *table);

/* Adds a file's events to `standard`. */
bool import_read_standard(const char *path, struct json_t *standard);

/* encoding.c: fills in the config, or why the event is left out. */
bool import_encode(const struct anp_cpu_id *cpu, struct json_t *fields, struct import_event *event);

/* definitions.c */

/* Sorts the events and drops repeats. Fails if there are none, or two disagree. */
bool import_settle(struct import *import);
void import_print(const struct import *import);
void import_report(const struct import *import);
void import_free(struct import *import);

#endif
