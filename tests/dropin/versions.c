/* A caller built for an older PAPI gets that one's layouts and values, which are in versions.tsv.
 */
#include "dropin.h"

#define RELEASE(major, minor) PAPI_VERSION_NUMBER(major, minor, 0, 0)

static const struct layout {
    int version;
    unsigned event_info_size;
    unsigned disabled, num_mpx_cntrs, default_domain, pmu_names, attach_bit;
    int enum_branches, enum_masks, branch_bit;
} layouts[] = {
    {RELEASE(5, 6), 6680, 640, 652, 664, 688, 8328, 6, 15, 64},
    {RELEASE(5, 7), 6680, 640, 652, 664, 688, 8328, 6, 15, 64},
    {RELEASE(6, 0), 6680, 640, 652, 664, 688, 8328, 6, 15, 64},
    {RELEASE(7, 0), 6680, 1536, 1552, 1564, 1592, 18120, 6, 15, 64},
    {RELEASE(7, 1), 6680, 1536, 1552, 1564, 1592, 18120, 6, 15, 64},
    {RELEASE(7, 2), 23068, 1536, 2580, 2592, 2616, 26312, 7, 18, 128},
    {RELEASE(7, 3), 23068, 1536, 2580, 2592, 2616, 26312, 7, 18, 128},
};

static int int_at(const unsigned char *bytes, size_t offset)
{
    int value;

    memcpy(&value, bytes + offset, sizeof value);
    return value;
}

static void check_component(const struct layout *layout, const unsigned char *component)
{
    const char *first_pmu;

    CHECK_EQUAL(int_at(component, layout->disabled), 0);
    CHECK_EQUAL(int_at(component, layout->num_mpx_cntrs), ANYPAPI_MAX_EVENTS);
    CHECK_EQUAL(int_at(component, layout->default_domain), PAPI_DOM_USER);
    CHECK_EQUAL(component[layout->attach_bit / 8], 0x1f); /* from attach to inherit */
    memcpy(&first_pmu, component + layout->pmu_names, sizeof first_pmu);
    CHECK(first_pmu && first_pmu[0]);
}

static void check_event_info(const struct layout *layout, int code)
{
    static PAPI_event_info_t room[2];
    const unsigned char *bytes = memset(room, 0xa5, sizeof room);
    size_t written = sizeof room;

    CHECK_OK(PAPI_get_event_info(code, room));
    while (written > 0 && bytes[written - 1] == 0xa5)
        written--;
    CHECK_EQUAL(written, layout->event_info_size);
    CHECK_EQUAL(room->event_type & (unsigned)layout->branch_bit,
                code == PAPI_BR_UCN ? layout->branch_bit : 0);
}

static void check_enumeration(const struct layout *layout)
{
    char name[PAPI_MAX_STR_LEN];
    int code = PAPI_TLB_SD;

    CHECK_OK(PAPI_enum_event(&code, layout->enum_branches));
    CHECK_EQUAL(code, PAPI_BR_UCN);
    code = code_of("perf::PERF_COUNT_HW_CACHE_L1D");
    CHECK_OK(PAPI_enum_event(&code, layout->enum_masks));
    CHECK_OK(PAPI_event_code_to_name(code, name));
    CHECK_CONTAINS(name, "L1D:READ");
}

static void each_version_gets_its_own_layouts(void)
{
    SKIP_UNLESS(sizeof(void *) == 8 && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
                "64-bit-little-endian");
    for (size_t i = 0; i < LENGTH(layouts); i++) {
        const struct layout *layout = &layouts[i];

        PAPI_shutdown();

        const void *held_since_before_init = PAPI_get_component_info(0);
        begin_as(layout->version);
        CHECK_EQUAL(PAPI_get_opt(PAPI_LIB_VERSION, NULL), layout->version);
        check_component(layout, held_since_before_init);
        check_event_info(layout, PAPI_BR_UCN);
        check_event_info(layout, code_of(FAULTS));
        for (int component = 1; component < PAPI_num_components(); component++) {
            int code = PAPI_NATIVE_MASK;

            if (PAPI_enum_cmp_event(&code, PAPI_ENUM_FIRST, component) == PAPI_OK)
                check_event_info(layout, code);
        }
        check_enumeration(layout);
    }
}

static void the_first_version_holds_until_shutdown(void)
{
    begin_as(RELEASE(6, 0));
    CHECK_EQUAL(PAPI_library_init(RELEASE(6, 0)), RELEASE(6, 0));
    CHECK_EQUAL(PAPI_library_init(RELEASE(7, 2)), PAPI_EINVAL);
    PAPI_shutdown();
    CHECK_EQUAL(PAPI_library_init(RELEASE(5, 4)), PAPI_EINVAL);
    CHECK_EQUAL(PAPI_is_initialized(), PAPI_NOT_INITED);
    CHECK(PAPI_num_counters() >= 0);
    CHECK_EQUAL(PAPI_library_init(RELEASE(5, 7)), RELEASE(5, 7));
}

static void only_7_3_has_the_presets_of_half_precision(void)
{
    char name[PAPI_MAX_STR_LEN] = "";
    int code = PAPI_REF_CYC;

    begin_as(RELEASE(7, 3));
    CHECK_OK(PAPI_enum_event(&code, PAPI_ENUM_EVENTS));
    CHECK_OK(PAPI_event_code_to_name(code, name));
    CHECK_TEXT(name, "PAPI_HP_OPS");
    CHECK_EQUAL(code_of("PAPI_VEC_HP"), PAPI_PRESET_MASK | 109);
    begin_as(RELEASE(7, 2));
    CHECK_EQUAL(PAPI_event_code_to_name(code, name), PAPI_ENOEVNT);
    CHECK_EQUAL(PAPI_event_name_to_code("PAPI_VEC_HP", &code), PAPI_ENOEVNT);
}

static const struct test all[] = {
    TEST(each_version_gets_its_own_layouts),
    TEST(only_7_3_has_the_presets_of_half_precision),
    TEST(the_first_version_holds_until_shutdown),
};
const struct tests version_tests = {all, LENGTH(all)};
