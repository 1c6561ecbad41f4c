/* Makes a recorder at a thread's first region, and handles the thread's exit and fork. */
#include "lib/regions/recorder.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/thread.h"
#include "lib/report/off_switch.h"
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static ANP_THREAD_LOCAL int exits; /* how often the exit hook has run */

/* In a forked child: the recorders of the thread that forked, and every copy of a profile. */
static struct anp_recorder *forking_thread_recorders;
static anypapi_profile *inherited_profiles;

static void free_contents(struct anp_recorder *recorder)
{
    anp_free_lookups(recorder);
    for (struct anp_path *path = recorder->root, *next; path; path = next) {
        next = ANP_GET(path->next);
        free(path);
    }
    free(recorder->now);
    free(recorder->covered);
    free(recorder->statuses);
}

void anp_recorder_remove(struct anp_recorder *recorder)
{
    sigset_t mask;

    anp_begin_change(&mask);
    *recorder->link = recorder->next;
    if (recorder->next)
        recorder->next->link = recorder->link;
    else
        recorder->profile->last_recorder = recorder->link;
    anp_end_change(&mask);
    anp_recorder_stop(recorder);
    free_contents(recorder);
    recorder->profile = NULL;
    /* A later profile may get the same address, and must not find this. */
    ANP_SET(recorder->key, recorder);
    if (recorder->exited)
        free(recorder);
}

/* Under the lock. Only the thread itself may change its list. */
static void drop_empty_recorders(void)
{
    for (struct anp_recorder **link = &anp_recorders, *each; (each = *link);) {
        if (each->profile) {
            link = &each->next_in_thread;
        } else {
            *link = each->next_in_thread;
            free(each);
        }
    }
}

static void retire(struct anp_recorder *recorder)
{
    anypapi_profile *profile = recorder->profile;
    sigset_t mask;

    anp_recorder_stop(recorder);
    anp_free_lookups(recorder);
    anp_begin_change(&mask);
    profile->exited_cpu_ns += anp_cpu_time(recorder->cpu_clock);
    recorder->lifetime.last = anp_microseconds_since_1970();
    recorder->exited = true;
    if (recorder->is_outdated ||
        (profile->exited >= ANP_EXITED_THREADS_KEPT && anp_fold_thread(profile, recorder)))
        anp_recorder_remove(recorder);
    else
        profile->exited++;
    anp_end_change(&mask);
}

/* The totals stay. A region in a later destructor of this thread gets a new recorder. */
static void at_thread_exit(void)
{
    sigset_t mask;

    exits++;
    if (!anp_recorders)
        return;
    anp_pause_marks(&mask);
    anp_lock();
    drop_empty_recorders();
    for (struct anp_recorder *each; (each = anp_recorders);) {
        anp_recorders = each->next_in_thread;
        retire(each);
    }
    anp_unlock();
    anp_resume_marks(&mask);
}

/* Each thread's next mark leaves the hot path, to tell the child that its copy is out of date. */
static void before_fork(void)
{
    anp_note_fork();
    for (const anypapi_profile *profile = anp_profiles; profile; profile = profile->next) {
        for (struct anp_recorder *each = profile->recorders; each; each = each->next) {
            atomic_store(&each->has_forked, true);
            atomic_store(&each->hot_path, false);
        }
    }
}

/* Nothing of it is freed, as other threads may have been halfway through a change. */
static void set_aside(anypapi_profile *profile)
{
    anypapi_profile *copy = malloc(sizeof *copy);

    if (!copy)
        return;
    *copy = *profile;
    copy->parent = anp_parent_at_fork();
    copy->next = inherited_profiles;
    profile->inherited = inherited_profiles = copy;
}

static void in_forked_child(void)
{
    for (anypapi_profile *profile = anp_profiles; profile; profile = profile->next) {
        if (profile->recorders || profile->folded.members[ANP_THREADS] > 0)
            set_aside(profile);
        profile->recorders = NULL;
        profile->last_recorder = &profile->recorders;
        profile->exited = 0;
        profile->exited_cpu_ns = 0;
        profile->has_begun = profile->has_results = false;
        profile->output.marker[0] = profile->output.written[0] = '\0';
        profile->output.hold = NULL;
        profile->about.process = getpid();
        if (profile->about.process_scope)
            profile->options.target_id = getpid();
        anp_summary_init(&profile->folded);
    }
    if (anp_recorders)
        forking_thread_recorders = anp_recorders;
    anp_recorders = anp_hot_recorders = NULL;
}

bool anp_regions_are_off;

