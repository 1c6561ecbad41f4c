/* Which run a process belongs to. */
#ifndef ANP_LAUNCHER_H
#define ANP_LAUNCHER_H

#include <stddef.h>

/* The rank that an MPI launcher or a batch system gave this process, or -1. */
int anp_launcher_rank(void);

/* That launcher's name for the job and its step, or "". */
void anp_launcher_job(char *text, size_t size);

/* A name that this process shares with its forked children, and with no other on its host. */
void anp_process_family(char *text, size_t size);

#endif
