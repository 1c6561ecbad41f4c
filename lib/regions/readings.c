/* A recorder's set, and reading it off the hot path: when it is multiplexed, failed or absent. */
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/metrics/counts.h"
#include "lib/regions/recorder.h"
#include "lib/set/options.h"
#include "lib/set/set.h"
#include <string.h>
#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define HAS_HAD_THREADS (!__libc_single_threaded)
#else
#define HAS_HAD_THREADS true
#endif

/* A thread without counters tries again after this many times as long as its last try took. */
enum { RETRY_FACTOR = 100 };

enum { TIMED_READINGS = 3 };

/* Looks at other threads are at least this far apart, and take at most this part of the time. */
enum { LOOK_INTERVAL_NS = 1000000, LOOK_FACTOR = 500 };

int64_t anp_cpu_time(clockid_t clock)
{
    struct timespec time = {0};

    (void)clock_gettime(clock, &time);
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

/* Since the last look there has been the stretch that this mark ends, and less than an interval
 * before it. So long regions are measured, and short ones sampled. */
void anp_look_around(struct anp_recorder *recorder)
{
    const anypapi_results *about = &recorder->profile->about;
    const int64_t began = anp_now();

    recorder->next_look =
        about->process_scope || about->untimed ? INT64_MAX : began + LOOK_INTERVAL_NS;
    if (recorder->next_look == INT64_MAX || !HAS_HAD_THREADS)
        return;

    const int64_t own = anp_cpu_time(CLOCK_THREAD_CPUTIME_ID);
    const int64_t others = anp_cpu_time(CLOCK_PROCESS_CPUTIME_ID) - own;
    for (struct anp_path *path = recorder->current; path->parent; path = path->parent)
        ANP_SET(path->others_ns, ANP_GET(path->others_ns) + others - recorder->others_ns);
    recorder->others_ns = others;

    /* In CPU time, which a wait for the CPU does not lengthen. */
    const int64_t taken = anp_cpu_time(CLOCK_THREAD_CPUTIME_ID) - own;
    if (LOOK_FACTOR * taken > LOOK_INTERVAL_NS)
        recorder->next_look = began + LOOK_FACTOR * taken;
}

static void clear_counts(const struct anp_recorder *recorder, int64_t *values)
{
    for (size_t i = 1; i < recorder->column_count; i++)
        values[i] = ANP_MISSING;
}

/* With the marks paused. */
static void invalidate_open_calls(struct anp_recorder *recorder, int error, uint32_t status,
                                  const char *reason)
{
    recorder->hot_path = false;
    recorder->error = error;
    for (struct anp_path *path = recorder->current; path->parent; path = path->parent)
        clear_counts(recorder, path->start);
    if (recorder->reason)
        return;

    const char *kept = anp_keep_name(reason);
    sigset_t mask;

    anp_lock();
    anp_begin_change(&mask);
    recorder->status = status;
    recorder->reason = kept;
    anp_end_change(&mask);
    anp_unlock();
}

/*
 * The difference of two estimates since the start would give a region the rate of what ran before
 * it. So each interval between two readings is estimated by itself.
 */
static int read_multiplexed(struct anp_recorder *recorder, int64_t *values)
{
    const size_t events = recorder->profile->countable_count;
    int64_t *sums = recorder->sums;
    int64_t *counts = memset(values + 1, 0, events * sizeof *values);

    if (recorder->summing)
        return anp_fail_signal_safe(ANYPAPI_ELOST, NULL,
                                    "a signal handler left a begin or an end by longjmp.");
    recorder->summing = true;

    const int result = anypapi_accumulate(recorder->set, counts);
    if (result < 0)
        return result;

    /* PAPI gives no times, and an estimate for every interval. */
    const int64_t enabled = recorder->set->binding.backend->hides_coverage
                                ? values[0] - sums[0]
                                : (int64_t)anp_tally_time_enabled(recorder->set);
    for (size_t i = 0; i < events; i++) {
        double coverage;

        if (!anp_status_has_count((uint32_t)anp_tally_status(recorder->set, i, &coverage))) {
            sums[1 + events + i] += enabled;
            continue;
        }
        sums[1 + i] += counts[i];
        ANP_SET(recorder->covered[i],
                ANP_GET(recorder->covered[i]) + (int64_t)((double)enabled * coverage));
    }
    /* Time without a turn is a gap of this interval, and must not be owed to the next. */
    anp_tally_clear(recorder->set);
    sums[0] = values[0];
    sums[anp_enabled_column(recorder)] += enabled;
    ANP_SET(recorder->span, sums[anp_enabled_column(recorder)]);
    memcpy(values, sums, recorder->column_count * sizeof *values);
    atomic_signal_fence(memory_order_seq_cst);
    recorder->summing = false;
    return 0;
}

static int read_plainly(const struct anp_recorder *recorder, int64_t *values)
{
    const struct anp_binding *binding = &recorder->set->binding;
    const int result = anypapi_read(recorder->set, values + 1);

    for (size_t i = 0; binding->skipped && i < binding->event_count; i++)
        if (binding->events[i]->error)
            values[1 + i] = ANP_MISSING;
    return result;
}

static int read_columns(struct anp_recorder *recorder, int64_t *values)
{
    values[0] = anp_now();
    if (!recorder->set) {
        clear_counts(recorder, values);
        return 0;
    }

    const int result = anp_profile_multiplexes(recorder->profile)
                           ? read_multiplexed(recorder, values)
                           : read_plainly(recorder, values);
    if (result >= 0)
        anp_align_time(recorder, values);
    return result;
}

static anypapi_set *start_set(const anypapi_profile *profile, uint32_t more_flags)
{
    anypapi_options options = profile->options;

    options.flags |= more_flags;

    anypapi_set *set = anypapi_open(profile->countable, &options);
    if (set && anypapi_start(set) == 0)
        return set;
    anypapi_close(set);
    return NULL;
}

/* With the marks paused. */
static void open_counters(struct anp_recorder *recorder)
{
    const anypapi_profile *profile = recorder->profile;
    const int64_t began = anp_now();
    const struct anp_failure earlier = anp_enter();
    anypapi_set *set = start_set(profile, 0);

    if (!set) {
        const int error = anypapi_last_code();

        invalidate_open_calls(recorder, error, ANYPAPI_UNAVAILABLE, anypapi_last_error());
        /* The events were chosen in another thread, whose kind of core may have more. */
        if (anp_kinds_for(&profile->options) && anp_one_kind_may_help(anp_backend_at(0), error))
            set = start_set(profile, ANYPAPI_SKIP_UNAVAILABLE);
    }
    if (set) {
        sigset_t mask;

        anp_begin_change(&mask);
        recorder->set = set;
        recorder->backend = (uint32_t)anypapi_backend_of(set);
        if (recorder->status == ANYPAPI_NOT_STARTED)
            recorder->status = ANYPAPI_COUNTED;
        anp_end_change(&mask);
    }
    (void)anp_leave(earlier, 0);
    recorder->summing = false;
    recorder->sums[0] = anp_now();
    recorder->next_try = recorder->sums[0] + RETRY_FACTOR * (recorder->sums[0] - began);
    anp_choose_hot_path(recorder);
}

void anp_recorder_start(struct anp_recorder *recorder)
{
    const bool is_due = !recorder->started || (!recorder->set && anp_now() >= recorder->next_try);
    sigset_t mask;

    if (!recorder->started) {
        anp_pause_marks(&mask);
        anp_lock();
        anp_profile_prepare_output(recorder->profile);
        anp_unlock();
        anp_resume_marks(&mask);
    }
    recorder->started = true;
    if (!is_due || recorder->profile->countable_count == 0)
        return;
    anp_pause_marks(&mask);
    open_counters(recorder);
    anp_resume_marks(&mask);
    /* The first reading pages in code and data, which no region should pay for. */
    anp_time_marks(recorder);
}

void anp_time_marks(struct anp_recorder *recorder)
{
    int64_t least = INT64_MAX;

    anp_take_reading(recorder, recorder->now);
    if (recorder->profile->about.untimed)
        return;
    for (int i = 0; i < TIMED_READINGS; i++) {
        const int64_t before = recorder->now[0];

        anp_take_reading(recorder, recorder->now);
        least = recorder->now[0] - before < least ? recorder->now[0] - before : least;
    }
    ANP_SET(recorder->mark_ns, least);
}

void anp_expect_readings(struct anp_recorder *recorder)
{
    const struct anp_binding *binding = &recorder->set->binding;

    if (binding->backend->expect_reads)
        binding->backend->expect_reads(binding->counters);
    anp_time_marks(recorder);
}

static void close_counters(struct anp_recorder *recorder)
{
    anypapi_close(recorder->set);
    recorder->set = NULL;
    recorder->hot_path = false;
}

void anp_recorder_stop(struct anp_recorder *recorder)
{
    close_counters(recorder);
    recorder->started = false;
}

int anypapi_profile_release(anypapi_profile *profile)
{
    sigset_t mask;

    if (anp_ignores_mark(ANP_OTHER_MARK, profile))
        return 0;

    struct anp_recorder *recorder = anp_find_recorder(anp_recorders, profile);
    if (!recorder || !recorder->started)
        return anp_fail_signal_safe(
            ANYPAPI_ESTOPPED, NULL,
            "this thread's regions hold no counters. Begin a region first.");
    anp_pause_marks(&mask);
    if (recorder->set && recorder->current->parent)
        invalidate_open_calls(recorder, ANYPAPI_ELOST, ANYPAPI_LOST,
                              "the counters were released while a region was open.");
    anp_recorder_stop(recorder);
    anp_resume_marks(&mask);
    return 0;
}

/* A reset brings back counters that were taken away. Those that were closed, or are for other
 * cores than the thread's, must be replaced. */
static void recover(struct anp_recorder *recorder, int error, bool a_call_suffers)
{
    sigset_t mask;

    anp_pause_marks(&mask);
    if (a_call_suffers)
        invalidate_open_calls(recorder, error, ANYPAPI_LOST,
                              recorder->reason ? "" : anypapi_last_error());
    recorder->summing = false;
    if (anp_set_has_changed_kinds(recorder->set) || anypapi_reset(recorder->set) < 0) {
        close_counters(recorder);
        open_counters(recorder);
    }
    anp_resume_marks(&mask);
}

void anp_reading_failed(struct anp_recorder *recorder, int error, int64_t *values)
{
    recover(recorder, error, recorder->current->parent != NULL);
    clear_counts(recorder, values);
}

void anp_take_reading(struct anp_recorder *recorder, int64_t *values)
{
    const int result = read_columns(recorder, values);

    if (result < 0)
        anp_reading_failed(recorder, result, values);
}

void anp_first_reading_failed(struct anp_recorder *recorder, int error, int64_t *values)
{
    anp_reading_failed(recorder, error, values);

    const int result = read_columns(recorder, values);
    if (result < 0) {
        recover(recorder, result, true);
        clear_counts(recorder, values);
    }
}

void anp_take_first_reading(struct anp_recorder *recorder, int64_t *values)
{
    const int result = read_columns(recorder, values);

    if (result < 0)
        anp_first_reading_failed(recorder, result, values);
}

int64_t anp_fill_gap(int64_t count, int64_t enabled, int64_t gap)
{
    if (gap == 0 || count == ANP_MISSING)
        return count;
    if (gap == ANP_MISSING || gap >= enabled)
        return ANP_MISSING;

    const double whole = (double)count * ((double)enabled / (double)(enabled - gap));
    return whole > -0x1p63 && whole < 0x1p63 ? (int64_t)whole : ANP_MISSING;
}
