/* Counting off the hot path: from any thread, with formulas, scaling, pinning and callbacks. */
#ifndef ANP_SLOW_PATH_H
#define ANP_SLOW_PATH_H

#include "lib/set/set.h"

/* True if the backend's counts need no formula, scaling or offset. */
bool anp_set_needs_no_tally(const anypapi_set *set);

/* Call after any change to the owner, the state or what makes counts need adjusting. */
void anp_set_choose_path(anypapi_set *set);

/* True if the target may now run on other kinds of core than the counters were chosen for. */
bool anp_set_has_changed_kinds(const anypapi_set *set);

int anp_set_begin(anypapi_set *set, bool from_zero);
int anp_set_read(anypapi_set *set, int64_t *counts);
int anp_set_stop(anypapi_set *set, int64_t *counts);

/* Adds the counts to `totals`, or discards them; then sets them to `values`, or to zero. */
int anp_set_rebase(anypapi_set *set, int64_t *totals, const int64_t *values);

/* What follows when the backend fails a start or stop on the hot path with `result`. */
int anp_set_begin_elsewhere(anypapi_set *set, bool from_zero, int result);
int anp_set_stopped_badly(anypapi_set *set, int64_t *counts, int result);

/* Fails with `code` if the kernel has taken the counters away at an exec of the target. */
int anp_set_check_exec(const anypapi_set *set, int code);

/* Stops a running set, and keeps its counts. */
int anp_set_halt(anypapi_set *set, enum anp_state state);

/* An overflow callback leaves the pin for the next call that is not in one. */
void anp_set_release_pin(anypapi_set *set);

/* Ends the run of a set that is being closed, even if this thread cannot read it. */
void anp_set_discard_run(anypapi_set *set);

#endif
