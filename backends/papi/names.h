/* What PAPI says about its own events. Everything here needs the lock. */
#ifndef ANP_PAPI_NAMES_H
#define ANP_PAPI_NAMES_H

#include "backends/backend.h"

/* PAPI must be prepared. */
int anp_papi_find_code(const char *name, int *code);

/* Explains the `result` of PAPI_add_event. */
int anp_papi_fail_to_add(int code, int result);

/* True for the components that count with perf_event, whose counts only ever rise. */
bool anp_papi_is_preset(int code);
bool anp_papi_is_perf_component(int component);

bool anp_papi_knows(const char *name);

/* For the table of backends. PAPI claims its presets and its components' events. */
int anp_papi_resolve(const char *name, const struct anp_lookup *lookup, struct anp_event **event);
bool anp_papi_claims(const char *name);
int anp_papi_define(const char *name, struct anp_event **definition);
int anp_papi_list(const char *event, anypapi_visitor visit, void *data);

#endif
