/* Turns a set's options into what a backend is asked for. */
#ifndef ANP_TARGET_H
#define ANP_TARGET_H

#include "backends/backend.h"

/* Release the request afterwards, whatever the result. */
int anp_request_for(const anypapi_options *options, struct anp_request *request);
void anp_request_release(struct anp_request *request);

/* Whether the process has a lasting thread that the request does not list. */
int anp_request_is_stale(const anypapi_options *options, const struct anp_request *request,
                         bool *stale);

/* Fails, with the reason, if the target does not exist. */
int anp_check_target(const anypapi_options *options);

#endif
