/* Starting any set on the perf backend. */
#include "backends/perf/attr.h"
#include "backends/perf/counters.h"
#include "backends/perf/software.h"
#include "backends/perf/syscalls.h"
#include "lib/base/error.h"
#include "lib/base/lock.h"
#include "lib/base/tasks.h"
#include "lib/base/thread.h"
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static int give_up(struct anp_perf *perf, int result)
{
    perf->state = ANP_GROUPS_DISABLED;
    (void)anp_perf_switch(perf, false);
    return result;
}

static int fail_counters_taken(struct anp_perf *perf, const struct anp_group_list *list)
{
    return give_up(
        perf, anp_fail_signal_safe(ANYPAPI_ECONFLICT, list->first_term->name,
                                   "other running sets or programs leave too few counters for its "
                                   "set. Stop one, or turn on multiplexing (ANYPAPI_MULTIPLEX)."));
}

static bool got_counters(const struct anp_group_list *list)
{
    struct anp_times times = {0};

    /* Its thread may be elsewhere now. A read shows whether it has found no counter. */
    if (anp_follows_on_one_cpu(list->groups))
        return true;
    if (anp_group_is_mapped(&list->groups[0]) && list->groups[0].members[0].page->index)
        return true;
    for (uint32_t k = 0; k < list->group_count; k++) {
        uint64_t values[ANP_READ_HEADER + list->groups[k].count];
        const int result =
            list->groups[k].count ? anp_group_read(&list->groups[k], values) : -ESRCH;

        /* A read will report any other failure. */
        if (result < 0)
            return result != ANP_EVICTED;
        times.enabled += values[ANP_READ_ENABLED];
        times.running += values[ANP_READ_RUNNING];
    }
    return times.enabled - times.running == list->base.times.enabled - list->base.times.running;
}

int anp_perf_confirm_start(struct anp_perf *perf)
{
    for (uint32_t i = 0; !perf->request.multiplex && i < perf->list_count; i++) {
        const struct anp_group_list *list = &perf->lists[i];

        if (list->hardware && list->kinds == 1 && !got_counters(list))
            return fail_counters_taken(perf, list);
    }
    return 0;
}

/* Opening an event on a thread takes the mutex that the thread holds while it copies its events to
 * a child. Before Linux 6.2, hardware and software events have a mutex each. */
static void wait_for_copying(const struct anp_perf *perf, pid_t thread)
{
    const struct anp_request request = {.cpu = -1, .multiplex = true};

    for (int hardware = 0; hardware <= perf->head.uses_hardware; hardware++) {
        struct perf_event_attr attr = anp_timekeeper_attr(&request, &(struct anp_group){.cpu = -1});

        attr.disabled = 1;
        if (!hardware) {
            attr.type = PERF_TYPE_SOFTWARE;
            attr.config = PERF_COUNT_SW_DUMMY;
        }

        const int fd = anp_sys_open(&attr, thread, -1, -1, ANP_CLOSED_AT_ONCE);
        if (fd >= 0)
            anp_sys_close(fd);
    }
}

static int by_id(const void *left, const void *right)
{
    return *(const pid_t *)left - *(const pid_t *)right;
}

/* Without the list, a start waits for every thread. */
void anp_perf_note_older_threads(struct anp_perf *perf)
{
    const int count = anp_list_threads(perf->request.process, &perf->older_threads);

    perf->older_count = count > 0 ? (size_t)count : 0;
    if (count > 0)
        qsort(perf->older_threads, perf->older_count, sizeof(pid_t), by_id);
}

static bool is_in_sorted(pid_t thread, const pid_t *sorted, size_t count)
{
    return count > 0 && bsearch(&thread, sorted, count, sizeof thread, by_id);
}

/* Sets that have just been enabled. */
struct starts {
    struct anp_perf **sets; /* those whose children may have missed that */
    size_t count;
    pid_t *sleepers; /* the other sets' threads, sorted */
    size_t sleeper_count;
};

/* A thread that has not run since it got its counters has made no child with them. */
static bool has_slept_throughout(const struct anp_perf *perf)
{
    return perf->request.by_id && anp_watch_shows_no_run(perf->request.watch);
}

/* Returns how many threads it waited for, or a negative errno. Sets that follow each other often
 * count threads of one process, which is then gone through once. */
static int wait_for_threads(const struct starts *starts)
{
    pid_t *threads = NULL;
    int listed = 0;
    int others = 0;

    anp_lock();

    const pid_t caller = anp_caller_id();
    for (size_t i = 0; i < starts->count && (listed >= 0 || listed == -ENOENT); i++) {
        const struct anp_perf *perf = starts->sets[i];

        if (listed > 0 && is_in_sorted(perf->request.process, threads, (size_t)listed))
            continue;
        free(threads);
        listed = anp_list_threads(perf->request.process, &threads);
        for (int k = 0; k < listed; k++) {
            /* An older thread has no copy of the counters, and so passes none on. */
            if (threads[k] == caller ||
                is_in_sorted(threads[k], perf->older_threads, perf->older_count) ||
                is_in_sorted(threads[k], starts->sleepers, starts->sleeper_count))
                continue;
            wait_for_copying(perf, threads[k]);
            others++;
        }
    }
    anp_unlock();
    free(threads);
    return listed < 0 && listed != -ENOENT ? listed : others;
}

