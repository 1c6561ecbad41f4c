/*
 * Any bytes as text. Unless a function says otherwise, a control character or a byte that is not
 * UTF-8 becomes \xNN. Errors stay in the stream, for whoever flushes it.
 */
#ifndef ANP_ESCAPE_H
#define ANP_ESCAPE_H

#include <stdbool.h>
#include <stdio.h>

void anp_print(FILE *stream, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* For a terminal. Returns the number of characters; with a NULL stream it only counts them. */
int anp_put_text(FILE *stream, const char *text);

/* For json.c: a string with its quotes. If `lossy`, a byte that is not UTF-8 becomes U+FFFD. */
void anp_put_json(FILE *stream, const char *text, bool lossy);

/* A quoted field of the parts with slashes between, which no spreadsheet takes for a formula. */
void anp_put_csv(FILE *stream, const char *const *parts, size_t count);

/* A field for scripts: quoted only if it must be, with spaces for line breaks, and else as it is.
 */
void anp_put_csv_plain(FILE *stream, const char *text, const char *separator);

/* One frame of a folded stack, where a semicolon would start the next. */
void anp_put_frame(FILE *stream, const char *text);

/* As code, also in a cell of a table. */
void anp_put_markdown(FILE *stream, const char *text);

#endif
