/* PAPI_hl_*. */
#include "hl.h"
#include "lib/base/thread.h"
#include "lib/report/output.h"
#include <stdlib.h>

/* A region that is open. A thread has one for each depth. */
struct anpd_hl_frame {
    int64_t record, last_read; /* indexes in the spool */
    int64_t number, cycles;
};

static struct anpd_hl_settings settings;
static int configured;
static atomic_bool in_use;
static ANP_THREAD_LOCAL struct anpd_hl_thread *own;
static _Atomic(struct anpd_hl_thread *) newest;

/* In a forked child, the parent's threads. One may be half changed, so they are never freed. */
static struct anpd_hl_thread *inherited;

static void at_thread_exit(void)
{
    struct anpd_hl_thread *thread = own;

    if (!thread)
        return;
    own = NULL;
    pthread_mutex_lock(&thread->mutex);
    anpd_spool_shrink(&thread->spool);
    pthread_mutex_unlock(&thread->mutex);
    free(thread->frames);
    thread->frames = NULL;
}

static void in_forked_child(void)
{
    struct anpd_hl_thread *first = atomic_exchange(&newest, NULL);
    struct anpd_hl_thread **link = &first;

    for (; *link; link = &(*link)->older)
        anpd_spool_disown(&(*link)->spool);
    *link = inherited;
    inherited = first;
    own = NULL;
}

ANP_AT_LOAD(4) static void add_hooks(void)
{
    static struct anp_thread_hooks hooks = {at_thread_exit, in_forked_child, NULL};

    anp_add_thread_hooks(&hooks);
}

static void configure(void)
{
    configured = anpd_init_implicitly();
    if (configured == PAPI_OK)
        configured = anpd_hl_configure(&settings);
    if (configured == PAPI_OK)
        anpd_hl_move_aside(&settings);
    atomic_store(&in_use, configured == PAPI_OK);
}

__attribute__((destructor(103))) static void write_at_exit(void)
{
    struct anpd_hl_thread *threads = atomic_load(&newest);

    if (threads)
        anpd_hl_write(&settings, threads);
}

static struct anpd_hl_thread *add_thread(void)
{
    const size_t frames_size = (ANYPAPI_MAX_REGION_DEPTH + 1) * sizeof(struct anpd_hl_frame);
    struct anpd_hl_thread *thread = calloc(1, sizeof *thread);

    if (!thread)
        return NULL;
    thread->frames = malloc(frames_size);
    if (!thread->frames ||
        !anpd_spool_init(&thread->spool, ANPD_HL_WORDS(&settings) * sizeof(int64_t),
                         settings.base)) {
        free(thread->spool.window);
        free(thread->frames);
        free(thread);
        return NULL;
    }
    explicit_bzero(thread->frames, frames_size);
    thread->frames[0].number = -1;
    pthread_mutex_init(&thread->mutex, NULL);
    thread->older = atomic_load(&newest);
    while (!atomic_compare_exchange_weak(&newest, &thread->older, thread))
        continue;
    anp_watch_thread_exit();
    own = thread;
    return thread;
}

/* PAPI's code for a region that does not match is PAPI_EMISC. */
static int translate(int result)
{
    if (result >= 0)
        return PAPI_OK;
    if (settings.verbose)
        anp_say("%s", anypapi_last_error());
    return result == ANYPAPI_EINVAL ? anpd_fail(PAPI_EMISC, "%s", anypapi_last_error())
                                    : anpd_translate(result);
}

int PAPI_hl_region_begin(const char *region)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    struct anpd_hl_thread *thread = own;
    anypapi_call call = {.size = sizeof call};

    if (!region)
        return anpd_fail_null("the region's name");
    if (!thread) {
        pthread_once(&once, configure);
        if (configured < 0)
            return configured;
        thread = add_thread();
        if (!thread)
            return anpd_fail_memory();
    }
    /* The file is written before the counters are read, so that the region does not pay for it. */
    pthread_mutex_lock(&thread->mutex);
    anpd_spool_make_room(&thread->spool);

    const int result = anypapi_profile_begin(settings.profile, region, &call);
    if (result == 0) {
        struct anpd_hl_frame *frame = &thread->frames[call.depth];
        const int64_t index = thread->spool.count;
        struct anpd_hl_record *record = anpd_spool_append(&thread->spool);

        *record = (struct anpd_hl_record){call.name, ANPD_HL_UNFINISHED, thread->calls++,
                                          .parent = frame[-1].number};
        *frame = (struct anpd_hl_frame){index, index, record->number, PAPI_get_real_cyc()};
    }
    pthread_mutex_unlock(&thread->mutex);
    return translate(result);
}

static void fill_values(struct anpd_hl_record *record, const anypapi_call *call, int64_t cycles)
{
    record->values[ANPD_HL_CYCLES] = cycles;
    record->values[ANPD_HL_TIME] = call->elapsed_ns;
    for (size_t i = 0; i < settings.event_count; i++) {
        const struct anpd_hl_event *event = &settings.events[i];

        record->values[ANPD_HL_EVENTS + i] =
            (event->instant ? call->readings : call->counts)[event->index];
    }
}

static void record_end(struct anpd_hl_thread *thread, const anypapi_call *call, int64_t cycles)
{
    int64_t buffer[ANPD_HL_WORDS(&settings)];
    const int64_t index = thread->frames[call->depth].record;
    struct anpd_hl_record *record = anpd_spool_load(&thread->spool, index, buffer);

    record->kind = ANPD_HL_FINISHED;
    fill_values(record, call, cycles);
    anpd_spool_store(&thread->spool, index, record);
}

static void record_read(struct anpd_hl_thread *thread, const anypapi_call *call, int64_t cycles)
{
    int64_t buffer[ANPD_HL_WORDS(&settings)];
    struct anpd_hl_frame *frame = &thread->frames[call->depth];
    struct anpd_hl_record *record = anpd_spool_load(&thread->spool, frame->last_read, buffer);

    record->next_read = thread->spool.count;
    anpd_spool_store(&thread->spool, frame->last_read, record);
    frame->last_read = thread->spool.count;
    anpd_spool_make_room(&thread->spool);
    record = anpd_spool_append(&thread->spool);
    *record = (struct anpd_hl_record){.kind = ANPD_HL_READ};
    fill_values(record, call, cycles);
}

static int measure(const char *region, int (*take)(anypapi_profile *, const char *, anypapi_call *),
                   void (*keep)(struct anpd_hl_thread *, const anypapi_call *, int64_t))
{
    anypapi_call call = {.size = sizeof call};

    if (!region)
        return anpd_fail_null("the region's name");
    if (!atomic_load(&in_use))
        return anpd_fail(PAPI_EMISC, "no region is open. Call PAPI_hl_region_begin first.");

    const int64_t cycles = PAPI_get_real_cyc();
    const int result = take(settings.profile, region, &call);
    struct anpd_hl_thread *thread = own;
    if (thread && call.depth > 0) {
        pthread_mutex_lock(&thread->mutex);
        keep(thread, &call, cycles - thread->frames[call.depth].cycles);
        pthread_mutex_unlock(&thread->mutex);
    }
    return translate(result);
}

int PAPI_hl_read(const char *region)
{
    return measure(region, anypapi_profile_read, record_read);
}

int PAPI_hl_region_end(const char *region)
{
    return measure(region, anypapi_profile_end, record_end);
}

int PAPI_hl_stop(void)
{
    if (!own || anypapi_profile_release(settings.profile) < 0)
        return anpd_fail(PAPI_ENOEVNT, "this thread's regions hold no counters.");
    return PAPI_OK;
}
