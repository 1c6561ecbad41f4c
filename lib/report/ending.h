/*
 * Writing results when the process ends: at exit, or at a signal that would kill it. Both may come
 * while a thread is inside malloc or holds the library's lock, so the writer uses neither. It
 * *freezes* the results instead: threads go on counting, but wait before they add, move or free
 * anything that it reads.
 */
#ifndef ANP_ENDING_H
#define ANP_ENDING_H

#include "lib/base/array.h"
#include "lib/report/output.h"
#include <stdbool.h>
#include <stdint.h>

struct anp_ending {
    /* Writes files while the results are frozen. True if there is something to print. */
    bool (*save)(void);
    /* Runs with the lock, and may allocate. Where that could hang, a copy of the process runs it.
     */
    void (*print)(void);
    struct anp_ending *next;
    bool listed;
};

/* Before a first region: installs the signal handlers. Needs the lock. */
void anp_write_at_end(struct anp_ending *ending);

/* How the process is ending, as a shell would give it. 0 also if that is not known. */
int anp_exit_status(void);

struct anp_freeze {
    sigset_t mask;
    int cancel_state;
    struct anp_scratch scratch;
};

/* Between these, models and arrays take scratch memory, and must not be freed. */
void anp_freeze_results(struct anp_freeze *freeze);
void anp_thaw_results(struct anp_freeze *freeze);

/*
 * Around a change to what the writer reads, with the lock. These nest. The writer stops waiting for
 * a thread that is stuck in malloc or free, so the results must be in order at each such call.
 */
void anp_begin_change(sigset_t *programs_mask);
void anp_end_change(const sigset_t *programs_mask);

/*
 * daemon(3) ends the parent by _exit. Its child has a copy of the results, and writes them for it
 * if the parent has made no mark since the fork.
 */

/* Before a fork; and then at each thread's first mark after it. */
void anp_note_fork(void);
void anp_note_mark(void);

/* In the child's fork hook: what it needs to know of its parent. */
struct anp_parent {
    const _Atomic uint64_t *marks; /* in memory that the two share; or NULL */
    uint64_t marks_at_fork;
    pid_t session;
};

struct anp_parent anp_parent_at_fork(void);

/* True if the parent has ended like that. Its output is then the caller's to write. */
bool anp_take_over_output(const struct anp_parent *parent, struct anp_output *output);

#endif
