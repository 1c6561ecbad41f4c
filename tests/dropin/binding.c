/* As a language binding does, opens a library by the name that it is given, and counts with it. */
#include <dlfcn.h>
#include <papi.h>
#include <stdio.h>

#define CALL(name) ((__typeof__(&(name)))dlsym(library, #name))

int main(int argc, char **argv)
{
    void *library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
    int set = PAPI_NULL;
    long long time = 0;

    if (!library || !CALL(PAPI_stop))
        return puts(library ? "no PAPI" : dlerror()) < 0;
    if (CALL(PAPI_library_init)(PAPI_VER_CURRENT) < 0 || CALL(PAPI_create_eventset)(&set) < 0 ||
        CALL(PAPI_add_named_event)(set, "task-clock") < 0 || CALL(PAPI_start)(set) < 0 ||
        CALL(PAPI_stop)(set, &time) < 0)
        return 1;
    return printf("counted %lld\n", time) < 0;
}
