/* Fortran's calling convention: everything by reference, and strings' lengths as last arguments. */
#ifndef ANPD_FORTRAN_H
#define ANPD_FORTRAN_H

#include "lib/dropin/state.h"

/* Compilers pass an int or a size_t, always in a slot of a register's width. */
#if __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__
typedef int anpd_fortran_length;
#else
typedef long anpd_fortran_length;
#endif

#define ANPD_FORTRAN_ALIAS(spelling, name)                                                         \
    extern __typeof__(name)(spelling) __attribute__((alias(#name), visibility("default")))

/*
 * Begins the definition of a subroutine, in each spelling that a compiler may give it:
 *
 *     ANPD_FORTRAN(start, START, const int *set, int *result) { ... }
 *
 * defines papif_start, papif_start_, papif_start__ and PAPIF_START.
 */
#define ANPD_FORTRAN(lower, UPPER, ...)                                                            \
    __attribute__((visibility("default"))) void papif_##lower(__VA_ARGS__);                        \
    ANPD_FORTRAN_ALIAS(papif_##lower##_, papif_##lower);                                           \
    ANPD_FORTRAN_ALIAS(papif_##lower##__, papif_##lower);                                          \
    ANPD_FORTRAN_ALIAS(PAPIF_##UPPER, papif_##lower);                                              \
    void papif_##lower(__VA_ARGS__)

/* A subroutine that only passes `arguments` to its C call, and stores what that returns. */
#define ANPD_FORWARD(lower, UPPER, arguments, ...)                                                 \
    ANPD_FORTRAN(lower, UPPER, __VA_ARGS__)                                                        \
    {                                                                                              \
        *result = PAPI_##lower arguments;                                                          \
    }

/* The same with a string, `name`, which `arguments` pass on as `text`. It adds `result` itself. */
#define ANPD_FORWARD_NAME(lower, UPPER, arguments, ...)                                            \
    ANPD_FORTRAN(lower, UPPER, __VA_ARGS__, int *result, anpd_fortran_length length)               \
    {                                                                                              \
        anpd_fortran_text text;                                                                    \
        (void)anpd_from_fortran(text, name, length);                                               \
        *result = PAPI_##lower arguments;                                                          \
    }

/* One byte longer than a name may be, so that a name which was cut is refused. */
typedef char anpd_fortran_text[ANYPAPI_MAX_NAME + 2];

/* Copies a Fortran string without its trailing blanks, and returns `text`. */
static inline const char *anpd_from_fortran(anpd_fortran_text text, const char *string,
                                            anpd_fortran_length length)
{
    size_t used = string && length > 0 ? strnlen(string, (size_t)length) : 0;

    while (used > 0 && string[used - 1] == ' ')
        used--;
    if (used >= sizeof(anpd_fortran_text))
        used = sizeof(anpd_fortran_text) - 1;
    if (used > 0)
        memcpy(text, string, used);
    text[used] = '\0';
    return text;
}

/* Fills a Fortran string: cut to its length, or padded with blanks. */
static inline void anpd_to_fortran(char *string, anpd_fortran_length length, const char *text)
{
    if (length <= 0)
        return;

    const size_t used = strnlen(text, (size_t)length);
    memset(mempcpy(string, text, used), ' ', (size_t)length - used);
}

#endif
