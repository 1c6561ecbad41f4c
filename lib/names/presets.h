/* PAPI's presets, from the tables that compile-presets.awk makes of lib/names/presets. */
#ifndef ANP_PRESETS_H
#define ANP_PRESETS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct anp_preset {
    char name[16];
    const char *categories, *label, *description;
};

struct anp_preset_entry {
    const char *formula; /* NULL if the family has no event for it */
    const char *note; /* how it differs, or why there is none; NULL if it is exact */
    const char *nearest; /* or NULL */
    uint8_t preset;
};

struct anp_preset_table {
    const char *family;
    const char *pmus; /* libpfm4's names, each between spaces; or NULL */
    const char *vendor; /* as in /proc/cpuinfo; or NULL */
    const struct anp_preset_entry *entries;
    size_t count;
};

extern const struct anp_preset anp_presets[];
extern const size_t anp_preset_count;
extern const struct anp_preset_table anp_preset_tables[];
extern const size_t anp_preset_table_count;

/* With or without "PAPI_", in any letter case. -1 if it is no preset. */
int anp_preset_index(const char *name);

/* The most specific table for this CPU. */
int anp_preset_family(const char **family);

#endif
