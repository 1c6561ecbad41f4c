/*
 * Which marks are ignored: all, if regions are switched off; and those of the program's malloc,
 * when the library has called it in the middle of a change.
 */
#include "lib/base/lock.h"
#include "lib/base/thread.h"
#include "lib/regions/recorder.h"

ANP_THREAD_LOCAL struct anp_recorder *anp_recorders, *anp_hot_recorders;
static ANP_THREAD_LOCAL int pauses, ignored_begins;

static void choose_path(void)
{
    anp_hot_recorders = pauses || ignored_begins ? NULL : anp_recorders;
}

void anp_pause_marks(sigset_t *programs_mask)
{
    anp_block_signals(programs_mask);
    pauses++;
    choose_path();
}

void anp_resume_marks(const sigset_t *programs_mask)
{
    pauses--;
    choose_path();
    anp_unblock_signals(programs_mask);
}

/* A begin under the library's lock may have taken the hot path, and then its end must count too. */
bool anp_ignores_mark(enum anp_mark mark, const anypapi_profile *key)
{
    if (!key && anp_regions_are_off)
        return true;
    anp_notice_fork();

    const bool nested = anp_call_is_nested();
    const bool ignored = nested && (mark != ANP_END || pauses || ignored_begins ||
                                    !anp_find_recorder(anp_recorders, key));

    if (!nested)
        ignored_begins = 0;
    else if (mark == ANP_BEGIN)
        ignored_begins++;
    else if (mark == ANP_END && ignored_begins)
        ignored_begins--;
    choose_path();
    return ignored;
}
