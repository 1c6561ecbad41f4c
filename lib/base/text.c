#include "lib/base/text.h"
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void anp_text_add(struct anp_text *text, const char *format, ...)
{
    va_list arguments;

    if (text->failed)
        return;
    va_start(arguments, format);
    const int added = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);

    char *data = added < 0 ? NULL : realloc(text->data, text->length + (size_t)added + 1);
    if (!data) {
        text->failed = true;
        return;
    }
    va_start(arguments, format);
    (void)vsnprintf(data + text->length, (size_t)added + 1, format, arguments);
    va_end(arguments);
    text->data = data;
    text->length += (size_t)added;
}

int anp_text_finish(struct anp_text *text, char **result)
{
    if (!text->data)
        anp_text_add(text, "%s", "");

    const struct anp_text built = *text;
    *text = (struct anp_text){0};
    if (built.failed || !built.data) {
        free(built.data);
        return anp_fail_memory();
    }
    *result = built.data;
    return 0;
}

int anp_copy_string(char **copy, const char *source)
{
    char *fresh = strdup(source);

    if (!fresh)
        return anp_fail_memory();
    free(*copy);
    *copy = fresh;
    return 0;
}

bool anp_parse_unsigned(const char *text, int base, uint64_t *value)
{
    if (base != 10 && anp_starts_with_letters(text, "0x")) {
        text += 2;
        base = 16;
    }
    if (!text[0] || text[strspn(text, base == 16 ? "0123456789abcdefABCDEF" : "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, base == 16 ? 16 : 10);
    return errno == 0;
}

bool anp_parse_double(const char *text, double *value)
{
    char *end = NULL;

    if (!anp_is_digit(text[0]) && text[0] != '.')
        return false;

    const locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return false;
    *value = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && !*end && isfinite(*value);
}

bool anp_starts_with_letters(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (anp_upper(*text) != anp_upper(*prefix))
            return false;
    return true;
}

bool anp_same_letters(const char *a, const char *b)
{
    for (; anp_upper(*a) == anp_upper(*b); a++, b++)
        if (!*a)
            return true;
    return false;
}

char *anp_trim(char *text)
{
    text += strspn(text, ANP_SPACES);

    size_t length = strlen(text);
    while (length > 0 && strchr(ANP_SPACES, text[length - 1]))
        text[--length] = '\0';
    return text;
}
