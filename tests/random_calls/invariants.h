#ifndef TESTS_INVARIANTS_H
#define TESTS_INVARIANTS_H

#include <anypapi.h>

/* The first of a set's invariants that does not hold, in words; or NULL. */
const char *broken_invariant(const anypapi_set *set);

#endif
