/* A recorder's set, and reading it off the hot path: when it is multiplexed, failed or absent. */
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/regions/recorder.h"
#include <string.h>

/* Below this, the kernel's shortest time slice, an event ran for all of an interval or for none. */
enum { SHORTEST_SLICE_NS = 1000000 };

static void clear_counts(const struct anp_recorder *recorder, int64_t *values)
{
    for (size_t i = 1; i < recorder->column_count; i++)
        values[i] = ANP_MISSING;
}

static void invalidate_open_calls(struct anp_recorder *recorder, int error, uint32_t status,
                                  const char *reason)
{
    recorder->hot_path = false;
    recorder->error = error;
    for (struct anp_path *path = recorder->current; path->parent; path = path->parent)
        clear_counts(recorder, path->start);
    if (recorder->reason)
        return;
    anp_lock();
    recorder->status = status;
    recorder->reason = strdup(reason);
    anp_unlock();
}

void anp_recorder_start(struct anp_recorder *recorder)
{
    const anypapi_profile *profile = recorder->profile;

    recorder->started = true;
    if (profile->countable_count == 0)
        return;

    const struct anp_failure earlier = anp_enter();
    anypapi_set *set = anypapi_open(profile->countable, &profile->options);
    if (set && anypapi_start(set) == 0) {
        recorder->set = set;
        recorder->backend = (uint32_t)anypapi_backend_of(set);
        recorder->hot_path = !recorder->error && !anp_profile_multiplexes(profile);
        if (recorder->status == ANYPAPI_NOT_STARTED)
            recorder->status = ANYPAPI_COUNTED;
    } else {
        invalidate_open_calls(recorder, anypapi_last_code(), ANYPAPI_UNAVAILABLE,
                              anypapi_last_error());
        anypapi_close(set);
    }
    (void)anp_leave(earlier, 0);
    /* The first reading pages in code and data, which no region should pay for. */
    recorder->sums[0] = anp_now();
    anp_take_reading(recorder, recorder->now);
}

void anp_recorder_stop(struct anp_recorder *recorder)
{
    anypapi_close(recorder->set);
    recorder->set = NULL;
    recorder->hot_path = recorder->started = false;
}

int anypapi_profile_release(anypapi_profile *profile)
{
    struct anp_recorder *recorder = anp_find_recorder(anp_recorders, profile);

    if (!recorder || !recorder->started)
        return anp_fail_briefly(ANYPAPI_ESTOPPED, NULL,
                                "this thread's regions hold no counters. Begin a region first.");
    if (recorder->set && recorder->current->parent)
        invalidate_open_calls(recorder, ANYPAPI_ELOST, ANYPAPI_LOST,
                              "the counters were released while a region was open.");
    anp_recorder_stop(recorder);
    return 0;
}

void anp_reading_failed(struct anp_recorder *recorder, int error, int64_t *values)
{
    invalidate_open_calls(recorder, error, ANYPAPI_LOST,
                          recorder->reason ? "" : anypapi_last_error());
    clear_counts(recorder, values);
    /* This forgets the loss, so that later calls count if the counters are back. */
    (void)anypapi_reset(recorder->set);
}

static double coverage_of(anypapi_set *set, size_t event, int64_t interval)
{
    anypapi_count_info info = {.size = sizeof info};

    if (interval < SHORTEST_SLICE_NS || anypapi_describe(set, event, &info) < 0 ||
        info.coverage < 0)
        return 1;
    return info.coverage;
}

/*
 * The difference of two estimates since the start would give a region the rate of what ran before
 * it. So each interval between two readings is estimated by itself.
 */
static int read_multiplexed(struct anp_recorder *recorder, int64_t *values)
{
    const size_t events = recorder->profile->countable_count;
    int64_t *sums = recorder->sums;
    const int64_t interval = values[0] - sums[0];
    const int result = anypapi_read(recorder->set, values + 1);

    sums[0] = values[0];
    if (result < 0)
        return result;
    ANP_SET(recorder->span, ANP_GET(recorder->span) + interval);
    for (size_t i = 0; i < events; i++) {
        if (values[1 + i] == ANYPAPI_NO_COUNT) {
            sums[1 + events + i] += interval;
            continue;
        }
        sums[1 + i] += values[1 + i];
        ANP_SET(recorder->covered[i],
                ANP_GET(recorder->covered[i]) +
                    (int64_t)((double)interval * coverage_of(recorder->set, i, interval)));
    }
    memcpy(values, sums, recorder->column_count * sizeof *values);
    return anypapi_reset(recorder->set);
}

void anp_take_reading(struct anp_recorder *recorder, int64_t *values)
{
    values[0] = anp_now();
    if (!recorder->set) {
        clear_counts(recorder, values);
        return;
    }

    const int result = anp_profile_multiplexes(recorder->profile)
                           ? read_multiplexed(recorder, values)
                           : anypapi_read(recorder->set, values + 1);
    if (result < 0)
        anp_reading_failed(recorder, result, values);
}

int64_t anp_fill_gap(int64_t count, int64_t time, int64_t gap)
{
    if (gap == 0 || count == ANP_MISSING)
        return count;
    if (gap == ANP_MISSING || gap >= time)
        return ANP_MISSING;

    const double whole = (double)count * ((double)time / (double)(time - gap));
    return whole > -0x1p63 && whole < 0x1p63 ? (int64_t)whole : ANP_MISSING;
}
