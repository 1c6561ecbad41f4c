/* The sets of one run, one for each *target*. Functions that return bool report their failures. */
#ifndef TOOLS_STAT_COUNTERS_H
#define TOOLS_STAT_COUNTERS_H

#include "tools/stat/counts.h"
#include "tools/stat/request.h"
#include "tools/stat/workload.h"
#include <sys/resource.h>

/* A thread, a process or a CPU. No two targets overlap. */
struct stat_target {
    uint32_t kind; /* an anypapi_target */
    int32_t id;
    bool is_listed; /* a thread that was found in a process, and so may end before it is counted */
    stat_thread_name name;
    anypapi_set *set; /* NULL if all events are left to other targets */
    bool omits[ANYPAPI_MAX_EVENTS]; /* the events that are, which its set lacks */
};

/* Whether an event's counts can be added over targets, and subtracted over time. */
struct stat_share {
    char *cpus; /* for an event that counts whole packages, the CPUs to ask; or NULL */
    bool is_additive;
};

/* How the counts are taken. */
struct stat_method {
    int backend;
    size_t named_events; /* the first so many; the rest are the default ones and those of -d */
    bool has_tried_defaults;
    uint32_t unfit_defaults; /* a bit for each default hardware event that is left out */
    char left_out[80]; /* their names */
    bool user_only; /* kernel mode is not permitted */
    bool starts_before_exec;
};

struct stat_counters {
    const struct stat_request *request;
    struct stat_target *targets;
    size_t target_count;
    anypapi_options options; /* of the first set, which the others follow; zero before it */
    struct stat_method method;
    anypapi_results events; /* as the first set describes them; it has no row */
    struct stat_share shares[ANYPAPI_MAX_EVENTS];
    struct rlimit descriptors; /* the limit before we raised it */
};

/* Opens and starts the sets. `command` is the process that waits for its exec. */
bool stat_start_counters(struct stat_counters *counters, pid_t command);

/* Counts from zero again, on all targets at once. */
bool stat_reset_counters(struct stat_counters *counters);

/* Also after a failure to start. */
void stat_close_counters(struct stat_counters *counters);

enum stat_moment { STAT_BEFORE_START, STAT_WHILE_RUNNING, STAT_AT_END };

/* The counts since the start. At the end, this stops the sets. The caller frees the reading. */
bool stat_read(struct stat_counters *counters, enum stat_moment moment, int64_t elapsed_ns,
               const struct workload_usage *usage, struct stat_reading *reading);

/* What was counted between two readings. `earlier` may be empty. The caller frees the result. */
struct stat_reading stat_interval(const struct stat_counters *counters,
                                  const struct stat_reading *earlier,
                                  const struct stat_reading *later);

/* Lists the targets, without sets. */
bool stat_find_targets(struct stat_counters *counters, pid_t command);

/* False if a process has a thread that may have come too early to inherit the counters. */
bool stat_has_every_thread(const struct stat_counters *counters);

/* False if a CPU that should be counted has gone offline or come online. */
bool stat_has_every_cpu(const struct stat_counters *counters);

/* A set of all the events, or NULL with the library's error. */
anypapi_set *stat_open_set(struct stat_counters *counters, const struct stat_target *target);
bool stat_check_permitted(anypapi_set *set);

/* Fills in `events` and `shares`, from the first set. */
bool stat_study_events(struct stat_counters *counters, anypapi_set *set);

/* Takes out of a target's new set the events that other targets count for it. */
bool stat_omit_shared_events(const struct stat_counters *counters, struct stat_target *target);

/* For --require: whether every event was counted in full, or before the start can be. */
bool stat_require(const anypapi_results *counts);

#endif
