/* libpfm4. It is not thread-safe, and the program or PAPI may terminate it under us. */
#ifndef ANP_LIBPFM_H
#define ANP_LIBPFM_H

#include "lib/base/text.h"

struct anp_encoding {
    char *canonical; /* if asked for; the caller frees it */
    const char *description, *pmu; /* libpfm4's own */
    uint64_t config, config1, config2;
    uint32_t type;
    int cpu; /* from a cpu= attribute, or -1 */
    uint8_t domain;
    bool exclude_host, exclude_guest;
    bool pinned, exclusive;
};

/* Returns ANP_OTHER_FORM if libpfm4 has no such event here. */
int anp_libpfm_encode(const char *name, uint8_t domain, bool want_canonical,
                      struct anp_encoding *encoding);

struct anp_libpfm_core {
    const char *name, *description; /* "" if libpfm4 does not know this CPU */
    int counters;
};

int anp_libpfm_core(struct anp_libpfm_core *core);
bool anp_libpfm_has_pmu(const char *name);
const char *anp_libpfm_path(void);

int anp_libpfm_list_masks(const char *event, anypapi_visitor visit, void *data);

/* Appends the PMUs, absent here, that have the event, and returns how many, or an error. */
int anp_libpfm_find_elsewhere(const char *name, struct anp_text *pmus);

#endif
