#include "tests/regions/profiles.h"

anypapi_profile *profile;

void use_profile(const char *events, const char *metrics, uint32_t flags)
{
    const anypapi_region_options options = {sizeof options, flags | ANYPAPI_REGIONS_NO_FILE,
                                            .events = events, .metrics = metrics};

    if (profile)
        (void)anypapi_profile_release(profile);
    profile = anypapi_profile_create(&options);
    REQUIRE(profile);
}

int begin(const char *name)
{
    return anypapi_profile_begin(profile, name, NULL);
}

int end(const char *name)
{
    return anypapi_profile_end(profile, name, NULL);
}

static void look_up(const char *name, size_t event, anypapi_region_info *info,
                    anypapi_totals *totals)
{
    anypapi_results *results = anypapi_results_of_regions(profile);
    const size_t region = (size_t)anypapi_results_find(results, name, 0);

    CHECK_OK(anypapi_results_region(results, region, info));
    CHECK_OK(anypapi_results_totals(results, region, event, totals));
    info->name = name;
    anypapi_results_free(results);
}

anypapi_region_info region_of(const char *name)
{
    anypapi_region_info info = {.size = sizeof info};

    look_up(name, ANYPAPI_TIME, &info, &(anypapi_totals){.size = sizeof(anypapi_totals)});
    return info;
}

anypapi_totals totals_of(const char *name, size_t event)
{
    anypapi_totals totals = {.size = sizeof totals};

    look_up(name, event, &(anypapi_region_info){.size = sizeof(anypapi_region_info)}, &totals);
    return totals;
}
