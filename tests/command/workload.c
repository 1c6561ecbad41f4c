/*
 * A program with known counts. It does what its arguments say, from left to right:
 *   pages N, instructions N   in this thread
 *   child N, thread N         N page faults in a new process or thread, which it waits for
 *   worker N                  a thread that has N page faults when "release" comes
 *   release N                 lets the workers go, has N page faults, and waits for them
 *   relay FILE                a thread that keeps handing over to a new one. Once the file exists,
 *                             the last has 100 page faults and ends the program
 *   watched ADDRESS           from now on, each of those faults also writes to this address
 *   resident N                keeps N pages in memory
 *   ready FILE                creates the file
 *   wait FIFO                 reads it to its end
 */
#include "tests/support/support.h"
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static volatile long *watched;
static sem_t released;
static struct worker {
    pthread_t thread;
    size_t count;
} workers[8];
static size_t worker_count;

static void touch(size_t count)
{
    touch_pages(count);
    for (size_t i = 0; watched && i < count; i++)
        *watched = 1;
}

static bool watch(const char *address)
{
    void *wanted = (void *)strtoul(address, NULL, 0);

    watched = mmap(wanted, sizeof *watched, PROT_READ | PROT_WRITE,
                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    return watched == wanted;
}

static void *touch_when_released(void *count)
{
    if (sem_wait(&released) == 0)
        touch(*(size_t *)count);
    return NULL;
}

static bool add_worker(size_t count)
{
    if (worker_count == LENGTH(workers) || (worker_count == 0 && sem_init(&released, 0, 0) < 0))
        return false;

    struct worker *worker = &workers[worker_count++];
    worker->count = count;
    return pthread_create(&worker->thread, NULL, touch_when_released, &worker->count) == 0;
}

static void release_workers(size_t count)
{
    for (size_t i = 0; i < worker_count; i++)
        (void)sem_post(&released);
    touch(count);
    while (worker_count > 0)
        (void)pthread_join(workers[--worker_count].thread, NULL);
}

static int touch_in_child(void *count)
{
    touch(*(size_t *)count);
    return 0;
}

static void *touch_in_thread(void *count)
{
    touch(*(size_t *)count);
    return NULL;
}

static void *relay(void *file)
{
    pthread_t next;

    if (access(file, F_OK) == 0) {
        touch(100);
        _exit(EXIT_SUCCESS);
    }
    if (pthread_create(&next, NULL, relay, file) != 0 || pthread_detach(next) != 0)
        _exit(EXIT_FAILURE);
    return NULL;
}

static bool use_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);

    while (file && fgetc(file) != EOF)
        continue;
    return file && fclose(file) == 0;
}

static bool perform(const char *action, char *argument)
{
    size_t count = strtoul(argument, NULL, 10);

    if (strcmp(action, "child") == 0)
        return in_child(touch_in_child, &count) == 0;
    if (strcmp(action, "ready") == 0 || strcmp(action, "wait") == 0)
        return use_file(argument, action[0] == 'r' ? "w" : "r");
    if (strcmp(action, "watched") == 0)
        return watch(argument);
    if (strcmp(action, "worker") == 0)
        return add_worker(count);
    if (strcmp(action, "pages") == 0)
        touch(count);
    else if (strcmp(action, "release") == 0)
        release_workers(count);
    else if (strcmp(action, "relay") == 0)
        (void)relay(argument);
    else if (strcmp(action, "resident") == 0)
        memset(map_pages(count), 1, count * (size_t)getpagesize());
    else if (strcmp(action, "instructions") == 0)
        run_instructions(count);
    else if (strcmp(action, "thread") == 0)
        in_thread(touch_in_thread, &count);
    else
        return false;
    return true;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i += 2)
        if (i + 1 == argc || !perform(argv[i], argv[i + 1]))
            return EXIT_FAILURE;
    return EXIT_SUCCESS;
}
