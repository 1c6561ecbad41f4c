/* What a name means, and which names there are. Include <anypapi.h>. */
#ifndef ANYPAPI_EVENTS_H
#define ANYPAPI_EVENTS_H

#include "sets.h"

#ifdef __cplusplus
extern "C" {
#endif

struct perf_event_attr;

/* A name with its definition. That it resolves does not show that it can be counted: open it. */
typedef struct anypapi_event anypapi_event;

enum anypapi_kind {
    ANYPAPI_KIND_PRESET = 1 << 0, /* PAPI_L3_TCM */
    ANYPAPI_KIND_GENERIC = 1 << 1, /* cycles, page-faults */
    ANYPAPI_KIND_NATIVE = 1 << 2, /* libpfm4's names */
    ANYPAPI_KIND_RAW = 1 << 3, /* r412e */
    ANYPAPI_KIND_SYSFS = 1 << 4, /* msr/tsc/ */
    ANYPAPI_KIND_TRACEPOINT = 1 << 5, /* syscalls:sys_enter_write */
    ANYPAPI_KIND_BREAKPOINT = 1 << 6, /* mem:0x601040/8:w */
    ANYPAPI_KIND_USER = 1 << 7, /* from a file of definitions */
    ANYPAPI_KIND_COMPONENT = 1 << 8 /* rapl:::PACKAGE_ENERGY:PACKAGE0 */
};

/* The strings are never NULL, and last as long as the event. */
typedef struct anypapi_event_info {
    uint32_t size;
    uint32_t kind; /* one anypapi_kind */
    uint32_t backend; /* whose definition this is: ANYPAPI_BACKEND_PAPI, _PERF or _SIM */
    uint32_t approximate; /* 1 if the definition is not quite what the name means; see `note` */
    uint32_t terms; /* how many native events it takes */
    uint32_t linear; /* 1 if the count is the sum of each term's count times its weight */
    double scale; /* count * scale is in `unit` */
    const char *name;
    const char *description;
    const char *formula; /* names, numbers, parentheses, and + - * / between spaces */
    const char *note;
    const char *unit;
} anypapi_event_info;

typedef struct anypapi_term_info {
    uint32_t size;
    uint32_t domain; /* the anypapi_domain bits that it counts */
    int64_t weight; /* in a linear event */
    const char *name; /* the native event, which the formula may call by an alias */
    const char *cpus; /* for an event that counts whole packages, the CPUs to ask; else "" */
    const struct perf_event_attr *attr; /* NULL in PAPI's definitions */
    const char *perf; /* the same for "perf stat -e"; "" in PAPI's definitions */
} anypapi_term_info;

/*
 * Looks up one name, with the backend and domain of `options`, which may be NULL. Where the
 * backend is not forced, the definition is that of the backend which a set would try first and
 * which has one. The caller frees the result; NULL on failure.
 */
ANYPAPI_API anypapi_event *anypapi_resolve(const char *name, const anypapi_options *options);

/* NULL does nothing. */
ANYPAPI_API void anypapi_event_free(anypapi_event *event);

ANYPAPI_API int anypapi_event_describe(const anypapi_event *event, anypapi_event_info *info);
ANYPAPI_API int anypapi_event_term(const anypapi_event *event, size_t index,
                                   anypapi_term_info *info);

/* One line of a listing. The strings are never NULL, and last until the visitor returns. */
typedef struct anypapi_entry {
    uint32_t size;
    uint32_t kind; /* one anypapi_kind; 0 from anypapi_split() */
    const char *name; /* resolves as it is, unless the event needs a unit mask */
    const char *description;
    const char *pmu; /* the PMU, tracing subsystem or PAPI component, or "" */
    const char *label; /* a preset's description in a few words, or "" */
    const char *categories; /* a preset's, such as "CACH,L3", or "" */
} anypapi_entry;

/* Returns 0 to go on. Any other value ends the listing and becomes its result. */
typedef int (*anypapi_visitor)(const anypapi_entry *entry, void *data);

/*
 * Visits the names of the given anypapi_kind bits, whether or not they can be counted. Presets
 * come in the order of PAPI's codes. Only ANYPAPI_KIND_COMPONENT loads PAPI.
 */
ANYPAPI_API int anypapi_list(uint32_t kinds, anypapi_visitor visit, void *data);

/* Visits the unit masks of a libpfm4 or component event, as EVENT:MASK. Others have none. */
ANYPAPI_API int anypapi_list_masks(const char *event, anypapi_visitor visit, void *data);

/* Visits the names in a list, as anypapi_open() would take it apart, without looking them up. */
ANYPAPI_API int anypapi_split(const char *events, anypapi_visitor visit, void *data);

/*
 * Reads definitions in PAPI's format from `path`, in place of the file that PAPI_USER_EVENTS_FILE
 * names; NULL goes back to that one. On failure, the earlier definitions stay.
 */
ANYPAPI_API int anypapi_load_definitions(const char *path);

#ifdef __cplusplus
}
#endif

#endif
