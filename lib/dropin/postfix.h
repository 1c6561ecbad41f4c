#ifndef ANPD_POSTFIX_H
#define ANPD_POSTFIX_H

#include "library.h"

/*
 * Writes a formula of the unified API as PAPI does: its distinct events in `name` and `count`, and
 * a text such as "N0|N1|4|*|+|" in `postfix`, which is "" if the formula does not fit.
 */
void anpd_postfix(const char *formula, PAPI_event_info_t *info);

#endif
