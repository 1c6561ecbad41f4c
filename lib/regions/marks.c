/* Begin and end. A pair on a known path takes no lock and allocates nothing. */
#include "lib/base/error.h"
#include "lib/base/simulator.h"
#include "lib/base/sized.h"
#include "lib/regions/recorder.h"
#include "lib/set/options.h"
#include "lib/set/set.h"
#include <string.h>

/* By then the set is read in the cheapest way that it has. */
enum { CALLS_BEFORE_TIMING = 64 };

ANP_ALWAYS_INLINE struct anp_path **recent_slot(const struct anp_recorder *recorder,
                                                const char *name)
{
    const uint32_t key = (uint32_t)((uintptr_t)name ^ (uintptr_t)recorder->current >> 2);

    return &recorder->recent[key * 2654435761U / (UINT32_MAX / ANP_RECENT_PATHS + 1)];
}

/* False for the root. */
ANP_ALWAYS_INLINE bool has_name(const struct anp_path *path, const char *name)
{
    return ANP_LIKELY(path->literal == name) ||
           (name && path->parent && strcmp(path->name, name) == 0);
}

ANP_ALWAYS_INLINE struct anp_path *recent_path(const struct anp_recorder *recorder,
                                               const char *name)
{
    struct anp_path *path = *recent_slot(recorder, name);

    return path && path->parent == recorder->current && has_name(path, name) ? path : NULL;
}

/* Only after its reading, so that a begin that a signal handler leaves by longjmp opens nothing. */
ANP_ALWAYS_INLINE void open_call(struct anp_recorder *recorder, struct anp_path *path)
{
    atomic_signal_fence(memory_order_seq_cst);
    recorder->current = path;
}

/* Begin and end both read the clock first, so that the time and the counts cover equal spans. */
ANP_ALWAYS_INLINE int read_hot(struct anp_recorder *recorder, int64_t now, int64_t *values)
{
    values[0] = now;

    const int result = anp_read_quickly(recorder->set, values + 1);
    if (ANP_LIKELY(result >= 0))
        anp_align_time(recorder, values);
    return result;
}

/* A fork handler of the program's may mark in the child before we know of the fork. */
static bool is_the_parents(const struct anp_recorder *recorder)
{
    return anp_find_recorder(anp_recorders, recorder->key) != recorder;
}

ANP_ALWAYS_INLINE int64_t plus(int64_t a, int64_t b, bool may_be_missing)
{
    return may_be_missing ? anp_plus(a, b) : (int64_t)((uint64_t)a + (uint64_t)b);
}

ANP_ALWAYS_INLINE int64_t minus(int64_t a, int64_t b, bool may_be_missing)
{
    return may_be_missing ? anp_minus(a, b) : (int64_t)((uint64_t)a - (uint64_t)b);
}

/* A missing reading leaves the path's totals missing for good. */
ANP_ALWAYS_INLINE void add_call(const struct anp_recorder *recorder, struct anp_path *path,
                                size_t earlier_sums, bool may_be_missing)
{
    const int64_t *now = recorder->now;
    const int64_t *const last = now + recorder->column_count;
    const int64_t *start = path->start;
    struct anp_path_column *column = path->columns;
    struct anp_path_column *outer = path->parent->columns;

    do {
        const int64_t taken = minus(*now, *start++, may_be_missing);
        const int64_t inclusive =
            plus(ANP_GET_OWN(column->sums[earlier_sums].inclusive), taken, may_be_missing);
        const int64_t self = minus(inclusive, column->inner, may_be_missing);

        outer->inner = plus(outer->inner, taken, may_be_missing);
        ANP_SET(column->sums[!earlier_sums].inclusive, inclusive);
        ANP_SET(column->sums[!earlier_sums].self, self);
        if (ANP_UNLIKELY(taken < ANP_GET_OWN(column->minimum)))
            ANP_SET(column->minimum, taken);
        if (ANP_UNLIKELY(taken > ANP_GET_OWN(column->maximum)))
            ANP_SET(column->maximum, taken);
        column++;
        outer++;
    } while (++now < last);
}

ANP_ALWAYS_INLINE void close_call(struct anp_recorder *recorder, struct anp_path *path,
                                  bool may_be_missing)
{
    const int64_t version = ANP_GET_OWN(path->version);

    recorder->current = path->parent;
    ANP_SET(path->version, version | ANP_ENDING);
    atomic_thread_fence(memory_order_release);
    /* A loop for each is faster than one with an index. */
    if (anp_sums_at(version))
        add_call(recorder, path, 1, may_be_missing);
    else
        add_call(recorder, path, 0, may_be_missing);
    atomic_store_explicit(&path->version,
                          (version + ANP_ONE_CALL) | (version & ANP_ENDING) * ANP_BROKEN_OFF,
                          memory_order_release);
}

