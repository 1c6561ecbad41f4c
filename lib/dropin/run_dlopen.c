/*
 * "anypapi run" preloads this beside the drop-in. A binding that opens libpapi by its path would
 * get the installed PAPI, whose calls to itself then reach the drop-in. It gets the drop-in
 * instead.
 */
#include "lib/base/text.h"
#include <dlfcn.h>
#include <string.h>

/* dlopen() searches the run path of the object that it returns to, so ours must jump to it and not
 * call it. Compilers for other CPUs may be unable to. */
#if defined(__x86_64__) || defined(__aarch64__)

typedef void *opener(const char *path, int flags);

/* The PAPI backend opens the installed PAPI with this. */
opener anypapi_run_dlopen;

void *anypapi_run_dlopen(const char *path, int flags)
{
    return (__extension__(opener *) dlsym(RTLD_NEXT, "dlopen"))(path, flags);
}

/* A Python wheel's copy has a hash in its name, as in libpapi-1a2b3c4d.so.7.2. */
static bool is_papi(const char *file)
{
    const char *rest = anp_file_name(file);

    if (!anp_starts_with(rest, "libpapi"))
        return false;
    rest += strlen("libpapi");
    if (*rest == '-')
        rest += 1 + strspn(rest + 1, "0123456789abcdef");
    return anp_starts_with(rest, ".so");
}

void *dlopen(const char *file, int mode)
{
    if (!file || !is_papi(file))
        return anypapi_run_dlopen(file, mode);
    /* The library that was asked for stays loaded, so that it is the one under the drop-in. */
    return anypapi_run_dlopen(file, mode & ~RTLD_GLOBAL)
               ? anypapi_run_dlopen("libpapi.so.7.2", mode)
               : NULL;
}

#endif
