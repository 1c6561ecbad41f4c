/* What regions count, and where their results go. Profiles change only under the lock. */
#ifndef ANP_PROFILE_H
#define ANP_PROFILE_H

#include "lib/report/model.h"

struct anypapi_profile {
    anypapi_results about; /* every event and metric that was asked for, and no rows */
    anypapi_options options; /* of each thread's set */
    char *countable; /* the events that are not unavailable, as a list */
    size_t countable_count;
    char *directory; /* for the file at exit, or NULL */
    char *ignored_setting; /* what was wrong in the environment, to print at exit */
    int report; /* the anypapi_format that ANYPAPI_REPORT asks for, or -1 */
    struct anp_recorder *recorders, **last_recorder;
    anypapi_profile *next;
};

extern anypapi_profile *anp_profiles;

/* Under the lock: `profile`, or for NULL the default one, made on first use. NULL on failure. */
anypapi_profile *anp_profile_or_default(anypapi_profile *profile);

/* Tries the events and metrics of `options`, and fills in the profile's first four fields. */
int anp_choose_events(anypapi_profile *profile, const anypapi_region_options *options);

static inline bool anp_profile_multiplexes(const anypapi_profile *profile)
{
    return profile->options.flags & ANYPAPI_MULTIPLEX;
}

/* Under the lock: initialises `results` with the profile's events, metrics, threads and rows. */
void anp_snapshot(const anypapi_profile *profile, anypapi_results *results);

#endif
