/* Which backend counts a set. Everything here needs the lock. */
#ifndef ANP_CHOICE_H
#define ANP_CHOICE_H

#include "lib/binding.h"
#include "lib/error.h"

/* Builds the plan on `current`, or if that is NULL on the backend that it calls for; failing that,
 * on the other one. */
int anp_choose(struct anp_binding *binding, const struct anp_plan *plan,
               const struct anp_backend *current);

/* Adds the plan's further events in place. *done stays false if the set must be chosen afresh. */
int anp_choose_to_extend(struct anp_binding *binding, const struct anp_plan *plan, bool *done);

/* Where to go when `refuser` will not start the set, or NULL. */
const struct anp_backend *anp_fallback_at_start(const anypapi_options *options,
                                                const struct anp_backend *refuser);

/* Merges `first`, which it drops, with the thread's current failure, the other backend's. */
int anp_fail_on_both(const struct anp_backend *first_backend, struct anp_failure first);

#endif
