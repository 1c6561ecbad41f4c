/* For programs that mark with anypapi's regions or, given -DWITH_PAPI, with PAPI_hl_*. */
#ifndef TESTS_MARKING_H
#define TESTS_MARKING_H

#include <sys/mman.h>
#include <unistd.h>

#ifdef WITH_PAPI
#include <papi.h>
#define BEGIN PAPI_hl_region_begin
#define END PAPI_hl_region_end
#else
#include <anypapi.h>
#define BEGIN anypapi_region_begin
#define END anypapi_region_end
#endif

/* A sanitizer's shadow memory would add faults of its own. */
__attribute__((no_sanitize("address", "thread"))) static inline int touch_pages(long count)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = (size_t)count * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        return -1;
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    return munmap(memory, size);
}

/* The first call takes the faults of the code and the stack, so that the second is exact. */
static inline int count_pages(long count)
{
    return BEGIN("warm-up") | touch_pages(1) | END("warm-up") | BEGIN("pages") |
           touch_pages(count) | END("pages");
}

static inline int mark_pairs(long count)
{
    int result = 0;

    while (count-- > 0)
        result |= BEGIN("pair") | END("pair");
    return result;
}

#endif
