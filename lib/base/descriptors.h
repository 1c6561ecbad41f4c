/* File descriptors, which the library shares with the program. */
#ifndef ANP_DESCRIPTORS_H
#define ANP_DESCRIPTORS_H

/* Fails unless a few descriptors are free. libpfm4 and PAPI never recover from starting without. */
int anp_require_descriptors(const char *library);

#endif
