#include "lib/report/escape.h"
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum style { TEXT, JSON, CSV, FRAME };

void anp_print(FILE *stream, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    (void)vfprintf(stream, format, arguments);
    va_end(arguments);
}

/* The length of the UTF-8 character at `text`, or 0. libc's decoders go by the program's locale. */
static size_t decode(const unsigned char *text, uint32_t *code)
{
    static const uint32_t lowest[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t length = *text < 0x80 ? 1 : *text < 0xe0 ? 2 : *text < 0xf0 ? 3 : 4;

    *code = length == 1 ? *text : *text & 0xffU >> (length + 1);
    if ((*text & 0xc0) == 0x80 || *text > 0xf4)
        return 0;
    for (size_t i = 1; i < length; i++) {
        if ((text[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (text[i] & 0x3fU);
    }
    return *code < lowest[length] || *code > 0x10ffff || *code >> 11 == 0xd800 >> 11 ? 0 : length;
}

/* Line separators and changes of writing direction rearrange a table as controls do. */
static bool is_control(uint32_t code)
{
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || (code >= 0x2028 && code <= 0x202e) ||
           (code >= 0x2066 && code <= 0x2069);
}

static int put(FILE *stream, const char *text, enum style style)
{
    int width = 0;

    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code;
        const size_t length = decode(at, &code);

        if (length && style == JSON && is_control(code)) {
            anp_print(stream, "\\u%04x", code);
        } else if (!length || is_control(code) || (style == FRAME && code == ';')) {
            if (stream)
                anp_print(stream, "%s\\x%02x", style == JSON ? "\\" : "", *at);
            width += 4;
            at++;
            continue;
        } else if (stream) {
            if ((style == JSON && (code == '"' || code == '\\')) || (style == CSV && code == '"'))
                (void)fputc(style == JSON ? '\\' : '"', stream);
            (void)fwrite(at, 1, length, stream);
        }
        width++;
        at += length;
    }
    return width;
}

int anp_put_text(FILE *stream, const char *text)
{
    return put(stream, text, TEXT);
}

void anp_put_json(FILE *stream, const char *text)
{
    (void)fputc('"', stream);
    put(stream, text, JSON);
    (void)fputc('"', stream);
}

void anp_put_json_member(FILE *stream, const char *before, const char *key, const char *text)
{
    anp_print(stream, "%s\"%s\": ", before, key);
    anp_put_json(stream, text);
}

void anp_put_csv(FILE *stream, const char *const *parts, size_t count)
{
    const char first = parts[0][strspn(parts[0], " ")];

    anp_print(stream, "\"%s", first && strchr("=+-@", first) ? "'" : "");
    for (size_t i = 0; i < count; i++) {
        if (i)
            (void)fputc('/', stream);
        put(stream, parts[i], CSV);
    }
    (void)fputc('"', stream);
}

void anp_put_frame(FILE *stream, const char *text)
{
    put(stream, text, FRAME);
}