ANP_AT_LOAD(2) static void set_up(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, in_forked_child, before_fork, NULL};

    anp_add_thread_hooks(&hooks);
    anp_regions_are_off = anp_regions_are_switched_off();
}

/* Touched now, so that its page faults fall in no region. */
static void *allocate(size_t count, size_t size)
{
    void *memory = malloc(count * size);

    if (memory)
        explicit_bzero(memory, count * size);
    return memory;
}

static size_t find_clock_column(const anypapi_results *about)
{
    /* The clock of several threads runs faster than time. */
    for (size_t i = 0, column = 0; !about->process_scope && i < about->event_count; i++) {
        const anypapi_count_info *event = &about->events[i];

        if (event->status == ANYPAPI_UNAVAILABLE)
            continue;
        column++;
        if (event->terms == 1 && strcmp(event->unit, "ns") == 0)
            return column;
    }
    return 0;
}

static struct anp_recorder *new_recorder(anypapi_profile *profile)
{
    const size_t events = profile->countable_count;
    const size_t columns = (1 + events) * (anp_profile_multiplexes(profile) ? 2 : 1);
    struct anp_recorder *recorder = anp_thread_self() ? allocate(1, sizeof *recorder) : NULL;

    if (!recorder)
        return NULL;
    recorder->profile = profile;
    recorder->column_count = columns;
    recorder->clock_column = find_clock_column(&profile->about);
    recorder->lifetime.first = anp_microseconds_since_1970();
    recorder->thread_id = anp_local.thread->id;
    (void)pthread_getcpuclockid(pthread_self(), &recorder->cpu_clock);
    recorder->recent = allocate(ANP_RECENT_PATHS, sizeof(void *));
    recorder->now = allocate(2 * (columns + profile->about.event_count), sizeof(int64_t));
    recorder->covered = allocate(events + 1, sizeof *recorder->covered);
    recorder->statuses = allocate(2 * profile->about.event_count + 1, sizeof(uint32_t));
    recorder->root = recorder->current = recorder->newest = anp_path_new(recorder, "");
    if (!recorder->recent || !recorder->now || !recorder->covered || !recorder->statuses ||
        !recorder->root) {
        free_contents(recorder);
        free(recorder);
        return NULL;
    }
    recorder->lacks_events = events < profile->about.event_count;
    recorder->sums = recorder->now + columns;
    recorder->reported = recorder->sums + columns;
    for (size_t i = 0; i < profile->about.event_count; i++)
        recorder->statuses[i] = profile->about.events[i].status == ANYPAPI_UNAVAILABLE
                                    ? ANYPAPI_UNAVAILABLE
                                    : anp_whole_status(profile);
    return recorder;
}

static int add_recorder(anypapi_profile *key)
{
    anypapi_profile *profile = anp_profile_or_default(key);

    if (!profile)
        return anypapi_last_code();

    struct anp_recorder *recorder = new_recorder(profile);
    if (!recorder)
        return anp_fail_memory();
    drop_empty_recorders();
    anp_clock_prepare();

    const struct anp_recorder *parents = anp_find_recorder(forking_thread_recorders, key);
    if (parents && recorder->thread_id == getpid())
        recorder->inherited = parents->current;
    recorder->key = key;
    recorder->next_in_thread = anp_recorders;

    sigset_t mask;
    anp_begin_change(&mask);
    recorder->link = profile->last_recorder;
    anp_recorders = *profile->last_recorder = recorder;
    profile->last_recorder = &recorder->next;
    anp_end_change(&mask);
    return 0;
}

struct anp_recorder *anp_recorder_for(anypapi_profile *key)
{
    struct anp_recorder *recorder = anp_find_recorder(anp_recorders, key);
    sigset_t mask;

    if (recorder && recorder->has_forked) {
        recorder->has_forked = false;
        anp_note_mark();
        anp_choose_hot_path(recorder);
    }
    if (recorder && recorder->is_outdated)
        anp_recorder_clear(recorder);
    if (recorder)
        return recorder;
    if (exits >= ANP_EXIT_HOOK_RUNS) {
        (void)anp_fail_signal_safe(ANYPAPI_ESTOPPED, NULL,
                                   "the thread has exited, so its regions are not recorded.");
        return NULL;
    }
    anp_pause_marks(&mask);

    const struct anp_failure earlier = anp_enter();
    recorder = anp_leave(earlier, add_recorder(key)) < 0 ? NULL : anp_recorders;
    anp_resume_marks(&mask);
    return recorder;
}
