/* Which of a catalogue's names stand for the same event. */
#ifndef TOOLS_LIST_ALIASES_H
#define TOOLS_LIST_ALIASES_H

#include "tools/list/catalogue.h"

/* Links the aliases of a catalogue that has been tried. libpfm4's names for the kernel's generic
 * events also get the descriptions of those, as libpfm4 only repeats a constant's name. */
void aliases_find(struct catalogue *catalogue);

#endif
