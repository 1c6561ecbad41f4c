#ifndef ANPD_POSTFIX_H
#define ANPD_POSTFIX_H

#include <anypapi.h>

/* Writes a formula of the unified API as PAPI does, such as "N0|N1|4|*|+|"; "" if it is too long.
 */
void anpd_postfix(const char *formula, const anypapi_term_info *terms, size_t count, char *text,
                  size_t size);

#endif
