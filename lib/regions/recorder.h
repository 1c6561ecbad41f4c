/*
 * One thread's regions in one profile. Only that thread writes to it. Other threads read its
 * atomic fields at any time, and the rest of what they need under the lock.
 */
#ifndef ANP_RECORDER_H
#define ANP_RECORDER_H

#include "lib/base/local.h"
#include "lib/regions/clock.h"
#include "lib/regions/profile.h"
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* The names of regions. */

uint32_t anp_hash_name(const char *name);

/* A copy that all threads share, and that is never freed. NULL without memory. */
const char *anp_keep_name(const char *text);

/* True if the text at this address can never change, so that the address stands for it. */
bool anp_is_literal(const char *name);

#define ANP_GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define ANP_SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

enum { ANP_RECENT_PATHS = 256 };

/*
 * A path's totals of one column. The columns are time, then the countable events and then, if they
 * are multiplexed, each event's gap and last the enabled time. That is the time for which the
 * thread ran, and a gap is the part of it that went by in intervals in which the event had no turn.
 */
struct anp_path_column {
    _Atomic int64_t inclusive, self, minimum, maximum;
    int64_t inner; /* what the regions inside it have taken, in the open call too */
};

/*
 * A region under one parent. Recursion makes new paths, so each has at most one open call. A
 * prepared path is a path that was made beforehand, and gets its parent and its number at its first
 * begin.
 */
struct anp_path {
    struct anp_path *parent;
    const char *name; /* shared by all threads, and never freed */
    const char *literal; /* an address that is known to hold the same name for good */
    int64_t *start; /* the open call's first reading of each column */
    _Atomic int64_t begun;
    _Atomic int64_t
        version; /* twice the calls that have ended, plus 1 in or after a half-done end */
    _Atomic(struct anp_path *) next; /* in order of creation */
    struct anp_path *same_bucket;
    uint32_t hash, depth;
    int32_t number; /* in order of creation; -1 for the root */
    int32_t row; /* under the lock: its place in the results that are being made, or -1 */
    struct anp_path_column columns[];
};

struct anp_recorder {
    _Atomic(void *) key; /* the profile, or NULL for the default one */
    struct anp_recorder *next_in_thread;
    struct anp_path *current;
    struct anp_path **recent; /* by the address of the name: a guess that saves hashing it */
    anypapi_set *set;
    int64_t *now; /* a reading of each column */
    size_t column_count;
    size_t clock_column; /* of task-clock or cpu-clock, or 0 */
    int64_t time_lead; /* how far the time was ahead of that clock at the last reading */
    atomic_int hot_path; /* the set runs, is not multiplexed, and nothing has gone wrong */
    bool lacks_events; /* some of the profile's events are unavailable, and have no column */
    atomic_bool is_outdated; /* the profile has been reset since this thread's last mark */
    bool started;
    bool exited; /* under the lock */
    bool summing; /* a multiplexed reading is under way, or was broken off */
    int64_t next_try; /* when to ask for counters again, if there are none */
    int error; /* why there are counts missing */

    struct anp_path *root, *newest, **buckets;
    size_t bucket_count, path_count; /* the buckets hold the prepared paths too */
    const struct anp_path *inherited; /* what was open in the parent process at the fork */
    int64_t unrecorded; /* open begins that failed; their ends must not close another region */
    uint64_t unrecorded_names; /* a bit for the hash of each of their names */

    int64_t *sums; /* if multiplexed: the columns so far */
    _Atomic int64_t *covered; /* if multiplexed: the time for which each event was counted */
    _Atomic int64_t span; /* if multiplexed: the enabled time in all */
    int64_t *reported; /* the arrays of an anypapi_call */
    uint32_t *statuses; /* likewise: first those of the hot path, and then room for others */

    _Atomic int64_t stray_ends, refused;
    _Atomic int64_t mark_ns; /* what a reading takes */
    anypapi_profile *profile; /* NULL once it has been freed */
    struct anp_recorder *next, **link;
    int32_t thread_id;
    uint32_t backend, status;
    const char *reason; /* never freed, as the thread's last error may point to it */
};

/* This thread's. The second is the same list, or NULL while marks must keep off the hot path. */
extern ANP_THREAD_LOCAL struct anp_recorder *anp_recorders, *anp_hot_recorders;

