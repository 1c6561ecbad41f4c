/*
 * Regions: mark parts of a program by name, and get totals for each call path of each thread.
 * Include <anypapi.h>.
 */
#ifndef ANYPAPI_REGIONS_H
#define ANYPAPI_REGIONS_H

#include "sets.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ANYPAPI_MAX_REGION_DEPTH 256
#define ANYPAPI_MAX_REGIONS 65536 /* call paths in a thread */

/*
 * Opens a region inside this thread's innermost one. The name is copied. Give every begin its end,
 * even one that failed. Neither call may be made from a signal handler.
 */
ANYPAPI_API int anypapi_region_begin(const char *name);

/*
 * Closes the innermost open region of this name. Regions still open inside it are left unfinished:
 * the result is then ANYPAPI_EINVAL, as it is if no such region is open. If the thread had no
 * counters, the result says why, and the call and its time are recorded without counts.
 */
ANYPAPI_API int anypapi_region_end(const char *name);

/*
 * Says that this thread's innermost open region has handled `count` more items, such as iterations
 * or bytes. Reports then give counts per item. ANYPAPI_EINVAL if no region is open, or count < 0.
 */
ANYPAPI_API int anypapi_region_items(int64_t count);

enum anypapi_region_flag {
    /* If the events do not fit the counters, let them take turns, and estimate the counts. */
    ANYPAPI_REGIONS_MULTIPLEX = 1 << 0,
    /* Treat a name that no machine knows as unavailable, and not as an error. */
    ANYPAPI_REGIONS_SKIP_UNKNOWN = 1 << 1,
    /* Write no file at exit. */
    ANYPAPI_REGIONS_NO_FILE = 1 << 2,
    /* A mark counts all threads of the process, and not only the one that makes it. */
    ANYPAPI_REGIONS_PROCESS_SCOPE = 1 << 3
};

/* An event that cannot be counted here stays in the results, as unavailable. */
typedef struct anypapi_region_options {
    uint32_t size;
    uint32_t flags; /* anypapi_region_flag bits */
    uint32_t backend; /* as in anypapi_options */
    uint32_t domain; /* as in anypapi_options */
    const char *events; /* NULL for a few that this machine can count; "" for none */
    const char *metrics; /* as for anypapi_metrics_parse(); their events are added */
    const char *directory; /* for the file written at exit; NULL for "anypapi_output" */
} anypapi_region_options;

/*
 * Optional, and only before the first region: after it, ANYPAPI_ERUNNING. What `options` leaves
 * NULL or 0 comes from ANYPAPI_EVENTS, ANYPAPI_METRICS, ANYPAPI_DOMAIN, ANYPAPI_SCOPE and
 * ANYPAPI_OUTPUT.
 * `options` may be NULL.
 */
ANYPAPI_API int anypapi_regions_configure(const anypapi_region_options *options);

/*
 * Regions with events and results of their own, for a library that must not disturb its caller's.
 * Where a call takes a profile, NULL is the one behind anypapi_region_begin().
 */
typedef struct anypapi_profile anypapi_profile;

/* Ignores the variables above. NULL on failure. */
ANYPAPI_API anypapi_profile *anypapi_profile_create(const anypapi_region_options *options);

/*
 * Writes the profile's file, if it has one, and frees it with the counters of all its threads. No
 * thread may use it meanwhile or later. NULL does nothing.
 */
ANYPAPI_API void anypapi_profile_free(anypapi_profile *profile);

/*
 * Forgets the calls that have ended, in all threads, and frees their paths. A call that is open
 * counts in full at its end.
 */
ANYPAPI_API int anypapi_profile_reset(anypapi_profile *profile);

/* One call of a region, from its begin until now. */
typedef struct anypapi_call {
    uint32_t size;
    uint32_t depth; /* 1 for an outermost region; 0 if there was no call to measure */
    int64_t elapsed_ns;
    const char *name; /* the library's copy, which lasts as long as the process */
    /* The next three have an entry for each event of the results, and last until the thread's
     * next call on the profile. */
    const int64_t *counts;
    const int64_t *readings; /* the counters as they stand, for events that are levels */
    const uint32_t *statuses; /* an anypapi_status each, which tells a count of -1 from none */
    int64_t running_ns; /* if multiplexed, the time to which estimates are scaled; else 0 */
} anypapi_call;

/* `call` may be NULL. Begin sets its depth and name only. */
ANYPAPI_API int anypapi_profile_begin(anypapi_profile *profile, const char *name,
                                      anypapi_call *call);
ANYPAPI_API int anypapi_profile_end(anypapi_profile *profile, const char *name, anypapi_call *call);
ANYPAPI_API int anypapi_profile_items(anypapi_profile *profile, int64_t count);

/* Measures an open region, and leaves it open. */
ANYPAPI_API int anypapi_profile_read(anypapi_profile *profile, const char *name,
                                     anypapi_call *call);

/*
 * Does now what this thread's first begin would do, which takes up to a millisecond: it opens the
 * counters. With a name, it also allocates the totals of that region, wherever it is begun next.
 * Fails if the thread gets no counters; its regions then have time and no counts.
 */
ANYPAPI_API int anypapi_profile_prepare(anypapi_profile *profile, const char *name);

/*
 * Gives up this thread's counters until its next begin, or fails with ANYPAPI_ESTOPPED if it has
 * made none since. Regions that are open get no counts.
 */
ANYPAPI_API int anypapi_profile_release(anypapi_profile *profile);

/*
 * With ANYPAPI_NO_REGIONS defined, these five calls compile to nothing, and need no library. In a
 * program that is started with ANYPAPI_REGIONS=0, the default profile's marks return 0 at once.
 */
#ifdef ANYPAPI_NO_REGIONS
static inline int anypapi_skip_mark(const char *name)
{
    (void)name;
    return 0;
}

static inline int anypapi_skip_items(int64_t count)
{
    (void)count;
    return 0;
}

static inline int anypapi_skip_configure(const anypapi_region_options *options)
{
    (void)options;
    return 0;
}

static inline int anypapi_skip_prepare(const anypapi_profile *profile, const char *name)
{
    (void)profile;
    return anypapi_skip_mark(name);
}

#define anypapi_region_begin anypapi_skip_mark
#define anypapi_region_end anypapi_skip_mark
#define anypapi_region_items anypapi_skip_items
#define anypapi_regions_configure anypapi_skip_configure
#define anypapi_profile_prepare anypapi_skip_prepare
#endif

#ifdef __cplusplus
}
#endif

#endif
