/* What each name promises to count, in the quantities for which workloads have answers. */
#ifndef TOOLS_VALIDATE_MEANINGS_H
#define TOOLS_VALIDATE_MEANINGS_H

#include <stdbool.h>
#include <stdint.h>

/* The numbers have a bit for each enum quantity. */
struct meaning {
    const char *name;
    uint64_t sum;
    /* Where CPUs are known to differ, a definition that is marked approximate may do so too. */
    uint64_t may_add, may_omit;
};

/* NULL if no workload tests the event. Sets *generic if the kernel chooses what it counts. */
const struct meaning *meaning_of(const char *event, bool *generic);

#endif
