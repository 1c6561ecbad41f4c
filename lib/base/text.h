/* Strings that grow, and numbers that do not depend on the locale. */
#ifndef ANP_TEXT_H
#define ANP_TEXT_H

#include "lib/base/error.h"
#include <string.h>

/* Starts zeroed. Running out of memory is remembered, and reported by anp_text_finish(). */
struct anp_text {
    char *data;
    size_t length;
    bool failed;
};

void anp_text_add(struct anp_text *text, const char *format, ...) ANP_PRINTF(2, 3);

/* Hands the string, "" if nothing was added, to the caller. */
int anp_text_finish(struct anp_text *text, char **result);

/* Replaces *copy, which it frees, with a copy of `source`. */
int anp_copy_string(char **copy, const char *source);

/* Each is true if the whole of `text` is the number. Base 0 takes decimal and 0x. */
bool anp_parse_unsigned(const char *text, int base, uint64_t *value);
bool anp_parse_double(const char *text, double *value);

/* Comparisons that ignore the case of ASCII letters, whatever the locale. */
bool anp_same_letters(const char *a, const char *b);
bool anp_starts_with_letters(const char *text, const char *prefix);

static inline char anp_upper(char letter)
{
    return (char)(letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter);
}

/* A hash that is the same in any letter case. */
static inline uint32_t anp_hash_letters(const char *text)
{
    uint32_t hash = 0;

    for (; *text; text++)
        hash = hash * 31 + (unsigned char)anp_upper(*text);
    return hash;
}

static inline bool anp_is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static inline bool anp_starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static inline const char *anp_or_empty(const char *text)
{
    return text ? text : "";
}

/* What follows the last slash. Not every libc has a basename() that leaves its argument alone. */
static inline const char *anp_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

#define ANP_SPACES " \t\r\n\v\f"
#define ANP_BYTE_ORDER_MARK "\xEF\xBB\xBF"

/* Cuts spaces off both ends, in place. */
char *anp_trim(char *text);

#endif
