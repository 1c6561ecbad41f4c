#include "lib/base/text.h"
#include "tools/report/report.h"

int report_stream_peek(struct report_stream *stream)
{
    int next;

    while ((next = getc_unlocked(stream->file)) > 0 && strchr(" \t\r\n", next))
        continue;
    return next == EOF ? EOF : ungetc(next, stream->file);
}

/* Jansson finds the end of a number or a word by taking the character after it. */
static json_t *read_word(struct report_stream *stream, json_error_t *error)
{
    char word[64] = "";

    return json_loads(fscanf(stream->file, "%63[^]}, \t\r\n]", word) == 1 ? word : "",
                      JSON_DECODE_ANY, error);
}

json_t *report_stream_value(struct report_stream *stream)
{
    const int next = report_stream_peek(stream);
    json_error_t error;
    json_t *value = next == '{' || next == '[' || next == '"'
                        ? json_loadf(stream->file, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error)
                        : read_word(stream, &error);

    if (!value)
        memcpy(stream->error, error.text, sizeof stream->error);
    return value;
}

static bool take(struct report_stream *stream, int sign)
{
    return report_stream_peek(stream) == sign && getc_unlocked(stream->file) == sign;
}

static bool fail_without(struct report_stream *stream, const char *expected)
{
    (void)snprintf(stream->error, sizeof stream->error, "%s expected%s", expected,
                   report_stream_peek(stream) == EOF ? " near end of file" : "");
    return false;
}

static bool read_member(struct report_stream *stream, report_member_reader *read, void *data)
{
    if (report_stream_peek(stream) != '"')
        return fail_without(stream, "a string");

    json_t *key = report_stream_value(stream);
    const bool valid = key && (take(stream, ':') || fail_without(stream, "':'")) &&
                       read(stream, json_string_value(key), data);
    json_decref(key);
    return valid;
}

bool report_stream_members(struct report_stream *stream, report_member_reader *read, void *data)
{
    if (!take(stream, '{'))
        return report_stream_peek(stream) == EOF && fail_without(stream, "'{'");
    if (take(stream, '}'))
        return true;
    do {
        if (!read_member(stream, read, data))
            return false;
    } while (take(stream, ','));
    return take(stream, '}') || fail_without(stream, "'}'");
}
