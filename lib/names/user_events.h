/* The user's own definitions, from a file in PAPI's format. */
#ifndef ANP_USER_EVENTS_H
#define ANP_USER_EVENTS_H

#include <stddef.h>
#include <stdio.h>

struct anp_user_event {
    char *name; /* NULL for a bad line that has none */
    char *formula; /* with earlier definitions written out; NULL for a bad line */
    char *description, *note; /* each may be NULL; a bad line's note is its problem */
    size_t line;
};

struct anp_user_events {
    char *path;
    struct anp_user_event *all;
    size_t count;
};

/* user_file.c. A bad line is kept as such; only a lack of resources fails. */
int anp_user_events_parse(FILE *file, struct anp_user_events *events);
void anp_user_events_free(struct anp_user_events *events);

/* The latest definition of the name, in any letter case, or NULL. */
const struct anp_user_event *anp_user_events_find(const struct anp_user_events *events,
                                                  const char *name);

/* user_events.c, on the definitions in force. */

/* NULL unless the name is well defined. */
const char *anp_user_formula(const char *name);

/* Fails if the file cannot be read or has a bad line. */
int anp_user_events_check(void);

#endif