static struct anp_path *open_path(const struct anp_recorder *recorder, const char *name)
{
    struct anp_path *path = recorder->current;

    while (path->parent && strcmp(path->name, name) != 0)
        path = path->parent;
    return path->parent ? path : NULL;
}

static uint64_t name_bit(const char *name)
{
    return UINT64_C(1) << anp_hash_name(name) % 64;
}

static int refuse(struct anp_recorder *recorder, const char *name)
{
    ANP_SET(recorder->refused, ANP_GET(recorder->refused) + 1);
    if (recorder->unrecorded || open_path(recorder, name)) {
        recorder->unrecorded++;
        recorder->unrecorded_names |= name_bit(name);
        recorder->hot_path = false;
    }
    return anypapi_last_code();
}

static int fail_unrecorded(void)
{
    return anp_fail_signal_safe(ANYPAPI_ELIMIT, NULL,
                                "this region, or one around it, is past the limit of 256 nested or "
                                "65536 distinct regions, and is not recorded.");
}

static inline int export_call(anypapi_call *theirs, const anypapi_call *ours)
{
    if (theirs && theirs->size == sizeof *ours) {
        *theirs = *ours;
        theirs->size = sizeof *ours;
        return 0;
    }
    return theirs ? anp_sized_export(theirs, ours, sizeof *ours, "anypapi_call") : 0;
}

/* Clears the caller's struct, so that a bad size fails before anything has changed. */
static struct anp_recorder *prepare(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    if (export_call(call, &(anypapi_call){0}) < 0)
        return NULL;
    if (!name) {
        (void)anp_fail_null("the region's name");
        return NULL;
    }
    return anp_recorder_for(profile);
}

/* For an anypapi_call. NULL without memory. */
static const char *keep_name(struct anp_path *path)
{
    sigset_t mask;

    if (!path->kept_name) {
        anp_pause_marks(&mask);
        path->kept_name = anp_keep_name(path->name);
        anp_resume_marks(&mask);
    }
    return path->kept_name;
}

static void look_around_if_due(struct anp_recorder *recorder, int64_t now)
{
    if (now >= recorder->next_look)
        anp_look_around(recorder);
}

static int begin_slow_path(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    ANP_SIM_PAUSE_IN_SCOPE();

    if (anp_ignores_mark(ANP_BEGIN, profile))
        return export_call(call, &(anypapi_call){0});

    struct anp_recorder *recorder = prepare(profile, name, call);
    if (!recorder)
        return anypapi_last_code();
    if (recorder->unrecorded) {
        (void)fail_unrecorded();
        return refuse(recorder, name);
    }

    struct anp_path *path = recent_path(recorder, name);
    if (!path)
        path = *recent_slot(recorder, name) = anp_path_inside(recorder, name);
    if (!path)
        return refuse(recorder, name);
    if (call && !keep_name(path)) {
        (void)anp_fail_memory();
        return refuse(recorder, name);
    }
    if (!recorder->set)
        anp_recorder_start(recorder);
    if (ANP_GET(path->begun) == CALLS_BEFORE_TIMING)
        anp_time_marks(recorder);
    (void)export_call(call, &(anypapi_call){.depth = path->depth, .name = path->kept_name});
    ANP_SET(path->begun, ANP_GET(path->begun) + 1);
    look_around_if_due(recorder, anp_now());
    anp_take_first_reading(recorder, path->start);
    open_call(recorder, path);
    return 0;
}

__attribute__((cold)) static int begin_after_failure(struct anp_recorder *recorder,
                                                     struct anp_path *path, anypapi_call *call,
                                                     int error)
{
    if (is_the_parents(recorder))
        return begin_slow_path(recorder->key, path->name, call);
    anp_first_reading_failed(recorder, error, path->start);
    open_call(recorder, path);
    return 0;
}

/* The recorder, if this call can take the hot path. */
ANP_ALWAYS_INLINE struct anp_recorder *hot_recorder(const anypapi_profile *profile,
                                                    const anypapi_call *call)
{
    struct anp_recorder *recorder = anp_find_recorder(anp_hot_recorders, profile);

    return recorder && ANP_GET(recorder->hot_path) && (!call || call->size == sizeof *call)
               ? recorder
               : NULL;
}

