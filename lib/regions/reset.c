/* Resetting a profile while its threads go on. Each clears its own totals at its next mark. */
#include "lib/base/lock.h"
#include "lib/regions/recorder.h"

static void clear_open_path(const struct anp_recorder *recorder, struct anp_path *path)
{
    for (size_t i = 0; i < recorder->column_count; i++) {
        struct anp_path_column *column = &path->columns[i];
        const struct anp_path_sums *sums = anp_sums_of(path, i);
        const int64_t in_ended_calls = anp_minus(ANP_GET(sums->inclusive), ANP_GET(sums->self));

        column->inner = anp_minus(column->inner, in_ended_calls);
        ANP_SET(column->sums[0].inclusive, 0);
        ANP_SET(column->sums[0].self, 0);
        ANP_SET(column->minimum, INT64_MAX);
        ANP_SET(column->maximum, ANP_MISSING);
    }
    ANP_SET(path->items,
            ANP_GET(path->items) - anp_items_of_ended_calls(path, ANP_GET(path->version)));
    ANP_SET(path->earlier_items, 0);
    ANP_SET(path->call_of_items, 1);
    ANP_SET(path->begun, 1);
    ANP_SET(path->version, 0);
    ANP_SET(path->others_ns, 0);
}

/* Nobody else looks at the paths of a recorder that is outdated. */
void anp_recorder_clear(struct anp_recorder *recorder)
{
    sigset_t mask;

    anp_pause_marks(&mask);
    anp_lock();
    anp_drop_closed_paths(recorder);
    for (struct anp_path *path = recorder->current; path->parent; path = path->parent)
        clear_open_path(recorder, path);
    ANP_SET(recorder->stray_ends, 0);
    ANP_SET(recorder->refused, 0);
    /* An open call may still suffer from an earlier loss. */
    if (recorder->set && !recorder->current->parent) {
        recorder->error = 0;
        recorder->status = ANYPAPI_COUNTED;
        recorder->reason = NULL;
    }
    atomic_store(&recorder->is_outdated, false);
    anp_choose_hot_path(recorder);
    anp_unlock();
    anp_resume_marks(&mask);
}

static void reset(anypapi_profile *profile)
{
    struct anp_summary folded = profile->folded;
    sigset_t mask;

    anp_begin_change(&mask);
    anp_note_mark();
    anp_summary_init(&profile->folded);
    for (struct anp_recorder *each = profile->recorders, *next; each; each = next) {
        next = each->next;
        if (each->exited) {
            anp_recorder_remove(each);
        } else {
            atomic_store(&each->is_outdated, true);
            atomic_store(&each->hot_path, false);
        }
    }
    profile->exited = 0;
    anp_end_change(&mask);
    anp_summary_clear(&folded);
}

int anypapi_profile_reset(anypapi_profile *profile)
{
    const struct anp_failure earlier = anp_enter();

    profile = anp_profile_or_default(profile);
    if (profile)
        reset(profile);
    return anp_leave(earlier, profile ? 0 : anypapi_last_code());
}
