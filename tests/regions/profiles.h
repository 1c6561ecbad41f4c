/* What the tests of regions share: the profile under test, and questions about its results. */
#ifndef TESTS_PROFILES_H
#define TESTS_PROFILES_H

#include "tests/support/support.h"

extern anypapi_profile *profile;

/* Gives up the counters of the last profile, and makes a new one that writes no file. */
void use_profile(const char *events, const char *metrics, uint32_t flags);

int begin(const char *name);
int end(const char *name);

/* Each looks at the first region of the name, as things stand now. */
anypapi_region_info region_of(const char *name);
anypapi_totals totals_of(const char *name, size_t event);

#endif
