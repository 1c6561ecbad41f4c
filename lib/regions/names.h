/* The names of regions. */
#ifndef ANP_REGION_NAMES_H
#define ANP_REGION_NAMES_H

#include <stdbool.h>
#include <stdint.h>

uint32_t anp_hash_name(const char *name);

/* A copy that all threads share, and that is never freed. NULL without memory. */
const char *anp_keep_name(const char *text);

/* True if the text at this address can never change, so that the address stands for it. */
bool anp_is_literal(const char *name);

#endif
