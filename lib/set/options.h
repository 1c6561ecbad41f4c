/* From a caller's options to what a backend is asked for. */
#ifndef ANP_OPTIONS_H
#define ANP_OPTIONS_H

#include "backends/backend.h"
#include "lib/names/resolve.h"
#include <stdbool.h>
#include <sys/types.h>

/* options.c */

#define ANP_PIN_FLAGS (ANYPAPI_PIN | ANYPAPI_PIN_TO_CPU)

/* `given` may be NULL. Fills in the default domain. */
int anp_options_import(const anypapi_options *given, anypapi_options *options);

struct anp_lookup anp_lookup_for(const anypapi_options *options);

/* NULL for a number that is no backend's, such as ANYPAPI_BACKEND_AUTO. */
const struct anp_backend *anp_backend_with_id(int id);

/* The anypapi_backend of the options, or else of the environment; or an error. */
static inline int anp_wanted_backend(const anypapi_options *options)
{
    return options->backend ? (int)options->backend : anypapi_backend_named(NULL);
}

/* The backend inside which this process runs, or NULL. */
const struct anp_backend *anp_simulating_backend(void);

/* Fails if the process runs inside another backend than this one. */
int anp_require_not_simulated(const struct anp_backend *backend);

/* target.c */

/* Release the request afterwards, whatever the result, and close its watch after the counters.
 * `start_time` is as for anp_check_target(). */
int anp_request_for(const anypapi_options *options, struct anp_request *request,
                    uint64_t *start_time);
void anp_request_release(struct anp_request *request);

/* After the counters are open: whether the process may have a thread that they do not count. */
int anp_request_is_stale(const anypapi_options *options, const struct anp_request *request,
                         bool *stale);

/* Fails, with the reason, if the target does not exist or has exited. Where the watch does not
 * tell, the first check sets *start_time, which starts as 0, so that a later one can tell the
 * target from a new owner of its id. */
int anp_check_target(const anypapi_options *options, const struct anp_watch *watch,
                     uint64_t *start_time);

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
