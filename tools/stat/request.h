/* What the options of "anypapi stat" ask for. */
#ifndef TOOLS_STAT_REQUEST_H
#define TOOLS_STAT_REQUEST_H

#include "tools/cli.h"

/* Numbers of processes, threads or CPUs: ascending, and each once. */
struct stat_ids {
    int32_t *all;
    size_t count;
};

struct stat_request {
    char *events; /* NULL if none were named */
    char *metric_list;
    anypapi_metrics *metrics; /* NULL if none were named */
    size_t detail; /* how often -d was given */
    uint32_t backend;
    const char *caches; /* the simulated ones, or NULL */
    char **command; /* NULL if there is none */
    struct stat_ids processes, threads, cpus;
    bool all_cpus, per_thread, no_inherit, require;
    bool repeats; /* -r was given */
    int32_t runs; /* 0 for no end */
    int32_t warmups, interval_ms;
    const char *separator;
    const char *output;
    bool json, append;
};

static inline bool stat_counts_cpus(const struct stat_request *request)
{
    return request->all_cpus || request->cpus.count;
}

static inline bool stat_counts_tasks(const struct stat_request *request)
{
    return request->processes.count || request->threads.count;
}

/* Otherwise a command only says how long to count. */
static inline bool stat_counts_command(const struct stat_request *request)
{
    return !stat_counts_cpus(request) && !stat_counts_tasks(request);
}

/* False if there is nothing to run, and then *status is the exit status. */
bool stat_parse_request(struct stat_request *request, int argc, char **argv, int *status);
void stat_free_request(struct stat_request *request);

/* Adds a list such as "4,7", in which CPUs may also be ranges. False if it is malformed. */
bool stat_add_ids(struct stat_ids *ids, const char *list, bool are_cpus);
bool stat_has_id(const struct stat_ids *ids, int32_t id);

/* Replaces each pattern of tracepoints in the list, which may be NULL, by the names that match. */
void stat_expand_patterns(char **list);

#endif
