/*
 * Usage: plugin_host PLUGIN [LIBANYPAPI]
 * A thread loads the plugin, counts with it, unloads it and exits. With the second argument, the
 * main thread has that library load PAPI while the plugin's constructor runs.
 */
#include <anypapi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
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

int main(int argc, char **argv)
{
    const anypapi_options on_papi = {.size = sizeof on_papi, .backend = ANYPAPI_BACKEND_PAPI};
    void *library = argc > 2 ? dlopen(argv[2], RTLD_NOW) : NULL;
    __typeof__(anypapi_open) *open_set = library ? dlsym(library, "anypapi_open") : NULL;
    pthread_t thread;
    int status = -1;

    alarm(30);
    if (argc < 2 || pthread_create(&thread, NULL, use_plugin, argv[1]) != 0)
        return 2;
    while (!is_loading)
        usleep(100);
    if (argc > 2 && (!open_set || !open_set("page-faults", &on_papi)))
        return 3;
    pthread_join(thread, NULL);
    if (fork() == 0)
        _exit(0);
    wait(&status);
    return status != 0;
}
