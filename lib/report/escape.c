#include "lib/report/escape.h"
#include <stdarg.h>
#include <stdint.h>
#include <string.h>

#define REPLACEMENT_CHARACTER "\xef\xbf\xbd"

enum style { TEXT, JSON, LOSSY_JSON, CSV, PLAIN_CSV, FRAME, HTML };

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

/* Writes the character's escape, if it has one besides \xNN. */
static bool put_escape(FILE *stream, uint32_t code, enum style style)
{
    static const char named[] = "\b\f\n\r\t";
    const char *name = style == LOSSY_JSON && code < ' ' ? strchr(named, (int)code) : NULL;

    if ((style == JSON || style == LOSSY_JSON) && (code == '"' || code == '\\'))
        anp_print(stream, "\\%c", (int)code);
    else if (name)
        anp_print(stream, "\\%c", "bfnrt"[name - named]);
    else if (style == JSON ? is_control(code) : style == LOSSY_JSON && code < ' ')
        anp_print(stream, style == JSON ? "\\u%04x" : "\\u%04X", code);
    else if ((style == CSV || style == PLAIN_CSV) && code == '"')
        (void)fputs("\"\"", stream);
    else if (style == HTML && code == '@')
        (void)fputs("<span>@</span>", stream); /* an address is linked even if it has entities */
    else if (style == HTML && code && code < 0x80 && strchr("!#$&*.:<>[\\]_`|~", (int)code))
        anp_print(stream, "&#%u;", code);
    else if (style == PLAIN_CSV && (code == '\n' || code == '\r'))
        (void)fputc(' ', stream);
    else
        return false;
    return true;
}

/* The stream is locked by anp_write_stream(), or else only this thread has it. */
static int put(FILE *stream, const char *text, enum style style)
{
    const bool uses_hexadecimal = style != LOSSY_JSON && style != PLAIN_CSV;
    int width = 0;

    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code;
        const size_t length = decode(at, &code);

        if (length && put_escape(stream, code, style)) {
            at += length;
        } else if (uses_hexadecimal &&
                   (!length || is_control(code) || (style == FRAME && code == ';'))) {
            if (stream)
                anp_print(stream, "%s\\x%02x", style == JSON ? "\\" : "", *at);
            width += 4;
            at++;
        } else if (!length && style == LOSSY_JSON) {
            (void)fputs(REPLACEMENT_CHARACTER, stream);
            at++;
        } else {
            for (const unsigned char *end = at + (length ? length : 1); at < end; at++)
                if (stream)
                    (void)putc_unlocked(*at, stream);
            width++;
        }
    }
    return width;
}

int anp_put_text(FILE *stream, const char *text)
{
    return put(stream, text, TEXT);
}

void anp_put_json(FILE *stream, const char *text, bool lossy)
{
    (void)fputc('"', stream);
    put(stream, text, lossy ? LOSSY_JSON : JSON);
    (void)fputc('"', stream);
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

void anp_put_csv_plain(FILE *stream, const char *text, const char *separator)
{
    const char *quote = strpbrk(text, separator) || strpbrk(text, "\"\r\n") ? "\"" : "";

    (void)fputs(quote, stream);
    put(stream, text, PLAIN_CSV);
    (void)fputs(quote, stream);
}

void anp_put_frame(FILE *stream, const char *text)
{
    put(stream, text, FRAME);
}

/* In code, GitHub makes no links, mentions or emoji. A code span has no escapes, so some need HTML.
 */
void anp_put_markdown(FILE *stream, const char *text)
{
    const bool is_plain = *text && !strpbrk(text, "`|\\");

    (void)fputs(is_plain ? "`" : "<code>", stream);
    put(stream, text, is_plain ? TEXT : HTML);
    (void)fputs(is_plain ? "`" : "</code>", stream);
}
