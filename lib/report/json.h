/* Results as JSON. docs/regions.md has the format, which every later release must read. */
#ifndef ANP_JSON_H
#define ANP_JSON_H

#include "lib/report/model.h"

/* An anp_writer of anypapi_results. */
int anp_write_json(FILE *stream, const void *data);

/* The parts that the command's JSON shares. Each writes `before` first, and null if missing. */
void anp_put_json_count(FILE *stream, const char *before, int64_t count);
void anp_put_json_metric(FILE *stream, const char *before, int result, double value);

/* The members of an object, without its braces. */
void anp_put_json_totals(FILE *stream, const struct anp_totals *totals);
void anp_put_json_definitions(FILE *stream, const anypapi_results *results);

#endif
