/* Results as JSON. docs/regions.md has the format, which every later release must read. */
#ifndef ANP_RESULTS_JSON_H
#define ANP_RESULTS_JSON_H

#include "lib/report/json.h"
#include "lib/report/model.h"

/* An anp_writer of anypapi_results. */
int anp_write_json(FILE *stream, const void *data);

/* The parts that "anypapi report" shares. The last two add members to an open object. */
void anp_json_metric(struct anp_json *json, int result, double value);
void anp_json_totals(struct anp_json *json, const struct anp_totals *totals);
void anp_json_definitions(struct anp_json *json, const anypapi_results *results);

#endif
