/* What the JSON of stat, list, explain and doctor has in common. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include "lib/report/json.h"
#include "tools/trial.h"

enum { CLI_JSON_VERSION = 1, CLI_JSON_DIGITS = 15 };

/* A string, but null for "". */
void cli_json_optional(struct anp_json *json, const char *key, const char *text);

/* The names in "domain", by the number of each mode's bit. */
extern const char *const cli_json_modes[3];

/* Adds "domain", a list such as ["user", "kernel"]. */
void cli_json_domain(struct anp_json *json, uint32_t domain);

/* Adds "available", "backend" and "reason". */
void cli_json_trial(struct anp_json *json, const struct trial *trial);

#endif
