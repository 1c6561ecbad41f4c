/*
 * Any bytes as text. A byte that is not UTF-8 becomes \xNN, and so do control characters except in
 * JSON. This needs libc alone. Errors stay in the stream, for whoever flushes it.
 */
#ifndef ANP_ESCAPE_H
#define ANP_ESCAPE_H

#include <stdio.h>

void anp_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a terminal. Returns the number of characters; with a NULL stream it only counts them. */
int anp_put_text(FILE *stream, const char *text);

/* With its quotes. */
void anp_put_json(FILE *stream, const char *text);

/* `before`, then "KEY": "TEXT". */
void anp_put_json_member(FILE *stream, const char *before, const char *key, const char *text);

/* A quoted field of the parts with slashes between, which no spreadsheet takes for a formula. */
void anp_put_csv(FILE *stream, const char *const *parts, size_t count);

/* One frame of a folded stack, where a semicolon would start the next. */
void anp_put_frame(FILE *stream, const char *text);

#endif
