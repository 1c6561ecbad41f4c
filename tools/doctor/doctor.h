/* The parts of "anypapi doctor". */
#ifndef TOOLS_DOCTOR_H
#define TOOLS_DOCTOR_H

#include "tools/cli.h"

struct finding {
    const char *id; /* fixed, for scripts */
    const char *title;
    char *text;
    char *remedy; /* NULL unless it is a problem */
};

struct diagnosis {
    anypapi_machine_info machine;
    int32_t papi_version; /* 0 without a PAPI */
    char *papi_path, *papi_own_libpfm; /* NULL without a PAPI */
    struct finding *findings;
    size_t count;
};

/* Reports its own failure. */
bool doctor_examine(struct diagnosis *diagnosis);

void doctor_free(struct diagnosis *diagnosis);

#endif
