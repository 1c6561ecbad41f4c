/* What lib/regions needs to hand out results of its own. */
#ifndef ANP_RESULTS_H
#define ANP_RESULTS_H

#include "lib/report/model.h"

/* Fills in the host, the CPU, the program and the time. */
void anp_describe_origin(anypapi_results *results);

/* Moves `model` to the heap, for the user to free. NULL if it or this ran out of memory. */
anypapi_results *anp_results_from(anypapi_results *model);

#endif
