/* Checking a caller's options, and what follows from them. */
#ifndef ANP_OPTIONS_H
#define ANP_OPTIONS_H

#include "backends/backend.h"
#include "lib/names/resolve.h"

#define ANP_PIN_FLAGS (ANYPAPI_PIN | ANYPAPI_PIN_TO_CPU)

/* `given` may be NULL. Fills in the default domain. */
int anp_options_import(const anypapi_options *given, anypapi_options *options);

struct anp_lookup anp_lookup_for(const anypapi_options *options);

#endif
