/* Finding the installed PAPI, and never the drop-in in its place. */
#ifndef ANP_PAPI_FINDER_H
#define ANP_PAPI_FINDER_H

#include <stdbool.h>

/* The drop-in exports this name, and PAPI does not. */
#define ANP_DROPIN_MARKER "anypapi_dropin"

/* A handle from dlopen. *loaded_before tells that the program had already loaded it. */
int anp_find_papi(void **handle, bool *loaded_before);

/* Whether the process has PAPI's functions from elsewhere, which come first. */
bool anp_papi_is_shadowed(void *handle);

/* Redirects the calls of imports.h and, if it is shadowed, points the library's calls to its own
 * PAPI_* functions at those. */
int anp_rebind_papi(void *handle, bool is_shadowed, bool exports_close);

#endif
