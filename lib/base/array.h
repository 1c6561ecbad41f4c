/* Arrays that grow. Only the count is kept, as the capacity is always the next power of two. */
#ifndef ANP_ARRAY_H
#define ANP_ARRAY_H

#include <stddef.h>

/* Makes room for one more item in the array that `array_pointer` points to. */
int anp_grow(void *array_pointer, size_t count, size_t item_size);

/* The same, and adds the item, zeroed. NULL without memory. */
void *anp_append(void *array_pointer, size_t *count, size_t item_size);

#endif
