/*
 * PAPI does not tell its descriptors, and would control and close whatever has taken their numbers.
 * Those of its components have low ones. A marker is a low descriptor of ours: if the program has
 * closed it, it has closed those.
 */
#ifndef ANP_PAPI_MARKER_H
#define ANP_PAPI_MARKER_H

#include <stdbool.h>
#include <sys/types.h>

/* Starts zeroed, which stands for none. */
struct anp_marker {
    off_t offset; /* of its file, which no file of the program's is likely to have */
    int fd;
};

/* These need the lock. The first fails where another set would leave the program too few. */
int anp_marker_open(struct anp_marker *marker);
void anp_marker_close(struct anp_marker *marker);

/* True also if there is none. */
bool anp_marker_is_intact(const struct anp_marker *marker);

#endif
