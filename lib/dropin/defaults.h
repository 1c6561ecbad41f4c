/* Defaults, and the settings of a set in the unified API's terms. */
#ifndef ANPD_DEFAULTS_H
#define ANPD_DEFAULTS_H

#include "sets.h"

enum { ANPD_GRANULARITIES = PAPI_GRN_THR | PAPI_GRN_PROC | PAPI_GRN_SYS };

int anpd_default_domain(int component);
int anpd_default_granularity(int component);
bool anpd_default_inherit(void);
int anpd_set_default_inherit(bool inherit);
void anpd_defaults_reset(void);

/* How often a count is checked where it cannot interrupt, in nanoseconds of CPU time. */
int anpd_timer_ns(void);
int anpd_set_timer_ns(int ns);

/* Without PAPI_DOM_KERNEL if this process may not count there. */
int anpd_available_domains(void);

/* These return the value to use, with PAPI_DOM_ALL spelled out, or a reported failure. */
int anpd_check_domain(int domain);
int anpd_check_granularity(int granularity);

struct anpd_settings anpd_with_defaults(struct anpd_settings settings, int component);
anypapi_options anpd_unified_options(const struct anpd_settings *settings);

/* These give u= and k= in a name PAPI's meaning, and fail as the unified API does. */
int anpd_add_in_domain(anypapi_set *set, const char *name);

/* For a name that is in no set yet, and so may get any domain. */
anypapi_event *anpd_resolve(const char *name);

#endif
