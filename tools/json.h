/* The subcommands' JSON, which needs Jansson. */
#ifndef TOOLS_JSON_H
#define TOOLS_JSON_H

#include "tools/trial.h"
#include <stdio.h>

/* Whether this build has JSON. If not, says so. */
bool cli_json_available(void);

#ifdef HAVE_JANSSON
#include <jansson.h>

/* An object that begins with its format's name and version. */
json_t *cli_json_document(const char *format);

/* A string, with U+FFFD for each byte that is not UTF-8. */
json_t *cli_json_text(const char *text);

/* The same, but null for "". */
json_t *cli_json_optional(const char *text);

/* A list such as ["user", "kernel"]. */
json_t *cli_json_domain(uint32_t domain);

/* These take over `value`, and end the command if memory runs out. */
void cli_json_set(json_t *object, const char *key, json_t *value);
void cli_json_append(json_t *array, json_t *value);

/* Adds "available", "backend" and "reason". */
void cli_json_add_trial(json_t *object, const struct trial *trial);

/* Prints and frees the document. A failure stays in the stream, for cli_flush() to report. */
void cli_json_print(FILE *out, json_t *document);
#endif

#endif
