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

/*
 * To libpfm4, u= and k= in a name choose all of its modes. In PAPI, and so in its files of
 * definitions, a mode that the name does not mention follows the set's domain.
 */

typedef char anp_name_with_modes[ANYPAPI_MAX_NAME + sizeof ":u=1:k=1"];

bool anp_name_depends_on_domain(const char *name);

/* What to tell libpfm4 for PAPI's meaning: `name` itself, or `full`, which may be past the limit.
 */
const char *anp_spell_out_modes(const char *name, uint32_t domain, anp_name_with_modes full);

/* What a name lacks to say that `domain` is user or kernel mode alone, such as ":u"; or "". */
const char *anp_mode_suffix(const char *name, uint32_t domain);

/* The modes for which `letters` has u, k or h, in either case. */
uint32_t anp_domain_of_letters(const char *letters);

/* synonyms.c */

/* The length of an event's name without modifiers such as ":u". */
size_t anp_name_without_modifiers(const char *name);

/* True if `name` is a spelling of the event `wanted`, followed by `modifiers`. */
bool anp_name_means(const char *name, const char *wanted, const char *modifiers);

#endif
