/* PAPI's presets. */
#ifndef ANP_PRESETS_H
#define ANP_PRESETS_H

/* With or without "PAPI_", in any letter case. -1 if it is no preset. */
int anp_preset_index(const char *name);

#endif