ANP_ALWAYS_INLINE int begin(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    struct anp_recorder *recorder = hot_recorder(profile, call);
    struct anp_path *path = recorder ? recent_path(recorder, name) : NULL;

    if (ANP_UNLIKELY(!path || (call && !path->kept_name)))
        return begin_slow_path(profile, name, call);

    const int64_t now = anp_now();
    const int64_t begun = ANP_GET_OWN(path->begun);
    if (ANP_UNLIKELY(begun == CALLS_BEFORE_TIMING) || ANP_UNLIKELY(now >= recorder->next_look))
        return begin_slow_path(profile, name, call);
    if (call)
        *call = (anypapi_call){sizeof *call, path->depth, .name = path->kept_name};
    ANP_SET(path->begun, begun + 1);

    const int result = read_hot(recorder, now, path->start);
    if (ANP_UNLIKELY(result < 0))
        return begin_after_failure(recorder, path, call, result);
    open_call(recorder, path);
    return 0;
}

int anypapi_profile_begin(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    return begin(profile, name, call);
}

/* Apart, so that a mark that is switched off saves no registers. */
__attribute__((noinline)) static int begin_by_default(const char *name)
{
    return begin(NULL, name, NULL);
}

int anypapi_region_begin(const char *name)
{
    return anp_regions_are_off ? 0 : begin_by_default(name);
}

/* What the call has taken of an event's column, or ANP_MISSING. */
static int64_t count_with_status(const struct anp_recorder *recorder, const struct anp_path *path,
                                 size_t column, uint32_t *status)
{
    const int64_t *now = recorder->now;
    const int64_t taken = anp_minus(now[column], path->start[column]);

    if (taken == ANP_MISSING) {
        *status = recorder->status == ANYPAPI_UNAVAILABLE ? ANYPAPI_UNAVAILABLE : ANYPAPI_LOST;
        return taken;
    }
    *status = anp_whole_status(recorder->profile);
    if (!anp_profile_multiplexes(recorder->profile))
        return taken;

    const size_t gap = column + recorder->profile->countable_count;
    const size_t enabled = anp_enabled_column(recorder);
    const int64_t filled = anp_fill_gap(taken, anp_minus(now[enabled], path->start[enabled]),
                                        anp_minus(now[gap], path->start[gap]));
    if (filled == ANP_MISSING)
        *status = ANYPAPI_NEVER_SCHEDULED;
    else if (anp_backend_with_id((int)recorder->backend)->hides_coverage)
        *status = ANYPAPI_COVERAGE_UNKNOWN;
    else
        *status = ANYPAPI_SCALED;
    return filled;
}

static void describe_call(const struct anp_recorder *recorder, struct anp_path *path,
                          anypapi_call *call)
{
    const char *name = keep_name(path);
    const size_t count = recorder->profile->about.event_count;
    const int64_t *now = recorder->now;
    int64_t *counts = recorder->reported;
    uint32_t *statuses = recorder->statuses + count;

    for (size_t i = 0, column = 1; i < count; i++) {
        if (recorder->statuses[i] == ANYPAPI_UNAVAILABLE) {
            counts[i] = counts[count + i] = ANYPAPI_NO_COUNT;
            statuses[i] = ANYPAPI_UNAVAILABLE;
            continue;
        }

        const int64_t taken = count_with_status(recorder, path, column, &statuses[i]);
        counts[i] = anp_public_count(taken);
        counts[count + i] = taken == ANP_MISSING ? ANYPAPI_NO_COUNT : now[column];
        column++;
    }

    const size_t enabled = anp_enabled_column(recorder);
    const int64_t running = anp_profile_multiplexes(recorder->profile)
                                ? anp_minus(now[enabled], path->start[enabled])
                                : ANP_MISSING;
    (void)export_call(call, &(anypapi_call){0, path->depth, now[0] - path->start[0],
                                            name ? name : "", counts, counts + count, statuses,
                                            running == ANP_MISSING ? 0 : running});
}

/* For the hot path, where each event has a column and every reading is there. */
ANP_ALWAYS_INLINE void describe_whole_call(const struct anp_recorder *recorder,
                                           const struct anp_path *path, anypapi_call *call)
{
    const int64_t *now = recorder->now;
    const int64_t *start = path->start;
    int64_t *counts = recorder->reported;

    for (size_t column = recorder->column_count - 1; column > 0; column--)
        counts[column - 1] = minus(now[column], start[column], false);
    *call = (anypapi_call){sizeof *call, path->depth, now[0] - start[0],  path->kept_name,
                           counts,       now + 1,     recorder->statuses, 0};
}

