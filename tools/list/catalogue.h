/* The events whose names match a pattern, and whether each can be counted. */
#ifndef TOOLS_LIST_CATALOGUE_H
#define TOOLS_LIST_CATALOGUE_H

#include "tools/cli.h"
#include <stddef.h>

struct listed {
    uint32_t kind;
    char *name, *description, *pmu;
    bool has_masks;
    bool needs_mask; /* no event by itself: the entries of its masks stand for it */
    bool tried; /* or else `trial` is that of an earlier tracepoint */
    struct trial trial;
    const struct listed *alias_of; /* the first entry that counts the same, or NULL */
    struct listed *next_alias; /* links that entry and its aliases */
};

struct catalogue {
    const char *pattern; /* NULL matches every name */
    struct listed *events;
    size_t count;
    struct listed *metrics; /* these have no kind or PMU */
    size_t metric_count;
};

/* Finds the names of these anypapi_kind bits, unit masks included. Reports its own failure. */
bool catalogue_fill(struct catalogue *catalogue, uint32_t kinds);

void catalogue_add_metrics(struct catalogue *catalogue);

void catalogue_try(struct catalogue *catalogue, uint32_t backend);
void catalogue_free(struct catalogue *catalogue);

/* Which of a catalogue's names stand for the same event. */

/* Links the aliases of a catalogue that has been tried. libpfm4's names for the kernel's generic
 * events also get the descriptions of those, as libpfm4 only repeats a constant's name. */
void aliases_find(struct catalogue *catalogue);

/* Why events cannot be counted, as numbered notes: hundreds of events share a few reasons. */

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
