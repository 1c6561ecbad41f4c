/* A region in each thread of an OpenMP team. The later iterations have more work. */
#include "touch.h"
#include <anypapi.h>

int main(void)
{
#pragma omp parallel
    {
        anypapi_region_begin("share");
#pragma omp for schedule(static) nowait
        for (size_t i = 1; i <= 4; i++)
            touch_pages(1000 * i);
        anypapi_region_end("share");
    }
    return 0;
}
