/* JSON, one value at a time, so that a large file need not be in memory. Jansson parses each. */
#ifndef TOOLS_REPORT_STREAM_H
#define TOOLS_REPORT_STREAM_H

#include <jansson.h>
#include <stdbool.h>

struct report_stream {
    FILE *file;
    char error[JSON_ERROR_TEXT_LENGTH]; /* what is wrong with the syntax, or "" */
};

/* The first character of what comes next, or EOF. */
int report_stream_peek(struct report_stream *stream);

/* The caller owns the result. NULL on failure. */
json_t *report_stream_value(struct report_stream *stream);

/* Must take the member's value from the stream, or else return false. */
typedef bool report_member_reader(struct report_stream *stream, const char *key, void *data);

/* Goes through the object that comes next. False if it is none, or a reader returns false. */
bool report_stream_members(struct report_stream *stream, report_member_reader *read, void *data);

#endif
