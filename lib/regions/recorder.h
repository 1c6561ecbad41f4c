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
/* For the one thread that writes the field. Compilers make slower code of an atomic load. */
#define ANP_GET_OWN(field) (*(const int64_t *)&(field))
#define ANP_SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

enum { ANP_RECENT_PATHS = 256 };

/*
 * A path's totals of one column. The columns are time, then the countable events and then, if they
 * are multiplexed, each event's gap and last the enabled time. That is the time for which the
 * thread ran, and a gap is the part of it that went by in intervals in which the event had no turn.
 */
struct anp_path_column {
    /* An end reads one of the two and writes the other. So the totals of the calls before it stay
     * whole, if a signal ends the program in the middle of it. */
    struct anp_path_sums {
        _Atomic int64_t inclusive, self;
    } sums[2];
    _Atomic int64_t minimum, maximum;
    int64_t inner; /* what the regions inside it have taken, in the open call too */
};

/*
 * A region under one parent. Recursion makes new paths, so each has at most one open call. A
 * prepared path is a path that was made beforehand, and gets its parent and its number at its first
 * begin.
 */
struct anp_path {
    struct anp_path *parent;
    const char *name; /* in the path's own memory */
    const char *kept_name; /* anp_keep_name()'s copy, once an anypapi_call has needed it */
    const char *literal; /* an address that is known to hold the same name for good */
    int64_t *start; /* the open call's first reading of each column */
    _Atomic int64_t begun;
    _Atomic int64_t version; /* ANP_ONE_CALL for each call that has ended, and the bits below */
    _Atomic int64_t others_ns; /* the CPU time that other threads used while it was open */
    /* All items so far, and those before the latest call that gave any, whose number is from 1. So
     * an end need do nothing for them, and an unfinished call's can still be left out. */
    _Atomic int64_t items, earlier_items, call_of_items;
    _Atomic(struct anp_path *) next; /* in order of creation */
    struct anp_path *same_bucket;
    uint32_t hash, depth;
    int32_t number; /* in order of creation; -1 for the root */
    int32_t row; /* under the lock: its place in the results that are being made, or -1 */
    struct anp_path_column columns[];
};

/* An end is under way; and an earlier one was left by longjmp, which spoils the self totals. */
enum { ANP_ENDING = 1, ANP_BROKEN_OFF = 2, ANP_ONE_CALL = 4 };

/* Which of a column's sums hold the totals. */
static inline size_t anp_sums_at(int64_t version)
{
    return (uint64_t)version / ANP_ONE_CALL % 2;
}

static inline struct anp_path_sums *anp_sums_of(struct anp_path *path, size_t column)
{
    return &path->columns[column].sums[anp_sums_at(ANP_GET(path->version))];
}

static inline int64_t anp_items_of_ended_calls(const struct anp_path *path, int64_t version)
{
    const int64_t all = atomic_load(&path->items);

    return atomic_load(&path->call_of_items) > version / ANP_ONE_CALL ? ANP_GET(path->earlier_items)
                                                                      : all;
}

/* For an anp_lifetime. */
static inline int64_t anp_microseconds_since_1970(void)
{
    struct timespec now;

    clock_gettime(CLOCK_REALTIME, &now);
    return (int64_t)now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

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
    int64_t next_look; /* the time from which a mark calls anp_look_around() */
    atomic_int hot_path; /* the set runs, is not multiplexed, and nothing has gone wrong */
    bool lacks_events; /* some of the profile's events are unavailable, and have no column */
    atomic_bool is_outdated; /* the profile has been reset since this thread's last mark */
    atomic_bool has_forked; /* the process has, since this thread's last mark */
    bool started;
    bool exited; /* under the lock */
    bool summing; /* a multiplexed reading is under way, or was broken off */
    int64_t others_ns; /* the CPU time of the other threads, at the last look */
    clockid_t cpu_clock; /* this thread's */
    int64_t folded_as; /* its place among the folded threads, from 1; or 0 */
    struct anp_lifetime lifetime; /* its end is set when the thread exits */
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
    /* Second, since a reset or a fork in another thread writes these in the other order. */
    if (recorder->is_outdated || recorder->has_forked)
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

/* Frees the paths that are neither open nor prepared. */
void anp_drop_closed_paths(struct anp_recorder *recorder);

/* Frees what only a begin needs. */
void anp_free_lookups(struct anp_recorder *recorder);

/* readings.c */

/* Before a begin: opens a set, unless there is one. Without it, calls have time and no counts. */
void anp_recorder_start(struct anp_recorder *recorder);
void anp_recorder_stop(struct anp_recorder *recorder);

/* Does now what the backend would do once the set has been read often. */
void anp_expect_readings(struct anp_recorder *recorder);

/* Gives the open regions the CPU time that other threads have used since the last look. */
void anp_look_around(struct anp_recorder *recorder);

/* 0 if the clock's thread has exited. */
int64_t anp_cpu_time(clockid_t clock);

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
