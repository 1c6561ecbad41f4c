/* What the library and the command both read of perf's grammar: the terms between the slashes of
 * pmu/term=value,.../ and event/term=value,.../, and the times of a run. */
#ifndef ANP_TERMS_H
#define ANP_TERMS_H

#include <anypapi.h>
#include <stdbool.h>

typedef char anp_name_buffer[ANYPAPI_MAX_NAME + 1];

/* The slash that opens a name's terms, or NULL. A breakpoint has another before its length. */
const char *anp_find_terms(const char *name);

/* Cuts the next term off the list, which is NULL after the last, and returns its name. *value is
 * NULL if it has none. Single quotes around a value let it hold commas, and are removed. */
char *anp_next_term(char **list, const char **value);

/* The value of an event's name= term. False if it has none. */
bool anp_event_label(const char *name, anp_name_buffer label);

/* perf's names for the times of a whole run, which come from no counter. */
enum anp_time_of_run { ANP_NO_TIME, ANP_DURATION_TIME, ANP_USER_TIME, ANP_SYSTEM_TIME };

/* Which of them a name is, whatever modifiers or terms follow it. */
enum anp_time_of_run anp_time_of_run(const char *name);

#endif
