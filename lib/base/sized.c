#include "lib/base/sized.h"
#include "lib/base/error.h"
#include <string.h>

/* Far above any struct of ours, so that an uninitialised size is caught. */
enum { LARGEST_SIZE = 4096 };

static int read_size(const void *theirs, const char *type, size_t *size)
{
    uint32_t field;

    if (!theirs)
        return anp_fail(ANYPAPI_EINVAL, "the %s must not be NULL.", type);
    memcpy(&field, theirs, sizeof field);
    if (field < sizeof field || field > LARGEST_SIZE || field % sizeof field != 0)
        return anp_fail(ANYPAPI_EINVAL, "the size field of the %s is %u. Set it to sizeof(%s).",
                        type, field, type);
    *size = field;
    return 0;
}

int anp_sized_import(void *ours, size_t our_size, const void *theirs, const char *type)
{
    size_t size = 0;
    const int result = read_size(theirs, type, &size);

    if (result < 0)
        return result;
    for (size_t at = our_size; at < size; at++)
        if (((const char *)theirs)[at])
            return anp_fail(ANYPAPI_ENOTSUP,
                            "the %s sets a field that anypapi %s does not have. Upgrade it.", type,
                            ANYPAPI_VERSION);
    memset(ours, 0, our_size);
    memcpy(ours, theirs, size < our_size ? size : our_size);
    return 0;
}

int anp_sized_export(void *theirs, const void *ours, size_t our_size, const char *type)
{
    const size_t skip = sizeof(uint32_t);
    size_t size = 0;
    const int result = read_size(theirs, type, &size);

    if (result < 0)
        return result;
    memset((char *)theirs + skip, 0, size - skip);
    memcpy((char *)theirs + skip, (const char *)ours + skip,
           (size < our_size ? size : our_size) - skip);
    return 0;
}
