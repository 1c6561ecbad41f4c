/* What we use of PAPI's binary interface. It is the same from 5.6 to 7.3 unless it says so. */
#ifndef ANP_PAPI_ABI_H
#define ANP_PAPI_ABI_H

#include <stddef.h>
#include <stdint.h>

enum {
    RP_EINVAL = -1,
    RP_ENOMEM = -2,
    RP_ESYS = -3,
    RP_ECMP = -4,
    RP_ENOEVNT = -7,
    RP_ECNFLCT = -8,
    RP_EISRUN = -10,
    RP_EPERM = -15,
    RP_ENOSUPP = -18,
    RP_ECOUNT = -23,

    RP_NULL = -1,
    RP_THREAD_LEVEL_INITED = 4,
    RP_DOM_USER = 1,
    RP_DOM_KERNEL = 2,
    RP_DOM_SUPERVISOR = 8,
    RP_GRN_SYS = 8,
    RP_DATATYPE_FP64 = 2,

    RP_OPT_DEFDOM = 4,
    RP_OPT_DOMAIN = 5,
    RP_OPT_GRANULARITY = 7,
    RP_OPT_LIB_VERSION = 21,
    RP_OPT_CPU_ATTACH = 27,
    RP_OPT_INHERIT = 28,

    RP_ENUM_EVENTS = 0,
    RP_ENUM_FIRST = 1,

    RP_MAX_EVENTS = 384,
    RP_MAX_TERMS = 12,
    RP_NAME_BYTES = 1024
};

#define RP_VERSION(major, minor) ((major) << 24 | (minor) << 16)

/* PAPI_option_t: the arms that we fill, and room for the others. */
union rp_option {
    struct {
        int component, set, value;
    } scope; /* a domain or a granularity */
    struct {
        int set, value;
    } simple;
    char room[1024];
};

/* PAPI_event_info_t, with room for what 7.2 and later versions append. */
struct rp_event_info {
    unsigned code;
    char symbol[RP_NAME_BYTES];
    char short_description[64];
    char description[1024];
    int component;
    char unit[64];
    int location, data_type, value_type, timescope, update_type, update_frequency;
    unsigned term_count;
    unsigned categories;
    char derived[64];
    char postfix[256];
    unsigned term_codes[RP_MAX_TERMS];
    char term_names[RP_MAX_TERMS][256];
    char note[1024];
    char room[64 * 1024];
};

_Static_assert(offsetof(struct rp_event_info, room) == 6680, "PAPI_event_info_t up to 7.1");

/* The start of PAPI_component_info_t. */
struct rp_component {
    char name[128];
    char short_name[64];
    char description[128];
    char versions[3][64];
    char disabled_reason[128];
};

typedef void (*rp_overflow_handler)(int set, void *address, long long vector, void *context);

/* X(result, name after "PAPI_", parameters) */
#define RP_FUNCTIONS(X)                                                                            \
    X(int, add_event, (int set, int code))                                                         \
    X(int, assign_eventset_component, (int set, int component))                                    \
    X(int, attach, (int set, unsigned long thread))                                                \
    X(int, cleanup_eventset, (int set))                                                            \
    X(int, create_eventset, (int *set))                                                            \
    X(int, destroy_eventset, (int *set))                                                           \
    X(int, enum_cmp_event, (int *code, int modifier, int component))                               \
    X(int, event_code_to_name, (int code, char *name))                                             \
    X(int, event_name_to_code, (const char *name, int *code))                                      \
    X(const struct rp_component *, get_component_info, (int component))                            \
    X(int, get_event_component, (int code))                                                        \
    X(int, query_event, (int code))                                                                \
    X(int, get_event_info, (int code, struct rp_event_info *info))                                 \
    X(int, get_opt, (int option, union rp_option *value))                                          \
    X(int, is_initialized, (void))                                                                 \
    X(int, library_init, (int version))                                                            \
    X(int, multiplex_init, (void))                                                                 \
    X(int, num_cmp_hwctrs, (int component))                                                        \
    X(int, num_components, (void))                                                                 \
    X(int, num_events, (int set))                                                                  \
    X(int, overflow, (int set, int code, int period, int flags, rp_overflow_handler handler))      \
    X(int, read, (int set, long long *counts))                                                     \
    X(int, register_thread, (void))                                                                \
    X(int, reset, (int set))                                                                       \
    X(int, set_multiplex, (int set))                                                               \
    X(int, set_opt, (int option, union rp_option *value))                                          \
    X(int, start, (int set))                                                                       \
    X(int, stop, (int set, long long *counts))                                                     \
    X(const char *, strerror, (int code))                                                          \
    X(int, thread_init, (unsigned long (*thread_id)(void)))                                        \
    X(int, unregister_thread, (void))                                                              \
    X(int, write, (int set, long long *counts))

#endif
