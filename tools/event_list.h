/* Lists of events from the command line, where @FILE stands for the list in a file. */
#ifndef TOOLS_EVENT_LIST_H
#define TOOLS_EVENT_LIST_H

#include <stdbool.h>

/* Appends to *list, which starts as NULL and which the caller frees. Reports its own failure. */
bool event_list_append(char **list, const char *argument);

#endif