static int enable_all(struct anp_perf *const *all, size_t count)
{
    int result = 0;

    for (size_t i = 0; result == 0 && i < count; i++) {
        all[i]->state = ANP_GROUPS_ENABLED;
        result = anp_perf_switch(all[i], true);
    }
    return result;
}

static bool may_count_other_processes(const struct anp_request *request)
{
    siginfo_t child;

    return request->inherit && !request->counts_caller &&
           (request->process != getpid() ||
            waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0);
}

/*
 * A child that is being made during the enable copies the counters as disabled, and may then swap
 * them with its parent's. Once it is complete, another enable reaches it. It may itself be making
 * a child by then, hence the rounds. The kernel does not list a process's descendants, so for
 * those the waits outlast a time slice.
 */
static int enable_unfinished_children(const struct starts *starts)
{
    static const long waits_ns[] = {500000, 2500000, 9000000};
    bool has_unlisted = false;
    int result = 0;

    for (size_t i = 0; !has_unlisted && i < starts->count; i++)
        has_unlisted = may_count_other_processes(&starts->sets[i]->request);
    for (size_t i = 0; result == 0 && i < ANP_LENGTH(waits_ns); i++) {
        result = wait_for_threads(starts);
        if (result < 0 || (result == 0 && !has_unlisted))
            break;
        if (has_unlisted)
            (void)nanosleep(&(struct timespec){.tv_nsec = waits_ns[i]}, NULL);
        result = enable_all(starts->sets, starts->count);
    }
    return result;
}

static bool may_have_unfinished_children(const struct anp_perf *perf)
{
    return (perf->request.inherit || perf->request.whole_process) && !perf->awaits_exec &&
           !anp_in_callback();
}

/* A failure leaves each start to do the same for itself, and to report it. */
void anp_perf_prepare_starts(struct anp_counters *const *counters, size_t count)
{
    struct starts starts = {.sets = calloc(count, sizeof(struct anp_perf *)),
                            .sleepers = calloc(count, sizeof(pid_t))};
    size_t enabled = 0;

    for (size_t i = 0; starts.sets && starts.sleepers && i < count; i++) {
        struct anp_perf *perf = anp_perf_of(counters[i]);

        if (may_have_unfinished_children(perf) && !perf->request.counts_caller &&
            anp_perf_check(perf) == 0 && enable_all(&perf, 1) == 0)
            starts.sets[enabled++] = perf;
    }
    for (size_t i = 0; i < enabled; i++) {
        struct anp_perf *perf = starts.sets[i];

        perf->has_reached_children = has_slept_throughout(perf);
        if (perf->has_reached_children)
            starts.sleepers[starts.sleeper_count++] = perf->request.threads[0];
        else
            starts.sets[starts.count++] = perf;
    }
    if (starts.count > 0) {
        qsort(starts.sleepers, starts.sleeper_count, sizeof(pid_t), by_id);
        if (enable_unfinished_children(&starts) == 0)
            for (size_t i = 0; i < starts.count; i++)
                starts.sets[i]->has_reached_children = true;
    }
    free(starts.sets);
    free(starts.sleepers);
}

/* An evicted group cannot be read until it has been enabled. */
static int take_base_after_eviction(struct anp_perf *perf)
{
    int result = anp_perf_switch(perf, true);

    if (result == 0)
        result = anp_perf_switch(perf, false);
    return result == 0 ? anp_perf_take_base(perf, ANP_OWNER_BY_CALLS) : result;
}

int anp_perf_start(struct anp_counters *counters)
{
    struct anp_perf *perf = anp_perf_of(counters);
    const bool parked = perf->parks && perf->state == ANP_GROUPS_ENABLED;
    const bool has_unfinished_children = may_have_unfinished_children(perf);
    const bool base_comes_last = parked || perf->weighs_times || has_unfinished_children;
    const bool is_prepared = perf->has_reached_children;
    int result = anp_perf_check(perf);

    perf->has_reached_children = false;
    /* A mapped clock may have run on for a moment after the program's prctl(). */
    if (perf->software) {
        anp_software_drop_baseline(perf->software);
        perf->software->clock = 0;
    }
    if (result == 0 && !base_comes_last)
        result = anp_perf_take_base(perf, ANP_OWNER_BY_CALLS);
    if (result == ANP_EVICTED)
        result = take_base_after_eviction(perf);
    if (result == 0) {
        perf->state = ANP_GROUPS_ENABLED;
        result = anp_perf_enable_all(perf);
    }
    if (result == 0 && base_comes_last) {
        if (has_unfinished_children && !is_prepared)
            result = enable_unfinished_children(&(struct starts){.sets = &perf, .count = 1});
        if (result == 0)
            result = anp_perf_take_base(perf, parked ? ANP_OWNER_BY_PAGES : ANP_OWNER_BY_CALLS);
    }
    if (ANP_LIKELY(result == 0)) {
        perf->evicted = NULL;
        perf->pages_were_wrong = false;
        counters->lacks_exec = perf->awaits_exec;
        return perf->head.uses_hardware ? anp_perf_confirm_start(perf) : 0;
    }
    if (result == ANP_EVICTED && perf->evicted)
        return fail_counters_taken(perf, perf->evicted);
    return give_up(perf, anp_perf_fail(perf, result));
}
