/* An ordinary PAPI program. It counts page faults, or the event that its argument names. */
#include "touch.h"
#include <papi.h>
#include <stdio.h>

static void check(int result)
{
    if (result < PAPI_OK)
        errx(1, "%s", PAPI_strerror(result));
}

int main(int argc, char **argv)
{
    const char *event = argc > 1 ? argv[1] : "perf::PAGE-FAULTS";
    int set = PAPI_NULL;
    long long count = 0;

    check(PAPI_library_init(PAPI_VER_CURRENT));
    check(PAPI_create_eventset(&set));
    check(PAPI_add_named_event(set, event));
    check(PAPI_start(set));
    touch_pages(1000);
    check(PAPI_stop(set, &count));
    printf("%s: %lld\n", event, count);
    return 0;
}
