/* Backends by number and by name. */
#ifndef ANP_BACKEND_NAMES_H
#define ANP_BACKEND_NAMES_H

#include "backends/backend.h"

/* NULL for a number that is no backend's, such as ANYPAPI_BACKEND_AUTO. */
const struct anp_backend *anp_backend_with_id(int id);

/* The anypapi_backend of the options, or else of the environment; or an error. */
static inline int anp_wanted_backend(const anypapi_options *options)
{
    return options->backend ? (int)options->backend : anypapi_backend_named(NULL);
}

/* The backend inside which this process runs, or NULL. */
const struct anp_backend *anp_surrounding_backend(void);

/* Fails if the process runs inside another backend than this one. */
int anp_require_unsurrounded(const struct anp_backend *backend);

#endif
