/* Arrays that grow. Only the count is kept, as the capacity is always the next power of two. */
#ifndef ANP_ARRAY_H
#define ANP_ARRAY_H

#include <stdbool.h>
#include <stddef.h>

/* Makes room for one more item in the array that `array_pointer` points to. */
int anp_grow(void *array_pointer, size_t count, size_t item_size);

/* The same, and adds the item, zeroed. NULL without memory. */
void *anp_append(void *array_pointer, size_t *count, size_t item_size);

/*
 * Between these two, the thread's arrays grow in *scratch memory*, which comes straight from the
 * kernel and so can be had in a signal handler. The end frees all of it, and nothing else may.
 */
struct anp_scratch {
    struct anp_scratch *outer;
    struct anp_scratch_block *newest;
};

void anp_scratch_begin(struct anp_scratch *scratch);
void anp_scratch_end(struct anp_scratch *scratch);
bool anp_uses_scratch(void);

/* malloc(), or zeroed scratch memory. */
void *anp_allocate(size_t size);

#endif
