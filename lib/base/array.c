#include "lib/base/array.h"
#include "lib/base/error.h"
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCK_BYTES = 256 << 10 };

struct anp_scratch_block {
    struct anp_scratch_block *older;
    size_t size, used; /* in bytes, with this heading */
    max_align_t room[];
};

static ANP_THREAD_LOCAL struct anp_scratch *current;

void anp_scratch_begin(struct anp_scratch *scratch)
{
    *scratch = (struct anp_scratch){.outer = current};
    current = scratch;
}

void anp_scratch_end(struct anp_scratch *scratch)
{
    current = scratch->outer;
    for (struct anp_scratch_block *block; (block = scratch->newest);) {
        scratch->newest = block->older;
        munmap(block, block->size);
    }
}

bool anp_uses_scratch(void)
{
    return current != NULL;
}

void *anp_allocate(size_t size)
{
    if (!current)
        return malloc(size);

    struct anp_scratch_block *block = current->newest;
    size += -size % _Alignof(max_align_t);
    if (!block || block->size - block->used < size) {
        block = mmap(NULL, size + BLOCK_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS,
                     -1, 0);
        if (block == MAP_FAILED)
            return NULL;
        *block = (struct anp_scratch_block){current->newest, size + BLOCK_BYTES, sizeof *block};
        current->newest = block;
    }
    block->used += size;
    return (char *)block + block->used - size;
}

static void *enlarge(void *array, size_t old_size, size_t size)
{
    if (!current)
        return realloc(array, size);

    void *larger = anp_allocate(size);
    return larger && array ? memcpy(larger, array, old_size) : larger;
}

int anp_grow(void *array_pointer, size_t count, size_t item_size)
{
    void *array;

    if (count & (count - 1))
        return 0;
    memcpy(&array, array_pointer, sizeof array);
    array = enlarge(array, count * item_size, (count ? 2 * count : 1) * item_size);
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
