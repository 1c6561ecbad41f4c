#include "tests/support/support.h"
#include <dirent.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void *map_pages(size_t count)
{
    const size_t size = count * (size_t)getpagesize();
#if SANITIZED
    void *area = (void *)syscall(SYS_mmap, NULL, size, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#else
    void *area = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
#endif

    if (area == MAP_FAILED)
        abort();
    (void)madvise(area, size, MADV_NOHUGEPAGE);
    return area;
}

void unmap_pages(void *area, size_t count)
{
    (void)syscall(SYS_munmap, area, count * (size_t)getpagesize());
}

/* A sanitizer's checks, and its mmap and munmap, would fault in shadow memory too. */
__attribute__((no_sanitize("address", "thread", "undefined"))) void touch_pages(size_t count)
{
    enum { AREA_PAGES = 64 };
    const size_t page = (size_t)getpagesize();
    volatile char *area = map_pages(AREA_PAGES);

    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i % AREA_PAGES == 0)
            (void)madvise((void *)area, AREA_PAGES * page, MADV_DONTNEED);
        area[i % AREA_PAGES * page] = 1;
    }
    unmap_pages((void *)area, AREA_PAGES);
}

void run_instructions(uint64_t count)
{
    uint64_t rounds = count / 2;

#if defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1\nb.ne 1b" : "+r"(rounds) : : "cc");
#elif defined(__x86_64__)
    __asm__ volatile("1: dec %0\njnz 1b" : "+r"(rounds) : : "cc");
#else
    while (rounds-- > 0)
        __asm__ volatile("");
#endif
}

static int64_t thread_milliseconds(void)
{
    struct timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void burn_cpu(int milliseconds)
{
    const int64_t end = thread_milliseconds() + milliseconds;

    while (thread_milliseconds() <= end)
        run_instructions(200000);
}

int count_perf_descriptors(void)
{
    DIR *directory = opendir("/proc/self/fd");
    int count = 0;

    if (!directory)
        abort();
    for (const struct dirent *entry; (entry = readdir(directory));) {
        char target[64] = "";

        if (readlinkat(dirfd(directory), entry->d_name, target, sizeof target - 1) > 0)
            count += strstr(target, "[perf_event]") != NULL;
    }
    closedir(directory);
    return count;
}

int count_perf_mappings(void)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    char line[512];
    int count = 0;

    if (!maps)
        abort();
    while (fgets(line, sizeof line, maps))
        count += strstr(line, "[perf_event]") != NULL;
    (void)fclose(maps);
    return count;
}

int in_child(int (*work)(void *), void *data)
{
    const pid_t child = fork();
    int status = 0;

    if (child == 0)
        _exit(work(data));
    if (child < 0 || waitpid(child, &status, 0) < 0)
        abort();
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void in_thread(void *(*work)(void *), void *data)
{
    pthread_t thread;

    if (pthread_create(&thread, NULL, work, data) != 0 || pthread_join(thread, NULL) != 0)
        abort();
}
