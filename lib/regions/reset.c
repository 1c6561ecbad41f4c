/* Resetting a profile while its threads go on. Each clears its own totals at its next mark. */
#include "lib/base/lock.h"
#include "lib/regions/recorder.h"

static void clear_path(const struct anp_recorder *recorder, struct anp_path *path, bool is_open)
{
    for (size_t i = 0; i < recorder->column_count; i++) {
        struct anp_path_column *column = &path->columns[i];
        const int64_t in_ended_calls = anp_minus(ANP_GET(column->inclusive), ANP_GET(column->self));

        column->inner = is_open ? anp_minus(column->inner, in_ended_calls) : 0;
        ANP_SET(column->inclusive, 0);
        ANP_SET(column->self, 0);
        ANP_SET(column->minimum, INT64_MAX);
        ANP_SET(column->maximum, ANP_MISSING);
    }
    ANP_SET(path->begun, is_open);
    ANP_SET(path->version, 0);
}

static bool is_open(const struct anp_recorder *recorder, const struct anp_path *path)
{
    const struct anp_path *open = recorder->current;

    while (open->depth > path->depth)
        open = open->parent;
    return open == path;
}

void anp_recorder_clear(struct anp_recorder *recorder)
{
    sigset_t mask;

    anp_pause_marks(&mask);
    anp_lock();
    for (struct anp_path *path = recorder->root; (path = ANP_GET(path->next));)
        clear_path(recorder, path, is_open(recorder, path));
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
    anp_summary_clear(&profile->folded);
}

int anypapi_profile_reset(anypapi_profile *profile)
{
    const struct anp_failure earlier = anp_enter();

    profile = anp_profile_or_default(profile);
    if (profile)
        reset(profile);
    return anp_leave(earlier, profile ? 0 : anypapi_last_code());
}