static int fail_without_counts(const struct anp_recorder *recorder)
{
    return anp_fail_signal_safe(recorder->error, NULL,
                                recorder->reason ? recorder->reason : "the region has no counts.");
}

static int check_counts(const struct anp_recorder *recorder, const struct anp_path *path)
{
    if (recorder->column_count == 1 ||
        (path->start[1] != ANP_MISSING && recorder->now[1] != ANP_MISSING))
        return 0;
    return fail_without_counts(recorder);
}

static int fail_not_open(const struct anp_recorder *recorder, const char *name)
{
    sigset_t mask;

    anp_pause_marks(&mask);
    if (!recorder->current->parent)
        (void)anp_fail(ANYPAPI_EINVAL, "no region \"%.*s\" is open in this thread. Begin it first.",
                       ANYPAPI_MAX_NAME, name);
    else
        (void)anp_fail(ANYPAPI_EINVAL,
                       "no region \"%.*s\" is open in this thread. The innermost one is \"%s\".",
                       ANYPAPI_MAX_NAME, name, recorder->current->name);
    anp_resume_marks(&mask);
    return ANYPAPI_EINVAL;
}

/* A forked child may end what its parent began. The call is the parent's to report. */
static int end_unopened(struct anp_recorder *recorder, const char *name)
{
    for (const struct anp_path *path = recorder->inherited; path && path->parent;
         path = path->parent) {
        if (strcmp(path->name, name) == 0) {
            recorder->inherited = path->parent;
            return 0;
        }
    }
    ANP_SET(recorder->stray_ends, ANP_GET(recorder->stray_ends) + 1);
    return fail_not_open(recorder, name);
}

/* Drops the calls still open inside `outer`. What ended in them stays out of its self counts. */
static void abandon_inside(struct anp_recorder *recorder, const struct anp_path *outer)
{
    for (struct anp_path *path = recorder->current; path != outer; path = path->parent) {
        ANP_SET(path->items, anp_items_of_ended_calls(path, ANP_GET(path->version)));
        for (size_t i = 0; i < recorder->column_count; i++) {
            struct anp_path_column *column = &path->columns[i];
            struct anp_path_column *above = &path->parent->columns[i];
            const struct anp_path_sums *sums = anp_sums_of(path, i);
            const int64_t before = anp_minus(ANP_GET(sums->inclusive), ANP_GET(sums->self));

            above->inner = anp_plus(above->inner, anp_minus(column->inner, before));
            column->inner = before;
        }
    }
}

/* True if the end belongs to a begin that failed. */
static bool ends_unrecorded(struct anp_recorder *recorder, const char *name, bool is_open)
{
    const bool swallowed = !is_open || recorder->unrecorded_names & name_bit(name);

    recorder->unrecorded = swallowed ? recorder->unrecorded - 1 : 0;
    if (recorder->unrecorded == 0) {
        recorder->unrecorded_names = 0;
        anp_choose_hot_path(recorder);
    }
    return swallowed;
}

/* The message allocates, and a mark in there would overwrite the arrays of the caller's call. */
static int fail_unfinished(const char *inner, const char *outer)
{
    sigset_t mask;

    anp_pause_marks(&mask);
    (void)anp_fail(ANYPAPI_EINVAL,
                   "the region \"%s\" had no end when \"%s\" around it ended, so that call is not "
                   "counted.",
                   inner, outer);
    anp_resume_marks(&mask);
    return ANYPAPI_EINVAL;
}

/* `recorder->now` holds the reading. */
static int end_slow_path(struct anp_recorder *recorder, const char *name, anypapi_call *call)
{
    const struct anp_path *innermost = recorder->current;
    struct anp_path *path = open_path(recorder, name);

    look_around_if_due(recorder, recorder->now[0]);
    if (recorder->unrecorded && ends_unrecorded(recorder, name, path != NULL))
        return fail_unrecorded();
    if (!path)
        return end_unopened(recorder, name);
    abandon_inside(recorder, path);
    if (call)
        describe_call(recorder, path, call);
    close_call(recorder, path, true);
    return innermost == path ? check_counts(recorder, path)
                             : fail_unfinished(innermost->name, name);
}

static int read_and_end(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    ANP_SIM_PAUSE_IN_SCOPE();

    if (anp_ignores_mark(ANP_END, profile))
        return export_call(call, &(anypapi_call){0});

    struct anp_recorder *recorder = prepare(profile, name, call);
    if (!recorder)
        return anypapi_last_code();
    anp_take_reading(recorder, recorder->now);
    return end_slow_path(recorder, name, call);
}

