/* A plug-in host unloads the library while a thread that counts with it is still alive. */
#include "tests/support/machine.h"
#include <anypapi.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static pthread_barrier_t meeting;
static void *library;
static int started = -1;

static void *count_until_unloaded(void *unused)
{
    __typeof__(anypapi_open) *open_set = dlsym(library, "anypapi_open");
    __typeof__(anypapi_start) *start_set = dlsym(library, "anypapi_start");

    started = start_set(open_set("page-faults", NULL));
    pthread_barrier_wait(&meeting);
    pthread_barrier_wait(&meeting);
    return unused;
}

int main(void)
{
    char path[4096];
    pthread_t thread;
    int status = -1;

    if (!may_count()) {
        (void)fputs("skipped: the whole test: needs counting\n", stderr);
        return 77;
    }
    (void)snprintf(path, sizeof path, "%s/lib/.libs/libanypapi.so", getenv("BUILD_DIR"));
    library = dlopen(path, RTLD_NOW);
    pthread_barrier_init(&meeting, NULL, 2);
    if (!library || pthread_create(&thread, NULL, count_until_unloaded, NULL) != 0)
        return EXIT_FAILURE;
    pthread_barrier_wait(&meeting);
    dlclose(library);

    /* The fork handlers and the thread's destructor are the library's code. */
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    waitpid(child, &status, 0);
    pthread_barrier_wait(&meeting);
    pthread_join(thread, NULL);
    return started == 0 && status == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
