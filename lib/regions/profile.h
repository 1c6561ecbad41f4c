/* What regions count, and where their results go. Profiles change only under the lock. */
#ifndef ANP_PROFILE_H
#define ANP_PROFILE_H

#include "lib/report/ending.h"
#include "lib/report/summary.h"

struct anypapi_profile {
    anypapi_results about; /* every event and metric that was asked for, and no rows */
    anypapi_options options; /* of each thread's set */
    char *countable; /* the events that are not unavailable, as a list */
    size_t countable_count;
    char *directory; /* for the file at exit, or NULL */
    char *ignored_setting; /* what was wrong in the environment, to print at exit */
    int report; /* the anypapi_format that ANYPAPI_REPORT asks for, or -1 */
    struct anp_recorder *recorders, **last_recorder;
    size_t exited; /* how many of the recorders are of threads that have exited */
    struct anp_summary folded; /* the threads that exited after ANP_EXITED_THREADS_KEPT others */
    anypapi_profile *next;
    bool has_begun; /* in this process */
    struct anp_output output;
    bool has_results; /* as of the latest attempt to save them */
    int write_error; /* of that attempt */
    int64_t exited_cpu_ns; /* of the threads that had regions and have exited */
    /* After a fork: a copy of the profile as the parent had it, and in that copy, the parent. */
    anypapi_profile *inherited;
    struct anp_parent parent;
};

extern anypapi_profile *anp_profiles;

/* Under the lock: `profile`, or for NULL the default one, made on first use. NULL on failure. */
anypapi_profile *anp_profile_or_default(anypapi_profile *profile);

/* Under the lock, before a thread's first region. */
void anp_profile_prepare_output(anypapi_profile *profile);

/* Tries the events and metrics of `options`, and fills in the profile's first four fields. */
int anp_choose_events(anypapi_profile *profile, const anypapi_region_options *options);

static inline bool anp_profile_multiplexes(const anypapi_profile *profile)
{
    return profile->options.flags & ANYPAPI_MULTIPLEX;
}

/* The anypapi_status of a count that misses nothing. */
static inline uint32_t anp_whole_status(const anypapi_profile *profile)
{
    return profile->about.untimed ? ANYPAPI_SIMULATED : ANYPAPI_COUNTED;
}

/* Under the lock, or while the results are frozen: initialises `results` with all but metrics. */
void anp_snapshot(anypapi_profile *profile, anypapi_results *results);

/* Under the lock. */
void anp_snapshot_with_metrics(anypapi_profile *profile, anypapi_results *results);

/* Under the lock: adds the totals of a thread that is exiting to `folded`. False without memory. */
bool anp_fold_thread(anypapi_profile *profile, struct anp_recorder *recorder);

/* ANYPAPI_REGIONS has switched the default profile off. Hidden, so that a mark reads it directly.
 */
extern __attribute__((visibility("hidden"))) bool anp_regions_are_off;

#endif
