/*
 * To libpfm4, u= and k= in a name choose all of its modes. In PAPI, and so in its files of
 * definitions, a mode that the name does not mention follows the set's domain.
 */
#ifndef ANP_MODES_H
#define ANP_MODES_H

#include <anypapi.h>
#include <stdbool.h>

typedef char anp_name_with_modes[ANYPAPI_MAX_NAME + sizeof ":u=1:k=1"];

bool anp_name_depends_on_domain(const char *name);

/* What to tell libpfm4 for PAPI's meaning: `name` itself, or `full`, which may be past the limit.
 */
const char *anp_spell_out_modes(const char *name, uint32_t domain, anp_name_with_modes full);

/* What a name lacks to say that `domain` is user or kernel mode alone, such as ":u"; or "". */
const char *anp_mode_suffix(const char *name, uint32_t domain);

/* The modes for which `letters` has u, k or h, in either case. */
uint32_t anp_domain_of_letters(const char *letters);

#endif
