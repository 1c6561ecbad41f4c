/* In front of the installed PAPI, makes its sde component answer to the name of appio. */
#include <dlfcn.h>
#include <papi.h>
#include <string.h>

const PAPI_component_info_t *PAPI_get_component_info(int component)
{
    static const PAPI_component_info_t appio = {.name = "appio"};
    __typeof__(&PAPI_get_component_info) theirs;

    *(void **)&theirs = dlsym(RTLD_NEXT, "PAPI_get_component_info");

    const PAPI_component_info_t *info = theirs(component);
    return info && strcmp(info->name, "sde") == 0 ? &appio : info;
}
