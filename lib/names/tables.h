/* The tables that compile-presets.awk makes of lib/names/presets, and which of them apply here. */
#ifndef ANP_TABLES_H
#define ANP_TABLES_H

#include "lib/base/cpu.h"

/* The top-down parts are all the slots, and then those of each of the four shares. */
enum { ANP_PRESETS = 108, ANP_TOPDOWN_PARTS = 5 };

struct anp_preset {
    char name[16];
    const char *categories, *label, *description;
};

struct anp_preset_entry {
    const char *formula; /* NULL if the family has no event for it */
    const char *note; /* how it differs, or why there is none; NULL if it is exact */
    const char *nearest; /* or NULL */
};

struct anp_table_event {
    const char *name; /* the vendor's */
    const char *other_name; /* libpfm4's, where that differs; or NULL */
    uint64_t config, config1;
    bool from_kernel; /* it works only where the kernel lists it in sysfs */
};

/* The numbers are indexes into anp_table_events and anp_preset_entries, where 0 stands for none. */
struct anp_preset_table {
    const char *family;
    const char *pmus; /* libpfm4's names, each between spaces */
    const uint16_t *events; /* ends with 0 */
    uint16_t presets[ANP_PRESETS];
    uint16_t topdown[ANP_TOPDOWN_PARTS];
};

#define ANP_X86_MODEL(family, model) ((family) << 8 | (model))

/* A range of ANP_X86_MODELs or MIDRs. With a mask of 0 it is all of a vendor's. */
struct anp_table_cpus {
    char vendor[16];
    uint32_t first, last, mask;
    char kind[14]; /* the PMU's name, for a kind of core of an Intel hybrid CPU; or "" */
    uint16_t table;
};

extern const struct anp_preset anp_presets[ANP_PRESETS];
extern const struct anp_preset_entry anp_preset_entries[];
extern const struct anp_table_event anp_table_events[];
extern const struct anp_table_cpus anp_table_cpus[];
extern const size_t anp_table_cpus_count;
extern const struct anp_preset_table anp_preset_tables[];
extern const struct anp_preset_table *const anp_generic_table;

/* What applies to one kind of core. */
struct anp_core_table {
    const struct anp_preset_table *own; /* NULL if it has none */
    const struct anp_preset_table *generic; /* its vendor's, or anp_generic_table */
    const struct anp_pmu *pmu; /* NULL if this machine has none for it */
    const char *kind; /* the PMU's name on a hybrid CPU, and otherwise NULL */
    uint32_t type; /* for its events */
};

struct anp_core_tables {
    struct anp_core_table all[ANP_MAX_CORE_KINDS];
    size_t count;
    bool stands_in; /* they are another CPU's, by ANYPAPI_CPU or LIBPFM_FORCE_PMU */
};

/* They last for good. This starts libpfm4 only under LIBPFM_FORCE_PMU. Needs the lock. */
int anp_core_tables(const struct anp_core_tables **tables);

bool anp_is_intel(const struct anp_core_table *core);

/* True if one of the tables, of any architecture, is for the PMU that libpfm4 calls so. */
bool anp_tables_know_pmu(const char *name, size_t length);

/* Writes the name of the most specific table for each kind of core. */
int anp_table_families(char *text, size_t size);

/* Writes libpfm4's prefix for the CPU that ANYPAPI_CPU names, such as "skx::", and "" if the
 * variable is not set. Returns 1 if libpfm4 has no name for that CPU. */
int anp_stand_in_prefix(char *prefix, size_t size);

#endif
