/* What Debian's archives of libpfm4, CUnit and Jansson take from glibc, and musl does not have. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

// NOLINTBEGIN: glibc chose these names and parameters. Its checks of sizes are left out.
int __vfprintf_chk(FILE *file, int level, const char *format, va_list rest)
{
    return vfprintf(file, format, rest);
}

int __vsnprintf_chk(char *to, size_t size, int level, size_t room, const char *format, va_list rest)
{
    return vsnprintf(to, size, format, rest);
}

#define WITH_REST(name, call, ...)                                                                 \
    int name(__VA_ARGS__, const char *format, ...)                                                 \
    {                                                                                              \
        va_list rest;                                                                              \
        va_start(rest, format);                                                                    \
        const int result = call;                                                                   \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

WITH_REST(__printf_chk, vprintf(format, rest), int level)
WITH_REST(__fprintf_chk, vfprintf(file, format, rest), FILE *file, int level)
WITH_REST(__sprintf_chk, vsprintf(to, format, rest), char *to, int level, size_t room)
WITH_REST(__snprintf_chk, vsnprintf(to, size, format, rest), char *to, size_t size, int level,
          size_t room)

void *__memcpy_chk(void *to, const void *from, size_t size, size_t room)
{
    return memcpy(to, from, size);
}

char *__strcat_chk(char *to, const char *from, size_t room)
{
    return strcat(to, from);
}

char *__strncpy_chk(char *to, const char *from, size_t size, size_t room)
{
    return strncpy(to, from, size);
}

void __longjmp_chk(jmp_buf where, int value)
{
    longjmp(where, value);
}
// NOLINTEND

/* The archives reach the streams in a way that a shared object cannot, so they get these. */
FILE *archive_stdin;
FILE *archive_stdout;
FILE *archive_stderr;

__attribute__((constructor)) static void take_streams(void)
{
    archive_stdin = stdin;
    archive_stdout = stdout;
    archive_stderr = stderr;
}
