/* Lists of events, as people type them. */
#ifndef ANP_LIST_H
#define ANP_LIST_H

/* `braces` numbers the list's pairs of them from 1, and is 0 outside them. */
typedef int (*anp_name_visitor)(const char *name, unsigned braces, void *data);

/* Stops at the first result that is not 0, and returns it. An empty list is an error. */
int anp_split_list(const char *list, anp_name_visitor visit, void *data);

/* The same for text that must be exactly one name. */
int anp_take_one_name(const char *text, anp_name_visitor visit, void *data);

#endif
