/* The user's own definitions, from a file in PAPI's format. */
#ifndef ANP_USER_EVENTS_H
#define ANP_USER_EVENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

struct anp_pmu;

/* Kinds of core are bits, numbered as anp_user_kind() has them. */
enum { ANP_EVERY_KIND = 0xffff };

/* The part of the file that a CPU line, or a run of them, begins. */
struct anp_user_section {
    uint32_t line; /* of its first CPU line; 0 before any */
    uint16_t kinds; /* 0 if it is for another machine */
    bool by_identity; /* it names this CPU's identity, so its raw codes are the vendor's */
};

struct anp_user_event {
    char *name; /* NULL for a bad line that has none */
    char *formula; /* with earlier definitions written out; NULL for a bad or foreign line */
    char *description, *note; /* each may be NULL; a bad line's note is its problem */
    size_t line;
    struct anp_user_section section;
    uint32_t next_in_bucket; /* 1 more than the index of an earlier event, or 0 */
};

struct anp_user_events {
    char *path;
    struct anp_user_event *all;
    size_t count;
    uint32_t *buckets; /* by the hash of a name, as `next_in_bucket` */
    uint16_t kinds; /* all that this machine has */
};

static inline bool anp_is_bad_line(const struct anp_user_event *event)
{
    return event->section.kinds && !event->formula;
}

/* user_file.c. A bad line is kept as such; only a lack of resources fails. */
int anp_user_events_parse(FILE *file, struct anp_user_events *events);

void anp_user_events_free(struct anp_user_events *events);

/* The latest of the first `count` definitions that has the name and is for any of the kinds, or
 * with `kinds` of 0 for another machine; or NULL. Letter case does not count, and a colon in the
 * name stands for a dot. */
const struct anp_user_event *anp_user_events_find(const struct anp_user_events *events,
                                                  size_t count, const char *name, unsigned kinds);

/* The PMU of a kind that some section has. */
const struct anp_pmu *anp_user_kind(unsigned index);

/* user_events.c, on the definitions in force. */

/* NULL unless the name is well defined. */
const char *anp_user_formula(const char *name);

/* Fails with ANYPAPI_EUNAVAILABLE if a section for another machine defines it; else returns 0. */
int anp_fail_if_defined_elsewhere(const char *name);

/* Fails if the file cannot be read or has a bad line. */
int anp_user_events_check(void);

#endif
