/*
 * The one JSON writer. It streams, allocates nothing, and needs the C locale for real numbers.
 * Errors stay in the stream, for whoever flushes it.
 */
#ifndef ANP_JSON_H
#define ANP_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The released formats differ in layout, and each must stay as it is. */
enum anp_json_style {
    ANP_JSON_COMPACT, /* only the outermost members and rows start a line */
    ANP_JSON_INDENTED, /* every value does, and bytes that are not UTF-8 become U+FFFD */
    ANP_JSON_PAPI /* as PAPI's high-level API writes it, with whole numbers in quotes */
};

enum { ANP_JSON_DEEPEST = 16 };

struct anp_json {
    FILE *stream;
    enum anp_json_style style;
    int depth, indent;
    bool empty; /* the innermost object or array has no value yet */
    bool wrap;
    struct anp_json_level {
        char closer;
        bool line_per_value;
    } open[ANP_JSON_DEEPEST];
};

/* Opens the outermost object. Unless `format` is NULL, it starts with "format" and "version". */
struct anp_json anp_json_begin(FILE *stream, enum anp_json_style style, const char *format,
                               int version);

/* In all that follow, `key` is NULL inside an array. Rows are an array with a line for each. */
void anp_json_object(struct anp_json *json, const char *key);
void anp_json_array(struct anp_json *json, const char *key);
void anp_json_rows(struct anp_json *json, const char *key);

/* Closes the innermost object or array. */
void anp_json_end(struct anp_json *json);

/* Puts the next value of a compact object on a new line. */
void anp_json_wrap(struct anp_json *json);

/* A NULL text, INT64_MIN (which is ANP_MISSING) and a real that is not finite are all null. */
void anp_json_text(struct anp_json *json, const char *key, const char *text);
void anp_json_integer(struct anp_json *json, const char *key, int64_t value);
void anp_json_real(struct anp_json *json, const char *key, double value, int digits);
void anp_json_bool(struct anp_json *json, const char *key, bool value);
void anp_json_null(struct anp_json *json, const char *key);

#endif
