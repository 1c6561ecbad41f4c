/* Makes one of the library's allocations or system calls fail, by the linker's --wrap. */
#ifndef TESTS_FAULTS_H
#define TESTS_FAULTS_H

#include <stdbool.h>

/* The call after `successes` more is the one to fail. */
void arm_fault(long successes);

/* True if it has failed since it was armed. */
bool disarm_fault(void);

#endif
