/* Why events cannot be counted, as numbered notes: hundreds of events share a few reasons. */
#ifndef TOOLS_LIST_REASONS_H
#define TOOLS_LIST_REASONS_H

#include <stddef.h>

struct reasons {
    char **texts;
    size_t count;
};

/* Prints the numbers of a trial's reasons, of which each backend that refused gives one. */
void reasons_cite(struct reasons *reasons, const char *explanation);

/* Prints those that were cited, if any. */
void reasons_print(const struct reasons *reasons);

void reasons_free(struct reasons *reasons);

#endif
