#ifndef TOOLS_PREFIX_H
#define TOOLS_PREFIX_H

/* The drop-in's directory, which the caller frees. NULL after a reported failure. */
char *find_dropin_prefix(void);

#endif
