/*
 * Usage: plugin_host PLUGIN [LIBANYPAPI open|describe|look-up]
 * A thread loads the plugin, counts with it, unloads it and exits. With the further arguments, the
 * main thread makes a call of that library that needs the loader, while the constructor runs.
 */
#include <anypapi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static atomic_bool is_loading;

void while_plugin_loads(void);

void while_plugin_loads(void)
{
    is_loading = true;
    usleep(100000);
}

static void *use_plugin(void *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    int (*count)(void) = plugin ? dlsym(plugin, "count_in_plugin") : NULL;

    if (!count || count() != 0)
        _exit(1);
    dlclose(plugin);
    return NULL;
}

static __typeof__(anypapi_open) *open_set;
static __typeof__(anypapi_describe_machine) *describe_machine;
static __typeof__(anypapi_with_papi) *with_papi;

static int look_up(const anypapi_papi_info *papi, void *unused)
{
    (void)unused;
    return !papi->symbol("PAPI_read");
}

static bool find_calls(const char *path, const char *call)
{
    void *library = dlopen(path, RTLD_NOW);

    if (!library)
        return false;
    open_set = dlsym(library, "anypapi_open");
    describe_machine = dlsym(library, "anypapi_describe_machine");
    with_papi = dlsym(library, "anypapi_with_papi");
    /* PAPI is loaded beforehand, so that it is the look-up that waits. */
    return strcmp(call, "look-up") != 0 || with_papi(look_up, NULL) == 0;
}

static bool make_call(const char *call)
{
    const anypapi_options on_papi = {.size = sizeof on_papi, .backend = ANYPAPI_BACKEND_PAPI};
    anypapi_machine_info machine = {.size = sizeof machine};

    if (strcmp(call, "open") == 0)
        return open_set("page-faults", &on_papi) != NULL;
    if (strcmp(call, "describe") == 0)
        return describe_machine(&machine) == 0;
    return with_papi(look_up, NULL) == 0;
}

int main(int argc, char **argv)
{
    pthread_t thread;
    int status = -1;

    alarm(30);
    if (argc < 2 || (argc > 3 && !find_calls(argv[2], argv[3])) ||
        pthread_create(&thread, NULL, use_plugin, argv[1]) != 0)
        return 2;
    while (!is_loading)
        usleep(100);
    if (argc > 3 && !make_call(argv[3]))
        return 3;
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(0);
    wait(&status);
    return status != 0;
}
