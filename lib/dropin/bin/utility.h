/* What PAPI's utilities share. Scripts parse their lines, so each is laid out as PAPI's is. */
#ifndef ANPD_UTILITY_H
#define ANPD_UTILITY_H

#include <getopt.h>
#include <papi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each program defines it. */
extern const char usage[];

/* As getopt_long(), but exits after -h and after a mistake. `more` may be NULL. */
int next_option(int argc, char **argv, const char *letters, const struct option *more);
_Noreturn void fail_usage(void);

/* Initialises the library, or exits. */
void begin(void);

/* The exit status, which is a failure if the output could not be written. */
int finish(int status);

void print_rule(char mark, int length);

/* The title, and the facts about the machine. */
void print_heading(const char *title);

/* Adds an event to a set, and says on stderr why if that fails. */
int add_or_explain(int set, const char *name);

/* Describes the event of this name, or says that there is none, and on stderr why. */
bool find_or_explain(const char *name, int *code, PAPI_event_info_t *info);

/* Whether the event can be counted along with those in the set. */
bool fits(int set, int code);

/* These step through a component's events from a `code` of 0, and through an event's unit masks
 * from its own code. */
bool next_event(int component, int *code, PAPI_event_info_t *info);
bool next_mask(int *code, PAPI_event_info_t *info);

/* The name without its PMU, if that is the cores' own. */
const char *short_name(const PAPI_event_info_t *info);

/* A unit mask's own part of the name, with its colon, and of the description. */
const char *mask_name(const PAPI_event_info_t *info);
const char *mask_description(const PAPI_event_info_t *info);

bool is_derived(const PAPI_event_info_t *info);

/* A preset's line. `available` is its column of that name, or NULL for none. */
void print_preset(const PAPI_event_info_t *info, const char *available);

#endif
