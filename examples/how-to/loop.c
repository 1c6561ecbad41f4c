/* A region around an OpenMP loop, which touches 4,000 pages. */
#include "touch.h"
#include <anypapi.h>

int main(void)
{
    anypapi_region_begin("loop");
#pragma omp parallel for schedule(static)
    for (int i = 0; i < 4; i++)
        touch_pages(1000);
    anypapi_region_end("loop");
    return 0;
}
