/* PAPI_hl_*. While a thread's records are in memory, a call takes no lock. */
#include "hl.h"
#include "lib/base/lock.h"
#include "lib/base/thread.h"
#include "lib/metrics/counts.h"
#include "lib/report/model.h"
#include "lib/report/off_switch.h"
#include "lib/report/output.h"
#include <errno.h>

static const struct anpd_hl_settings *const settings = &anpd_hl_settings;

/* PAPI's code for a region that does not match is PAPI_EMISC. */
__attribute__((cold)) static int report_failure(int result)
{
    sigset_t mask;

    anp_block_signals(&mask);
    if (settings->verbose)
        anp_say("%s", anypapi_last_error());

    const int code = result == ANYPAPI_EINVAL ? anpd_fail(PAPI_EMISC, "%s", anypapi_last_error())
                                              : anpd_translate(result);
    anp_unblock_signals(&mask);
    return code;
}

/* The program's malloc may mark regions. Those for the drop-in's own allocations are ignored. */
ANP_ALWAYS_INLINE bool is_ignored(void)
{
    anp_notice_fork();
    return ANP_UNLIKELY(anp_call_is_nested());
}

static bool are_switched_off;

ANP_AT_LOAD(4) static void read_switch(void)
{
    are_switched_off = anp_regions_are_switched_off();
}

/* For a thread with no records. The unified API ignores a mark before it looks at the name. */
static bool is_ignored_by_unified_api(void)
{
    return are_switched_off ||
           anypapi_profile_read(NULL, NULL, &(anypapi_call){.size = sizeof(anypapi_call)}) == 0;
}

struct file_access {
    sigset_t mask, blocked;
    int programs_errno;
};

static void begin_file_access(struct file_access *access)
{
    access->programs_errno = errno;
    anp_block_signals(&access->mask);
    anp_lock();
    anp_begin_change(&access->blocked);
}

static void end_file_access(const struct file_access *access)
{
    anp_end_change(&access->blocked);
    anp_unlock();
    anp_unblock_signals(&access->mask);
    errno = access->programs_errno;
}

__attribute__((cold)) static void make_room(struct anpd_spool *spool)
{
    struct file_access access;

    begin_file_access(&access);
    anpd_spool_make_room(spool);
    end_file_access(&access);
}

/* A longjmp out of a begin can leave a region open that has no record. */
__attribute__((cold)) static void add_empty_frames(struct anpd_hl_thread *thread, uint32_t depth)
{
    for (uint32_t i = thread->depth + 1; i < depth; i++)
        thread->frames[i] = (struct anpd_hl_frame){-1, .number = thread->frames[i - 1].number};
}

ANP_ALWAYS_INLINE void record_begin(struct anpd_hl_thread *thread, const anypapi_call *call)
{
    struct anpd_hl_frame *frame = &thread->frames[call->depth];
    const int64_t index = anpd_spool_count(&thread->spool);
    struct anpd_hl_record *record = anpd_spool_in_window(&thread->spool, index);

    if (ANP_UNLIKELY(call->depth > thread->depth + 1))
        add_empty_frames(thread, call->depth);
    *record = (struct anpd_hl_record){call->name, ANPD_HL_UNFINISHED, thread->calls++,
                                      .parent = frame[-1].number};
    anpd_spool_publish(&thread->spool, index);
    *frame = (struct anpd_hl_frame){index, index, record->number, PAPI_get_real_cyc()};
    atomic_signal_fence(memory_order_seq_cst);
    thread->depth = call->depth;
}

int PAPI_hl_region_begin(const char *region)
{
    anypapi_call call = {.size = sizeof call};

    if (!region)
        return anpd_fail_null("the region's name");
    if (is_ignored())
        return PAPI_OK;
    if (ANP_UNLIKELY(!anpd_hl_own)) {
        const int result = is_ignored_by_unified_api() ? PAPI_OK : anpd_hl_add_thread();

        if (!anpd_hl_own)
            return result;
    }

    struct anpd_hl_thread *thread = anpd_hl_own;
    /* The file is written before the counters are read, so that the region does not pay for it. */
    if (ANP_UNLIKELY(anpd_spool_is_full(&thread->spool)))
        make_room(&thread->spool);

    const int result = anypapi_profile_begin(settings->profile, region, &call);
    if (ANP_UNLIKELY(result < 0))
        return report_failure(result);
    if (ANP_LIKELY(call.depth > 0))
        record_begin(thread, &call);
    return PAPI_OK;
}

