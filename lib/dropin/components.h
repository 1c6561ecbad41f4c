/* Component 0, which is ours, and the installed PAPI's others, which keep their order. */
#ifndef ANPD_COMPONENTS_H
#define ANPD_COMPONENTS_H

#include "state.h"

enum { ANPD_MAX_COMPONENTS = 64 };

/* These do not load PAPI for component 0. The last two need an index that has been checked. */
int anpd_require_component(int component);
bool anpd_component_is_enabled(int component);
const char *anpd_component_name(int component);

/* In the layout of our own header, whatever the caller has. NULL after a reported failure. */
const PAPI_component_info_t *anpd_component_facts(int component);

/* A PMU is component 0's until PAPI's components are known and one claims it. Takes no lock. */
int anpd_component_of_pmu(const char *pmu, size_t length);

/* The component of the event with this name. The second also fails if it is disabled. */
int anpd_component_of(const char *event);
int anpd_component_for_counting(const char *event);

/* Rewrites the structs that callers hold, after the version or a default has changed. */
void anpd_components_refresh(void);

/* Some of PAPI's components start, or fail to, only when their events are first listed. */
void anpd_components_notice_start(void);

#endif
