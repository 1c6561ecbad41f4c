/* The parts of "anypapi stat". Those that return bool report their own failures. */
#ifndef TOOLS_STAT_H
#define TOOLS_STAT_H

#include "tools/cli.h"
#include <sys/types.h>

struct stat_request {
    char *events; /* NULL if none were named */
    char *metric_list;
    anypapi_metrics *metrics; /* NULL if none were named */
    uint32_t backend;
    const char *separator;
    const char *output;
    bool json;
    pid_t pid; /* a running process to count, or 0 */
    char **command; /* NULL if there is none */
};

struct stat_count {
    anypapi_count_info info;
    char *label; /* the name, with :u if kernel mode had to be left out */
    int64_t count;
    double value; /* in info.unit */
    bool measured;
    bool whole; /* the value is the count, which a double may not hold */
    bool left_out; /* a default event that this machine cannot count */
};

struct stat_figure {
    const char *name;
    const char *unit;
    double value;
    bool available;
    bool estimated; /* an input was multiplexed */
};

struct stat_result {
    const struct stat_request *request;
    anypapi_set *set;
    bool default_events;
    bool user_only; /* kernel mode is not permitted */
    struct stat_count *counts;
    size_t count;
    anypapi_metrics *builtin_metrics; /* holds the names of some figures */
    struct stat_figure *figures;
    size_t figure_count;
    char **notes;
    size_t note_count;
    int64_t elapsed_ns;
    int exit_status;
    int fatal_signal; /* that ended the command, or 0 */
};

/* Opens result->set on the process to count. */
bool stat_open(struct stat_result *result, pid_t target);

/* Stops the set, and fills in the counts, figures and notes. */
bool stat_collect(struct stat_result *result);

bool stat_add_figures(struct stat_result *result, const int64_t *counts);
void stat_free_result(struct stat_result *result);

void stat_print_table(FILE *out, const struct stat_result *result);
void stat_print_fields(FILE *out, const struct stat_result *result);
void stat_print_json(FILE *out, const struct stat_result *result);

#endif
