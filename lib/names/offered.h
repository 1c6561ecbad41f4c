/*
 * Events that the kernel would open without complaint, although they count nothing or the wrong
 * thing on this machine. Everything here needs the lock.
 */
#ifndef ANP_OFFERED_H
#define ANP_OFFERED_H

#include "lib/names/event.h"

/* For an event of the cores that a table or libpfm4 has named. */
int anp_require_known_to_kernel(uint64_t config);

/* For a term of the cores. Fails if it is one of Arm's common events, and the core lacks it. */
int anp_require_advertised(const struct anp_term *term);

/* True for the index of a preset that any code causes. */
bool anp_is_certain_preset(int preset);

/* True for a term of the cores that any code causes, until this process has seen it count. */
bool anp_awaits_proof(const struct anp_term *term);
void anp_note_counted(const struct anp_term *term);

#endif
