/* The kernel's generic events. */
#ifndef ANP_GENERIC_H
#define ANP_GENERIC_H

#include "lib/names/event.h"

typedef char anp_generic_name[64];

/* Each is false unless the term is a generic event. */
bool anp_generic_perf_name(const struct anp_term *term, anp_generic_name name);
bool anp_generic_libpfm_name(const struct anp_term *term, anp_generic_name name);

#endif
