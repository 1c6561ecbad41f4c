/* What PAPI says about its own events. Everything here needs the lock. */
#ifndef ANP_PAPI_NAMES_H
#define ANP_PAPI_NAMES_H

#include "backends/backend.h"

/* PAPI must be prepared. */
int anp_papi_find_code(const char *name, int *code);

/* Explains the `result` of PAPI_add_event. */
int anp_papi_fail_to_add(int code, int result);

/* True for the components that count with perf_event, whose counts only ever rise. */
bool anp_papi_is_perf_component(int component);

bool anp_papi_knows(const char *name);
int anp_papi_define(const char *name, struct anp_event **definition);
int anp_papi_list(const char *event, anypapi_visitor visit, void *data);

#endif
