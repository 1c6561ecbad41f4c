/* A PAPI program in C89, which says what it counted and which libraries it had for that. */
#include <papi.h>
#include <stdio.h>
#include <string.h>

static char pages[300][65536];

static void print_libraries(const char *when)
{
    const PAPI_shlib_info_t *libraries = PAPI_get_shared_lib_info();
    int i;

    for (i = 0; i < libraries->count; i++)
        if (strstr(libraries->map[i].name, "libpapi"))
            printf("%s: %s\n", when, libraries->map[i].name);
}

int main(void)
{
    long_long faults = 0;
    int set = PAPI_NULL;
    int i;

    if (PAPI_library_init(PAPI_VER_CURRENT) != PAPI_VER_CURRENT)
        return 1;
    print_libraries("after init");
    (void)PAPI_query_event(PAPI_TOT_INS);
    print_libraries("after a preset");
    if (PAPI_create_eventset(&set) != PAPI_OK ||
        PAPI_add_named_event(set, "perf::PAGE-FAULTS") != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return 1;
    for (i = 0; i < 300; i++)
        *(volatile char *)pages[i] = 1;
    if (PAPI_stop(set, &faults) != PAPI_OK)
        return 1;
    printf("%s: %s\n", PAPI_get_component_info(0)->description, faults > 0 ? "counted" : "nothing");
    PAPI_shutdown();
    return 0;
}