ANP_ALWAYS_INLINE void fill_values(struct anpd_hl_record *record, const anypapi_call *call,
                                   int64_t cycles)
{
    const struct anpd_hl_event *events = settings->events;
    const size_t count = settings->event_count;

    record->running_ns = call->running_ns;
    record->values[ANPD_HL_CYCLES] = cycles;
    record->values[ANPD_HL_TIME] = call->elapsed_ns;
    for (size_t i = 0; i < count; i++) {
        const size_t index = events[i].index;
        int64_t value = (events[i].instant ? call->readings : call->counts)[index];

        if (ANP_UNLIKELY(value == ANYPAPI_NO_COUNT) && !anp_status_has_count(call->statuses[index]))
            value =
                call->statuses[index] == ANYPAPI_NEVER_SCHEDULED ? ANPD_HL_NO_TURN : ANP_MISSING;
        record->values[ANPD_HL_EVENTS + i] = value;
    }
}

ANP_ALWAYS_INLINE void finish(struct anpd_hl_record *record, const anypapi_call *call,
                              int64_t cycles)
{
    /* Only after a longjmp can the frame be another region's. */
    if (ANP_UNLIKELY(record->name != call->name))
        return;
    fill_values(record, call, cycles);
    atomic_store_explicit(&record->kind, ANPD_HL_FINISHED, memory_order_release);
}

__attribute__((cold)) static void finish_in_file(struct anpd_spool *spool, int64_t index,
                                                 const anypapi_call *call, int64_t cycles)
{
    int64_t buffer[ANPD_HL_WORDS(settings)];
    struct file_access access;

    begin_file_access(&access);

    struct anpd_hl_record *record = anpd_spool_load(spool, index, buffer);
    finish(record, call, cycles);
    anpd_spool_store(spool, index, record);
    end_file_access(&access);
}

ANP_ALWAYS_INLINE void record_end(struct anpd_hl_thread *thread, const anypapi_call *call,
                                  int64_t cycles)
{
    const int64_t index = thread->frames[call->depth].record;

    thread->depth = call->depth - 1;
    if (ANP_LIKELY(index >= thread->spool.first))
        finish(anpd_spool_in_window(&thread->spool, index), call, cycles);
    else if (index >= 0)
        finish_in_file(&thread->spool, index, call, cycles);
}

static void link_read(struct anpd_spool *spool, int64_t earlier, int64_t index)
{
    int64_t buffer[ANPD_HL_WORDS(settings)];
    const bool is_in_file = earlier < spool->first;
    struct file_access access;

    if (is_in_file)
        begin_file_access(&access);

    struct anpd_hl_record *record = anpd_spool_load(spool, earlier, buffer);
    record->next_read = index - earlier;
    anpd_spool_store(spool, earlier, record);
    if (is_in_file)
        end_file_access(&access);
}

static void record_read(struct anpd_hl_thread *thread, const anypapi_call *call, int64_t cycles)
{
    struct anpd_hl_frame *frame = &thread->frames[call->depth];
    const int64_t index = anpd_spool_count(&thread->spool);

    if (frame->record < 0)
        return;
    if (anpd_spool_is_full(&thread->spool))
        make_room(&thread->spool);

    struct anpd_hl_record *record = anpd_spool_in_window(&thread->spool, index);
    *record = (struct anpd_hl_record){.kind = ANPD_HL_READ};
    fill_values(record, call, cycles);
    anpd_spool_publish(&thread->spool, index);
    link_read(&thread->spool, frame->last_read, index);
    frame->last_read = index;
}

/* The cycle timer is read after the counters, as at the begin, so that both cover equal spans. */
ANP_ALWAYS_INLINE int measure(const char *region, bool ends)
{
    anypapi_call call = {.size = sizeof call};

    if (!region)
        return anpd_fail_null("the region's name");
    if (is_ignored())
        return PAPI_OK;

    struct anpd_hl_thread *thread = anpd_hl_own;
    if (ANP_UNLIKELY(!thread) && !anpd_hl_is_in_use())
        return is_ignored_by_unified_api()
                   ? PAPI_OK
                   : anpd_fail(PAPI_EMISC, "no region is open. Call PAPI_hl_region_begin first.");

    const int result = ends ? anypapi_profile_end(settings->profile, region, &call)
                            : anypapi_profile_read(settings->profile, region, &call);
    if (ANP_LIKELY(thread && call.depth > 0 && call.depth <= thread->depth)) {
        const int64_t cycles = PAPI_get_real_cyc() - thread->frames[call.depth].cycles;

        if (ends)
            record_end(thread, &call, cycles);
        else
            record_read(thread, &call, cycles);
    }
    return ANP_LIKELY(result >= 0) ? PAPI_OK : report_failure(result);
}

int PAPI_hl_read(const char *region)
{
    return measure(region, false);
}

int PAPI_hl_region_end(const char *region)
{
    return measure(region, true);
}

int PAPI_hl_stop(void)
{
    if (is_ignored() || (!anpd_hl_own && is_ignored_by_unified_api()))
        return PAPI_OK;
    if (!anpd_hl_own || anypapi_profile_release(settings->profile) < 0)
        return anpd_fail(PAPI_ENOEVNT, "this thread's regions hold no counters.");
    return PAPI_OK;
}