/* The hot path's read gave `result`, and that or the name is not as expected, or a look is due. */
static int end_after_surprise(struct anp_recorder *recorder, const char *name, anypapi_call *call,
                              int result)
{
    if (!name || is_the_parents(recorder))
        return read_and_end(recorder->key, name, call);
    if (result < 0)
        anp_reading_failed(recorder, result, recorder->now);
    (void)export_call(call, &(anypapi_call){0});
    return end_slow_path(recorder, name, call);
}

ANP_ALWAYS_INLINE int end(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    struct anp_recorder *recorder = hot_recorder(profile, call);

    if (ANP_UNLIKELY(!recorder))
        return read_and_end(profile, name, call);

    const int result = read_hot(recorder, anp_now(), recorder->now);
    struct anp_path *path = recorder->current;

    if (ANP_UNLIKELY(result < 0 || !has_name(path, name) ||
                     recorder->now[0] >= recorder->next_look))
        return end_after_surprise(recorder, name, call, result);
    if (call && ANP_UNLIKELY(recorder->lacks_events || !path->kept_name))
        describe_call(recorder, path, call);
    else if (call)
        describe_whole_call(recorder, path, call);
    close_call(recorder, path, false);
    return 0;
}

int anypapi_profile_end(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    return end(profile, name, call);
}

__attribute__((noinline)) static int end_by_default(const char *name)
{
    return end(NULL, name, NULL);
}

int anypapi_region_end(const char *name)
{
    return anp_regions_are_off ? 0 : end_by_default(name);
}

static int add_items(struct anp_path *path, int64_t count)
{
    const int64_t call = ANP_GET(path->version) / ANP_ONE_CALL + 1;
    const int64_t so_far = ANP_GET(path->items);

    if (count < 0 || count > INT64_MAX - so_far)
        return anp_fail_signal_safe(ANYPAPI_EINVAL, NULL,
                                    "the number of items is negative, or too large to add up.");
    if (ANP_GET(path->call_of_items) != call) {
        ANP_SET(path->earlier_items, so_far);
        atomic_store_explicit(&path->call_of_items, call, memory_order_release);
    }
    atomic_store_explicit(&path->items, so_far + count, memory_order_release);
    return 0;
}

int anypapi_profile_items(anypapi_profile *profile, int64_t count)
{
    struct anp_recorder *recorder = hot_recorder(profile, NULL);

    if (!recorder && anp_ignores_mark(ANP_OTHER_MARK, profile))
        return 0;
    if (!recorder && !(recorder = anp_recorder_for(profile)))
        return anypapi_last_code();
    if (recorder->unrecorded)
        return fail_unrecorded();
    if (recorder->current->parent)
        return add_items(recorder->current, count);
    /* In a forked child, the open call is the parent's to report. */
    if (recorder->inherited && recorder->inherited->parent)
        return 0;
    return anp_fail_signal_safe(ANYPAPI_EINVAL, NULL,
                                "no region is open in this thread. Give the items before its end.");
}

int anypapi_region_items(int64_t count)
{
    return anp_regions_are_off ? 0 : anypapi_profile_items(NULL, count);
}

int anypapi_profile_read(anypapi_profile *profile, const char *name, anypapi_call *call)
{
    ANP_SIM_PAUSE_IN_SCOPE();

    if (!call)
        return anp_fail_null("the anypapi_call");
    if (anp_ignores_mark(ANP_OTHER_MARK, profile))
        return export_call(call, &(anypapi_call){0});

    struct anp_recorder *recorder = prepare(profile, name, call);
    if (!recorder)
        return anypapi_last_code();
    anp_take_reading(recorder, recorder->now);

    struct anp_path *path = open_path(recorder, name);
    if (!path)
        return fail_not_open(recorder, name);
    if (recorder->unrecorded_names & name_bit(name))
        return fail_unrecorded();
    describe_call(recorder, path, call);
    return check_counts(recorder, path);
}

int anypapi_profile_prepare(anypapi_profile *profile, const char *name)
{
    if (anp_ignores_mark(ANP_OTHER_MARK, profile))
        return 0;

    struct anp_recorder *recorder = anp_recorder_for(profile);
    if (!recorder || (name && anp_path_prepare(recorder, name) < 0))
        return anypapi_last_code();
    anp_recorder_start(recorder);
    if (recorder->set)
        anp_expect_readings(recorder);
    anp_look_around(recorder);
    return recorder->set || recorder->column_count == 1 ? 0 : fail_without_counts(recorder);
}
