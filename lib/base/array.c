#include "lib/base/array.h"
#include "lib/base/error.h"
#include <stdlib.h>
#include <string.h>

int anp_grow(void *array_pointer, size_t count, size_t item_size)
{
    void *array;

    if (count & (count - 1))
        return 0;
    memcpy(&array, array_pointer, sizeof array);
    array = realloc(array, (count ? 2 * count : 1) * item_size);
    if (!array)
        return anp_fail_memory();
    memcpy(array_pointer, &array, sizeof array);
    return 0;
}

void *anp_append(void *array_pointer, size_t *count, size_t item_size)
{
    char *items;

    if (anp_grow(array_pointer, *count, item_size) < 0)
        return NULL;
    memcpy(&items, array_pointer, sizeof items);
    return memset(items + (*count)++ * item_size, 0, item_size);
}
