#include "lib/report/json.h"
#include "lib/report/escape.h"
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { INDENT = 2 };

/* Writes what comes before a value: a comma, a new line or a space, and the key. */
static void start_value(struct anp_json *json, const char *key)
{
    const char *comma = json->empty ? "" : ",";

    if (json->open[json->depth - 1].line_per_value || json->wrap)
        anp_print(json->stream, "%s\n%*s", comma, json->indent + json->wrap, "");
    else if (!json->empty)
        (void)fputs(", ", json->stream);
    json->empty = json->wrap = false;
    if (key) {
        anp_put_json(json->stream, key, json->style == ANP_JSON_INDENTED);
        (void)fputs(json->style == ANP_JSON_PAPI ? ":" : ": ", json->stream);
    }
}

static void open_level(struct anp_json *json, const char *key, const char *brackets, bool rows)
{
    const bool line_per_value = rows || json->style != ANP_JSON_COMPACT;

    if (json->depth > 0)
        start_value(json, key);
    (void)fputc(brackets[0], json->stream);
    json->open[json->depth++] = (struct anp_json_level){brackets[1], line_per_value};
    json->indent += line_per_value ? INDENT : 0;
    json->empty = true;
}

struct anp_json anp_json_begin(FILE *stream, enum anp_json_style style, const char *format,
                               int version)
{
    struct anp_json json = {stream, .style = style};

    open_level(&json, NULL, "{}", true);
    if (format) {
        anp_json_text(&json, "format", format);
        anp_json_integer(&json, "version", version);
    }
    return json;
}

void anp_json_object(struct anp_json *json, const char *key)
{
    open_level(json, key, "{}", false);
}

void anp_json_array(struct anp_json *json, const char *key)
{
    open_level(json, key, "[]", false);
}

void anp_json_rows(struct anp_json *json, const char *key)
{
    open_level(json, key, "[]", true);
}

void anp_json_end(struct anp_json *json)
{
    const struct anp_json_level level = json->open[--json->depth];

    json->indent -= level.line_per_value ? INDENT : 0;
    if (json->depth == 0 || json->style == ANP_JSON_PAPI ||
        (json->style == ANP_JSON_INDENTED && !json->empty))
        anp_print(json->stream, "\n%*s", json->indent, "");
    anp_print(json->stream, "%c%s", level.closer, json->depth ? "" : "\n");
    json->empty = false;
}

void anp_json_wrap(struct anp_json *json)
{
    json->wrap = true;
}

void anp_json_null(struct anp_json *json, const char *key)
{
    start_value(json, key);
    (void)fputs("null", json->stream);
}

void anp_json_bool(struct anp_json *json, const char *key, bool value)
{
    start_value(json, key);
    (void)fputs(value ? "true" : "false", json->stream);
}

void anp_json_text(struct anp_json *json, const char *key, const char *text)
{
    start_value(json, key);
    if (text)
        anp_put_json(json->stream, text, json->style == ANP_JSON_INDENTED);
    else
        (void)fputs("null", json->stream);
}

void anp_json_integer(struct anp_json *json, const char *key, int64_t value)
{
    start_value(json, key);
    if (value == INT64_MIN)
        (void)fputs("null", json->stream);
    else
        anp_print(json->stream, json->style == ANP_JSON_PAPI ? "\"%" PRId64 "\"" : "%" PRId64,
                  value);
}

/* The indented style writes 1.0 and 1e-5 where printf gives 1 and 1e-05. */
void anp_json_real(struct anp_json *json, const char *key, double value, int digits)
{
    char text[40] = "null";

    if (isfinite(value))
        (void)snprintf(text, sizeof text, "%.*g", digits, value);
    start_value(json, key);

    const char *exponent = strchr(text, 'e');
    if (json->style != ANP_JSON_INDENTED || !isfinite(value))
        (void)fputs(text, json->stream);
    else if (exponent)
        anp_print(json->stream, "%.*se%ld", (int)(exponent - text), text,
                  strtol(exponent + 1, NULL, 10));
    else
        anp_print(json->stream, "%s%s", text, strchr(text, '.') ? "" : ".0");
}
