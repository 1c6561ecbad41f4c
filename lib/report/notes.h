/* What a table says around its figures. Each takes a finished summary. */
#ifndef ANP_NOTES_H
#define ANP_NOTES_H

#include "lib/report/summary.h"

/* Where the results come from. */
void anp_write_origin(FILE *stream, const struct anp_summary *summary);

/* What is estimated, approximate or missing, and why. */
void anp_write_notes(FILE *stream, const struct anp_summary *summary);

#endif
