/* PAPI_component_info_t as each version lays it out. */
#include "components.h"

enum {
    NAMES_SIZE = offsetof(PAPI_component_info_t, disabled_reason),
    NUMBERS = 11, /* from CmpIdx to component_type */
    TAIL = 9 /* reserved, and the bits */
};

struct before_7_0 {
    char names[NAMES_SIZE];
    char disabled_reason[PAPI_MAX_STR_LEN];
    int disabled;
    int CmpIdx[NUMBERS];
    char *pmu_names[40];
    int reserved[TAIL];
};

struct before_7_2 {
    char names[NAMES_SIZE];
    char disabled_reason[PAPI_HUGE_STR_LEN];
    int disabled;
    int initialized;
    int CmpIdx[NUMBERS];
    char *pmu_names[PAPI_PMU_MAX];
    int reserved[TAIL];
};

struct span {
    size_t offset;
    size_t size; /* 0 for a part that the version lacks */
};

enum { NAMES, REASON, DISABLED, COUNTS, PMUS, FLAGS, INITIALIZED, PARTLY, PARTS };

#define FIELD(type, field)                                                                         \
    {                                                                                              \
        offsetof(type, field), sizeof(((type *)0)->field)                                          \
    }
#define COMMON_PARTS(type)                                                                         \
    [NAMES] = {0, NAMES_SIZE}, [REASON] = FIELD(type, disabled_reason),                            \
    [DISABLED] = FIELD(type, disabled),                                                            \
    [COUNTS] = {offsetof(type, CmpIdx), NUMBERS * sizeof(int)}, [PMUS] = FIELD(type, pmu_names),   \
    [FLAGS] = {offsetof(type, reserved), TAIL * sizeof(int)}

static const struct span *layout_of(int version)
{
    static const struct span layouts[][PARTS] = {
        {COMMON_PARTS(struct before_7_0)},
        {COMMON_PARTS(struct before_7_2), [INITIALIZED] = FIELD(struct before_7_2, initialized)},
        {COMMON_PARTS(PAPI_component_info_t),
         [INITIALIZED] = FIELD(PAPI_component_info_t, initialized),
         [PARTLY] = {offsetof(PAPI_component_info_t, partially_disabled_reason),
                     PAPI_HUGE_STR_LEN + sizeof(int)}},
    };

    return layouts[(version >= ANPD_VERSION(7, 0)) + (version >= ANPD_VERSION(7, 2))];
}

void anpd_convert_component(void *to, int to_version, const void *from, int from_version)
{
    const struct span *target = layout_of(to_version);
    const struct span *source = layout_of(from_version);

    for (size_t i = 0; i < PARTS; i++) {
        char *part = (char *)to + target[i].offset;
        const size_t shared = target[i].size < source[i].size ? target[i].size : source[i].size;

        memcpy(part, (const char *)from + source[i].offset, shared);
        memset(part + shared, 0, target[i].size - shared);
    }
    ((char *)to)[target[REASON].offset + target[REASON].size - 1] = '\0';
}
