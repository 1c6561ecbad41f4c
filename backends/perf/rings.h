/* The mappings of software events, and the locked memory that they take. */
#ifndef ANP_PERF_RINGS_H
#define ANP_PERF_RINGS_H

#include "backends/perf/page.h"

/* A sample with no fields is a header of 8 bytes. */
enum { ANP_SAMPLE_SHIFT = 3 };

/* Only an event that was opened to sample can be given a ring. Until then it takes no sample. */
void anp_ring_allow(struct perf_event_attr *attr);

/* Whether this kernel keeps the pages as software.h expects. Tries it once. Needs the lock. */
bool anp_rings_work(void);

/* The rest is async-signal-safe. */

/* From now on anp_rings_work() is false. */
void anp_rings_distrust(void);

/* The event's page and, if asked, a ring behind it that takes a sample of every event. NULL if the
 * kernel refuses, or if the process has had its share of locked memory. */
anp_page *anp_ring_map(int fd, bool with_ring);

/* Stops the samples. */
void anp_ring_silence(int fd);

void anp_ring_unmap(anp_page *page, bool with_ring);

/* In a forked child, which has no such mapping. */
void anp_ring_forget(bool with_ring);

#endif
