/* libpfm4. It is not thread-safe, and the program or PAPI may terminate it under us. */
#ifndef ANP_LIBPFM_H
#define ANP_LIBPFM_H

#include "lib/base/terms.h"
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

/* Every PMU's name, this machine's first. */
int anp_libpfm_list_pmus(anypapi_visitor visit, void *data);

/* A PMU's events and their unit masks, whether or not this machine has it. With a `code` that is
 * not negative, only the events whose code has the same low byte. */
int anp_libpfm_list_pmu(const char *name, int code, anypapi_visitor visit, void *data);

/* The code of one of Intel's architectural events, by libpfm4's name; or 0. */
uint64_t anp_libpfm_architectural(const char *name);

int anp_libpfm_list_masks(const char *event, anypapi_visitor visit, void *data);

/* Appends the PMUs, absent here, that have the event, and returns how many, or an error. */
int anp_libpfm_find_elsewhere(const char *name, struct anp_text *pmus);

/* PAPI shows libpfm4 to its callers, so libanypapi exports these two to the drop-in. */
#pragma GCC visibility push(default)

/* Gives the names of this machine's uncore PMUs, which last, and adds up what they have. */
void anp_libpfm_uncore(char **names, size_t room, int *events, int *counters);

/* A name that libpfm4 encodes as we do the term of a preset that is called `name`. Where libpfm4
 * has none, or does not know the CPU, it is `name`. */
int anp_libpfm_name_of_term(const char *name, anp_name_buffer theirs);

#pragma GCC visibility pop

#endif
