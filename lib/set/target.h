/* Turns a set's options into what a backend is asked for. */
#ifndef ANP_TARGET_H
#define ANP_TARGET_H

#include "backends/backend.h"

/* Release the request afterwards, whatever the result. `born` is as for anp_check_target(). */
int anp_request_for(const anypapi_options *options, struct anp_request *request, uint64_t *born);
void anp_request_release(struct anp_request *request);

/* After the counters are open: whether the process may have a thread that they do not count. */
int anp_request_is_stale(const anypapi_options *options, const struct anp_request *request,
                         bool *stale);

/* Fails, with the reason, if the target does not exist or has exited. The first check sets *born,
 * which starts as 0, so that a later one can tell the target from a new owner of its id. */
int anp_check_target(const anypapi_options *options, uint64_t *born);

/* A bit for each kind of core on which the target may run; 0 unless the CPU is hybrid. */
uint32_t anp_kinds_for(const anypapi_options *options);

/* Steps through the kinds of core to which the set could be kept: the only one where its target may
 * run, or for a set that pins its thread, any where it may. *kind starts and ends as NULL. */
bool anp_next_kind_for(const anypapi_options *options, const struct anp_pmu **kind);

/* Whether one kind of core might count what all of them together, with this failure, cannot. */
static inline bool anp_one_kind_may_help(const struct anp_backend *backend, int failure)
{
    return backend->takes_one_kind &&
           (failure == ANYPAPI_EUNAVAILABLE || failure == ANYPAPI_ECONFLICT);
}

#endif
