/* ANYPAPI_REGIONS, which switches off the default profile's marks and PAPI_hl_*. */
#ifndef ANP_OFF_SWITCH_H
#define ANP_OFF_SWITCH_H

#include <stdbool.h>

/* Ask at load, so that no region has a begin and no end. */
bool anp_regions_are_switched_off(void);

#endif
