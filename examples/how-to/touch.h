/* Work of a known size for the examples: one page fault for each page. */
#ifndef TOUCH_H
#define TOUCH_H

#include <err.h>
#include <sys/mman.h>
#include <unistd.h>

static inline void touch_pages(size_t pages)
{
    const size_t page = (size_t)sysconf(_SC_PAGESIZE);
    const size_t size = pages * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (memory == MAP_FAILED)
        err(1, "mmap");
    /* A huge page would take one fault for many pages. */
    (void)madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < size; i += page)
        memory[i] = 1;
    (void)munmap(memory, size);
}

#endif
