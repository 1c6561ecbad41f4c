/* What the subcommands share: messages, options and memory. */
#ifndef TOOLS_CLI_H
#define TOOLS_CLI_H

#include "lib/base/array.h"
#include "lib/base/text.h"
#include "lib/report/json.h"
#include <anypapi.h>
#include <getopt.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

/* In a help text, this stands for the names of the backends. */
#define CLI_BACKENDS "{backends}"
#define CLI_PRINTF ANP_PRINTF(1, 2)

enum {
    CLI_EXIT_USAGE = 2,
    /* Where the status is otherwise that of the user's command, as in env(1). */
    CLI_EXIT_NOT_RUN = 125,
    CLI_EXIT_CANNOT_EXECUTE = 126,
    CLI_EXIT_NOT_FOUND = 127
};

/* What getopt_long() returns for options that have no letter. */
enum { CLI_OPTION_JSON = 256, CLI_OPTION_OWN };

/* Names the subcommand in the messages that follow. */
void cli_set_command(const char *name);

/* Prints a line on stderr. Returns false, for the caller to return. */
CLI_PRINTF bool cli_fail(const char *format, ...);

/* The same, with the library's explanation of its latest failure. */
bool cli_fail_library(void);

/* The same, with a pointer to the help. Returns CLI_EXIT_USAGE. */
CLI_PRINTF int cli_usage_error(const char *format, ...);

/* Prints a subcommand's help. Returns EXIT_SUCCESS. */
int cli_help(const char *text);

/* getopt_long(), which reports a bad option as a usage error and then returns '?'. */
int cli_next_option(int argc, char **argv, const char *letters, const struct option *options);

/* The backends' ids follow each other, from this one until cli_is_backend() is false. */
enum { CLI_FIRST_BACKEND = ANYPAPI_BACKEND_AUTO + 1 };
bool cli_is_backend(int id);

/* These report their own failures. */
bool cli_parse_backend(const char *name, uint32_t *backend);
bool cli_check_definitions(void);
bool cli_flush(FILE *file, const char *name);

/* Returns `memory`, and ends the command if it is NULL. */
void *cli_need(void *memory);

/* The caller frees the result. */
CLI_PRINTF char *cli_format(const char *format, ...);

/* Appends to an allocated text, or to NULL, with `separator` between if it is not empty. */
void cli_append(char **text, const char *separator, const char *more);

/* The file that execvp() would run, with links followed as for $ORIGIN; or NULL. The caller frees
 * it. */
char *cli_locate(const char *name);

/* Starts a program and gives its output and its errors, or NULL. cli_reap() closes and waits. */
FILE *cli_spawn(char *const *arguments, pid_t *child);
void cli_reap(FILE *output, pid_t child);

/* The directory that holds `file` and was configured as `installed`, or is `built` in a build
 * directory; or NULL. The caller frees it. */
char *cli_find_installed(const char *installed, const char *built, const char *file);

/* A word for one anypapi_kind. */
const char *cli_kind_name(uint32_t kind);

/* Prints text that came from outside on one line, with spaces for its control characters. */
void cli_print_plain(FILE *out, const char *text);

/* Lists of events from the command line, where @FILE stands for the list in a file. */

/* Appends to *list, which starts as NULL and which the caller frees. Reports its own failure. */
bool event_list_append(char **list, const char *argument);

/* The subcommands. Each gets its own name in argv[0], and returns the exit status. */

int command_stat(int argc, char **argv);
int command_list(int argc, char **argv);
int command_explain(int argc, char **argv);
int command_import(int argc, char **argv);
int command_doctor(int argc, char **argv);
int command_report(int argc, char **argv);
int command_validate(int argc, char **argv);
int command_prefix(int argc, char **argv);
int command_run(int argc, char **argv);

/* The drop-in's directory, which the caller frees. NULL after a reported failure. */
char *find_dropin_prefix(void);

/* Whether an event can be counted here and now, found by counting it. */

struct trial {
    int error; /* 0 if it counted */
    int backend; /* that counted it */
    bool approximate;
    char *reason; /* "" if it counted; the caller frees it */
};

struct trial trial_run(const char *event, uint32_t backend);

/* The same, but that error gets no reason, which may take long to work out. */
struct trial trial_run_expecting(const char *event, uint32_t backend, int expected_error);

/* The same for all the events of a built-in metric. */
struct trial trial_run_metric(const char *metric, uint32_t backend);

/* The library's latest explanation, without the event's name in front. The caller frees it. */
char *trial_last_reason(const char *event);

/* What the JSON of stat, list, explain and doctor has in common. */

enum { CLI_JSON_VERSION = 1, CLI_JSON_DIGITS = 15 };

/* A string, but null for "". */
void cli_json_optional(struct anp_json *json, const char *key, const char *text);

/* The names in "domain", by the number of each mode's bit. */
extern const char *const cli_json_modes[3];

/* Adds "domain", a list such as ["user", "kernel"]. */
void cli_json_domain(struct anp_json *json, uint32_t domain);

/* Adds "available", "backend" and "reason". */
void cli_json_trial(struct anp_json *json, const struct trial *trial);

#endif
