/* The threads that use PAPI_hl_*: their first begin, their exit, a fork, and the process's end. */
#include "hl.h"
#include "lib/base/lock.h"
#include "lib/base/thread.h"
#include "lib/report/model.h"
#include <pthread.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 2 };

struct anpd_hl_settings anpd_hl_settings;
ANP_THREAD_LOCAL struct anpd_hl_thread *anpd_hl_own;

/* Not anp_lock(), as reading the settings may wait for the dynamic loader. */
static pthread_mutex_t configuring = PTHREAD_MUTEX_INITIALIZER;
static _Atomic enum { UNREAD, USABLE, UNUSABLE } settings_state;
static atomic_int settings_error; /* why they are unusable or, for want of memory, still unread */
static struct anpd_hl_threads threads = {.end = &threads.oldest};
static ANP_THREAD_LOCAL int exits; /* how often the exit hook has run */

static void free_thread(struct anpd_hl_thread *thread)
{
    anpd_spool_free(&thread->spool);
    free(thread->frames);
    free(thread);
}

static bool init_spool(struct anpd_spool *spool)
{
    return anpd_spool_init(spool, ANPD_HL_WORDS(&anpd_hl_settings) * sizeof(int64_t),
                           anpd_hl_settings.base);
}

/* False without memory. */
static bool archive(struct anpd_hl_thread *thread)
{
    int64_t buffer[ANPD_HL_WORDS(&anpd_hl_settings)];
    struct anpd_hl_record *heading = memset(buffer, 0, sizeof buffer);

    if (!threads.archive.window && !init_spool(&threads.archive))
        return false;
    atomic_init(&heading->kind, ANPD_HL_THREAD);
    heading->number = thread->number;
    anpd_spool_append(&threads.archive, heading);
    for (int64_t i = 0; i < anpd_spool_count(&thread->spool); i++)
        anpd_spool_append(&threads.archive, anpd_spool_load(&thread->spool, i, buffer));
    if (thread->spool.error)
        threads.archive.error = thread->spool.error;
    return true;
}

static void retire(struct anpd_hl_thread *thread)
{
    if (threads.exited++ < ANP_EXITED_THREADS_KEPT || !archive(thread)) {
        anpd_spool_shrink(&thread->spool);
        free(thread->frames);
        thread->frames = NULL;
        return;
    }
    threads.archived = anpd_spool_count(&threads.archive);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    else
        threads.end = thread->link;
    free_thread(thread);
}

static void at_thread_exit(void)
{
    sigset_t mask;

    exits++;
    if (!anpd_hl_own)
        return;
    anp_lock();
    anp_begin_change(&mask);
    retire(anpd_hl_own);
    anpd_hl_own = NULL;
    anp_end_change(&mask);
    anp_unlock();
}

/* The parent's records stay, as a daemon must write them. */
static void in_forked_child(void)
{
    pthread_mutex_init(&configuring, NULL);
    anpd_spool_file_close();
    anpd_hl_own = NULL;
    if (threads.count == 0)
        return;

    struct anpd_hl_threads *copy = malloc(sizeof *copy);
    if (copy) {
        *copy = threads;
        copy->parent = anp_parent_at_fork();
    }
    threads = (struct anpd_hl_threads){.end = &threads.oldest};
    threads.inherited = copy;
}

ANP_AT_LOAD(4) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, .in_child = in_forked_child};

    anp_add_thread_hooks(&hooks);
}

static bool save_results(void)
{
    for (struct anpd_hl_threads *copy = threads.inherited; copy; copy = copy->inherited)
        if (anp_take_over_output(&copy->parent, &copy->output))
            anpd_hl_save(&anpd_hl_settings, copy);
    if (threads.count == 0)
        return false;
    anpd_hl_save(&anpd_hl_settings, &threads);
    return threads.write_error || anpd_hl_settings.verbose || anpd_hl_settings.report;
}

static void print_results(void)
{
    if (threads.count > 0)
        anpd_hl_print(&anpd_hl_settings, &threads);
}

bool anpd_hl_is_in_use(void)
{
    return settings_state == USABLE;
}

/* The first thread to finish decides. */
static void read_settings(void)
{
    struct anpd_hl_settings settings;
    int outcome = anpd_init_implicitly();

    if (outcome == PAPI_OK)
        outcome = anpd_hl_configure(&settings);
    anp_lock();

    const bool is_first = settings_state == UNREAD;
    if (is_first && outcome == PAPI_OK) {
        anpd_hl_settings = settings;
        anpd_hl_move_aside(&anpd_hl_settings);
    } else if (outcome == PAPI_OK) {
        anpd_hl_clear_settings(&settings);
    }
    if (is_first)
        settings_error = outcome;
    if (is_first && outcome != PAPI_ENOMEM)
        settings_state = outcome == PAPI_OK ? USABLE : UNUSABLE;
    anp_unlock();
}

/* Threads take turns so that a wrong setting is reported once. But the one whose turn it is may be
 * waiting for the loader, and this one be in a constructor, so it does not wait for ever. */
static int configure(void)
{
    struct timespec until;
    int cancel_state;

    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_sec += PATIENCE_SECONDS;

    const bool has_turn = pthread_mutex_timedlock(&configuring, &until) == 0;
    if (settings_state == UNREAD)
        read_settings();
    if (has_turn)
        pthread_mutex_unlock(&configuring);
    pthread_setcancelstate(cancel_state, NULL);
    return settings_error;
}

static int add_thread(void)
{
    static struct anp_ending ending = {save_results, .print = print_results};
    sigset_t mask;
    const size_t frames_size = (ANYPAPI_MAX_REGION_DEPTH + 1) * sizeof(struct anpd_hl_frame);
    /* The thread's own record brings the exit hook. */
    struct anpd_hl_thread *thread = anp_thread_self() ? calloc(1, sizeof *thread) : NULL;

    if (!thread)
        return anpd_fail_memory();
    thread->frames = malloc(frames_size);
    if (!thread->frames || !init_spool(&thread->spool)) {
        free_thread(thread);
        return anpd_fail_memory();
    }
    explicit_bzero(thread->frames, frames_size);
    thread->frames[0].number = -1;
    anp_lock();
    anp_write_at_end(&ending);
    anp_begin_change(&mask);
    if (threads.count == 0) {
        threads.process = getpid();
        anpd_hl_leave_marker(&anpd_hl_settings, &threads);
    }
    thread->number = threads.count++;
    thread->link = threads.end;
    anpd_hl_own = *threads.end = thread;
    threads.end = &thread->next;
    anp_end_change(&mask);
    anp_unlock();
    return PAPI_OK;
}

int anpd_hl_add_thread(void)
{
    sigset_t mask;

    if (settings_state == UNUSABLE)
        return settings_error;
    if (exits >= ANP_EXIT_HOOK_RUNS)
        return PAPI_EMISC;
    anp_block_signals(&mask);

    int result = settings_state == USABLE ? PAPI_OK : configure();
    if (result == PAPI_OK)
        result = add_thread();
    anp_unblock_signals(&mask);
    return result;
}
