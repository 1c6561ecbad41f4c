/* Which backend counts a set. Everything here needs the lock. */
#ifndef ANP_CHOICE_H
#define ANP_CHOICE_H

#include "lib/base/error.h"
#include "lib/set/binding.h"

/* One try on a backend. Returns a negative code, or how many events are still not counted. */
typedef int anp_attempt(const struct anp_backend *backend, void *data, bool *met_unknown_name);

/* Tries the forced backend. Without one it tries `current`, or if that is NULL the backend that the
 * names call for, and then each other that may do better, until one counts every event. */
int anp_try_backends(const struct anp_plan *plan, const struct anp_backend *current,
                     anp_attempt *attempt, void *data);

/* Builds the plan in that way, on the backend that counts the most of it. */
int anp_choose(struct anp_binding *binding, const struct anp_plan *plan,
               const struct anp_backend *current);

/* Adds the plan's further events in place. *done stays false if the set must be chosen afresh. */
int anp_choose_to_extend(struct anp_binding *binding, const struct anp_plan *plan, bool *done);

/* Where to go when `refuser` will not start the set, or NULL. */
const struct anp_backend *anp_fallback_at_start(const anypapi_options *options,
                                                const struct anp_backend *refuser);

/* Merges `first`, which it drops, with the thread's current failure, the second backend's. */
int anp_fail_on_both(const struct anp_backend *first_backend, struct anp_failure first,
                     const struct anp_backend *second_backend);

#endif
