/* One way of counting, whose cost cost.c measures. A failure ends the program. */
#ifndef BENCH_SUBJECT_H
#define BENCH_SUBJECT_H

#include <stdint.h>

enum { MOST_EVENTS = 16 };

/* From nothing to the first count, which leaves the set built. */
void subject_first_count(char **events, int count);

/* Returns the first event's count, or -1 if it takes none. */
int64_t subject_start_stop(void);
void subject_start(void);
void subject_read(void);
void subject_accumulate(void);
void subject_reset(void);
void subject_stop(void);

/* Makes and fills the set that the others use, and destroys it. */
void subject_build(void);
void subject_drop(void);

__attribute__((noreturn)) void give_up(const char *what, const char *why);

#endif
