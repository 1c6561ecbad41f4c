/*
 * What PAPI calls in the place of syscall() and close(), so that its counters get high numbers as
 * ours do. A read after the program has closed them then fails, where it would read the program's
 * next file.
 */
#ifndef ANP_PAPI_IMPORTS_H
#define ANP_PAPI_IMPORTS_H

long anp_papi_syscall(long number, ...);
int anp_papi_close(int fd);

#endif