static inline struct anp_recorder *anp_find_recorder(struct anp_recorder *first,
                                                     const anypapi_profile *key)
{
    while (first && ANP_GET(first->key) != key)
        first = first->next_in_thread;
    return first;
}

static inline size_t anp_enabled_column(const struct anp_recorder *recorder)
{
    return recorder->column_count - 1;
}

/*
 * A reading takes the time just before the counts. An interruption between the two, such as a pause
 * of a virtual machine, would be in the clock event and not in the time. It shows as a thread that
 * ran for longer than time went by. The time is then taken again, but moves on by no more than was
 * missed, or the call would lose the rest of the reading.
 */
static inline void anp_align_time(struct anp_recorder *recorder, int64_t *values)
{
    enum { JITTER_NS = 1000 };

    if (!recorder->clock_column)
        return;

    const int64_t ran = values[recorder->clock_column];
    const int64_t due = ran + recorder->time_lead;
    if (ANP_UNLIKELY(values[0] < due - JITTER_NS)) {
        const int64_t now = anp_now();
        values[0] = now < due ? now : due;
    }
    recorder->time_lead = values[0] - ran;
}

static inline void anp_choose_hot_path(struct anp_recorder *recorder)
{
    recorder->hot_path = recorder->set && !recorder->error && !recorder->unrecorded &&
                         !anp_profile_multiplexes(recorder->profile);
    /* Only the slow path keeps its own work from the simulator. */
    if (recorder->profile->about.untimed)
        recorder->hot_path = false;
    /* Second, since a reset in another thread writes these two in the other order. */
    if (recorder->is_outdated)
        recorder->hot_path = false;
}

/* Finds or makes this thread's recorder. NULL on failure. */
struct anp_recorder *anp_recorder_for(anypapi_profile *key);

/* Under the lock: takes it out of its profile and frees it. A live thread keeps an empty one. */
void anp_recorder_remove(struct anp_recorder *recorder);

/* reset.c: for the thread of a recorder that is outdated. */
void anp_recorder_clear(struct anp_recorder *recorder);

/* nesting.c */

enum anp_mark { ANP_BEGIN, ANP_END, ANP_OTHER_MARK };

/* The first thing that a mark does off the hot path. */
bool anp_ignores_mark(enum anp_mark mark, const anypapi_profile *key);

/* Around whatever allocates or locks: signals are blocked, and this thread's marks ignored. */
void anp_pause_marks(sigset_t *programs_mask);
void anp_resume_marks(const sigset_t *programs_mask);

/* paths.c */

/* One with no parent. NULL without memory. */
struct anp_path *anp_path_new(const struct anp_recorder *recorder, const char *name);

/* Makes a prepared path, unless a begin of `name` would now need none. */
int anp_path_prepare(struct anp_recorder *recorder, const char *name);

/* Finds or makes the path of `name` inside the current one. NULL on failure. */
struct anp_path *anp_path_inside(struct anp_recorder *recorder, const char *name);

/* Frees what only a begin needs. */
void anp_free_lookups(struct anp_recorder *recorder);

/* readings.c */

/* Before a begin: opens a set, unless there is one. Without it, calls have time and no counts. */
void anp_recorder_start(struct anp_recorder *recorder);
void anp_recorder_stop(struct anp_recorder *recorder);

/* Does now what the backend would do once the set has been read often. */
void anp_expect_readings(struct anp_recorder *recorder);

/* Sets `mark_ns`, by a few readings. */
void anp_time_marks(struct anp_recorder *recorder);

/* Reads every column, with ANP_MISSING where it cannot. */
void anp_take_reading(struct anp_recorder *recorder, int64_t *values);

/* After a read that failed with `error`: no open call can have counts, but later ones may. */
void anp_reading_failed(struct anp_recorder *recorder, int error, int64_t *values);

/* The same two for a call that is about to open, and so can still be counted after a failure. */
void anp_take_first_reading(struct anp_recorder *recorder, int64_t *values);
void anp_first_reading_failed(struct anp_recorder *recorder, int error, int64_t *values);

/* Scales a count up to all of the enabled time, for `gap` of which its event was not scheduled. */
int64_t anp_fill_gap(int64_t count, int64_t enabled, int64_t gap);

#endif
