/* A plugin that counts, both while the loader holds its lock and later. */
#include <anypapi.h>
#include <stdlib.h>
#include <unistd.h>

void while_plugin_loads(void);
int count_in_plugin(void);

int count_in_plugin(void)
{
    static anypapi_set *set;

    set = anypapi_open("page-faults", NULL);
    return anypapi_start(set) < 0 || anypapi_region_begin("plugin") < 0 ||
           anypapi_region_end("plugin") < 0;
}

__attribute__((constructor)) static void count_at_load(void)
{
    while_plugin_loads();

    anypapi_set *set = anypapi_open("page-faults", NULL);
    if (!set)
        abort();
    anypapi_close(set);
}
